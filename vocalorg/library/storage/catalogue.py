"""The SQLite file that holds everything that cannot be recomputed: opening it, and transactions."""

import logging
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.storage import schema
from vocalorg.library.storage.backups import (
    CATALOGUE,
    INTERVAL,
    RESTORED,
    Backup,
    backups_of,
    check,
    write_backup,
)
from vocalorg.library.storage.connections import connect, sqlite_version

log = logging.getLogger(__name__)


class DamagedCatalogueError(VocalorgError):
    """The catalogue in `folder` is corrupt, empty or missing. `backup` is its latest backup, if any."""

    def __init__(self, folder: Path, cause: str) -> None:
        self.folder = folder
        self.backup = next(iter(backups_of(folder)), None)
        remedy = "There is no backup of it on this computer."
        if self.backup:
            when = f"{self.backup.when.astimezone():%Y-%m-%d %H:%M}"
            remedy = f"`vocalorg restore-backup` keeps it, and returns to the backup of {when}."
        super().__init__(f"{folder / CATALOGUE} is damaged: {cause}. {remedy}")


class Catalogue:
    """One connection, shared by threads under a lock. It uses a rollback journal, as WAL fails on shares."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        sqlite_version()
        self.folder = folder
        self.lock = threading.RLock()
        self.path = folder / CATALOGUE
        self._after_commit: list[Callable[[], None]] = []
        self._if_rolled_back: list[Callable[[], None]] = []
        self._changes_at_begin = 0
        self._restored: list[tuple[str]] | None = None
        if folder.is_file():
            raise VocalorgError(f"{folder} is a file. A library is a folder, which holds {CATALOGUE}.")
        used = (folder / "cache").exists()
        if not self.path.exists():
            if used and backups_of(folder):
                raise DamagedCatalogueError(folder, "the file is missing")
            if not create:
                raise VocalorgError(f"There is no library at {folder}. `vocalorg add FOLDER` makes one.")
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise VocalorgError(f"Cannot make a library at {folder}: {error.strerror}.") from error
        with self._explained():
            self._db = _connect(self.path)
            try:
                self._file_id = os.stat(self.path).st_ino
                self._prepare(used=used)
                self._restored = self._latest_restore()
            except BaseException:
                self._db.close()
                raise
        # This folder marks the library as used, so that a lost catalogue is not taken for a new one.
        with suppress(OSError):
            (folder / "cache").mkdir(exist_ok=True)

    @property
    def read_only(self) -> bool:
        """Whether this user may not write the catalogue, or the journal beside it."""
        return not (os.access(self.path, os.W_OK) and os.access(self.folder, os.W_OK))

    @property
    def replaced(self) -> bool:
        """Whether a backup or another file has taken the place of the catalogue that was opened."""
        with self.lock, self._explained():
            return self._is_another_file() or self._is_overwritten()

    def _is_another_file(self) -> bool:
        try:
            return os.stat(self.path).st_ino != self._file_id
        except OSError:
            return False

    def _is_overwritten(self) -> bool:
        return self._restored is not None and self._latest_restore() != self._restored

    def _latest_restore(self) -> list[tuple[str]]:
        return self._db.execute("SELECT value FROM settings WHERE key = ?", (RESTORED,)).fetchall()

    def _replaced_error(self) -> VocalorgError:
        # Going on with the new catalogue would be unsafe: the ids that callers hold may mean other rows.
        return VocalorgError(
            f"{self.path} has been replaced, as by restoring a backup. Open the library again."
        )

    def _prepare(self, *, used: bool) -> None:
        """Check the format, and migrate an earlier one: in the file if possible, and otherwise in memory."""
        version = self._version()
        if version > len(schema.MIGRATIONS):
            raise VocalorgError(f"{self.path} was written by a newer vocalorg. Upgrade to open it.")
        if version == 0 and used:
            raise DamagedCatalogueError(self.folder, "the file is empty")
        for pragma in (
            "foreign_keys = ON",
            "secure_delete = ON",
            "synchronous = EXTRA",
            "cache_size = -32000",
        ):
            self._db.execute(f"PRAGMA {pragma}")
        if version == len(schema.MIGRATIONS):
            return
        if version and self.read_only:
            with closing(self._db) as file:
                self._db = _connect(":memory:")
                file.backup(self._db)
            self._migrate()
            self._db.execute("PRAGMA query_only = ON")
            return
        if version:
            self.back_up(before_migration=True)
        self._migrate()

    def _migrate(self) -> None:
        with self.writing():
            # Another program may have got there first.
            for steps in schema.MIGRATIONS[self._version() :]:
                for step in steps:
                    if callable(step):
                        step(self._db)
                    else:
                        self._db.execute(step)
            self._db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")

    def _version(self) -> int:
        return self._db.execute("PRAGMA user_version").fetchone()[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn SQLite's errors into ones that say what to do."""
        try:
            yield
        except sqlite3.OperationalError as error:
            raise VocalorgError(
                f"Cannot use {self.path}: {error}. Nothing was changed. Check that its disk is "
                "connected, writable and not full, and try again."
            ) from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise DamagedCatalogueError(self.folder, str(error)) from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self.lock, self._explained():
            if self._db.in_transaction:
                yield self._db
                return
            if self._is_another_file():
                raise self._replaced_error()
            self._db.execute(begin)
            after_commit = self._after_commit = []
            self._if_rolled_back, self._changes_at_begin = [], self._db.total_changes
            try:
                if self._is_overwritten():
                    raise self._replaced_error()
                yield self._db
                self._db.execute("COMMIT")
            except BaseException:
                for undo in reversed(self._if_rolled_back):
                    undo()
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")
                raise
        for work in after_commit:
            work()

    def after_commit(self, work: Callable[[], None]) -> None:
        """Have `work` done once the open transaction is committed and the lock is released."""
        self._after_commit.append(work)

    def if_rolled_back(self, undo: Callable[[], None]) -> None:
        """Have `undo` called if the changes that the open transaction has made so far are discarded."""
        if self._db.total_changes != self._changes_at_begin:
            self._if_rolled_back.append(undo)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begin a transaction that sees one state of the catalogue. It holds the lock until it ends."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """Begin a transaction that is stored whole or not at all. One begun inside another joins it."""
        return self._transaction("BEGIN IMMEDIATE")

    def check(self) -> None:
        """Read every page, and raise `DamagedCatalogueError` if one is unsound."""
        with self.reading() as db:
            check(db)

    def compact(self) -> None:
        """Rewrite the file, so that no deleted text is left in the unused parts of its pages."""
        with self.lock, self._explained():
            self._db.execute("VACUUM")

    def revision(self) -> int:
        """Return a number that rises with every change, by any program."""
        with self.reading() as db:
            return db.execute("SELECT coalesce(max(revision), 0) FROM touches").fetchone()[0]

    def touch(self, subjects: Iterable[int]) -> None:
        """Make the next snapshot read these recordings again. The subject 0 stands for everything else."""
        with self.writing() as db:
            db.executemany("REPLACE INTO touches (subject) VALUES (?)", [(subject,) for subject in subjects])

    def setting(self, key: str) -> str | None:
        with self.reading() as db:
            row = db.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def set_setting(self, key: str, value: str) -> None:
        with self.writing() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (key, value))

    def backups(self) -> list[Backup]:
        """Return this library's backups, newest first, without those of others that were at its path."""
        uid = self.setting("uid")
        return [backup for backup in backups_of(self.folder) if backup.library_uid == uid]

    def back_up(self, *, before_migration: bool = False) -> None:
        """Write a backup now."""
        with self.reading() as db:
            uid, revision = self.setting("uid") or "", self.revision()
            try:
                write_backup(db, self.folder, uid=uid, revision=revision, before_migration=before_migration)
            except (OSError, sqlite3.OperationalError) as error:
                raise VocalorgError(f"Cannot write a backup of {self.path}: {error}.") from error

    def back_up_if_due(self, *, closing: bool = False) -> None:
        """Back up a person's recent work. That work is stored already, so a failure is only logged."""
        if self.replaced:
            return
        latest = next(iter(self.backups()), None)
        recent = latest and not closing and datetime.now(UTC) - latest.when < INTERVAL
        if recent or (latest and latest.revision == self.revision()):
            return
        try:
            self.back_up()
        except DamagedCatalogueError:
            raise
        except VocalorgError as error:
            log.warning("%s", error)

    def close(self) -> None:
        with self.lock:
            self._db.close()


def _connect(path: Path | str) -> sqlite3.Connection:
    return connect(path, isolation_level=None, check_same_thread=False)
