"""The tracks in a FLAC file's CUESHEET block. FFmpeg starts each at its pregap instead."""

import struct
from itertools import pairwise

from vocalorg.audio.details import Marker
from vocalorg.audio.readers.mpeg import after_leading_tags
from vocalorg.audio.source import SourceFile

_CUESHEET, _IS_LAST = 5, 0x80
_MOST_BLOCKS = 1000
_MOST_BYTES = 1 << 17
"""Enough for 99 tracks with 99 indexes each."""
_TRACKS_AT = 396
_TRACK, _INDEX = struct.Struct(">Q27xB"), struct.Struct(">QB3x")


def flac_tracks(source: SourceFile, rate: int) -> list[Marker]:
    """Return a region for each track, from its index 1 to the first index of the next, with no label."""
    block, offset = _cue_sheet_block(source), _TRACKS_AT
    tracks = []
    while offset + _TRACK.size <= len(block):
        first, count = _TRACK.unpack_from(block, offset)
        table = block[offset + _TRACK.size :][: count * _INDEX.size]
        if len(table) < count * _INDEX.size:
            break
        # The last track only marks the end, and has no index.
        indexes = [*_INDEX.iter_unpack(table)] or [(0, 0)]
        tracks.append({number: (first + at) / rate for at, number in indexes})
        offset += _TRACK.size + len(table)
    spans = [(track.get(1, min(track.values())), min(after.values())) for track, after in pairwise(tracks)]
    return [Marker(start=start, end=end) for start, end in spans if start < end]


def _cue_sheet_block(source: SourceFile) -> bytes:
    """Return the block's data, or nothing if the file has none or is no FLAC file."""
    offset = after_leading_tags(source) + 4
    if source.at(offset - 4, 4) != b"fLaC":
        return b""
    for _ in range(_MOST_BLOCKS):
        if len(header := source.at(offset, 4)) < 4:
            break
        size = int.from_bytes(header[1:], "big")
        if header[0] & ~_IS_LAST == _CUESHEET:
            return source.at(offset + 4, min(size, _MOST_BYTES))
        if header[0] & _IS_LAST:
            break
        offset += 4 + size
    return b""
