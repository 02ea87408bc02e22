"""Doing for Windows what a Unix shell does: expanding paths, and taking output in Unicode."""

import glob
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path

WILDCARDS = "*?"
"""No name on Windows can hold these. Brackets are common in names, and so are never a pattern."""


def with_home(path: Path) -> Path:
    """Return a path in which, on Windows, a first part of `~` has become the user's folder."""
    return path.expanduser() if os.name == "nt" and path.parts[:1] == ("~",) else path


def expanded(paths: Iterable[Path]) -> tuple[Path, ...]:
    """Return paths in which, on Windows, each pattern has become the files that it matches, if any."""
    found: list[Path] = []
    for path in map(with_home, paths):
        is_pattern = os.name == "nt" and any(mark in str(path) for mark in WILDCARDS)
        matches = glob.glob(str(path).replace("[", "[[]"), recursive=True) if is_pattern else []
        found += sorted(map(Path, matches)) or [path]
    return tuple(found)


def prepare_output() -> None:
    """Make any name printable. A file or a pipe gets UTF-8, and a terminal escapes what it cannot show."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # a program that is started without a console has none
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
