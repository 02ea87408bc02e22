"""Rotating copies of the catalogue, kept outside the library's folder."""

import hashlib
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.model.paths import data_folder
from vocalorg.library.storage.connections import connect, connect_existing

CATALOGUE = "catalogue.sqlite"
REPLACED = "catalogue-replaced-{}.sqlite"
RESTORED = "restored"
"""The setting that changes when a backup is written into the catalogue's own file."""
STAMP = "%Y%m%dT%H%M%S%fZ"
INTERVAL = timedelta(minutes=10)
"""While a person works, at most this much is newer than the last backup."""
KEPT = ((STAMP, 8), ("%Y%m%d", 7), ("%G%V", 8))
"""The latest eight backups, and the last of each of seven days and of eight weeks."""


@dataclass(frozen=True)
class Backup:
    """A copy of a catalogue, as its file name describes it."""

    path: Path
    when: datetime
    library_uid: str
    revision: int
    before_migration: bool


def backup_folder(library: Path) -> Path:
    """Return the folder that holds the backups of the library at this path."""
    return data_folder() / "backups" / hashlib.sha256(os.fsencode(library)).hexdigest()[:16]


def backups_of(library: Path) -> list[Backup]:
    """Return the backups of every library that has been at this path, newest first."""
    found = []
    for path in backup_folder(library).glob("????????T????????????Z_*_*_*.sqlite"):
        stamp, uid, revision, reason, *_ = path.stem.split("_")
        when = datetime.strptime(stamp, STAMP).replace(tzinfo=UTC)
        found.append(Backup(path, when, uid, int(revision), reason == "migration"))
    return sorted(found, key=lambda backup: backup.when, reverse=True)


def write_backup(
    source: sqlite3.Connection, library: Path, *, uid: str, revision: int, before_migration: bool = False
) -> None:
    """Copy the catalogue. Raises `sqlite3.DatabaseError`, and keeps nothing, if it is damaged."""
    folder = backup_folder(library)
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    (folder / "library.txt").write_bytes(os.fsencode(library))
    reason = "migration" if before_migration else "routine"
    target = folder / f"{datetime.now(UTC):{STAMP}}_{uid}_{revision}_{reason}.sqlite"
    partial = target.with_suffix(".partial")
    try:
        with closing(connect(partial)) as copy:
            source.backup(copy)
            check(copy)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    _rotate([b for b in backups_of(library) if b.library_uid == uid and not b.before_migration])


def check(connection: sqlite3.Connection) -> None:
    """Read every page of a database, and raise `sqlite3.DatabaseError` if one is unsound."""
    (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError("it fails SQLite's check")


def _rotate(backups: list[Backup]) -> None:
    kept = set()
    for period, count in KEPT:
        newest: dict[str, Backup] = {}
        for backup in backups:
            newest.setdefault(f"{backup.when:{period}}", backup)
        kept.update(list(newest.values())[:count])
    for backup in set(backups) - kept:
        backup.path.unlink(missing_ok=True)


def replaced_catalogues(library: Path) -> list[Path]:
    """Return the catalogues that `restore_backup` has replaced and kept, unless they are empty."""
    return [path for path in sorted(library.glob(REPLACED.format("*"))) if path.stat().st_size]


def copies_of_catalogue(library: Path) -> list[Path]:
    """Return every other catalogue file of this path: backups, replaced catalogues and unfinished copies."""
    folder = backup_folder(library)
    unfinished = [*folder.glob("*.partial"), *library.glob("catalogue.partial")]
    return [*sorted(folder.glob("*.sqlite")), *replaced_catalogues(library), *unfinished]


def restore_backup(library: Path, backup: Path) -> Path | None:
    """Put a backup in place of a library's catalogue. Returns where the old one was kept."""
    try:
        with closing(connect_existing(backup, "ro")) as connection:
            check(connection)
            connection.execute("SELECT count(*) FROM decisions")
    except sqlite3.Error as error:
        raise VocalorgError(f"{backup} is not a sound backup ({error}). Choose an earlier one.") from error
    catalogue = library / CATALOGUE
    kept = library / REPLACED.format(datetime.now(UTC).strftime(STAMP))
    try:
        library.mkdir(parents=True, exist_ok=True)
        partial = shutil.copyfile(backup, library / "catalogue.partial")
        try:
            # A journal left beside the restored file would be played into it.
            for suffix in ("", "-journal"):
                if os.path.exists(f"{catalogue}{suffix}"):
                    os.replace(f"{catalogue}{suffix}", f"{kept}{suffix}")
        except PermissionError:  # Windows, and its shares, rename no file that a program has open
            _overwrite(catalogue, partial, kept=kept)
            partial.unlink()
        else:
            os.replace(partial, catalogue)
    except (OSError, sqlite3.Error) as error:
        raise VocalorgError(
            f"Cannot replace {catalogue}: {getattr(error, 'strerror', error)}. Close every program that has "
            "the library open, check that its folder is writable, and try again."
        ) from error
    return kept if kept.exists() else None


def _overwrite(catalogue: Path, replacement: Path, *, kept: Path) -> None:
    """Copy a catalogue to `kept`, and then write another's pages into it under SQLite's own lock."""
    with closing(connect(replacement)) as source, closing(connect(catalogue, isolation_level=None)) as target:
        with source:
            source.execute("REPLACE INTO settings VALUES (?, ?)", (RESTORED, kept.name))
        try:
            # The lock then outlasts the transaction, so nothing is decided between the two copies.
            target.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:  # it is too damaged to lock, so no program can be writing in it
            shutil.copyfile(catalogue, kept)
            shutil.copyfile(replacement, catalogue)
        else:
            shutil.copyfile(catalogue, kept)
            source.backup(target)
