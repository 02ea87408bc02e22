"""Opening SQLite files, wherever they lie."""

import os
import sqlite3
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from vocalorg.errors import VocalorgError

BUSY_SECONDS = 60
"""How long to wait for another program's write, the longest of which is a large import."""
OLDEST_SQLITE = (3, 35, 0)
"""The first release in which ON CONFLICT DO UPDATE need not name a column."""


def sqlite_version() -> str:
    """Return the version of Python's SQLite, or raise `VocalorgError` if it is too old for a catalogue."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise VocalorgError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and vocalorg needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Use a newer Python, or the frozen application."
        )
    return sqlite3.sqlite_version


def connect(path: Path | str, **options: Any) -> sqlite3.Connection:
    """Open a database, and make it if it is missing. `options` are those of `sqlite3.connect`."""
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, **options)
    # An ordinary sync on macOS leaves the data in the drive's own cache. Other systems ignore this.
    db.execute("PRAGMA fullfsync = ON")
    return db


def connect_existing(path: Path, mode: Literal["ro", "rw"]) -> sqlite3.Connection:
    """Open a database that exists already, to read it or also to write it."""
    # `Path.as_uri` would make a share's server the URI's host, and SQLite refuses any host.
    return connect(f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}", uri=True)
