"""Reading the times that people write in sheets and labels, and fitting them to a recording."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable

from vocalorg.library.model.records import Recording
from vocalorg.library.model.span_index import S
from vocalorg.timeline import Span, clock

SLACK = 0.02
"""Two times that differ by no more than this many seconds are the same, since sheets round them."""
OVERRUN = 1.0
"""A passage may pass the end of its recording by this many seconds, as when a length was rounded up."""

_CLOCK = re.compile(r"(?:(?:([0-9]{1,3}):)?([0-9]{1,4}):)?([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)(?: ?s)?")
_SPELLED_OUT = re.compile(
    r"(?:([0-9]{1,3}) ?h ?)?([0-9]{1,4}) ?(?:min|m|['′’]) ?"
    r"(?:([0-9]{1,2}(?:\.[0-9]+)?) ?(?:sec|s|[\"”]|''|′′)?)?"
)
_SCIENTIFIC = re.compile(r"()()([0-9](?:\.[0-9]+)?e[-+]0?[0-9])")
_TO = re.compile(r"\s*(?:[-–—]|\bto\b)\s*")


def seconds(text: str, *, decimal_comma: bool, unit: float = 1.0) -> float:
    """Return the seconds in "83.5", "83,5", "1:23.5", "0:01:23" or "1m 23s", or raise `ValueError`.

    `unit` is the number of seconds for which a plain number counts.
    """
    if not decimal_comma and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise ValueError(f"“{text}” may be thousands or a fraction. Write it without the comma.")
    if not (match := _match_time(text)):
        raise ValueError(f"“{text}” is not a time. Write seconds, or minutes:seconds.")
    hours, minutes, rest = (float(group or 0) for group in match.groups())
    if match[2] or text.endswith("s"):
        return 3600 * hours + 60 * minutes + rest
    if unit != 1 and "." in match[3]:
        raise ValueError(f"“{text}” can be read in two ways under its heading. Write minutes:seconds.")
    return unit * rest


def time_range(text: str) -> tuple[float, float | None]:
    """Return the start and the end, if any, in a text such as "1:23–4:05", or raise `ValueError`."""
    start, *end = _TO.split(text, 1)
    return seconds(start, decimal_comma=True), seconds(end[0], decimal_comma=True) if any(end) else None


def is_time(text: str) -> bool:
    return bool(_match_time(text))


def _match_time(text: str) -> re.Match[str] | None:
    """Match a time in any of its forms. The three groups are its hours, its minutes and the rest."""
    plain = unicodedata.normalize("NFKC", text).replace(",", ".").lower()
    return _CLOCK.fullmatch(plain) or _SPELLED_OUT.fullmatch(plain) or _SCIENTIFIC.fullmatch(plain)


def is_time_range(text: str) -> bool:
    times = _TO.split(text, 1)
    return len(times) == 2 and all(map(is_time, times))


def span_in(recording: Recording, start: float, end: float) -> Span:
    """Return a span of a recording, or raise `ValueError` if the times do not fit in it.

    Times that are a part's or the recording's own, but rounded, get their exact values back.
    """
    if end > recording.duration + OVERRUN or start >= recording.duration:
        problem = f"{clock(max(start, end))} is past the recording's end at {clock(recording.duration)}."
        if start % 60 == end % 60 == 0 and max(start, end) > 2 * recording.duration:
            problem += " A spreadsheet takes 1:23 for hours and minutes: write 0:01:23."
        raise ValueError(problem)
    if end - start <= SLACK:
        raise ValueError("The end is not after the start.")
    span = Span(
        0.0 if start <= SLACK else start, end if end < recording.duration - SLACK else recording.duration
    )
    return part_at(recording, span) or span


def part_at(recording: Recording, span: Span) -> Span | None:
    """Return the exact span of the part that starts and ends where this span does, if there is one."""
    for programme in recording.programmes:
        earliest = programme, span.start - SLACK
        place = bisect_left(recording.parts, earliest, key=lambda part: (part.programme, part.start))
        for part in recording.parts[place : place + 2]:
            if same_span(part, span) and part.overlap(span):
                return Span(part.start, part.end)
    return None


def same_span(first: Span, second: Span) -> bool:
    return abs(first.start - second.start) <= SLACK and abs(first.end - second.end) <= SLACK


def clashing(spans: Iterable[S], *, unless_equal: bool = False) -> set[S]:
    """Return the spans that overlap another. With `unless_equal`, those with the same times do not count."""
    found, furthest = set(), None
    for span in sorted(spans, key=lambda span: span.start):
        if furthest and furthest.overlap(span) > SLACK and not (unless_equal and same_span(furthest, span)):
            found |= {furthest, span}
        if furthest is None or span.end > furthest.end:
            furthest = span
    return found
