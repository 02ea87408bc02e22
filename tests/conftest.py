import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.collection import Collection
from tests.leaks import LeakCheck
from vocalorg import Library

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("needs the real recordings in ../shared, which are not part of the repository")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _session_data_folder(tmp_path_factory):
    """No test, and no fixture of any scope, reaches the user's own library or backups."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOCALORG_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def _check_for_leaks():
    """Fail a test that leaves a thread running or a widget alive."""
    check = LeakCheck()
    yield
    if leaks := check.leaks():
        pytest.fail("\n".join(leaks), pytrace=False)


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VOCALORG_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture(scope="session")
def original(tmp_path_factory, _session_data_folder):
    """The collection, synthesised and analysed once. Tests get copies of both."""
    folder = tmp_path_factory.mktemp("original")
    collection = Collection.synthesise(folder / "share")
    with Library(folder / "library") as library:
        library.add(collection.folder)
    return collection


@pytest.fixture
def collection(original, tmp_path):
    return Collection(Path(shutil.copytree(original.folder, tmp_path.resolve() / "share")))


@pytest.fixture
def library(original, collection, tmp_path):
    """An open library that holds `collection`, analysed by the default method, with nothing named."""
    with Library(collection.copy_library(original, tmp_path / "library"), person="tester") as library:
        yield library
