"""Reading the times that people write in sheets and labels, and fitting them to a recording."""

import re
from bisect import bisect_left

from vocalorg.library.model.records import Recording
from vocalorg.timeline import Span, clock

SLACK = 0.02
"""Two times that differ by no more than this many seconds are the same, since sheets round them."""
OVERRUN = 1.0
"""A passage may pass the end of its recording by this many seconds, as when a length was rounded up."""

_CLOCK = re.compile(r"(?:(?:([0-9]{1,3}):)?([0-9]{1,4}):)?([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)(?: ?s)?")


def seconds(text: str, *, decimal_comma: bool) -> float:
    """Return the seconds in "83.5", "83,5", "1:23.5" or "0:01:23", or raise `ValueError` with the cause."""
    if not decimal_comma and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise ValueError(f"“{text}” may be thousands or a fraction. Write it without the comma.")
    if not (match := _CLOCK.fullmatch(text.replace(",", "."))):
        raise ValueError(f"“{text}” is not a time. Write seconds, or minutes:seconds.")
    hours, minutes, rest = (float(group or 0) for group in match.groups())
    return 3600 * hours + 60 * minutes + rest


def span_in(recording: Recording, start: float, end: float) -> Span:
    """Return a span of a recording, or raise `ValueError` if the times do not fit in it.

    Times that are a part's or the recording's own, but rounded, get their exact values back.
    """
    if end > recording.duration + OVERRUN or start >= recording.duration:
        raise ValueError(
            f"{clock(max(start, end))} is past the recording's end at {clock(recording.duration)}."
        )
    if end - start <= SLACK:
        raise ValueError("The end is not after the start.")
    span = Span(
        0.0 if start <= SLACK else start, end if end < recording.duration - SLACK else recording.duration
    )
    return part_at(recording, span) or span


def part_at(recording: Recording, span: Span) -> Span | None:
    """Return the exact span of the part that starts and ends where this span does, if there is one."""
    place = bisect_left(recording.parts, span.start - SLACK, key=lambda part: part.start)
    for part in recording.parts[place : place + 2]:
        if same_span(part, span):
            return Span(part.start, part.end)
    return None


def same_span(first: Span, second: Span) -> bool:
    return abs(first.start - second.start) <= SLACK and abs(first.end - second.end) <= SLACK
