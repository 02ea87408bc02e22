"""Where vocalorg keeps its own files, and how paths are compared."""

import os
import sys
from collections.abc import Callable, Container
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from vocalorg.filesystem import long_path, real_path, stored_name
from vocalorg.library.model.records import AnyPath


def data_folder() -> Path:
    """Return the folder that holds the default library, the backups and the demo."""
    return Path(os.environ.get("VOCALORG_DATA") or user_data_path("vocalorg", appauthor=False)).resolve()


def window_log() -> Path:
    """Return the file in which the window logs unexpected errors."""
    return data_folder() / "window.log"


def default_library() -> Path:
    """Return the folder of the library that is used when no other is given."""
    return data_folder() / "library"


def demo_folder() -> Path:
    """Return the folder that holds the demo's songs and, in `library`, a library of its own."""
    return data_folder() / "demo"


def listed_path(path: AnyPath, roots: Container[str] = ()) -> str:
    """Return a path as a scan lists it: folders are resolved, but a linked file keeps its own name.

    `roots` are the folders that were added whole. A link that leads out of one of them keeps its name too,
    since that folder's scan follows the link. Where letter case is ignored, names get the case that they have
    on the disk.
    """
    if os.path.isdir(long_path(path)):
        real = real_path(path)
    else:
        folder, name = os.path.split(path)
        real = os.path.join(real_path(folder), name)
    real = _with_stored_case(real, roots)
    if roots and (typed := os.path.abspath(path)) != real:
        holder = holder_among(roots)
        if holder(typed) and not holder(real) and listed_path(typed) == real:
            return typed
    return real


def _with_stored_case(path: str, roots: Container[str]) -> str:
    folder, name = os.path.split(path)
    if not name or path in roots:
        return path
    folder = _with_stored_case(folder, roots)
    return os.path.join(folder, stored_name(folder, name))


def holder_among(folders: Container[str]) -> Callable[[str], str | None]:
    """Return a function that says which of these folders a path is or lies in, quickly among thousands."""

    @cache
    def holder(path: str) -> str | None:
        if path in folders:
            return path
        parent = os.path.dirname(path)
        return None if parent == path else holder(parent)

    return holder


def is_under(path: str, folder: str) -> bool:
    """Whether a path is this folder or lies in it, going by their spelling alone."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def readable(path: AnyPath) -> str:
    """Return a path as text that can be shown. Bytes that are not UTF-8 become replacement marks."""
    return os.fspath(path).encode(errors=sys.getfilesystemencodeerrors()).decode(errors="replace")
