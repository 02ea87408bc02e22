"""What the chunks of a WAV file say besides its samples: the Broadcast Wave header, markers and regions."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from vocalorg.audio.details import Details, Marker
from vocalorg.audio.tags import one_line

_EXTENSIBLE = b"\xfe\xff"
_BEXT = struct.Struct("<256x32s32x10s8sQ")
"""The originator, date, time and time reference, as EBU Tech 3285 lays them out."""
_CODING_HISTORY_AT = 602
_MOST_HISTORY_LINES = 100
_CUE_POINT = struct.Struct("<II4s8xI")
_REGION_TEXT_AT = 16


def with_wave_header(details: Details, chunks: Mapping[bytes, bytes]) -> Details:
    """Add the true depth and the Broadcast Wave fields. `chunks` holds each chunk's data by its name."""
    header = chunks.get(b"fmt ", b"")
    if details.depth:
        used = header[18:20] if header.startswith(_EXTENSIBLE) else header[14:16]
        details = replace(details, depth=int.from_bytes(used, "little") or details.depth)
    if len(bext := chunks.get(b"bext", b"")) < _BEXT.size:
        return details
    originator, date, time, reference = _BEXT.unpack_from(bext)
    history = bext[_CODING_HISTORY_AT:].split(b"\0")[0].splitlines()[:_MOST_HISTORY_LINES]
    return replace(
        details,
        format="BWF",
        originator=_text(originator),
        originated=f"{_text(date)} {_text(time)}".strip(),
        time_reference=reference,
        coding_history="\n".join(filter(None, map(_text, history))),
    )


def wave_markers(chunks: Mapping[bytes, bytes], rate: int) -> list[Marker]:
    """Return the cue points in order of time, with the labels, notes and lengths that belong to them."""
    said: dict[bytes, dict[int, bytes]] = defaultdict(dict)
    for name, point, data in _associated_data(chunks.get(b"adtl", b"")):
        said[name][point] = data
    table = chunks.get(b"cue ", b"")
    count = min(int.from_bytes(table[:4], "little"), max(len(table) - 4, 0) // _CUE_POINT.size)
    markers = []
    for point, position, _, offset in _CUE_POINT.iter_unpack(table[4 : 4 + count * _CUE_POINT.size]):
        # Writers put the sample's number in either field, or in both.
        first = offset or position
        region = said[b"ltxt"].get(point, b"")
        length = int.from_bytes(region[:4], "little")
        markers.append(
            Marker(
                start=first / rate,
                end=(first + length) / rate if length else None,
                label=_text(said[b"labl"].get(point, b"")) or _text(region[_REGION_TEXT_AT:]),
                note=_text(said[b"note"].get(point, b"")),
            )
        )
    return sorted(markers, key=lambda marker: marker.start)


def _associated_data(data: bytes) -> Iterator[tuple[bytes, int, bytes]]:
    """Yield the name, the cue point and the remaining bytes of each entry of an `adtl` list."""
    offset = 0
    while offset + 12 <= len(data):
        name, size, point = struct.unpack_from("<4sII", data, offset)
        yield name, point, data[offset + 12 : offset + 8 + size]
        offset += 8 + size
        if data[offset : offset + 1] == b"\0":  # Writers disagree about the padding of odd sizes.
            offset += 1


def _text(data: bytes) -> str:
    return one_line(data.split(b"\0")[0].decode(errors="surrogateescape"))
