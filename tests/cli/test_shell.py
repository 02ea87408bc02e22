import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.systems import on_windows
from vocalorg.cli import commands


def run_as_typed(monkeypatch, *words):
    """Run the program from `sys.argv`, which is when click would expand wildcards."""
    monkeypatch.setattr(sys, "argv", ["vocalorg", *map(str, words)])
    commands.main(standalone_mode=False)


def test_redirected_output_holds_any_name_whatever_the_code_page(library, collection, monkeypatch):
    library.tag("Věra", collection.all_songs[0])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file := io.BytesIO(), "cp1252"))

    run_as_typed(monkeypatch, "list", "--library", library.folder)

    assert "Věra" in file.getvalue().decode("utf-8")


def test_brackets_and_a_singers_name_are_never_a_pattern(library, collection, monkeypatch):
    monkeypatch.chdir(collection.folder)
    meant, other = (
        song.rename(name) for song, name in zip(collection.all_songs, ["take [1].flac", "take 1.flac"])
    )
    Path("Marys").touch()
    library.add(collection.folder)

    run_as_typed(monkeypatch, "tag", "Mary?", meant, "--library", library.folder)

    assert (library.singers_of(meant), library.singers_of(other)) == (["Mary?"], [])


@on_windows
def test_a_star_is_expanded_where_the_shell_does_not(vocalorg, library, collection):
    box = (collection.folder / "box 1").rename(collection.folder / "box [1]")
    library.add(collection.folder)

    vocalorg("tag", "Mary", box / "*.flac")

    assert {tuple(library.singers_of(song)) for song in box.glob("*.flac")} == {("Mary",)}


@pytest.mark.skipif(os.name == "nt", reason="Ctrl+C cannot be sent to one group of processes on Windows")
def test_ctrl_c_under_the_starter_lets_the_program_finish(tmp_path):
    root = Path(__file__).parents[2]
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / ".venv" / "bin" / "python").symlink_to(sys.executable)
    for name in ("pyproject.toml", ".venv/installed..toml"):
        (tmp_path / name).touch()
    shutil.copy(root / "start.py", tmp_path)
    (tmp_path / "vocalorg.py").write_text(
        "import signal, time\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it\n"
        "try: print(flush=True); time.sleep(60)\n"
        "except KeyboardInterrupt: time.sleep(0.4); print('backed up')\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}

    with subprocess.Popen([sys.executable, "start.py"], cwd=tmp_path, process_group=0, **pipes) as starter:
        starter.stdout.readline()
        os.killpg(starter.pid, signal.SIGINT)

        assert (starter.stdout.read(), starter.wait()) == ("backed up\n", 0)
