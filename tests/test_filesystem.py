"""What Windows and macOS do differently: long paths, junctions, letter case, shares and open files."""

import builtins
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.systems import ignoring_case, make_junction, needs_junctions, on_windows
from vocalorg import Library, VocalorgError
from vocalorg.filesystem import long_path, real_path
from vocalorg.library import Status, exchange, restore_backup
from vocalorg.library.storage.connections import connect_existing


@pytest.fixture
def limited_paths(monkeypatch):
    """Refuses a long path as Windows does by default. Wine and build servers have no such limit."""

    def limited(function):
        def call(path, *arguments, **options):
            text = "" if isinstance(path, int) else os.fsdecode(path)
            if len(text) >= 260 and not text.startswith("\\\\?\\"):
                raise FileNotFoundError(2, "The system cannot find the path specified", text)
            return function(path, *arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for module, name in [
            (os, "stat"),
            (os, "lstat"),
            (os, "scandir"),
            (os, "listdir"),
            (builtins, "open"),
        ]:
            patch.setattr(module, name, limited(getattr(module, name)))
        yield


@on_windows
def test_a_file_with_a_long_path_is_added_named_and_copied(library, collection, tmp_path, limited_paths):
    deep = collection.folder.joinpath(*["a long description of a box of tapes"] * 8, "take.wav")
    for folder in reversed(deep.parents[:8]):
        os.mkdir(long_path(folder))
    shutil.copyfile(collection.clip(0), long_path(deep))

    library.add(collection.folder)
    library.tag("Ann", deep)

    assert library.snapshot().locations_by_path[str(deep)].status is Status.ANALYSED
    assert library.singers_of(deep) == ["Ann"]
    assert exchange.export(library, tmp_path / "sorted", "copies").count == 1


@on_windows
def test_a_long_path_on_a_share_keeps_its_server():
    assert long_path("\\\\nas\\tapes\\" + "x" * 250) == "\\\\?\\UNC\\nas\\tapes\\" + "x" * 250
    assert real_path("Q:\\" + "x" * 250) == "Q:\\" + "x" * 250
    assert long_path("\\\\nas\\tapes\\x") == "\\\\nas\\tapes\\x"


@needs_junctions
def test_files_behind_a_junction_keep_their_own_paths(library, collection):
    before = set(library.snapshot().locations_by_path)
    make_junction(collection.folder / "a shortcut", collection.folder / "box 1")
    make_junction(collection.folder / "box 1" / "loop", collection.folder)

    library.add(collection.folder)

    assert set(library.snapshot().locations_by_path) == before


@ignoring_case
def test_a_path_in_another_case_is_the_same_file(library, collection):
    song, before = collection.all_songs[0], set(library.snapshot().locations_by_path)

    library.add(str(collection.folder).upper())
    library.tag("Ann", str(song).upper())

    assert set(library.snapshot().locations_by_path) == before
    assert library.singers_of(song) == ["Ann"]


@on_windows
def test_a_sheet_that_is_open_elsewhere_is_kept_and_the_cause_is_named(library, tmp_path):
    sheet = tmp_path / "names.csv"
    exchange.export(library, sheet)
    before = sheet.read_bytes()

    with sheet.open("rb"), pytest.raises(VocalorgError, match="open in another program"):
        exchange.export(library, sheet)

    assert sheet.read_bytes() == before


def test_a_backup_on_a_share_is_not_taken_for_a_web_address(monkeypatch):
    asked = []
    monkeypatch.setattr(Path, "absolute", lambda path: "\\\\nas\\backups\\a.sqlite")
    real = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda name, **_: asked.append(name) or real(":memory:"))

    connect_existing(Path("a.sqlite"), "ro").close()

    assert asked == ["file:%5C%5Cnas%5Cbackups%5Ca.sqlite?mode=ro"]


def test_a_backup_is_restored_from_a_folder_named_like_a_uri(library, collection, tmp_path):
    library.tag("Ann", collection.all_songs[0])
    library.back_up()
    (tmp_path / "Věra #1 100%25").mkdir()
    backup = Path(shutil.copy(library.backups()[0].path, tmp_path / "Věra #1 100%25"))

    restore_backup(tmp_path / "restored", backup)

    with Library(tmp_path / "restored") as restored:
        assert restored.singers_of(collection.all_songs[0]) == ["Ann"]
    with closing(connect_existing(backup, "ro")) as db:
        assert db.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_an_old_sqlite_is_refused_before_a_library_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    with pytest.raises(VocalorgError, match=r"3\.35\.0 or later"):
        Library(tmp_path / "new")

    assert not (tmp_path / "new").exists()
