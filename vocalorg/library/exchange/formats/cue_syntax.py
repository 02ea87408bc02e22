"""The text of a cue sheet: reading it as rippers and people write it, and quoting values for it.

The published parsers are under the GPL, stop at 99 tracks, or drop the remarks that hold an item's note.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from vocalorg.errors import VocalorgError

FRAMES_PER_SECOND = 75
MOST_LINES = 2_000_000
"""The limit on a sheet's length, which is enough for a quarter of a million tracks."""

_TEXT_COMMANDS = frozenset({"TITLE", "PERFORMER", "MESSAGE"})
_IGNORED_COMMANDS = frozenset(
    # PREGAP and POSTGAP ask a disc burner for silence that is not in the file, so they move no time in it.
    {"PREGAP", "POSTGAP", "FLAGS", "ISRC", "CATALOG", "CDTEXTFILE", "SONGWRITER", "COMPOSER", "ARRANGER"}
    | {"GENRE", "DISC_ID", "UPC_EAN", "TOC_INFO", "TOC_INFO1", "TOC_INFO2", "SIZE_INFO"}
)
_FILE_TYPES = frozenset(
    {"WAVE", "WAV", "MP3", "AIFF", "FLAC", "APE", "OGG", "OPUS", "WV", "MP4", "M4A", "BINARY", "MOTOROLA"}
)
_CLOSING_QUOTES = {'"': '"', "“": "”", "„": "“"}
_TIME = re.compile(
    r"(?:(?P<hours>[0-9]{1,2}):(?=.*:.*:))?(?P<minutes>[0-9]{1,5}):(?P<seconds>[0-9]{1,2})"
    r"(?::(?P<frames>[0-9]{1,2})|[.,](?P<fraction>[0-9]{1,9}))?"
)
# A cue sheet has no escapes. Some readers take a backslash for one all the same.
_UNWRITABLE = re.compile('["\\\\\x00-\x1f\x7f-\x9f\u2028\u2029]')
_STAND_INS = {'"': "'", "\\": "/"}


@dataclass
class Fields:
    """The texts that are given for a track, a file or the whole sheet, by command or by a remark's key."""

    values: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def all(self, key: str) -> list[str]:
        """Return each value of a key, as it was before `field_lines` made it fit for a cue sheet."""
        exact = {plain_text(text): text for text in map(unquote, self.values.get(f"EXACT_{key}", []))}
        return [exact.get(value, value) for value in self.values.get(key, []) if value]

    def last(self, key: str) -> str:
        return next(reversed(self.all(key)), "")


@dataclass
class Track:
    """One track. It starts at its index 1, and the gap before it starts at its index 0."""

    line: int
    is_audio: bool
    fields: Fields = field(default_factory=Fields)
    start: float | None = None
    end: float | None = None
    """Where the next track or its gap starts. It is None for a track that runs to the end of its file."""


@dataclass
class CueFile:
    """One FILE entry, with the tracks that start in it."""

    line: int
    name: str
    fields: Fields = field(default_factory=Fields)
    tracks: list[Track] = field(default_factory=list)
    last_index: float = 0.0


@dataclass
class CueSheet:
    """All that a cue sheet says."""

    fields: Fields = field(default_factory=Fields)
    files: list[CueFile] = field(default_factory=list)
    unread: list[tuple[int, str]] = field(default_factory=list)
    """The number and the text of each line that is no command."""


def parse_cue(text: str, shown_as: str) -> CueSheet:
    """Parse a cue sheet. `shown_as` names it in errors.

    A fault in the tracks or their times raises `VocalorgError`, since it would also move their neighbours.
    """
    lines = re.split(r"\r*\n|\r", text, maxsplit=MOST_LINES)
    if len(lines) > MOST_LINES:
        raise VocalorgError(f"{shown_as} has more than {MOST_LINES:,} lines. Split it into several.")
    parser = _Parser()
    try:
        for line in lines:
            parser.read(line.lstrip("\ufeff").rstrip("\x1a").strip())
        parser.close_track()
    except ValueError as error:
        raise VocalorgError(f"{shown_as}, line {parser.line}: {error}") from error
    if not any(file.tracks for file in parser.sheet.files):
        raise VocalorgError(f"{shown_as} has no TRACK, so it is not a cue sheet. Choose another file.")
    return parser.sheet


