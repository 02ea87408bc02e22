"""Compare folders on disk with the catalogue: new files become pending, absent ones offline."""

import os
import sqlite3
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vocalorg.audio.files import is_audio_name, is_housekeeping
from vocalorg.errors import VocalorgError
from vocalorg.filesystem import is_link, long_path, real_path
from vocalorg.library.ingest.file_changes import (
    COLUMNS,
    UNLISTED,
    FileState,
    StoredFile,
    files_to_read_again,
    has_changed,
    state_of,
)
from vocalorg.library.ingest.left_out import record_left_out
from vocalorg.library.model.paths import data_folder, holder_among, listed_path
from vocalorg.library.model.records import AnyPath
from vocalorg.library.storage.catalogue import Catalogue


@dataclass
class Scan:
    """How many audio files a scan found, how many of them are new or changed, and how many it missed."""

    found: int = 0
    new: int = 0
    changed: int = 0
    offline: int = 0
    skipped: list[str] = field(default_factory=list)
    """The files that were left out because their names are not those of audio files."""


def check_outside(library: Path, paths: Iterable[AnyPath]) -> None:
    """Refuse a collection that holds the library, since we would be writing in it."""
    for path in paths:
        if library.is_relative_to(listed_path(path)) and not library.is_relative_to(data_folder()):
            raise VocalorgError(
                f"The library {library} lies inside {os.fspath(path)}, and vocalorg never writes in a "
                "collection. Keep the library somewhere else."
            )


def check_new_collection(library: Path, paths: Sequence[AnyPath]) -> None:
    """Refuse the paths that `scan` would refuse, before a library is made for them."""
    check_outside(library, paths)
    for path in () if library.exists() else paths:
        if not os.path.lexists(long_path(path)):
            raise _absent(path)


def _absent(path: AnyPath) -> VocalorgError:
    return VocalorgError(
        f"{os.fspath(path)} does not exist. Check the spelling, and that its disk is connected."
    )


def scan(
    catalogue: Catalogue,
    paths: Sequence[AnyPath] | None,
    checkpoint: Callable[[], None],
    *,
    reread_all: bool = False,
    reread_named: bool = False,
) -> Scan:
    """Scan these folders and files, adding them to the library; or, with None, all that it has.

    `reread_all` makes every file pending even if it seems unchanged, and `reread_named` the files in `paths`.
    """
    with catalogue.reading() as db:
        known, roots, revision = _known(db), _roots(db), catalogue.revision()
    folders, files = _chosen(catalogue.folder, paths, known, roots)
    result = Scan()
    passed_over: list[str] = []
    walked = {folder: _walk(folder, passed_over, checkpoint) for folder in folders}
    looked = {path: state_of(path) for path in files if os.path.lexists(long_path(path))}
    holder = holder_among(walked)
    for path in known:
        # A file that was added by name is looked at whatever its extension.
        if not is_audio_name(path) and (folder := holder(path)) and os.path.isfile(long_path(path)):
            walked[folder][path] = state_of(path)
    seen = looked | {path: state for found in walked.values() for path, state in found.items()}
    reread = set(seen) if reread_all else files_to_read_again(seen, known, checkpoint)
    if reread_named:
        reread.update(listed_path(path, roots) for path in paths or ())
    # One transaction for all, since reading the catalogue once a folder would take folders times files.
    with catalogue.writing() as db:
        if catalogue.revision() != revision:
            known, roots = _known(db), _roots(db)
        root_of, asked = holder_among(roots), set(files if paths else ())

        def claim(folder: str, *, whole: bool) -> tuple[int, str]:
            """Return the id and path of the library's folder that holds this one, adding it if none does."""
            root = root_of(folder)
            return (roots[root], root) if root else (_add_folder(db, folder, whole=whole), folder)

        under: dict[str | None, dict[str, StoredFile]] = defaultdict(dict)
        for path, row in known.items():
            under[holder(path)][path] = row
        owners = {}
        for folder, found in walked.items():
            if not found and not under[folder]:
                continue  # a folder of photographs does not join the library
            owners[folder], root = claim(folder, whole=True)
            _drop_strays(db, found, under[folder])
            _record(db, (owners[folder], root), found, under[folder], reread=reread, result=result)
        _hide_inner_folders(db, owners)
        for path in files:
            found = {path: looked[path]} if path in looked else {}
            rows = {path: known[path]} if path in known else {}
            if path not in asked:
                _drop_strays(db, found, rows)
            _record(db, claim(os.path.dirname(path), whole=False), found, rows, reread=reread, result=result)
        taken = {*files, *(path for found in walked.values() for path in found)}
        passed_over = [path for path in passed_over if path not in taken]
        # A folder of photographs inside one of the library's is accounted for, though it has no audio.
        homes = {top: claim(top, whole=True) for top in walked if top in owners or root_of(top)}
        placed = [(homes[top], path) for path in passed_over if (top := holder(path) or "") in homes]
        record_left_out(db, placed, lambda path: path in taken or holder(path))
        db.execute(
            "UPDATE folders SET hidden = 1 WHERE NOT whole AND NOT hidden "
            "AND NOT EXISTS (SELECT 1 FROM locations WHERE folder = folders.id AND NOT replaced)"
        )
    result.skipped = [path for path in passed_over if not is_housekeeping(os.path.basename(path))]
    return result


