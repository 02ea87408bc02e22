"""Reading a text file that a person hands over, and the times in it."""

import os
import re
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.model.records import AnyPath, Recording
from vocalorg.timeline import Span, clock

LARGEST_FILE = 256 << 20
"""Bytes: about a million rows of our own CSV."""
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""What Excel writes. Other code pages cannot be told apart in a short sheet, so they must be asked for."""
SLACK = 0.02
"""Seconds by which two times may differ and be the same, since sheets round them."""
OVERRUN = 1.0
"""Seconds by which a passage may pass the end of its recording, as when a length was rounded up."""

_CLOCK = re.compile(r"(?:(?:([0-9]{1,3}):)?([0-9]{1,4}):)?([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)(?: ?s)?")


def read_text(path: AnyPath, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    try:
        with Path(path).open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise VocalorgError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from error
    if len(data) > LARGEST_FILE:
        raise VocalorgError(
            f"{os.fspath(path)} is larger than {LARGEST_FILE >> 20} MB. Split it into several."
        )
    # Names and hashes look like noise to the detector, so no amount of that may rule an encoding out.
    fits = from_bytes(data, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=100)
    # Nearly any bytes are Windows-1252, whereas they are never Unicode by chance.
    found = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
    if found is None or "\0" in str(found):
        expected = f"{encoding} text" if encoding else "text in UTF-8, UTF-16 or Windows-1252"
        raise VocalorgError(
            f"{os.fspath(path)} is not {expected}. Save it as “CSV UTF-8”, or name its encoding."
        )
    return str(found)


def seconds(text: str, *, decimal_comma: bool) -> float:
    """From "83.5", "83,5", "1:23.5" or "0:01:23". Raises `ValueError` with the cause."""
    if not decimal_comma and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise ValueError(f"“{text}” may be thousands or a fraction. Write it without the comma.")
    if not (match := _CLOCK.fullmatch(text.replace(",", "."))):
        raise ValueError(f"“{text}” is not a time. Write seconds, or minutes:seconds.")
    hours, minutes, rest = (float(group or 0) for group in match.groups())
    return 3600 * hours + 60 * minutes + rest


def span_in(recording: Recording, start: float, end: float) -> Span:
    """The span in a recording, with rounded edges restored. Raises `ValueError` if it does not fit."""
    if end > recording.duration + OVERRUN or start >= recording.duration:
        raise ValueError(
            f"{clock(max(start, end))} is past the recording's end at {clock(recording.duration)}."
        )
    if end - start <= SLACK:
        raise ValueError("The end is not after the start.")
    span = Span(
        0.0 if start <= SLACK else start, end if end < recording.duration - SLACK else recording.duration
    )
    return next((Span(part.start, part.end) for part in recording.parts if same_span(part, span)), span)


def same_span(first: Span, second: Span) -> bool:
    return abs(first.start - second.start) <= SLACK and abs(first.end - second.end) <= SLACK