class _Parser:
    """Builds a `CueSheet` from one line at a time, and raises `ValueError` at a fault."""

    def __init__(self) -> None:
        self.sheet, self.line = CueSheet(), 0
        self._track: Track | None = None
        self._fields = self.sheet.fields

    def read(self, text: str) -> None:
        self.line += 1
        command, rest = _first_word(text)
        if command == "FILE":
            self._start_file(rest)
        elif command == "TRACK":
            self.close_track()
            self._track = Track(self.line, is_audio=not re.search("MODE|CDI", rest, re.I))
            self._fields = self._track.fields
        elif command == "INDEX":
            self._index(rest)
        elif command in _TEXT_COMMANDS:
            if command == "TITLE" and self._track and command in self._fields.values:
                raise ValueError("this track already has a TITLE. Remove one, or add the missing TRACK line.")
            self._fields.values[command].append(_unquoted(rest))
        elif command == "REM":
            key, value = _first_word(rest)
            if key not in _TEXT_COMMANDS:  # that is a command which somebody has commented out
                self._fields.values[key].append(_unquoted(value))
        elif command and command not in _IGNORED_COMMANDS and not command.startswith((";", "#", "//")):
            self.sheet.unread.append((self.line, text))

    def close_track(self) -> None:
        if self._track and self._track.start is None:
            self.line = self._track.line
            raise ValueError("this track has no start. Give it a line such as “INDEX 01 03:20:00”.")
        self._track = None

    def _start_file(self, rest: str) -> None:
        *before, last = rest.rsplit(None, 1) or [""]
        name = before[0] if before and (last.upper() in _FILE_TYPES or before[0].endswith('"')) else rest
        self.sheet.files.append(CueFile(self.line, _unquoted(name)))
        # A track whose gap is at the end of one file carries on into the next.
        if self._track is None or self._track.start is not None:
            self._track, self._fields = None, self.sheet.files[-1].fields

    def _index(self, rest: str) -> None:
        number, written = _first_word(rest)
        if not re.fullmatch("[0-9]{1,3}", number):
            raise ValueError("an INDEX needs a number and a time, as in “INDEX 01 03:20:00”.")
        if int(number) > 1:
            return  # a place within a track
        if self._track is None or self._track.start is not None:
            raise ValueError("this INDEX belongs to no new track. Put a TRACK line before it.")
        if not self.sheet.files:  # a sheet that is embedded in its audio need not name it
            self.sheet.files.append(CueFile(self._track.line, ""))
        file, time = self.sheet.files[-1], cue_seconds(written)
        if time < file.last_index:
            raise ValueError(f"{written} is earlier than the INDEX before it. Mend one of the two times.")
        file.last_index = time
        if file.tracks and file.tracks[-1].end is None:
            file.tracks[-1].end = time
        if int(number) == 1:
            self._track.start = time
            file.tracks.append(self._track)


def _first_word(text: str) -> tuple[str, str]:
    word, rest, *_ = [*re.split(r'\s+|(?<=\w)(?=")', text, maxsplit=1), ""]
    return word.upper(), rest


def _unquoted(text: str) -> str:
    """Return what is between the outer quotation marks. Those inside are part of the text."""
    if closing := _CLOSING_QUOTES.get(text[:1]):
        inner = text[1:]
        if inner.endswith(closing) or closing not in inner:
            return inner.removesuffix(closing).strip()
    return text


def cue_seconds(text: str) -> float:
    """Return the seconds in "minutes:seconds:frames", or raise `ValueError` with the cause."""
    match = _TIME.fullmatch(text)
    if not match or int(match["seconds"]) >= 60 or int(match["frames"] or 0) >= FRAMES_PER_SECOND:
        raise ValueError(
            f"“{text}” is not a time. Write minutes:seconds:frames, with frames from 00 to "
            f"{FRAMES_PER_SECOND - 1}."
        )
    whole = 3600 * int(match["hours"] or 0) + 60 * int(match["minutes"]) + int(match["seconds"])
    return whole + int(match["frames"] or 0) / FRAMES_PER_SECOND + float(f"0.{match['fraction'] or 0}")


def cue_time(seconds: float) -> str:
    """Return the nearest "minutes:seconds:frames"."""
    whole, frames = divmod(round(seconds * FRAMES_PER_SECOND), FRAMES_PER_SECOND)
    return f"{whole // 60:02}:{whole % 60:02}:{frames:02}"


def plain_text(text: str) -> str:
    """Return the nearest text that can stand between a cue sheet's quotation marks."""
    return _UNWRITABLE.sub(lambda match: _STAND_INS.get(match[0], " "), text).strip()


def field_lines(command: str, text: str) -> list[str]:
    """Return the line that gives a text, such as `TITLE "…"`, or no line if the text is empty.

    If the text had to be changed to fit, a remark follows that holds it exactly, in percent-encoding.
    """
    plain = plain_text(text)
    lines = [f'{command} "{plain}"'] if plain else []
    if plain and plain != text:
        exact = _UNWRITABLE.sub(lambda match: quote(match[0]), text.replace("%", "%25"))
        lines.append(f'REM EXACT_{command.removeprefix("REM ")} "{exact}"')
    return lines
