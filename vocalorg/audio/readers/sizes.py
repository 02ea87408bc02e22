"""The size that a file's header declares, which tells whether the file was cut short."""

import struct
from dataclasses import dataclass
from typing import Literal

from vocalorg.audio.source import SourceFile

SLACK_BYTES = 64
"""Some writers count their own header into the size of the sound, so this much may be missing."""

_MOST_CHUNKS = 100_000
_PLACEHOLDERS = (0x7F00_0000, 1 << 31, 1 << 32)
"""A writer that cannot go back to fill in a size, as to a pipe, puts one near these or a huge one."""
_NEAR = 1 << 16
_HUGE = 1 << 48
_ASF_HEADER = bytes.fromhex("3026b2758e66cf11")
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MATROSKA_HEADER = bytes.fromhex("1a45dfa3")
_MATROSKA_SEGMENT = bytes.fromhex("18538067")


@dataclass(frozen=True, slots=True)
class _ChunkFormat:
    """The layout of a format whose chunks each begin with a name and a size. All lengths are in bytes."""

    first_chunk: int
    byte_order: Literal["little", "big"]
    sound_names: tuple[bytes, ...] = (b"data",)
    name_length: int = 4
    size_length: int = 4
    alignment: int = 2
    size_includes_header: bool = False


_RIFF = _ChunkFormat(12, "little")
_CHUNK_FORMATS = {
    b"RIFF": _RIFF,
    b"RF64": _RIFF,
    b"BW64": _RIFF,
    b"RIFX": _ChunkFormat(12, "big"),
    b"FORM": _ChunkFormat(12, "big", sound_names=(b"SSND", b"BODY")),
    b"FRM8": _ChunkFormat(16, "big", sound_names=(b"DSD ", b"DST "), size_length=8),
    b"caff": _ChunkFormat(8, "big", size_length=8, alignment=1),
    b"DSD ": _ChunkFormat(28, "little", size_length=8, alignment=1, size_includes_header=True),
    b"riff": _ChunkFormat(
        40, "little", name_length=16, size_length=8, alignment=8, size_includes_header=True
    ),
}


def share_of_declared_size(source: SourceFile) -> float:
    """Return the share of its declared bytes that the file has: 1 if it is whole or declares no size."""
    declared = _declared_end(source)
    return source.stamp.size / declared if declared > source.stamp.size + SLACK_BYTES else 1.0


def _declared_end(source: SourceFile) -> int:
    """Return the offset at which the header says that the sound ends, or 0 if it does not say."""
    head = source.head.ljust(64, b"\0")
    if head[12:16] == b"ds64":
        return _end_of_sound_chunk(source, _RIFF, size=int.from_bytes(head[28:36], "little"))
    if head[8:12] == b"AVI ":
        return _end(8, int.from_bytes(head[4:8], "little"))
    if layout := _CHUNK_FORMATS.get(head[:4]):
        return _end_of_sound_chunk(source, layout)
    if head.startswith(b".snd"):
        return _end(*struct.unpack_from(">II", head, 4))
    if head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free"):
        return _end_of_mp4_media(source)
    if head.startswith(_MATROSKA_HEADER):
        return _end_of_matroska_segment(head)
    if head.startswith(_ASF_HEADER) and (properties := head.find(_ASF_FILE_PROPERTIES)) > 0:
        return _end(0, int.from_bytes(head[properties + 40 : properties + 48], "little"))
    return 0


def _end(start: int, size: int) -> int:
    """Return where `size` bytes from `start` end, or 0 if the size is only a placeholder."""
    is_placeholder = size >= _HUGE or any(abs(size - value) <= _NEAR for value in _PLACEHOLDERS)
    return 0 if is_placeholder else start + size


def _end_of_sound_chunk(source: SourceFile, layout: _ChunkFormat, *, size: int | None = None) -> int:
    """Walk to the chunk that holds the sound. `size` replaces its own, which RF64 keeps elsewhere."""
    offset, header_length = layout.first_chunk, layout.name_length + layout.size_length
    for _ in range(_MOST_CHUNKS):
        header = source.at(offset, header_length)
        if len(header) < header_length or not any(header):
            break
        stated = int.from_bytes(header[layout.name_length :], layout.byte_order)
        start = offset if layout.size_includes_header else offset + header_length
        if header[:4] in layout.sound_names:
            return _end(start, stated if size is None else size)
        offset = start + stated + -stated % layout.alignment
    return 0


def _end_of_mp4_media(source: SourceFile) -> int:
    """Return the end of the last box of media data. A fragmented file has many."""
    offset = end = 0
    for _ in range(_MOST_CHUNKS):
        size, name, long_size = struct.unpack(">I4sQ", source.at(offset, 16).ljust(16, b"\0"))
        if size == 1:
            size = long_size
        if size < 8:
            break
        if name == b"mdat":
            end = _end(offset, size)
        offset += size
    return end


def _end_of_matroska_segment(head: bytes) -> int:
    """The segment's size has as many bytes as it has leading zero bits, plus one. All ones means unknown."""
    segment = head.find(_MATROSKA_SEGMENT, 0, len(head) - 12)
    if segment < 0:
        return 0
    offset = segment + len(_MATROSKA_SEGMENT)
    length = 9 - head[offset].bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(head[offset : offset + length]) & unknown
    return 0 if size == unknown else _end(offset + length, size)
