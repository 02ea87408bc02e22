"""Neither vocalorg nor a package that it uses reports to anybody, or leaves files in the home folder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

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
    "every module": """
import importlib, pkgutil, vocalorg
for module in pkgutil.walk_packages(vocalorg.__path__, "vocalorg."):
    importlib.import_module(module.name)
""",
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_nothing_connects_or_writes_in_the_home_folder(program, original, tmp_path):
    from vocalorg import kernels  # noqa: F401 - it names the folder of compiled loops, which is then reused

    home = tmp_path / "home"
    home.mkdir()
    # onnxruntime keeps quiet on a build server anyway, which would hide the fault from this test.
    unset = ("ORT_", "XDG_", "CI", "GITHUB_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
    environment |= dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"], str(home))

    done = subprocess.run(
        [sys.executable, "-c", WATCH_THE_NETWORK + PROGRAMS[program], original.all_songs[0]],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert [path for path in home.rglob("*") if path.is_file()] == []
