import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from vocalorg import Library, VocalorgError
from vocalorg.library.storage import schema
from vocalorg.library.storage.backups import CATALOGUE, backups_of, restore_backup
from vocalorg.library.storage.catalogue import DamagedCatalogueError


@pytest.fixture
def closed(tmp_path):
    with Library(tmp_path / "library") as library:
        library.singers.create("Mary Doyle")
    return library.folder


def names(folder):
    with Library(folder) as library:
        return [singer.name for singer in library.snapshot().singers.values()]


def test_backups_are_kept_outside_the_library_and_rotate(closed):
    for number in range(14):
        with Library(closed) as library:
            library.singers.create(f"Singer {number}")

    backups = backups_of(closed)

    assert 8 <= len(backups) <= 10
    assert not any(backup.path.is_relative_to(closed) for backup in backups)
    restore_backup(closed, backups[1].path)
    assert names(closed)[-1] == "Singer 12"


def test_only_looking_makes_no_backup(closed):
    before = backups_of(closed)

    names(closed)

    assert backups_of(closed) == before


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: b"x" * 100 + data[100:], lambda data: data[:9000]]
)
def test_a_damaged_catalogue_is_kept_and_the_latest_backup_offered(closed, damage):
    damaged = damage((closed / CATALOGUE).read_bytes())
    (closed / CATALOGUE).write_bytes(damaged)

    with pytest.raises(DamagedCatalogueError, match="restore-backup") as caught:
        names(closed)

    kept = restore_backup(closed, caught.value.backup.path)
    assert kept.read_bytes() == damaged
    assert names(closed) == ["Mary Doyle"]


def test_a_deleted_catalogue_is_not_quietly_replaced_by_an_empty_one(closed):
    (closed / CATALOGUE).unlink()

    with pytest.raises(DamagedCatalogueError, match="missing"):
        names(closed)


def test_a_catalogue_from_a_newer_version_is_refused_untouched(closed):
    with closing(sqlite3.connect(closed / CATALOGUE)) as db:
        db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS) + 1}")
    before = (closed / CATALOGUE).read_bytes()

    with pytest.raises(VocalorgError, match="newer vocalorg"):
        Library(closed)

    assert (closed / CATALOGUE).read_bytes() == before


def test_a_migration_is_backed_up_first_and_happens_whole_or_not_at_all(closed, monkeypatch):
    step = ["ALTER TABLE singers ADD COLUMN born INTEGER", "a slip"]
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
    with pytest.raises(VocalorgError, match="Nothing was changed"):
        Library(closed)
    step.pop()

    assert names(closed) == ["Mary Doyle"]

    backup = backups_of(closed)[0]
    with closing(sqlite3.connect(backup.path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(schema.MIGRATIONS) - 1,)
    assert backup.before_migration


def test_something_else_is_not_restored_as_a_backup(closed, tmp_path):
    (tmp_path / "letter.txt").write_text("Dear archivist, " * 50)

    with pytest.raises(VocalorgError, match="not a sound backup"):
        restore_backup(closed, tmp_path / "letter.txt")

    assert names(closed) == ["Mary Doyle"]


@pytest.mark.parametrize("version", range(1, len(schema.MIGRATIONS)))
def test_a_catalogue_of_every_earlier_format_opens_whole(tmp_path, version):
    """Each file in `formats` is the dump of a catalogue as that version wrote it, and never changes."""
    with closing(sqlite3.connect(tmp_path / CATALOGUE)) as db:
        db.executescript((Path(__file__).with_name("formats") / f"{version}.sql").read_text("utf-8"))

    with Library(tmp_path) as library:
        snapshot = library.snapshot()
        first, second = snapshot.recordings.values()

        assert (snapshot.names(first), snapshot.names(second)) == (["Singer A"], ["Singer B"])
        assert (first.identifier, Path(second.path).name) == ("T-17", "Éilís.flac")
        assert [d.value for d in first.decisions] == ["confirmed", "speech", "T-17"]
        assert [d.kind for d in second.decisions] == ["singer", "singer", "part", "part"]
        assert snapshot.known_singer("Singer A").notes == "From the box"
        assert len(list(iter(library.history.undo, None))) == 7
        assert not library.snapshot().singers
