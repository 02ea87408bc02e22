"""The text of a Praat TextGrid, in its long and its short form.

praatio writes it. Its reader is not used, since it splits a label that holds "item [2]" and takes a file that
is cut short for a whole one.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vocalorg.errors import VocalorgError
from vocalorg.timeline import Span

# Praat reads free-standing numbers and quoted texts, and passes over every other word and "!" comments.
_WORD = re.compile(r'"(?P<text>(?:[^"]++|"")*+)"|!.*|[^\s"=]+|"')
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


@dataclass(frozen=True, slots=True)
class Interval(Span):
    """A labelled span of a tier. A point has the same start and end."""

    text: str
    line: int = 0


@dataclass(frozen=True)
class Tier:
    """One tier of a TextGrid, without its blank intervals."""

    name: str
    intervals: Sequence[Interval]
    line: int = 0
    has_points: bool = False


@dataclass(frozen=True)
class TextGrid:
    """A TextGrid's tiers, and the time at which it ends."""

    end: float
    tiers: Sequence[Tier]


def textgrid_text(grid: TextGrid) -> str:
    """Return a TextGrid in Praat's long form, which is the one that every reader knows."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    extent = {"xmin": 0.0, "xmax": grid.end}
    tiers = [
        {"class": "IntervalTier", "name": tier.name, **extent}
        | {"entries": [(interval.start, interval.end, interval.text) for interval in tier.intervals]}
        for tier in grid.tiers
    ]
    return getTextgridAsStr({**extent, "tiers": tiers}, "long_textgrid", includeBlankSpaces=True)


def parse_textgrid(text: str, shown_as: str) -> TextGrid:
    """Parse a TextGrid, or raise `VocalorgError` with the line at fault. `shown_as` names it in errors."""
    if not re.match(r'\s*(?:File type\s*=\s*)?"ooTextFile[^"]*"\s*(?:Object class\s*=\s*)?"TextGrid"', text):
        raise VocalorgError(f"{shown_as} is not a TextGrid. In Praat, choose “Save as text file”.")
    values = _Values(re.sub(r"\r+\n?", "\n", text))
    try:
        values.text(), values.text(), values.number()
        end = values.number()
        tiers = [_tier(values) for _ in range(values.count())]
        if values.remain():
            raise ValueError("there is more here than the sizes above allow for")
    except ValueError as error:
        raise VocalorgError(
            f"{shown_as}, line {values.line}: {error}. Mend it, or save it from Praat again."
        ) from error
    return TextGrid(end, tiers)


class _Values:
    """The numbers and texts of a TextGrid, taken one at a time."""

    def __init__(self, text: str) -> None:
        self.line = 1
        self._values = self._scan(text)
        self._ahead: str | float | None = None

    def _scan(self, text: str) -> Iterator[str | float]:
        counted_to = 0
        for word in _WORD.finditer(text):
            self.line += text.count("\n", counted_to, word.start())
            counted_to = word.start()
            if word["text"] is not None:
                yield word["text"].replace('""', '"')
            elif _NUMBER.fullmatch(word[0]) and math.isfinite(float(word[0])):
                yield float(word[0])
            elif word[0] == '"':
                raise ValueError("a quotation mark is not closed")
            elif re.fullmatch("[0-9]+,[0-9]+", word[0]):
                raise ValueError(f"“{word[0]}” needs a decimal point in place of its comma")

    def remain(self) -> bool:
        if self._ahead is None:
            self._ahead = next(self._values, None)
        return self._ahead is not None

    def _take(self) -> str | float | None:
        if not self.remain():
            raise ValueError("the file is cut short")
        value, self._ahead = self._ahead, None
        return value

    def text(self) -> str:
        if not isinstance(value := self._take(), str):
            raise ValueError("a text in quotation marks is missing")
        return value

    def number(self) -> float:
        if not isinstance(value := self._take(), float):
            raise ValueError("a number is missing")
        return value

    def count(self) -> int:
        return int(self.number())


def _tier(values: _Values) -> Tier:
    if (kind := values.text()) not in ("IntervalTier", "TextTier"):
        raise ValueError(f"“{kind}” is not a class of tier")
    name, line = values.text().strip(), values.line
    values.number(), values.number()
    intervals = []
    for _ in range(values.count()):
        start = values.number()
        end = values.number() if kind == "IntervalTier" else start
        if text := values.text().strip():
            intervals.append(Interval(start, end, text, values.line))
    return Tier(name, intervals, line, has_points=kind == "TextTier")
