"""Writing a file under a temporary name, so that it appears whole or not at all."""

import hashlib
import os
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.filesystem import write_remedy

_PREFIX = ".vocalorg-"


class Drafts:
    """Gives out temporary names in one folder, and removes the drafts that a killed export left there."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._abandoned: dict[str, list[Path]] = defaultdict(list)
        for path in folder.glob(f"{_PREFIX}*"):
            self._abandoned[path.name.removeprefix(_PREFIX).partition("-")[0]].append(path)

    @contextmanager
    def draft_of(self, name: str) -> Iterator[Path]:
        """Give a temporary path for the file called `name`. Whatever is still there afterwards is removed."""
        # Only drafts of the same file are removed, since another export may be at work in this folder.
        mark = hashlib.sha256(os.fsencode(name)).hexdigest()[:12]
        for path in self._abandoned.pop(mark, ()):
            with suppress(OSError):
                path.unlink()
        draft = self._folder / f"{_PREFIX}{mark}-{uuid.uuid4().hex[:8]}{Path(name).suffix}"
        try:
            yield draft
        except OSError as error:
            raise unwritable(self._folder / name, error) from error
        finally:
            with suppress(OSError):
                draft.unlink()


def unwritable(target: Path, error: OSError) -> VocalorgError:
    """Return the error that explains why a file or folder could not be written."""
    return VocalorgError(f"Cannot write {target}: {error.strerror}. {write_remedy(error)}")


def is_empty_file(path: Path) -> bool:
    """Return whether a path is an ordinary file with nothing in it, which can be replaced without loss."""
    return path.is_file() and not path.is_symlink() and path.stat().st_size == 0


def publish(draft: Path, path: Path, *, replace: bool) -> None:
    """Give a finished draft its real name in one step.

    Unless `replace`, it raises `FileExistsError` if another program has just taken that name.
    """
    with draft.open("r+b") as stream:
        os.fsync(stream.fileno())
    if replace:
        os.replace(draft, path)
        return
    try:
        os.link(draft, path)
    except OSError:  # FAT and some shares have no hard links
        if os.path.lexists(path):
            raise
        os.rename(draft, path)
