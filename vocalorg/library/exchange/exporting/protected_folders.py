"""The places in which no export may write: the collection and the library's own files."""

import os
from pathlib import Path

from vocalorg.audio.files import is_housekeeping
from vocalorg.errors import VocalorgError
from vocalorg.filesystem import long_path, real_path
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.model.records import AnyPath
from vocalorg.library.storage.backups import CATALOGUE

Identity = tuple[int, int] | str
"""A file's device and number, which no link or letter case can disguise; or its path if it has none."""

_NEVER = "vocalorg never writes in a collection"


class ProtectedFolders:
    """Refuses export targets that lie in a library's collection or cache.

    The collection is every folder that was added, with all that its links lead to. A folder from which only
    some files were added is protected too, but the folders that already exist in it are not.
    """

    def __init__(self, library: LibraryAccess) -> None:
        folders = library.snapshot().folders.values()
        self._holders_of_files = {_identity(f.path): f.path for f in folders if not f.whole}
        self._reasons: dict[Identity, str] = {}
        for folder in folders:
            if folder.whole:
                self._protect_tree(folder.path)
        cache = library.folder / "cache"
        self._reasons[_identity(cache)] = f"lies inside {cache}, which is the library's cache"

    def _protect_tree(self, root: str) -> None:
        """Protect all that a scan would reach. It is looked up now, as a link may be newer than any scan."""
        reason = f"lies inside {root}, and {_NEVER}"
        waiting = [(root, reason)]
        while waiting:
            path, reason = waiting.pop()
            if (identity := _identity(path)) in self._reasons:
                continue
            self._reasons[identity] = reason
            try:
                with os.scandir(long_path(path)) as listing:
                    for item in listing:
                        if item.is_symlink():
                            linked = f"is part of a collection through the link {item.path}, and {_NEVER}"
                            waiting.append((item.path, linked))
                        elif item.is_dir() and not is_housekeeping(item.name):
                            waiting.append((item.path, reason))
            except OSError:  # a linked file, or a folder that is offline or closed to us
                continue

    def check(self, target: AnyPath) -> Path:
        """Return the target with its links followed, or raise `VocalorgError` if it may not be written."""
        real = Path(real_path(target))
        for path in [real, *real.parents, *Path(os.path.abspath(target)).parents]:
            if reason := self._reasons.get(_identity(path)):
                raise VocalorgError(f"{os.fspath(target)} {reason}. Choose another folder.")
        written_in = next((path for path in [real, *real.parents] if path.is_dir()), real)
        if holder := self._holders_of_files.get(_identity(written_in)):
            raise VocalorgError(
                f"{os.fspath(target)} would lie beside files that were added from {holder}, and {_NEVER}. "
                "Choose another folder."
            )
        if real.name.lower().startswith(CATALOGUE) or real.suffix.lower() == Path(CATALOGUE).suffix:
            raise VocalorgError(f"{os.fspath(target)} is named like a catalogue. Choose another name.")
        return real


def _identity(path: AnyPath) -> Identity:
    try:
        status = os.stat(long_path(path))
    except OSError:
        return real_path(path)
    return (status.st_dev, status.st_ino) if status.st_ino else real_path(path)
