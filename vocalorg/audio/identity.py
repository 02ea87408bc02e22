"""A file's content hash, and what else is known of it once it has been read to its end."""

import math
import os
from dataclasses import dataclass

from vocalorg.audio.details import Details
from vocalorg.audio.embedded import embedded_in
from vocalorg.audio.readers.chunks import varied_hash
from vocalorg.audio.readers.containers import ContainerReader, decodable_tracks, open_container
from vocalorg.audio.readers.former import FormerReading, Stretch
from vocalorg.audio.readers.ogg import ChainReader
from vocalorg.audio.readers.sizes import share_of_declared_size
from vocalorg.audio.readers.tracks import is_track_audible
from vocalorg.audio.sound import Sound
from vocalorg.audio.source import SourceView, Stamp
from vocalorg.audio.tags import Tags


@dataclass(frozen=True, slots=True)
class Identity:
    """Which recording a file holds, and what the file says of itself."""

    content_hash: str
    """The hash of the encoded sound without its tags. For digital silence it covers the path too."""
    stamp: Stamp
    tags: Tags
    details: Details
    warning: str | None
    """A sentence that says what is amiss although the file could be read, or None."""
    former: FormerReading | None
    """How catalogues of format 1 know the file, if they misread it."""


def identity_of(sound: Sound, *, is_silent: bool) -> Identity:
    """Identify a sound whose reader has gone from start to end. Raises `ReadError` if the file changed."""
    content_hash, former = sound.reader.content_hash(), _former_reading(sound)
    if is_silent:
        # One silence is like another, so only its place can tell which file a person meant.
        former_hash = former.content_hash if former else content_hash
        former = FormerReading(former_hash, heard_silence=True, is_still_silent=True)
        content_hash = varied_hash(content_hash, os.path.abspath(sound.source.path))
    share = min(share_of_declared_size(sound.source), sound.reader.share_present())
    details = embedded_in(sound).details
    sound.source.verify()
    return Identity(content_hash, sound.source.stamp, sound.tags, details, _cut_short_warning(share), former)


def _cut_short_warning(share: float) -> str | None:
    if share >= 1:
        return None
    shown = min(max(share, 0.01), 0.99)
    return (
        f"It is cut short: it holds about {shown:.0%} of the length that its header declares. "
        "Copy it again from its source."
    )


def _former_reading(sound: Sound) -> FormerReading | None:
    """Format 1 heard the first track from its first sample, and a chained Ogg file as one stream."""
    reader = sound.reader
    if isinstance(reader, ChainReader):
        return reader.former_reading
    if not isinstance(reader, ContainerReader):
        return None
    first_index = decodable_tracks(reader.container)[0].index
    if reader.stream.index != first_index:
        with open_container(SourceView(sound.source)) as container:
            first_track = ContainerReader(container, decodable_tracks(container)[0])
            first_track.skim()
        heard_silence = not is_track_audible(sound.source, first_index)
        return FormerReading(first_track.packet_hash(), heard_silence=heard_silence)
    if reader.delay:
        return FormerReading(reader.packet_hash(), (Stretch(0.0, math.inf, shift=reader.delay),))
    return None
