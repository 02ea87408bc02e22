import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from vocalorg import Library, VocalorgError
from vocalorg.library import CATALOGUE, backup_folder, restore_backup
from vocalorg.library.decisions import forgetting
from vocalorg.library.storage.cache import Cache
from vocalorg.library.storage.catalogue import Catalogue
from vocalorg.library.storage.erasing import Erasure

MARY = "Máire Doyle"


@pytest.fixture
def holding(tmp_path, data_folder):
    """Lists the files of the library and the data folder whose bytes hold some text, in any case."""

    def holding(text="Doyle"):
        files = [path for top in (tmp_path / "library", data_folder) for path in top.rglob("*")]
        return [
            path.name
            for path in files
            if path.is_file() and text.lower().encode() in path.read_bytes().lower()
        ]

    return holding


def forget(library, name=MARY):
    library.forget(library.snapshot().known_singer(name))


def undo_everything(library):
    """Returns every name that a singer bore on the way."""
    names = set()
    while library.history.undo():
        names.update(singer.name for singer in library.snapshot().singers.values())
    return names


EARLIER_LIVES = {
    "undone": lambda library, song: library.history.undo(),
    "untagged": lambda library, song: library.unname(library.snapshot().recording_at(song).whole),
    "retagged": lambda library, song: library.tag("Tom Walsh", song),
    "renamed": lambda library, _: library.singers.rename(library.snapshot().known_singer(MARY), "Tom Walsh"),
}


@pytest.mark.parametrize("earlier", EARLIER_LIVES)
def test_a_name_that_an_earlier_singer_bore_goes_too(library, collection, holding, earlier):
    first, second = collection.songs(0)[:2]
    library.tag(MARY.upper(), first)
    library.back_up()
    EARLIER_LIVES[earlier](library, first)
    kept = library.singers_of(first)
    singer = library.singers.create(MARY)
    library.tag(singer, second)
    library.back_up()

    library.forget(singer)

    assert not holding()
    assert library.singers_of(first) == kept
    assert undo_everything(library) <= {"Tom Walsh"}


def test_former_names_and_mentions_go_but_other_peoples_words_stay(library, collection, holding, data_folder):
    library.tag("May", collection.songs(0)[0])
    library.singers.rename(library.snapshot().known_singer("May"), MARY)
    library.singers.set_notes(library.singers.create("May Walsh"), "May Walsh may be máire  doyle's niece")
    library.back_up()
    for name in ("window.log", "window.log.1"):
        (data_folder / name).write_text(f"KeyError: {MARY!r} in row 7\n", "utf-8")

    forget(library)

    assert not holding()
    assert library.snapshot().known_singer("May Walsh").notes == "May Walsh may be [forgotten]'s niece"
    assert (data_folder / "window.log").read_text("utf-8") == "KeyError: '[forgotten]' in row 7\n"


def test_a_living_namesake_keeps_their_name_and_history_also_in_backups(library, collection, holding):
    first, second = collection.songs(0)[0], collection.songs(1)[0]
    one, other = library.singers.create(MARY), library.singers.create(MARY)
    library.singers.set_notes(one, "of Kinvara")
    library.tag(one, first)
    library.tag(other, second)
    backup = library.back_up()

    library.forget(one)

    assert not holding("Kinvara")
    library.close()
    restore_backup(library.folder, backup.path)
    with Library(library.folder) as restored:
        assert (restored.singers_of(first), restored.singers_of(second)) == ([], [MARY])
        assert MARY in restored.history.undo()


def test_backups_of_earlier_libraries_and_formats_and_partial_files_are_erased(tmp_path, holding):
    folder = tmp_path / "library"
    folder.mkdir()
    with closing(sqlite3.connect(folder / CATALOGUE)) as db:
        db.executescript((Path(__file__).parents[1] / "storage" / "formats" / "1.sql").read_text("utf-8"))
    with Library(folder) as earlier:
        backup = earlier.back_up().path
    shutil.rmtree(folder)
    with Library(folder) as library:
        for partial in (backup_folder(folder) / "interrupted.partial", folder / "catalogue.partial"):
            shutil.copy(backup, partial)

        library.forget(library.singers.create("Singer A"))

    assert not holding("Singer A")
    assert len(holding("Singer B")) == 2


def test_a_damaged_copy_loses_the_name_and_nothing_else(library, collection, holding):
    library.tag(MARY, collection.songs(0)[0])
    library.tag("Tom Walsh", collection.songs(1)[0])
    damaged = library.back_up().path
    damaged.write_bytes(b"x" * 100 + damaged.read_bytes()[100:])

    forget(library)

    assert not holding()
    assert damaged.name in holding("Tom Walsh")


def test_a_copy_that_cannot_be_erased_is_reported_and_tried_again(library, collection, holding, monkeypatch):
    library.tag(MARY, collection.songs(0)[0])
    backup = library.back_up().path

    def refuse(path, erasure):
        raise PermissionError("Permission denied")

    with monkeypatch.context() as patch, pytest.raises(VocalorgError, match=backup.name):
        patch.setattr(forgetting, "_erase_copy", refuse)
        forget(library)

    assert holding() == [backup.name]
    Library(library.folder).close()
    assert not holding()


def test_forgetting_all_of_a_singers_recordings_forgets_the_singer(library, collection, holding):
    first, second = collection.songs(0)[:2]
    library.tag("Molly Doyle", first)
    library.tag(MARY, first, second)
    library.tag("Tom Walsh", first, collection.songs(1)[0], also=True)
    library.back_up()
    recordings = [library.snapshot().recording_at(song) for song in (first, second)]

    library.forget(recordings[:1])
    assert library.singers_of(second) == [MARY]
    library.forget(recordings[1:])

    assert not holding()
    assert not [path for r in recordings for path in library.folder.rglob(f"{r.content_hash}*")]
    assert library.singers_of(collection.songs(1)[0]) == ["Tom Walsh"]


class Killed(BaseException):
    pass


STEPS = [
    (forgetting, "_plan", 1),
    (Erasure, "apply", 1),
    (Erasure, "apply", 2),
    (forgetting, "_erase_log", 1),
    (Erasure, "apply", 3),
    (Cache, "erase", 1),
    (Catalogue, "compact", 1),
]


@pytest.mark.parametrize(
    ("owner", "step", "call", "restore"), [*((*s, False) for s in STEPS), (*STEPS[0], True)]
)
def test_interrupted_forgetting_is_finished_at_the_next_start(
    library, collection, holding, data_folder, monkeypatch, owner, step, call, restore
):
    library.tag(MARY, collection.songs(0)[0])
    library.back_up()
    library.history.undo()
    library.tag(MARY, collection.songs(0)[1])
    backup = library.back_up()
    (data_folder / "window.log").write_text(MARY, "utf-8")
    real, calls = getattr(owner, step), []

    def dying(*arguments):
        calls.append(step)
        if len(calls) == call:
            raise Killed
        return real(*arguments)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(owner, step, dying)
        forget(library)
    if restore:
        restore_backup(library.folder, backup.path)

    with Library(library.folder) as later:
        assert not later.snapshot().singers
        with later._store.catalogue.reading() as db:
            assert db.execute("SELECT finished FROM forgotten").fetchall() == [(1,)]
    assert not holding()
