"""How a file stores its sound, and where it says that the sound came from."""

import json
from dataclasses import asdict, dataclass
from typing import Self


@dataclass(frozen=True, slots=True, kw_only=True)
class Details:
    """The technical details of a file. A field that the file does not state is empty, or None."""

    format: str = ""
    """The container's usual name, such as "WAV", "BWF", "FLAC" or "MP3"."""
    codec: str = ""
    """The encoding's name in FFmpeg, such as "pcm_s24le" or "aac"."""
    rate: int | None = None
    """Samples per second."""
    depth: int | None = None
    """Bits per sample. A lossy encoding has none."""
    channels: int | None = None
    originator: str = ""
    """This field and the next three come from the header of a Broadcast Wave file."""
    originated: str = ""
    """The date and time of origination, such as "2018-12-31 12:40:06"."""
    time_reference: int | None = None
    """The samples from midnight to the first sample of the file."""
    coding_history: str = ""
    """A line for each step through which the sound has gone."""
    has_markers: bool = False
    """Whether the file holds markers, chapters or a cue sheet."""

    def to_json(self) -> str:
        """Return the fields that are stated, as the catalogue stores them."""
        return json.dumps({name: value for name, value in asdict(self).items() if value not in (None, "")})

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))


@dataclass(frozen=True, slots=True, kw_only=True)
class Marker:
    """A moment or a region that is marked inside a file. Times are seconds from the file's start."""

    start: float
    end: float | None = None
    """Where a region ends. It is None for a marker of one moment."""
    label: str = ""
    note: str = ""
