"""Plain WAV, which is most of what archives hold. FFmpeg reads its headers, and the samples are read here.

FFmpeg believes sizes that have wrapped round or were never filled in, and then searches the samples for
more headers, which in digital silence takes hours. It also spends longer probing 16-bit sound than decoding.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import av
import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.readers.chunks import CHUNK_SAMPLES, Chunk, as_float, new_digest
from vocalorg.audio.source import END_BYTES, SourceFile

SAMPLE_TYPES = {
    "pcm_u8": "u1",
    "pcm_s16le": "<i2",
    "pcm_s24le": "V3",
    "pcm_s32le": "<i4",
    "pcm_f32le": "<f4",
    "pcm_f64le": "<f8",
}
PROBE_BYTES = 1 << 15
"""Enough for FFmpeg to notice surround sound that only poses as samples."""

_DESCRIPTIONS = (b"fmt ", b"bext", b"LIST", b"id3 ", b"ID3 ")
_MOST_TAG_BYTES = 1 << 24
_MOST_CHUNKS = 1000


@dataclass(frozen=True, slots=True)
class WaveLayout:
    """Where the samples of a WAV file really lie, as byte offsets, whatever its header says."""

    start: int
    end: int
    understated: bool
    """Whether the samples go on beyond the size that the header gives."""
    miniature: bytes
    """A small, well-formed WAV with the same format and tags, for FFmpeg to read in place of the file."""


def wave_layout(source: SourceFile) -> WaveLayout | None:
    """Find the samples of a little-endian WAV, RF64 or BW64 file. Return None for any other file."""
    if source.head[:4] not in (b"RIFF", b"RF64", b"BW64") or source.head[8:12] != b"WAVE":
        return None
    before = _chunks(source, 12)
    if not before or before[-1][0] != b"data":
        return None
    _, start, size = before[-1]
    if before[0][0] == b"ds64":
        size = int.from_bytes(source.at(before[0][1] + 8, 8), "little")
    end = _end_of_samples(source, start, size)
    described = [
        _chunk(name, source.at(offset, length))
        for name, offset, length in before + _chunks(source, end)
        if name in _DESCRIPTIONS and length < _MOST_TAG_BYTES
    ]
    body = b"".join([b"WAVE", *described, _chunk(b"data", source.at(start, min(end - start, PROBE_BYTES)))])
    return WaveLayout(start, end, end > start + size, _chunk(b"RIFF", body))


def describing_chunks(source: SourceFile, layout: WaveLayout) -> dict[bytes, bytes]:
    """Return the chunks that hold the format and the markers, by name. A list goes by its type."""
    found = {}
    for name, offset, length in _chunks(source, 12) + _chunks(source, layout.end):
        if name.upper() == b"LIST":
            name, offset, length = source.at(offset, 4), offset + 4, length - 4
        if name in (b"fmt ", b"bext", b"cue ", b"adtl") and length < _MOST_TAG_BYTES:
            found[name] = source.at(offset, length)
    return found


class WaveReader:
    """Reads uncompressed samples straight from a WAV file. `codec` says how they are stored."""

    is_lossless = True

    def __init__(self, source: SourceFile, layout: WaveLayout, codec: av.AudioCodecContext) -> None:
        self._source, self._start = source, layout.start
        self._rate, self._channels = codec.rate, codec.channels
        self._type = np.dtype(SAMPLE_TYPES[codec.name])
        self._width = self._channels * self._type.itemsize
        self._count = (layout.end - layout.start) // self._width
        self._digest = new_digest(codec)
        self.duration = self._count / self._rate

    def chunks(self, start: float) -> Iterator[Chunk]:
        for first, data in self._pieces(int(start * self._rate)):
            yield Chunk(first / self._rate, self._rate, self._samples(data))

    def skim(self) -> None:
        for _ in self._pieces(0):
            pass

    def content_hash(self) -> str:
        return self._digest.hexdigest()

    def share_present(self) -> float:
        return 1.0

    def _pieces(self, start: int) -> Iterator[tuple[int, bytes]]:
        """Yield the bytes of each chunk from sample `start` on, with the number of its first sample.

        The bytes begin one early, so that a 24-bit sample can be read as the top of a 32-bit one.
        """
        for first in range(start, self._count, CHUNK_SAMPLES):
            size = min(CHUNK_SAMPLES, self._count - first) * self._width
            data = self._source.at(self._start + first * self._width - 1, size + 1)
            self._source.check()
            self._digest.update(memoryview(data)[1:])
            yield first, data

    def _samples(self, data: bytes) -> FloatArray:
        shape, strides = (self._channels, (len(data) - 1) // self._width), (self._type.itemsize, self._width)
        if self._type.itemsize != 3:
            return as_float(np.ndarray(shape, self._type, data, 1, strides))
        samples = np.empty(shape, np.float32)
        np.bitwise_and(np.ndarray(shape, "<i4", data, 0, strides), -256, out=samples, casting="unsafe")
        samples *= 2.0**-31
        return samples


def _end_of_samples(source: SourceFile, start: int, size: int) -> int:
    """Return the offset at which the samples end, given their offset and the size that the header states.

    Sizes have 32 bits and wrap round beyond 4 GB, and a recorder that lost power leaves one too small.
    """
    unfinished = not size and int.from_bytes(source.head[4:8], "little") + 8 != source.length
    if unfinished or start + size >= source.length:
        return source.length
    rest = (source.length - start - size) % (1 << 32)
    end = source.length - rest
    is_followed = _chunk_at(source, end) or source.at(end, 3) == b"ID3"
    return end if is_followed or (size and rest <= END_BYTES) else source.length


def _chunks(source: SourceFile, offset: int) -> list[tuple[bytes, int, int]]:
    """Return the name, offset and size of each chunk from `offset` on, as far as the samples."""

    def walk(offset: int) -> Iterator[tuple[bytes, int, int]]:
        while chunk := _chunk_at(source, offset):
            yield chunk
            if chunk[0] == b"data":
                return
            offset = chunk[1] + chunk[2]

    return list(islice(walk(offset), _MOST_CHUNKS))


def _chunk_at(source: SourceFile, offset: int) -> tuple[bytes, int, int] | None:
    """Return the name, offset of the data and size of the chunk here, or None if there is none.

    Writers disagree about the padding of odd sizes, so a chunk may start a byte later.
    """
    data = source.at(offset, 9)
    for padding in range(len(data) - 7):
        name, size = struct.unpack_from("<4sI", data, padding)
        start = offset + padding + 8
        if all(32 <= letter < 127 for letter in name) and (
            name == b"data" or start + size <= source.length + 1
        ):
            return name, start, size
    return None


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack("<4sI", name, len(data)) + data + bytes(len(data) % 2)
