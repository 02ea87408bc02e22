"""The SQLite file that holds everything that cannot be recomputed: opening it, and transactions."""

import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.storage import schema
from vocalorg.library.storage.backups import CATALOGUE, INTERVAL, Backup, backups_of, check, write_backup

BUSY_SECONDS = 60
"""How long to wait for another program's write, the longest of which is a large import."""

log = logging.getLogger(__name__)


class DamagedCatalogueError(VocalorgError):
    def __init__(self, folder: Path, cause: str) -> None:
        self.folder = folder
        self.backup = next(iter(backups_of(folder)), None)
        remedy = "There is no backup of it on this computer."
        if self.backup:
            when = f"{self.backup.when.astimezone():%Y-%m-%d %H:%M}"
            remedy = f"`vocalorg restore-backup` keeps it, and returns to the backup of {when}."
        super().__init__(f"{folder / CATALOGUE} is damaged: {cause}. {remedy}")


class Catalogue:
    """One connection, shared by threads under a lock. The rollback journal is safe on network shares."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        self.folder = folder
        self.lock = threading.RLock()
        self.path = folder / CATALOGUE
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
            self._db = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            try:
                self._prepare(used=used)
            except BaseException:
                self._db.close()
                raise

    def _prepare(self, *, used: bool) -> None:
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
        if version:
            self.back_up(before_migration=True)
        with self.writing():
            # Another program may have got there first.
            for statements in schema.MIGRATIONS[self._version() :]:
                for statement in statements:
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")

    def _version(self) -> int:
        return self._db.execute("PRAGMA user_version").fetchone()[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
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
            self._db.execute(begin)
            try:
                yield self._db
                self._db.execute("COMMIT")
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        """All of it is stored, or none. One inside another joins it."""
        return self._transaction("BEGIN IMMEDIATE")

    def check(self) -> None:
        """Read every page, and raise `DamagedCatalogueError` if one is unsound."""
        with self.reading() as db:
            check(db)

    def revision(self) -> int:
        """Rises with every change, by any program."""
        with self.reading() as db:
            return db.execute("SELECT coalesce(max(revision), 0) FROM touches").fetchone()[0]

    def touch(self, subjects: Iterable[int]) -> None:
        """Tell every snapshot that the cache has news of these recordings (0: of copies)."""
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
        uid = self.setting("uid")
        return [backup for backup in backups_of(self.folder) if backup.library_uid == uid]

    def back_up(self, *, before_migration: bool = False) -> None:
        with self.lock, self._explained():
            uid, revision = self.setting("uid") or "", self.revision()
            try:
                write_backup(
                    self._db, self.folder, uid=uid, revision=revision, before_migration=before_migration
                )
            except (OSError, sqlite3.OperationalError) as error:
                raise VocalorgError(f"Cannot write a backup of {self.path}: {error}.") from error

    def back_up_if_due(self, *, closing: bool = False) -> None:
        """After a person's work. That work is stored already, so a backup that fails is only logged."""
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
