import shutil

import pytest

from tests.collection import Collection
from tests.library.exchange.logs import log_tape, make_tape
from vocalorg import Library


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture
def other(original, collection, tmp_path):
    """A colleague's library of the same collection."""
    with Library(collection.copy_library(original, tmp_path / "other"), person="colleague") as library:
        yield library


@pytest.fixture(scope="session")
def original_tape(tmp_path_factory, _session_data_folder):
    """A collection of one tape, analysed once."""
    folder = tmp_path_factory.mktemp("tape")
    make_tape(folder / "share" / "side.flac")
    with Library(folder / "library") as library:
        library.add(folder / "share")
    return Collection(folder / "share")


@pytest.fixture
def side(original_tape, tmp_path):
    """The path of the tape, which `fresh` and `logged` both hold."""
    return shutil.copytree(original_tape.folder, tmp_path.resolve() / "tapes") / "side.flac"


@pytest.fixture
def fresh(original_tape, side, tmp_path):
    """A library of the tape, in which nothing has been decided."""
    with Library(Collection(side.parent).copy_library(original_tape, tmp_path / "fresh")) as library:
        yield library


@pytest.fixture
def logged(original_tape, side, tmp_path):
    """A library in which the tape has the log `LOGGED`."""
    with Library(Collection(side.parent).copy_library(original_tape, tmp_path / "logged")) as library:
        log_tape(library, side)
        yield library
