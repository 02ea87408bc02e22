"""The catalogue's record of the files that were exported from it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.storage.catalogue import Catalogue


class ExportedFiles:
    """Remembers what a library wrote to each path, so that an export can tell its own files from a person's.

    A file that was recorded with a `kind` is recognised only when the same kind is asked about.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def record(self, path: Path, digest: str, *, kind: str = "") -> None:
        """Note that the file at `path` was written with the content that has this `content_digest`."""
        # A read-only library can still export. Its files are then treated as a person's, which is safe.
        with suppress(VocalorgError), self._catalogue.writing() as db:
            db.execute("REPLACE INTO exports VALUES (?, ?)", (_path_digest(path, kind), digest))

    def recorded_digest(self, path: Path, *, kind: str = "") -> str | None:
        """Return the digest of what the library last wrote to `path`, or None if it wrote nothing there."""
        query = "SELECT content_digest FROM exports WHERE path_digest = ?"
        with self._catalogue.reading() as db:
            row = db.execute(query, (_path_digest(path, kind),)).fetchone()
        return row[0] if row else None


def content_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _path_digest(path: Path, kind: str) -> str:
    return hashlib.sha256(kind.encode() + b"\0" + os.fsencode(os.path.normcase(path))).hexdigest()
