"""The rule that tells whether a file still holds what the catalogue says, without reading all of it.

A file whose size or modification time differs has changed. If only its file id or the time of its last
change of status differs, it is in doubt: it may have been swapped or retagged, but a share that is mounted
again gives every file a new id, and `chmod` or a backup program gives every file a new status time.
"""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from vocalorg.audio.files import stamp
from vocalorg.errors import VocalorgError
from vocalorg.filesystem import long_path
from vocalorg.library.model.records import Location
from vocalorg.library.storage.catalogue import Catalogue

UNLISTED = -1
"""The size that is stored for a file or folder whose status could not be read."""
FEW = 100
"""Up to this many files in doubt are read in full. More than that suggests a cause that they all share."""


class FileState(NamedTuple):
    """What the file system says of a file now."""

    size: int
    mtime_ns: int
    problem: str | None = None
    file_id: int | None = None
    ctime_ns: int | None = None


class StoredFile(NamedTuple):
    """What the catalogue says of a file. The fields are columns of the table `locations`."""

    id: int
    folder: int
    size: int
    mtime_ns: int
    problem: str | None
    unread: int
    online: int
    hidden: int
    recording: int | None
    ends_hash: str | None
    file_id: int | None
    ctime_ns: int | None


COLUMNS = ", ".join(StoredFile._fields)


def state_of(file: str | os.DirEntry[str]) -> FileState:
    """Ask the file system about a file. A failure is returned as the state's `problem`."""
    try:
        status = os.stat(long_path(file)) if isinstance(file, str) else file.stat()
    except OSError as error:
        return FileState(UNLISTED, 0, f"Cannot be opened: {error.strerror}.")
    # SQLite's integers have 63 bits and a sign. A folder's listing on Windows gives 0 for every id.
    file_id = status.st_ino % 2**63 or None
    return FileState(status.st_size, status.st_mtime_ns, None, file_id, status.st_ctime_ns)


def has_changed(now: FileState, stored: StoredFile) -> bool:
    """Whether the size or the modification time differs, which leaves no doubt."""
    return now.size != stored.size or now.mtime_ns != stored.mtime_ns


def files_to_read_again(
    found: Mapping[str, FileState], stored: Mapping[str, StoredFile], checkpoint: Callable[[], None]
) -> set[str]:
    """Return the files that must be read in full although their size and modification time are as before.

    `stored` is every file in the library. A file that proves to hold the same audio is not analysed again.
    """
    doubtful = {path: row for path, now in found.items() if (row := stored.get(path)) and _in_doubt(now, row)}
    if not doubtful:
        return set()
    touched = {path for path, row in doubtful.items() if _status_differs(found[path], row)}
    # So few were most likely changed one by one, and perhaps far from either end.
    again = touched if len(touched) <= min(FEW, len(stored) / 2) else set()
    lookalikes = _Lookalikes(stored.values())
    for path, row in doubtful.items():
        checkpoint()
        if path not in again and lookalikes.may_differ(path, found[path], row):
            again.add(path)
    return again


def is_unchanged(catalogue: Catalogue, location: Location) -> bool:
    """Whether a file still holds the recording that the catalogue has for it. An offline file does."""
    now = state_of(location.path)
    if now.problem:
        return True
    with catalogue.reading() as db:
        rows = _stored(db, "id = ?", location.id)
        if not rows or rows[0].unread or rows[0].problem or has_changed(now, rows[0]):
            return False
        if not _in_doubt(now, rows[0]):
            return True
        of_that_size = _stored(db, "size = ? AND NOT replaced", now.size)
    return not _Lookalikes(of_that_size).may_differ(location.path, now, rows[0])


def _stored(db: sqlite3.Connection, condition: str, value: int) -> list[StoredFile]:
    return [
        StoredFile(*row) for row in db.execute(f"SELECT {COLUMNS} FROM locations WHERE {condition}", [value])
    ]


def _in_doubt(now: FileState, stored: StoredFile) -> bool:
    if stored.unread or has_changed(now, stored):
        return False
    return now.file_id is None or now.file_id != stored.file_id or now.ctime_ns != stored.ctime_ns


def _status_differs(now: FileState, stored: StoredFile) -> bool:
    """Whether the id or the status time differs, where both the old and the new value are known."""
    if stored.ctime_ns is None:
        return False
    ids_known = now.file_id is not None and stored.file_id is not None
    return now.ctime_ns != stored.ctime_ns or (ids_known and now.file_id != stored.file_id)


class _Lookalikes:
    """The files that could have changed places unnoticed: other recordings of equal size and time."""

    def __init__(self, stored: Iterable[StoredFile]) -> None:
        self._by_time: dict[tuple[int, int], set[int | None]] = defaultdict(set)
        self._by_ends: dict[tuple[int, str | None], set[int | None]] = defaultdict(set)
        for row in stored:
            self._by_time[row.size, row.mtime_ns].add(row.recording)
            self._by_ends[row.mtime_ns, row.ends_hash].add(row.recording)

    def may_differ(self, path: str, now: FileState, stored: StoredFile) -> bool:
        """Settle the doubt about one file, reading at most its two ends."""
        same_status_time = stored.ctime_ns in (None, now.ctime_ns)
        has_lookalike = len(self._by_time[stored.size, stored.mtime_ns]) > 1
        if same_status_time and not has_lookalike:
            return False
        if stored.ends_hash is None:  # it has never been read with success
            return has_lookalike
        # Tapes of one length that begin and end in digital silence cannot be told apart by their ends.
        if _status_differs(now, stored) and len(self._by_ends[stored.mtime_ns, stored.ends_hash]) > 1:
            return True
        try:
            return stamp(path).ends_hash != stored.ends_hash
        except VocalorgError:
            return True
