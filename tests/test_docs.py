"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from vocalorg.cli import commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.M | re.S)


@pytest.fixture
def readers_folder(collection, tmp_path, monkeypatch):
    """The files that the examples speak of."""
    tapes = collection.move_to("tapes")
    for song, name in zip(collection.songs(0), "ab"):
        song.rename(tapes / f"{name}.flac")
    shutil.copy(collection.clip(0), tmp_path / "clip.wav")
    monkeypatch.chdir(tmp_path)


def test_the_python_examples(readers_folder, capsys):
    for example in blocks("python.md", "python"):
        exec(example, {})

    assert "\nMary Doyle\n" in capsys.readouterr().out
    assert "Mary Doyle" in Path("names.csv").read_text("utf-8")


def test_the_example_of_a_log(readers_folder):
    exec(*blocks("log.md", "python"), {})

    printed = CliRunner().invoke(commands, ["log", "tapes/a.flac", "--library", "my library"]).stdout
    assert "Mary Doyle  The Lark in the Morning" in printed


def test_the_command_examples(readers_folder):
    for line in "".join(blocks("commands.md", "sh")).splitlines():
        result = CliRunner().invoke(commands, shlex.split(line, comments=True)[1:])
        assert result.exit_code == 0, (line, result.output)

    assert "Mary Doyle" in Path("names.csv").read_text("utf-8")


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")

    assert [name for name in commands.commands if not re.search(rf"`{name}[ `]", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []
