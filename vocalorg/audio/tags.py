"""What a file says about itself. These are hints for people, and never affect a voice result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

LONGEST_TAG = 2000
"""Characters kept of one tag: a paragraph of notes, but not a picture that was pasted into a comment."""

# For each field, the names under which formats keep it, best first. FFmpeg calls BWF's description a comment.
_NAMES = {
    "title": ("title",),
    "artist": ("artists", "artist", "author", "performer", "album_artist"),
    "album": ("album",),
    "description": ("description", "comment"),
    "identifier": ("originator_reference", "identifier", "catalognumber", "isrc", "tsrc"),
}
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# Text that is not UTF-8 is Latin-1 by the standards, but Windows-1252 in practice, which has letters where
# Latin-1 has control codes. PyAV hands such bytes over escaped, or as Latin-1 if the tag claims to be that.
_WINDOWS_1252 = {
    escape + byte: bytes([byte]).decode("cp1252", errors="ignore")
    for byte in range(128, 256)
    for escape in (0, 0xDC00)
}


@dataclass(frozen=True, slots=True)
class Tags:
    """The descriptive tags embedded in a file. Each field is one line of valid Unicode, or empty."""

    title: str = ""
    artist: str = ""
    """The artist's name, or several names with semicolons between them."""
    album: str = ""
    description: str = ""
    identifier: str = ""


def tags_from(*sources: Mapping[str, str]) -> Tags:
    """Pick the fields out of embedded names and values. An earlier source wins."""
    lowered = [{name.lower(): value for name, value in source.items()} for source in sources]

    def first(names: tuple[str, ...]) -> str:
        return next(
            filter(None, (one_line(source.get(name, "")) for name in names for source in lowered)), ""
        )

    return Tags(**{field: first(names) for field, names in _NAMES.items()})


def one_line(value: str) -> str:
    """Make embedded text one line of valid Unicode. Bytes that are not UTF-8 must come escaped."""
    return _BLANKS.sub(" ", value[:LONGEST_TAG].translate(_WINDOWS_1252)).strip()
