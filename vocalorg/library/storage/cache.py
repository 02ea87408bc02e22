"""Derived data, keyed by content and method version. Whatever is missing or corrupt reads as absent."""

import json
import os
import re
import shutil
import sqlite3
import struct
import uuid
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from vocalorg.arrays import Arrays
from vocalorg.audio.transfer import AS_FOUND, Channels, Transfer
from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.part_models import ModelledPart, PartModels
from vocalorg.library.storage.backups import check
from vocalorg.library.storage.connections import connect
from vocalorg.library.storage.fingerprints import Fingerprints
from vocalorg.methods.protocol import Encoder

LAYOUT = 3
"""Raise it when peaks, fingerprints, the splitting into parts or these files change."""
HEADER = struct.Struct("<dIBB")
PART = struct.Struct("<4dIB")
CHANNELS = tuple(Channels)
TABLES = """
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS outlines (
        content_hash TEXT PRIMARY KEY, corrections TEXT NOT NULL, crc INTEGER NOT NULL, body BLOB NOT NULL);
"""

INDEX = "index.sqlite"
OWNER = "encoder.txt"
"""Names the encoder that a cache belongs to. A folder's name does not, as names and versions hold hyphens."""
HASH_COLUMNS = {"outlines": "content_hash", "signatures": "content_hash", "copies": "first, second"}
"""The columns in which an index of this or an earlier layout refers to a recording."""
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
"""SQLite's codes for an index that is corrupt, or lacks a table."""
CLUSTER_NUMBERS = "clusters"
"""The one memo that holds nothing of anybody's voice, and so may outlast forgetting."""