def _chosen(
    library: Path, paths: Sequence[AnyPath] | None, known: Mapping[str, StoredFile], roots: Mapping[str, int]
) -> tuple[list[str], list[str]]:
    """Return the folders and the files to scan, none of which lies in another."""
    if paths is None:
        folders, files = list(roots), [path for path, row in known.items() if not row.hidden]
    else:
        check_outside(library, paths)
        folders, files = [], []
        for path in (listed_path(path, roots) for path in paths):
            if os.path.isdir(long_path(path)) or path in roots:
                folders.append(path)
            elif os.path.islink(path) and os.path.realpath(path) in roots:  # to a share that is not mounted
                folders.append(os.path.realpath(path))
            elif os.path.lexists(long_path(path)) or path in known:
                files.append(path)
            else:
                raise _absent(path)
    holder = holder_among(set(folders))
    return (
        [folder for folder in dict.fromkeys(folders) if holder(os.path.dirname(folder)) in (None, folder)],
        [file for file in dict.fromkeys(files) if not holder(file)],
    )


def audio_files(paths: Iterable[AnyPath], checkpoint: Callable[[], None]) -> list[AnyPath]:
    """Return the paths given, with each folder replaced by the audio files in it."""
    files: list[AnyPath] = []
    for path in paths:
        if os.path.isdir(long_path(path)):
            files += _walk(os.path.abspath(path), [], checkpoint)
        else:
            files.append(path)
    return files


def hide_folder(catalogue: Catalogue, folder: int) -> None:
    """Hide a folder and its files. Their rows stay, so that their names return with them."""
    with catalogue.writing() as db:
        db.execute("UPDATE folders SET hidden = 1, whole = 0 WHERE id = ?", (folder,))
        db.execute("UPDATE locations SET hidden = 1 WHERE folder = ?", (folder,))
        db.execute("DELETE FROM left_out WHERE folder = ?", (folder,))


def _walk(top: str, skipped: list[str], checkpoint: Callable[[], None]) -> dict[str, FileState]:
    """Find the audio files under a folder, and add all other files and the system's folders to `skipped`.

    Links to folders are followed last, and no folder twice, so that files keep their own paths.
    """
    found, visited, waiting = {}, set(), deque([top])
    while waiting:
        checkpoint()
        folder = waiting.popleft()
        if (real := real_path(folder)) in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(long_path(folder)) as listing:
                items = sorted(listing, key=lambda item: item.name)
        except FileNotFoundError:
            continue
        except OSError as error:
            found[folder] = FileState(UNLISTED, 0, f"This folder cannot be opened: {error.strerror}.")
            continue
        folders = []
        for item in items:
            path = os.path.join(folder, item.name)
            if is_housekeeping(item.name):
                skipped.append(path)
            elif is_link(item) and os.path.isdir(long_path(path)):
                waiting.append(path)
            elif item.is_dir(follow_symlinks=False):
                folders.append(path)
            elif is_audio_name(item.name):
                found[path] = state_of(item)
            else:
                skipped.append(path)
        waiting.extendleft(reversed(folders))
    return found


