"""Where vocalorg keeps its own files, and how paths are compared."""

import os
import sys
from pathlib import Path

from platformdirs import user_data_path

from vocalorg.library.records import AnyPath


def data_folder() -> Path:
    """Holds the default library, the backups and the demo."""
    return Path(os.environ.get("VOCALORG_DATA") or user_data_path("vocalorg", appauthor=False)).resolve()


def default_library() -> Path:
    return data_folder() / "library"


def demo_folder() -> Path:
    """Holds the demo's songs and, in `library`, a library of its own."""
    return data_folder() / "demo"


def listed_path(path: AnyPath) -> str:
    """The path as a scan lists it: folders are resolved, but a linked file keeps its own name."""
    if os.path.isdir(path):
        return os.path.realpath(path)
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def readable(path: AnyPath) -> str:
    """A path fit to show or print: bytes that are not UTF-8 become replacement marks."""
    return os.fspath(path).encode(errors=sys.getfilesystemencodeerrors()).decode(errors="replace")
