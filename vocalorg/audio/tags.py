"""What a file says about itself. These are hints for people, and never affect a voice result."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

LONGEST_TAG = 2000
"""Characters kept of one tag: a paragraph of notes, but not a picture that was pasted into a comment."""

# For each field, the names under which formats keep it, best first. FFmpeg calls BWF's description a comment.
_NAMES = {
    "title": ("title",),
    "artist": ("artist", "author", "performer", "album_artist"),
    "album": ("album",),
    "description": ("description", "comment"),
    "identifier": ("originator_reference", "identifier", "catalognumber", "isrc", "tsrc"),
}
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# PyAV escapes bytes that are not UTF-8. They come from WAV and AIFF, whose text is Latin-1 by default.
_UNESCAPED = {0xDC00 + byte: byte for byte in range(128, 256)}


@dataclass(frozen=True, slots=True)
class Tags:
    """Each field is one line of valid Unicode, or empty."""

    title: str = ""
    artist: str = ""
    album: str = ""
    description: str = ""
    identifier: str = ""


def tags_from(*sources: Mapping[str, str]) -> Tags:
    """Pick the fields out of embedded names and values. An earlier source wins."""
    lowered = [{name.lower(): value for name, value in source.items()} for source in sources]

    def first(names: tuple[str, ...]) -> str:
        return next(filter(None, (_line(source.get(name, "")) for name in names for source in lowered)), "")

    return Tags(**{field: first(names) for field, names in _NAMES.items()})


def _line(value: str) -> str:
    return _BLANKS.sub(" ", value[:LONGEST_TAG].translate(_UNESCAPED)).strip()
