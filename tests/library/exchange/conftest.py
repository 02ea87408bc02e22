import pytest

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
