"""Compare folders on disk with the catalogue: new files become pending, absent ones offline."""

import os
import sqlite3
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vocalorg.audio.files import is_audio_name, is_housekeeping
from vocalorg.errors import VocalorgError
from vocalorg.library.model.paths import data_folder, holder_among, listed_path
from vocalorg.library.model.records import AnyPath
from vocalorg.library.storage.catalogue import Catalogue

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
    folders, files = _chosen(catalogue, paths)
    result = Scan()
    walked = {folder: _walk(folder, result.skipped, checkpoint) for folder in folders}
    looked = {path: _look(path) for path in files if os.path.lexists(path)}
    # One transaction for all, since reading the catalogue once a folder would take folders times files.
    with catalogue.writing() as db:
        known, roots, holder = _known(db), _roots(db), holder_among(walked)
        root_of, asked = holder_among(roots), set(files if paths else ())

        def claim(folder: str, *, whole: bool) -> tuple[int, str]:
            """The library's folder that this one belongs to, which is itself if no other holds it."""
            root = root_of(folder)
            return (roots[root], root) if root else (_enter(db, folder, whole=whole), folder)

        under: dict[str | None, dict[str, Known]] = defaultdict(dict)
        for path, row in known.items():
            under[holder(path)][path] = row
        owners = {}
        for folder, found in walked.items():
            owners[folder], root = claim(folder, whole=True)
            # A file that was added by name is looked at whatever its extension.
            odd = (p for p in under[folder] if p not in found and not is_audio_name(p) and os.path.isfile(p))
            found |= {path: _look(path) for path in odd}
            _drop_strays(db, found, under[folder])
            _record(db, owners[folder], root, found, under[folder], result)
        _absorb(db, owners)
        for path in files:
            found = {path: looked[path]} if path in looked else {}
            rows = {path: known[path]} if path in known else {}
            if path not in asked:
                _drop_strays(db, found, rows)
            _record(db, *claim(os.path.dirname(path), whole=False), found, rows, result)
        db.execute(
            "UPDATE folders SET hidden = 1 WHERE NOT whole AND NOT hidden "
            "AND NOT EXISTS (SELECT 1 FROM locations WHERE folder = folders.id AND NOT replaced)"
        )
    taken = {path for found in walked.values() for path in found}
    result.skipped = [path for path in result.skipped if path not in taken]
    return result


def _chosen(catalogue: Catalogue, paths: Sequence[AnyPath] | None) -> tuple[list[str], list[str]]:
    """The folders and the files to scan, none of which lies in another."""
    with catalogue.reading() as db:
        known, roots = _known(db), _roots(db)
    if paths is None:
        folders, files = list(roots), [path for path, row in known.items() if not row.hidden]
    else:
        check_outside(catalogue.folder, paths)
        folders, files = [], []
        for path in (listed_path(path, roots) for path in paths):
            if os.path.isdir(path) or path in roots:
                folders.append(path)
            elif os.path.islink(path) and os.path.realpath(path) in roots:  # to a share that is not mounted
                folders.append(os.path.realpath(path))
            elif os.path.lexists(path) or path in known:
                files.append(path)
            else:
                raise _absent(path)
    holder = holder_among(set(folders))
    return (
        [folder for folder in dict.fromkeys(folders) if holder(os.path.dirname(folder)) in (None, folder)],
        [file for file in dict.fromkeys(files) if not holder(file)],
    )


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


def _roots(db: sqlite3.Connection) -> dict[str, int]:
    """The folders that were added whole, with their ids."""
    return {os.fsdecode(path): key for key, path in db.execute("SELECT id, path FROM folders WHERE whole")}


def _enter(db: sqlite3.Connection, folder: str, *, whole: bool) -> int:
    stored = os.fsencode(folder)
    db.execute(
        "INSERT INTO folders (path, whole) VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET whole = excluded.whole, hidden = 0 WHERE hidden OR excluded.whole",
        (stored, whole),
    )
    return db.execute("SELECT id FROM folders WHERE path = ?", (stored,)).fetchone()[0]


def _absorb(db: sqlite3.Connection, owners: Mapping[str, int]) -> None:
    """Folders inside those that were added whole have handed them their files."""
    holder = holder_among(owners)
    for key, path in db.execute("SELECT id, path FROM folders WHERE NOT hidden").fetchall():
        if (folder := holder(os.fsdecode(path))) and owners[folder] != key:
            db.execute("UPDATE folders SET hidden = 1, whole = 0 WHERE id = ?", (key,))


def _drop_strays(db: sqlite3.Connection, found: dict[str, Found], known: dict[str, Known]) -> None:
    """Forget files that neither look like audio nor proved to be: the covers and notes of `add box/*`."""
    for path, row in list(known.items()):
        if row.recording is None and not row.unread and not is_audio_name(path):
            db.execute("DELETE FROM locations WHERE id = ?", (row.id,))
            del known[path]
            found.pop(path, None)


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
