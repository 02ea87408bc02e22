"""Derived data, keyed by content and method version. Whatever is missing or corrupt reads as absent."""

import json
import os
import shutil
import sqlite3
import struct
import tempfile
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

import numpy as np

from vocalorg.arrays import Arrays
from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.file_analysis import CachedAnalysis, PartModels
from vocalorg.library.storage.catalogue import BUSY_SECONDS
from vocalorg.methods.protocol import Encoder

LAYOUT = 1
"""Raise it when peaks, fingerprints, the splitting into parts or these files change."""
HEADER = struct.Struct("<dI")
PART = struct.Struct("<4dI")
TABLES = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS outlines (
        content_hash TEXT PRIMARY KEY, corrections TEXT NOT NULL, crc INTEGER NOT NULL, body BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS signatures (
        content_hash TEXT PRIMARY KEY, signature BLOB NOT NULL, compared INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS copies (first TEXT, second TEXT, PRIMARY KEY (first, second));
"""

T = TypeVar("T")


class Cache:
    """A file of findings per recording, an index of outlines and copies, and memos of costly results."""

    def __init__(self, library: Path, encoder: Encoder) -> None:
        self.folder = library / "cache" / f"{encoder.name}-{encoder.version}-{LAYOUT}"
        self._method = encoder.name
        self._lock = threading.Lock()

    def analysis(self, content_hash: str) -> CachedAnalysis | None:
        arrays = self._load(self.path_of(content_hash))
        return CachedAnalysis.from_arrays(arrays) if "segments" in arrays else None

    def save_analysis(self, content_hash: str, analysis: CachedAnalysis) -> None:
        self._save(self.path_of(content_hash), analysis.to_arrays())

    def memo(self, name: str) -> Arrays:
        return self._load(self.folder / f"{name}.npz")

    def save_memo(self, name: str, arrays: Arrays) -> None:
        self._save(self.folder / f"{name}.npz", arrays)

    def part_models(self, hashes: Collection[str] | None) -> dict[str, tuple[str, PartModels]]:
        """Of these recordings or of all, each with the digest of the corrections that it reflects."""
        query, values = "SELECT content_hash, corrections, crc, body FROM outlines", []
        if hashes is not None:
            query += " WHERE content_hash IN (SELECT value FROM json_each(?))"
            values = [json.dumps(list(hashes))]
        rows = self._index(lambda db: db.execute(query, values).fetchall())
        return {key: (digest, _unpack(body)) for key, digest, crc, body in rows if zlib.crc32(body) == crc}

    def save_part_models(self, part_models: Iterable[tuple[str, str, PartModels]]) -> None:
        packed = [(key, digest, _pack(models)) for key, digest, models in part_models]
        rows = [(key, digest, zlib.crc32(body), body) for key, digest, body in packed]
        self._index(lambda db: db.executemany("REPLACE INTO outlines VALUES (?, ?, ?, ?)", rows))

    def signatures(self) -> list[tuple[str, bytes, bool]]:
        """Each recording's signature, and whether it has been compared with the others."""
        return self._index(lambda db: db.execute("SELECT * FROM signatures").fetchall())

    def has_new_signatures(self) -> bool:
        query = "SELECT 1 FROM signatures WHERE NOT compared"
        return self._index(lambda db: db.execute(query).fetchone()) is not None

    def save_signatures(self, rows: Sequence[tuple[str, bytes]]) -> None:
        self._index(lambda db: db.executemany("REPLACE INTO signatures VALUES (?, ?, 0)", rows))

    def copies(self) -> list[tuple[str, str]]:
        return self._index(lambda db: db.execute("SELECT * FROM copies").fetchall())

    def save_copies(self, pairs: Sequence[tuple[str, str]], *, compared: Sequence[str]) -> None:
        def save(db: sqlite3.Connection) -> None:
            db.executemany("REPLACE INTO copies VALUES (?, ?)", map(sorted, pairs))
            db.executemany("UPDATE signatures SET compared = 1 WHERE content_hash = ?", zip(compared))

        self._index(save)

    def erase(self, hashes: Sequence[str]) -> None:
        """Remove every trace of these recordings, which takes other methods' caches whole."""

        def erase(db: sqlite3.Connection) -> None:
            for table in ("outlines", "signatures"):
                db.executemany(f"DELETE FROM {table} WHERE content_hash = ?", zip(hashes))
            db.executemany("DELETE FROM copies WHERE ? IN (first, second)", zip(hashes))

        self._index(erase)
        for path in [*map(self.path_of, hashes), self.folder / "space.npz", self.folder / "profiles.npz"]:
            path.unlink(missing_ok=True)
        for other in self.folder.parent.iterdir():
            if other != self.folder:
                shutil.rmtree(other, ignore_errors=True)

    def drop_outdated(self) -> None:
        """Remove what earlier versions of this method left, which nothing can read."""
        for other in self.folder.parent.glob(f"{self._method}-*"):
            if other != self.folder:
                shutil.rmtree(other, ignore_errors=True)

    def path_of(self, content_hash: str) -> Path:
        return self.folder / content_hash[:2] / f"{content_hash}.npz"

    def _load(self, path: Path) -> Arrays:
        try:
            with path.open("rb") as stream, np.load(stream) as arrays:
                return dict(arrays)
        except Exception:  # zipfile and numpy answer damage with a dozen kinds of error
            return {}

    def _save(self, path: Path, arrays: Arrays) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                np.savez(Path(scratch) / path.name, allow_pickle=False, **arrays)
                os.replace(Path(scratch) / path.name, path)
        except OSError as error:
            raise self._unwritable(error.strerror) from error

    def _index(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run one transaction on the index, starting a new one if it is corrupt."""
        path = self.folder / "index.sqlite"

        def attempt() -> T:
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, BUSY_SECONDS)) as db, db:
                db.executescript(TABLES)
                return work(db)

        with self._lock:
            try:
                return attempt()
            except OSError as error:
                raise self._unwritable(error.strerror) from error
            except sqlite3.DatabaseError as error:
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
                if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                    raise self._unwritable(str(error)) from error
            path.unlink(missing_ok=True)
            return attempt()

    def _unwritable(self, cause: str | None) -> VocalorgError:
        return VocalorgError(
            f"Cannot write in {self.folder}: {cause}. No decision is lost. Make room on that disk, or make "
            "it writable, and try again."
        )


def _pack(models: PartModels) -> bytes:
    parts = (PART.pack(*part) for part in models.parts)
    return b"".join([HEADER.pack(models.sung, len(models.parts)), *parts, *models.voices])


def _unpack(body: bytes) -> PartModels:
    sung, count = HEADER.unpack_from(body)
    first = HEADER.size + count * PART.size
    if count == 1:  # nearly every recording, and worth a short cut when 50,000 are loaded
        return PartModels(sung, (PART.unpack_from(body, HEADER.size),), (body[first:],))
    width = (len(body) - first) // max(count, 1)
    voices = tuple(body[first + n * width : first + (n + 1) * width] for n in range(count))
    return PartModels(sung, tuple(PART.iter_unpack(body[HEADER.size : first])), voices)
