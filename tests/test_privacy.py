"""Neither vocalorg nor a package that it uses reports to anybody, or leaves files in the home folder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tiny_model import local_hub, write_model

ROOT = Path(__file__).parents[1]

# An audit hook sees every connection that Python code opens. A compiled package shows by what it stores.
WATCH_THE_NETWORK = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(9)

sys.addaudithook(refuse)
"""
PROGRAMS = {
    "doctor": """
from vocalorg.cli import commands
commands.main(["doctor"])
""",
    "a worker's analysis": """
from vocalorg.library.analysis.file_analysis import analyse_file
assert analyse_file(sys.argv[1], "voiceprint").content_hash
""",
    "adding a speaker model and a file": """
from pathlib import Path
from tests.tiny_model import write_model
from vocalorg.cli import commands
model = write_model(Path(os.environ["VOCALORG_DATA"]).with_name("tiny.onnx"))
for words in (["models"], ["add", sys.argv[1]], ["models", "add", str(model)], ["add"]):
    commands.main(words, standalone_mode=False)
assert "huggingface_hub" not in sys.modules
""",
    "every module": """
import importlib, pkgutil, vocalorg
for module in pkgutil.walk_packages(vocalorg.__path__, "vocalorg."):
    importlib.import_module(module.name)
""",
}


def run_with_an_empty_home(program, argument, tmp_path, **variables):
    """Run a program, which must succeed and leave no file in the home folder."""
    from vocalorg import kernels  # noqa: F401 - it names the folder of compiled loops, which is then reused

    home = tmp_path / "home"
    home.mkdir()
    # onnxruntime keeps quiet on a build server anyway, which would hide the fault from this test.
    unset = ("ORT_", "HF_", "XDG_", "CI", "GITHUB_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    environment |= dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"], str(home))

    done = subprocess.run(
        [sys.executable, "-c", program, argument],
        cwd=ROOT,
        env=environment | variables,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert [path for path in home.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_nothing_connects_or_writes_in_the_home_folder(program, original, tmp_path):
    run_with_an_empty_home(WATCH_THE_NETWORK + PROGRAMS[program], original.all_songs[0], tmp_path)


DOWNLOAD = """
import sys, huggingface_hub.constants
from tests.tiny_model import on_the_hub
from vocalorg import speaker_models
speaker_models.get(on_the_hub(open(sys.argv[1], "rb").read()))
"""


def test_a_download_sends_no_token_and_no_telemetry(tmp_path):
    model = write_model(tmp_path / "tiny.onnx")

    with local_hub(model.read_bytes()) as (address, requests):
        # With telemetry on, the client would report the value of AI_AGENT.
        variables = {
            "HF_ENDPOINT": address,
            "no_proxy": "127.0.0.1",
            "HF_TOKEN": "hf_made_up",
            "AI_AGENT": "x",
        }
        run_with_an_empty_home(DOWNLOAD, model, tmp_path, **variables)

    assert requests
    for path, headers in requests:
        assert path.endswith("/tiny.onnx") and "hf_made_up" not in str(headers)
        agent = {name.lower(): value for name, value in headers.items()}["user-agent"]
        assert [word.split("/")[0] for word in agent.split("; ")] == ["unknown", "hf_hub", "python"]
