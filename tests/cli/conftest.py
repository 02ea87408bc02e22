import json

import pytest
from click.testing import CliRunner

from vocalorg.cli import commands


class Command:
    """`vocalorg` on the test's library."""

    def __init__(self, library):
        self.library = library

    def run(self, *words):
        return CliRunner().invoke(
            commands, [*map(str, words), "--library", str(self.library)], catch_exceptions=False
        )

    def text(self, *words):
        result = self.run(*words)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    def __call__(self, *words):
        return json.loads(self.text(*words, "--json"))

    def error(self, *words):
        result = self.run(*words, "--json")
        assert (result.exit_code != 0, result.stdout, result.stderr.count("\n")) == (True, "", 1), (
            result.stderr
        )
        return result.stderr


@pytest.fixture
def vocalorg(library):
    return Command(library.folder)