class Cache:
    """One encoder's results: a file for each recording, an index of parts, and memos of costly results.

    It needs no lock, since files are replaced whole and each use of the index has its own connection.
    Reading never writes, so it works in a read-only library.
    """

    def __init__(self, library: Path, encoder: Encoder) -> None:
        self.folder = library / "cache" / f"{encoder.name}-{encoder.version}-{LAYOUT}"
        self._encoder_name = encoder.name
        self._unsaved_memos: dict[str, Arrays] = {}
        self._index_suspect = False

    def analysis(self, content_hash: str, transfer: Transfer = AS_FOUND) -> CachedAnalysis | None:
        """Return a recording's analysis for one way of hearing it. Each is kept, so undo needs no file."""
        arrays = self._load(self.path_of(content_hash, transfer))
        return CachedAnalysis.from_arrays(arrays) if "segments" in arrays else None

    def save_analysis(
        self, content_hash: str, analysis: CachedAnalysis, transfer: Transfer = AS_FOUND
    ) -> None:
        self._save(self.path_of(content_hash, transfer), analysis.to_arrays())

    def memo(self, name: str) -> Arrays:
        """Return the arrays that were saved under this name, or none."""
        return dict(self._unsaved_memos.get(name) or self._load(self.folder / f"{name}.npz"))

    def save_memo(self, name: str, arrays: Arrays) -> None:
        """Keep a result that is costly to compute. If the library cannot be written, keep it in memory."""
        try:
            self._save(self.folder / f"{name}.npz", arrays)
            self._unsaved_memos.pop(name, None)
        except VocalorgError:
            self._unsaved_memos[name] = arrays

    def part_models(self, hashes: Collection[str] | None) -> dict[str, tuple[str, PartModels]]:
        """Return the parts of these recordings, or of all, with a digest of the corrections they reflect."""
        query, values = "SELECT content_hash, corrections, crc, body FROM outlines", []
        if hashes is not None:
            query += " WHERE content_hash IN (SELECT value FROM json_each(?))"
            values = [json.dumps(list(hashes))]
        rows = self._read(query, values)
        return {key: (digest, _unpack(body)) for key, digest, crc, body in rows if zlib.crc32(body) == crc}

    def save_part_models(self, part_models: Iterable[tuple[str, str, PartModels]]) -> None:
        packed = [(key, digest, _pack(models)) for key, digest, models in part_models]
        rows = [(key, digest, zlib.crc32(body), body) for key, digest, body in packed]
        self._write(lambda db: db.executemany("REPLACE INTO outlines VALUES (?, ?, ?, ?)", rows))

    def erase(self, hashes: Sequence[str]) -> None:
        """Remove these recordings, and every memo that is made of voices, from the caches of all methods."""

        def erase(db: sqlite3.Connection) -> None:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            for table, columns in HASH_COLUMNS.items():
                if table in tables:
                    db.executemany(f"DELETE FROM {table} WHERE ? IN ({columns})", zip(hashes))

        erased = set(hashes)
        self._unsaved_memos.clear()
        Fingerprints(self.folder.parent.parent).erase(hashes)
        for index in self.folder.parent.glob(f"*/{INDEX}"):
            self._write(erase, index)
        for folder in self.folder.parent.glob("*/"):
            analyses = [path for path in folder.glob("??/*.npz") if path.stem.partition("-")[0] in erased]
            memos = [path for path in folder.glob("*.npz") if path.stem != CLUSTER_NUMBERS]
            left_by_a_kill = [*folder.glob("tmp*/*.npz"), *folder.glob("??/tmp*/*.npz")]
            try:
                for path in [*analyses, *memos, *left_by_a_kill]:
                    path.unlink(missing_ok=True)
            except OSError as error:
                raise self._unwritable(error.strerror) from error

    def drop_outdated(self) -> None:
        """Remove the caches of this encoder's other versions, which nothing can read."""
        with suppress(OSError):
            (self.folder / OWNER).write_text(self._encoder_name, "utf-8")
        for other in self.folder.parent.glob("*/"):
            if other != self.folder and _owner(other) == self._encoder_name:
                shutil.rmtree(other, ignore_errors=True)

    def path_of(self, content_hash: str, transfer: Transfer = AS_FOUND) -> Path:
        return self.folder / content_hash[:2] / f"{content_hash}{transfer.key}.npz"

    def _load(self, path: Path) -> Arrays:
        try:
            with path.open("rb") as stream, np.load(stream) as arrays:
                return dict(arrays)
        except Exception:  # zipfile and numpy answer damage with a dozen kinds of error
            return {}

    def _save(self, path: Path, arrays: Arrays) -> None:
        # A folder from `tempfile` is private, and on Windows a file keeps those permissions when it is moved.
        scratch = path.parent / f"tmp{uuid.uuid4().hex[:8]}"
        try:
            scratch.mkdir(parents=True)
            np.savez(scratch / path.name, allow_pickle=False, **arrays)
            os.replace(scratch / path.name, path)
        except OSError as error:
            raise self._unwritable(error.strerror) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _read(self, query: str, values: Sequence[object] = ()) -> list[Any]:
        """Return rows of the index, or none if it is missing or corrupt."""
        path = self.folder / INDEX
        if not path.exists():
            return []
        try:
            with closing(connect(path)) as db:
                return db.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise VocalorgError(
                    f"Cannot read {path}: {error}. Check that its disk is connected, and try again."
                ) from error
            self._index_suspect = True
            return []

    def _write(self, work: Callable[[sqlite3.Connection], object], path: Path | None = None) -> None:
        """Run one transaction on the index, or on the one at `path`. A corrupt index is started afresh."""
        path = path or self.folder / INDEX

        def attempt() -> None:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(connect(path)) as db, db:
                if self._index_suspect:
                    self._index_suspect = False
                    check(db)
                db.executescript(TABLES)
                work(db)

        try:
            try:
                attempt()
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
                path.unlink(missing_ok=True)
                attempt()
        except OSError as error:
            raise self._unwritable(error.strerror) from error
        except sqlite3.DatabaseError as error:
            raise self._unwritable(str(error)) from error

    def _unwritable(self, cause: str | None) -> VocalorgError:
        return VocalorgError(
            f"Cannot write in {self.folder}: {cause}. No decision is lost. Make room on that disk, or make "
            "it writable, and try again."
        )


def _owner(folder: Path) -> str | None:
    """Return the name of the encoder that wrote a cache, if that is certain."""
    with suppress(OSError, UnicodeError):
        return (folder / OWNER).read_text("utf-8")
    unmarked = re.fullmatch(r"(voiceprint|solo-gmm)-\d+-[0-9a-f]+-1", folder.name)  # by the first release
    return unmarked[1] if unmarked else None


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in DAMAGE


def _pack(models: PartModels) -> bytes:
    parts = (PART.pack(*part) for part in models.parts)
    header = HEADER.pack(
        models.sung, len(models.parts), CHANNELS.index(models.channels), models.programmes[0]
    )
    return b"".join([header, *parts, *models.voices])


def _unpack(body: bytes) -> PartModels:
    sung, count, channel_code, programme = HEADER.unpack_from(body)
    channels = CHANNELS[channel_code]
    programmes = channels.numbers if programme else (0,)
    first = HEADER.size + count * PART.size
    if count == 1:  # nearly every recording, and worth a short cut when 50,000 are loaded
        return PartModels(
            sung, (ModelledPart(*PART.unpack_from(body, HEADER.size)),), (body[first:],), channels, programmes
        )
    width = (len(body) - first) // max(count, 1)
    voices = tuple(body[first + n * width : first + (n + 1) * width] for n in range(count))
    return PartModels(
        sung,
        tuple(map(ModelledPart._make, PART.iter_unpack(body[HEADER.size : first]))),
        voices,
        channels,
        programmes,
    )
