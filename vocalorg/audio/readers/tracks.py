"""Choosing which of a video's sound tracks to hear."""

from contextlib import suppress
from functools import lru_cache

import av
from av.container import InputContainer
from av.stream import Disposition

from vocalorg.audio.readers.chunks import is_audible
from vocalorg.audio.readers.containers import ContainerReader, decodable_tracks, open_container
from vocalorg.audio.source import SourceFile, SourceView, Stamp


def track_to_hear(source: SourceFile, container: InputContainer) -> av.AudioStream:
    """Return the track that a player would choose: the first that is marked as default, or else the first.

    A track of digital silence is passed over if another has sound. There must be a decodable track.
    """
    tracks = sorted(decodable_tracks(container), key=lambda t: not t.disposition & Disposition.default)
    if len(tracks) == 1:
        return tracks[0]
    return next((track for track in tracks if is_track_audible(source, track.index)), tracks[0])


def is_track_audible(source: SourceFile, index: int) -> bool:
    """Whether the stream with this index holds anything but digital silence. It is decoded until it does."""
    known = _audible_tracks(source.stamp)
    if index not in known:
        audible = False
        with suppress(av.FFmpegError), open_container(SourceView(source)) as container:
            for track in decodable_tracks(container):
                if track.index == index:
                    reader = ContainerReader(container, track)
                    audible = any(is_audible(chunk, reader) for chunk in reader.chunks(0.0))
        source.check()
        known[index] = audible
    return known[index]


@lru_cache(maxsize=64)
def _audible_tracks(stamp: Stamp) -> dict[int, bool]:
    """Return a memo of which of a file's tracks are audible, so that a silent one is decoded only once."""
    return {}