def _known(db: sqlite3.Connection) -> dict[str, StoredFile]:
    """Return every file that the catalogue holds, by its path."""
    roots = {key: os.fsdecode(path) for key, path in db.execute("SELECT id, path FROM folders")}
    prefixes = {key: os.path.join(root, "") for key, root in roots.items()}
    rows = db.execute(f"SELECT path, {COLUMNS} FROM locations WHERE NOT replaced")
    return {
        prefixes[row[2]] + os.fsdecode(row[0]) if row[0] else roots[row[2]]: StoredFile(*row[1:])
        for row in rows
    }


def _roots(db: sqlite3.Connection) -> dict[str, int]:
    """Return the ids of the folders that were added whole, by their paths."""
    return {os.fsdecode(path): key for key, path in db.execute("SELECT id, path FROM folders WHERE whole")}


def _add_folder(db: sqlite3.Connection, folder: str, *, whole: bool) -> int:
    stored = os.fsencode(folder)
    db.execute(
        "INSERT INTO folders (path, whole) VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET whole = excluded.whole, hidden = 0 WHERE hidden OR excluded.whole",
        (stored, whole),
    )
    return db.execute("SELECT id FROM folders WHERE path = ?", (stored,)).fetchone()[0]


def _hide_inner_folders(db: sqlite3.Connection, owners: Mapping[str, int]) -> None:
    """Hide the folders that lie inside `owners`, which have taken over their files."""
    holder = holder_among(owners)
    for key, path in db.execute("SELECT id, path FROM folders WHERE NOT hidden").fetchall():
        if (folder := holder(os.fsdecode(path))) and owners[folder] != key:
            db.execute("UPDATE folders SET hidden = 1, whole = 0 WHERE id = ?", (key,))


def _drop_strays(db: sqlite3.Connection, found: dict[str, FileState], known: dict[str, StoredFile]) -> None:
    """Forget files that neither look like audio nor proved to be: the covers and notes of `add box/*`."""
    for path, row in list(known.items()):
        if row.recording is None and not row.unread and not is_audio_name(path):
            db.execute("DELETE FROM locations WHERE id = ?", (row.id,))
            del known[path]
            found.pop(path, None)


def _record(
    db: sqlite3.Connection,
    owner: tuple[int, str],
    found: dict[str, FileState],
    known: dict[str, StoredFile],
    *,
    reread: Container[str],
    result: Scan,
) -> None:
    """Store the differences between `found` and `known`. `owner` is the id and path of their folder."""
    folder, root = owner
    prefix = len(os.path.join(root, ""))
    missing = {path: row for path, row in known.items() if path not in found}
    # macOS and a NAS spell the accents of one name differently.
    respelt = {unicodedata.normalize("NFC", path): path for path in missing}
    added, updated, statuses = [], [], []
    for path, file in found.items():
        row = known.get(path)
        moved = False
        if row is None and (old := respelt.pop(unicodedata.normalize("NFC", path), None)):
            row, moved = missing.pop(old), True
        if row is None:
            added.append((folder, os.fsencode(path[prefix:]), *file))
            continue
        changed = has_changed(file, row)
        result.changed += changed
        # A file that is still unread had a read error, and gets another try.
        unread = changed or row.unread or path in reread
        problem = file.problem if unread else row.problem
        if (file.file_id, file.ctime_ns) != (row.file_id, row.ctime_ns):
            statuses.append((file.file_id, file.ctime_ns, row.id))
        as_before = (folder, problem, unread) == (row.folder, row.problem, row.unread)
        if changed or moved or not as_before or row.hidden or not row.online:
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
    db.executemany("UPDATE locations SET file_id = ?, ctime_ns = ? WHERE id = ?", statuses)
    db.executemany(
        "INSERT INTO locations (folder, path, size, mtime_ns, problem, file_id, ctime_ns) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        added,
    )
    result.found += len(found)
    result.new += len(added)
