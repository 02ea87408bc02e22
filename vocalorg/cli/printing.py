"""Formatting text for a terminal."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

# Control characters would act on the terminal, and bytes that are not UTF-8 cannot be printed.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """Return text with a replacement mark for each character that is unsafe to print."""
    return _UNPRINTABLE.sub("\ufffd", text)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, indent: str = "") -> Iterator[str]:
    """Yield the lines of a table with aligned columns. A heading that starts with ">" aligns to the right."""
    from rich.cells import cell_len

    lines = [[heading.lstrip(">") for heading in headings], *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in list(zip(*lines))[:-1]] + [0]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths)]
        cells = [
            gap + cell if h.startswith(">") else cell + gap for h, cell, gap in zip(headings, line, gaps)
        ]
        yield (indent + "  ".join(cells)).rstrip()


def short(path: str) -> str:
    """Return a path relative to the current folder if it lies under that, and otherwise unchanged."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def times(start: float, end: float, channel: str | None = None) -> str:
    """Format a span, with the name of its channel if it is on a half-track tape."""
    from vocalorg.timeline import clock

    return f"{clock(start)}–{clock(end)}" + (f" {channel}" if channel else "")
