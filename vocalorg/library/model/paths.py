"""Where vocalorg keeps its own files, and how paths are compared."""

import os
import sys
from collections.abc import Callable, Container
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from vocalorg.library.model.records import AnyPath


def data_folder() -> Path:
    """Holds the default library, the backups and the demo."""
    return Path(os.environ.get("VOCALORG_DATA") or user_data_path("vocalorg", appauthor=False)).resolve()


def default_library() -> Path:
    return data_folder() / "library"


def demo_folder() -> Path:
    """Holds the demo's songs and, in `library`, a library of its own."""
    return data_folder() / "demo"


def listed_path(path: AnyPath, roots: Container[str] = ()) -> str:
    """The path as a scan lists it: folders are resolved, but a linked file keeps its own name.

    So does a link that leads out of `roots`, the folders that were added whole, since their scans follow it.
    """
    if os.path.isdir(path):
        real = os.path.realpath(path)
    else:
        folder, name = os.path.split(path)
        real = os.path.join(os.path.realpath(folder), name)
    if roots and (typed := os.path.abspath(path)) != real:
        holder = holder_among(roots)
        if holder(typed) and not holder(real) and listed_path(typed) == real:
            return typed
    return real


def holder_among(folders: Container[str]) -> Callable[[str], str | None]:
    """Finds which of these folders a path is or lies in, as quickly among thousands as among two."""

    @cache
    def holder(path: str) -> str | None:
        if path in folders:
            return path
        parent = os.path.dirname(path)
        return None if parent == path else holder(parent)

    return holder


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def readable(path: AnyPath) -> str:
    """A path fit to show or print: bytes that are not UTF-8 become replacement marks."""
    return os.fspath(path).encode(errors=sys.getfilesystemencodeerrors()).decode(errors="replace")
