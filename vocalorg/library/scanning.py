"""Compare folders on disk with the catalogue: new files become pending, absent ones offline."""

import os
import sqlite3
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vocalorg.audio.files import is_audio_name, is_housekeeping
from vocalorg.errors import VocalorgError
from vocalorg.library.catalogue import Catalogue
from vocalorg.library.places import data_folder, is_under, listed_path
from vocalorg.library.records import AnyPath

UNLISTED = -1
"""The size stored for something that could not even be looked at."""


class Found(NamedTuple):
    size: int
    mtime_ns: int
    problem: str | None = None


class Known(NamedTuple):
    id: int
    folder: int
    size: int
    mtime_ns: int
    problem: str | None
    unread: int
    online: int
    hidden: int
    recording: int | None


@dataclass
class Scan:
    found: int = 0
    new: int = 0
    changed: int = 0
    offline: int = 0
    skipped: list[str] = field(default_factory=list)
    """Files that are not audio, going by their names."""


def check_outside(library: Path, paths: Iterable[AnyPath]) -> None:
    """Refuse a collection that holds the library, since we would be writing in it."""
    for path in paths:
        if library.is_relative_to(listed_path(path)) and not library.is_relative_to(data_folder()):
            raise VocalorgError(
                f"The library {library} lies inside {os.fspath(path)}, and vocalorg never writes in a "
                "collection. Keep the library somewhere else."
            )


def check_new_collection(library: Path, paths: Sequence[AnyPath]) -> None:
    """What `scan` would refuse, found out before a library is made for it."""
    check_outside(library, paths)
    for path in () if library.exists() else paths:
        if not os.path.lexists(path):
            raise _absent(path)


def _absent(path: AnyPath) -> VocalorgError:
    return VocalorgError(
        f"{os.fspath(path)} does not exist. Check the spelling, and that its disk is connected."
    )


def scan(catalogue: Catalogue, paths: Sequence[AnyPath] | None, checkpoint: Callable[[], None]) -> Scan:
    """Scan these folders and files, adding them to the library; or, with None, all that it has."""
    with catalogue.reading() as db:
        known = _known(db)
        roots = [
            os.fsdecode(row[0]) for row in db.execute("SELECT path FROM folders WHERE whole AND NOT hidden")
        ]
    if paths is None:
        loose = [
            p for p, row in known.items() if not row.hidden and not any(is_under(p, root) for root in roots)
        ]
        folders, files = roots, loose
    else:
        check_outside(catalogue.folder, paths)
        folders, files = [], []
        for path in map(listed_path, paths):
            if os.path.isdir(path) or path in roots:
                folders.append(path)
            elif os.path.lexists(path) or path in known:
                files.append(path)
            else:
                raise _absent(path)
    folders = [
        f for f in dict.fromkeys(folders) if not any(f != other and is_under(f, other) for other in folders)
    ]
    files = [f for f in dict.fromkeys(files) if not any(is_under(f, folder) for folder in folders)]

    result = Scan()
    for folder in folders:
        found = _walk(folder, result.skipped, checkpoint)
        with catalogue.writing() as db:
            key, root = _claim(db, folder, whole=True)
            under = {path: row for path, row in _known(db).items() if is_under(path, folder)}
            _record(db, key, root, found, under, result)
            _absorb(db, key, folder)
    if files:
        looked = {path: _look(path) for path in files if os.path.lexists(path)}
        with catalogue.writing() as db:
            known = _known(db)
            for path in files:
                key, root = _claim(db, os.path.dirname(path), whole=False)
                found = {path: looked[path]} if path in looked else {}
                under = {path: known[path]} if path in known else {}
                _record(db, key, root, found, under, result)
    return result


def audio_files(paths: Iterable[AnyPath], checkpoint: Callable[[], None]) -> list[AnyPath]:
    """The paths given, with each folder replaced by the audio files in it."""
    files: list[AnyPath] = []
    for path in paths:
        files += _walk(os.path.abspath(path), [], checkpoint) if os.path.isdir(path) else [path]
    return files


def hide_folder(catalogue: Catalogue, folder: int) -> None:
    with catalogue.writing() as db:
        db.execute("UPDATE folders SET hidden = 1, whole = 0 WHERE id = ?", (folder,))
        db.execute("UPDATE locations SET hidden = 1 WHERE folder = ?", (folder,))


def _look(file: str | os.DirEntry[str]) -> Found:
    try:
        status = os.stat(file) if isinstance(file, str) else file.stat()
    except OSError as error:
        return Found(UNLISTED, 0, f"Cannot be opened: {error.strerror}.")
    return Found(status.st_size, status.st_mtime_ns)


