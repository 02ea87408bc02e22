"""Recording the files that a scan passed over, so that every file found is accounted for."""

import os
import sqlite3
from collections.abc import Callable, Iterable

from vocalorg.audio.files import extension, is_housekeeping

SYSTEM = "It belongs to the operating system or the file server."
_KINDS = {
    "a picture": "bmp gif heic jpeg jpg png psd svg tif tiff webp",
    "a document": "doc docx htm html md nfo odt pdf rtf",
    "a list of checksums": "ffp md5 sfv sha1 sha256 st5",
    "a playlist": "m3u m3u8 pls wpl xspf",
}
_REASONS = {
    **{suffix: f"It is {kind}." for kind, suffixes in _KINDS.items() for suffix in suffixes.split()},
    **dict.fromkeys(
        ["7z", "gz", "iso", "rar", "tar", "zip"], "It is an archive. Unpack it to add what it holds."
    ),
    **dict.fromkeys(
        ["csv", "cue", "ods", "textgrid", "tsv", "xlsx"],
        "It is not audio, but may hold names or a log to import.",
    ),
}
UNKNOWN = "Its name is not that of an audio file. If it is one, add it by itself."


def reason_for(path: str) -> str:
    """Say why a scan passes over the file or folder at this path."""
    name = os.path.basename(path)
    return SYSTEM if is_housekeeping(name) else _REASONS.get(extension(name), UNKNOWN)


def record_left_out(
    db: sqlite3.Connection,
    paths: Iterable[tuple[tuple[int, str], str]],
    was_looked_at: Callable[[str], object],
) -> None:
    """Store the paths that were left out, each given after the id and path of its folder in the library.

    They take the place of the stored paths for which `was_looked_at` is true.
    """
    roots = {key: os.fsdecode(path) for key, path in db.execute("SELECT id, path FROM folders")}
    now = {(key, os.fsencode(path[len(os.path.join(root, "")) :])): path for (key, root), path in paths}
    stored = set(db.execute("SELECT folder, path FROM left_out"))
    gone = [
        row for row in stored - now.keys() if was_looked_at(os.path.join(roots[row[0]], os.fsdecode(row[1])))
    ]
    db.executemany("DELETE FROM left_out WHERE folder = ? AND path = ?", gone)
    db.executemany(
        "INSERT INTO left_out VALUES (?, ?, ?)", [(*row, reason_for(now[row])) for row in now.keys() - stored]
    )
