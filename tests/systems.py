"""Markers for tests that need something which not every system has. Each is found by trying it."""

import os
import tempfile
from pathlib import Path

import pytest


def _works(attempt):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "Tapes").mkdir()
        try:
            return attempt(Path(folder))
        except (OSError, UnicodeError):
            return False


def _makes_links(folder):
    (folder / "link").symlink_to(folder / "Tapes")
    return (folder / "link").is_symlink()


def _makes_junctions(folder):
    make_junction(folder / "junction", folder / "Tapes")
    return True


def _takes_any_name(folder):
    (folder / os.fsdecode(b"caf\xe9\n")).touch()
    return True


def make_junction(junction, target):
    import _winapi

    _winapi.CreateJunction(str(target), str(junction))


on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows behaves so")
needs_links = pytest.mark.skipif(
    not _works(_makes_links), reason="cannot make a link: Windows needs a privilege, and Wine makes none"
)
needs_junctions = pytest.mark.skipif(
    os.name != "nt" or not _works(_makes_junctions), reason="only Windows makes junctions, and Wine does not"
)
needs_any_name = pytest.mark.skipif(
    not _works(_takes_any_name), reason="no name here can hold a control character or bytes outside UTF-8"
)
ignoring_case = pytest.mark.skipif(
    not _works(lambda folder: (folder / "tapes").exists()), reason="this file system heeds letter case"
)
