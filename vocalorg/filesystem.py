"""What differs between file systems: long paths, links, letter case, and why a write fails."""

import errno
import os
import stat
import sys
from functools import lru_cache

LONGEST_PLAIN_PATH = 247
"""Unless an administrator has lifted the limit, Windows refuses a longer path to a folder."""


def long_path(path: str | os.PathLike[str]) -> str:
    """Return a path in a form that the system accepts however long it is. Never store or show that form."""
    text = os.fspath(path)
    if sys.platform == "win32":
        whole = os.path.abspath(text)
        if len(whole) > LONGEST_PLAIN_PATH and not whole.startswith(("\\\\?\\", "\\\\.\\")):
            return f"\\\\?\\UNC{whole[1:]}" if whole.startswith("\\\\") else f"\\\\?\\{whole}"
    return text


def real_path(path: str | os.PathLike[str]) -> str:
    """Return a path with all its links followed, however long it is."""
    try:
        real = os.path.realpath(long_path(path))
    except OSError:  # some of Windows' drivers cannot say where a path leads
        folder, name = os.path.split(os.path.abspath(path))
        return os.path.join(real_path(folder), name) if name else folder
    return real.replace("\\\\?\\UNC", "\\").removeprefix("\\\\?\\") if os.name == "nt" else real


def is_link(item: os.DirEntry[str]) -> bool:
    """Whether an item of a folder is a symbolic link, or a junction on Windows."""
    if sys.platform == "win32":
        tag = item.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    return item.is_symlink()


def stored_name(folder: str, name: str) -> str:
    """Return a name as its folder lists it. That differs from `name` only where letter case is ignored."""
    if name == name.swapcase() or not os.path.lexists(long_path(os.path.join(folder, name.swapcase()))):
        return name
    try:
        names = _names_by_folded(folder, os.stat(long_path(folder)).st_mtime_ns).get(name.casefold(), [])
    except OSError:
        return name
    is_alias = len(names) == 1 and os.path.lexists(long_path(os.path.join(folder, name)))
    return names[0] if is_alias else name


@lru_cache(maxsize=64)
def _names_by_folded(folder: str, changed_ns: int) -> dict[str, list[str]]:
    """Group a folder's names by their case-folded form. `changed_ns` only keeps the cache up to date."""
    names: dict[str, list[str]] = {}
    for name in os.listdir(long_path(folder)):
        names.setdefault(name.casefold(), []).append(name)
    return names


def write_remedy(error: OSError) -> str:
    """Return a sentence that says what to do about a failure to write a file."""
    if isinstance(error, PermissionError):
        # Windows reports a file that another program has open in the same way as one that is read-only.
        return "Close it if it is open in another program, such as Excel, and check that you may write there."
    if error.errno in (errno.ENOENT, errno.ENAMETOOLONG):
        return "Check that its disk is connected, or choose a folder with a shorter path."
    return "Check the folder and its free space."
