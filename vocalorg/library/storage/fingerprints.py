"""Recordings' fingerprints, kept apart from any one method's cache so that they outlast it.

A file that was overwritten or deleted cannot be read again, yet a copy of it may arrive at any later time.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vocalorg.arrays import Arrays
from vocalorg.audio.fingerprint import BANDS
from vocalorg.errors import VocalorgError
from vocalorg.library.storage.connections import connect

# With the index, reading all signatures reads no page that holds a fingerprint.
_SETUP = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS fingerprints (
        content_hash TEXT PRIMARY KEY, signature BLOB NOT NULL, bands BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS signatures ON fingerprints (content_hash, signature);
"""


class Fingerprinted(NamedTuple):
    """A recording's fingerprint, with the short signature by which its likely copies are found."""

    content_hash: str
    signature: bytes
    fingerprint: Arrays


class DamagedFingerprintsError(VocalorgError):
    """The file of fingerprints was damaged and has been deleted. The next scan makes it again."""


class Fingerprints:
    """The file of fingerprints in a library's cache, keyed by content hash."""

    def __init__(self, library: Path) -> None:
        self.path = library / "cache" / "fingerprints.sqlite"

    def hashes(self) -> set[str]:
        """The content hashes of the recordings whose fingerprints are held."""
        with self._database() as db:
            return {key for (key,) in db.execute("SELECT content_hash FROM fingerprints")}

    def signatures(self) -> dict[str, bytes]:
        with self._database() as db:
            return dict(db.execute("SELECT content_hash, signature FROM fingerprints"))

    def fingerprint(self, content_hash: str) -> Arrays | None:
        with self._database() as db:
            query = "SELECT bands FROM fingerprints WHERE content_hash = ?"
            row = db.execute(query, (content_hash,)).fetchone()
            if row is None:
                return None
            return {"bands": np.frombuffer(zlib.decompress(row[0]), np.uint8).reshape(-1, BANDS)}

    def in_analyses(self, hashes: Iterable[str]) -> Iterator[tuple[str, Arrays]]:
        """Read these recordings' fingerprints from the cached analyses of any method, of any version."""
        folders = [folder for folder in self.path.parent.glob("*") if folder.is_dir()]
        for key in hashes:
            for folder in folders:
                try:
                    with (folder / key[:2] / f"{key}.npz").open("rb") as stream, np.load(stream) as arrays:
                        bands = arrays["fingerprint.bands"]
                except Exception:  # absent, or damaged, which zipfile and numpy report in a dozen ways
                    continue
                yield key, {"bands": bands}
                break

    def save(self, found: Iterable[Fingerprinted]) -> None:
        rows = [
            (f.content_hash, f.signature, zlib.compress(f.fingerprint["bands"].tobytes(), 1)) for f in found
        ]
        with self._database() as db:
            db.executemany("REPLACE INTO fingerprints VALUES (?, ?, ?)", rows)

    def erase(self, hashes: Collection[str]) -> None:
        if not self.path.exists():
            return
        try:
            with self._database() as db:
                db.executemany("DELETE FROM fingerprints WHERE content_hash = ?", zip(hashes))
        except DamagedFingerprintsError:
            return  # the whole file has been deleted

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(exist_ok=True)
            with closing(connect(self.path)) as db, db:
                db.executescript(_SETUP)
                yield db
        except (OSError, sqlite3.OperationalError) as error:
            raise VocalorgError(
                f"Cannot write {self.path}: {error}. No decision is lost. Make room on that disk, or make it "
                "writable, and try again."
            ) from error
        except (sqlite3.DatabaseError, zlib.error) as error:
            self.path.unlink(missing_ok=True)
            raise DamagedFingerprintsError(f"{self.path} was damaged: {error}. Scan again.") from error