def _walk(top: str, skipped: list[str], checkpoint: Callable[[], None]) -> dict[str, Found]:
    """Links to folders are followed last, and no folder twice, so files keep their own paths."""
    found, visited, waiting = {}, set(), deque([top])
    while waiting:
        checkpoint()
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(folder) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except FileNotFoundError:
            continue
        except OSError as error:
            found[folder] = Found(UNLISTED, 0, f"This folder cannot be opened: {error.strerror}.")
            continue
        folders = []
        for item in items:
            if is_housekeeping(item.name):
                continue
            if item.is_dir(follow_symlinks=False):
                folders.append(item.path)
            elif item.is_symlink() and os.path.isdir(item.path):
                waiting.append(item.path)
            elif is_audio_name(item.name):
                found[item.path] = _look(item)
            else:
                skipped.append(item.path)
        waiting.extendleft(reversed(folders))
    return found


def _known(db: sqlite3.Connection) -> dict[str, Known]:
    roots = {key: os.fsdecode(path) for key, path in db.execute("SELECT id, path FROM folders")}
    prefixes = {key: os.path.join(root, "") for key, root in roots.items()}
    rows = db.execute(f"SELECT path, {', '.join(Known._fields)} FROM locations WHERE NOT replaced")
    return {
        prefixes[row[2]] + os.fsdecode(row[0]) if row[0] else roots[row[2]]: Known(*row[1:]) for row in rows
    }


def _claim(db: sqlite3.Connection, folder: str, *, whole: bool) -> tuple[int, str]:
    """The library's folder that this one belongs to, which is itself if no other holds it."""
    for key, path in db.execute("SELECT id, path FROM folders WHERE whole").fetchall():
        if is_under(folder, os.fsdecode(path)):
            return key, os.fsdecode(path)
    stored = os.fsencode(folder)
    db.execute(
        "INSERT INTO folders (path, whole) VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET whole = excluded.whole, hidden = 0 WHERE hidden OR excluded.whole",
        (stored, whole),
    )
    return db.execute("SELECT id FROM folders WHERE path = ?", (stored,)).fetchone()[0], folder


def _absorb(db: sqlite3.Connection, owner: int, folder: str) -> None:
    """Folders inside one that was added whole have handed it their files."""
    for key, path in db.execute(
        "SELECT id, path FROM folders WHERE id != ? AND NOT hidden", (owner,)
    ).fetchall():
        if is_under(os.fsdecode(path), folder):
            db.execute("UPDATE folders SET hidden = 1, whole = 0 WHERE id = ?", (key,))


def _record(
    db: sqlite3.Connection,
    folder: int,
    root: str,
    found: dict[str, Found],
    known: dict[str, Known],
    result: Scan,
) -> None:
    prefix = len(os.path.join(root, ""))
    missing = {path: row for path, row in known.items() if path not in found}
    # macOS and a NAS spell the accents of one name differently.
    respelt = {unicodedata.normalize("NFC", path): path for path in missing}
    added, updated = [], []
    for path, file in found.items():
        row = known.get(path)
        moved = False
        if row is None and (old := respelt.pop(unicodedata.normalize("NFC", path), None)):
            row, moved = missing.pop(old), True
        if row is None:
            added.append((folder, os.fsencode(path[prefix:]), *file))
            continue
        changed = (row.size, row.mtime_ns) != file[:2]
        result.changed += changed
        # A file that is still unread had a read error, and gets another try.
        unread = changed or row.unread
        problem = file.problem if unread else row.problem
        if changed or moved or (folder, problem, 1, 0) != (row.folder, row.problem, row.online, row.hidden):
            updated.append((folder, os.fsencode(path[prefix:]), *file[:2], problem, unread, 1, row.id))
    for path, row in missing.items():
        if row.size == UNLISTED and row.recording is None:
            db.execute("DELETE FROM locations WHERE id = ?", (row.id,))
            continue
        result.offline += 1
        if (folder, 0, 0) != (row.folder, row.online, row.hidden):
            stored = os.fsencode(path[prefix:])
            updated.append((folder, stored, row.size, row.mtime_ns, row.problem, row.unread, 0, row.id))
    db.executemany(
        "UPDATE locations SET folder = ?, path = ?, size = ?, mtime_ns = ?, problem = ?, unread = ?, "
        "online = ?, hidden = 0 WHERE id = ?",
        updated,
    )
    db.executemany(
        "INSERT INTO locations (folder, path, size, mtime_ns, problem) VALUES (?, ?, ?, ?, ?)", added
    )
    result.found += len(found)
    result.new += len(added)
