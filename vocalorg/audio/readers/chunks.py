"""Decoded sound as the readers hand it over: every channel, at the file's own rate."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import av
import numpy as np
import xxhash

from vocalorg.arrays import FloatArray

CHUNK_SAMPLES = 1 << 17
"""Three seconds of CD audio: enough to make Python's share negligible, and still within the cache."""

PREROLL = 0.5
"""Seconds decoded ahead of a seek's target. Lossy decoders need up to a few tenths to settle."""

LOUDEST = 1e6
"""Float files may be scaled like 16-bit integers, but a sample beyond this is damage."""

CODED_SILENCE = 1e-3
"""The range of samples, 66 dB below full scale, within which a lossy codec renders digital silence."""


@dataclass(frozen=True, slots=True)
class Chunk:
    """A few seconds of unbroken sound at `rate` hertz, which start `time` seconds into the recording."""

    time: float
    rate: int
    samples: FloatArray
    """Finite float32 of shape (channels, samples), with full scale at 1."""

    @property
    def end(self) -> float:
        return self.time + self.samples.shape[1] / self.rate


class Reader(Protocol):
    """Makes one pass over a file: either `skim`, or `chunks` for one passage after another."""

    is_lossless: bool
    """Whether the samples are exactly those that were encoded."""

    def chunks(self, start: float) -> Iterator[Chunk]:
        """Yield the sound in order of time, from `start` or earlier. Where it is damaged there are gaps."""

    def skim(self) -> None:
        """Read to the end without decoding, so that `content_hash` and `share_present` can answer."""

    def content_hash(self) -> str:
        """Return the hash of the encoded sound, once all of it has been read from the start."""

    def share_present(self) -> float:
        """Return how much was there of the samples that the header counts, or 1 if it counts none.

        Ask once all has been read. Headers that count bytes are left to `share_of_declared_size`.
        """


def is_audible(chunk: Chunk, reader: Reader) -> bool:
    """Whether a chunk from this reader is more than digital silence, which may have a constant offset."""
    if not chunk.samples.size:
        return False
    return bool(np.ptp(chunk.samples, axis=1).max() > (0.0 if reader.is_lossless else CODED_SILENCE))


class FrameBuffer:
    """Joins a decoder's small frames into one chunk inside FFmpeg, which is quicker than in Python."""

    def __init__(self, time: float) -> None:
        self.time = time
        self._fifo = av.AudioFifo()

    def add(self, frame: av.AudioFrame) -> bool:
        """Hold a frame. If its rate, channels or format differ from those held, return False instead."""
        frame.pts = None
        try:
            self._fifo.write(frame)
        except ValueError:
            return False
        return True

    def take(self) -> Iterator[Chunk]:
        """Yield the frames held as one chunk, if there are any, and empty the buffer."""
        if self._fifo.samples and (frame := self._fifo.read()):
            raw = frame.to_ndarray()
            rows = raw if frame.format.is_planar else raw.reshape(frame.samples, -1).T
            chunk = Chunk(self.time, frame.rate, as_float(rows))
            self.time = chunk.end
            yield chunk
        self._fifo = av.AudioFifo()


def as_float(raw: np.ndarray) -> FloatArray:
    """Convert samples of any type and shape to finite float32, with full scale at 1."""
    with np.errstate(over="ignore", invalid="ignore"):
        samples = np.require(raw, np.float32, ["C", "A", "W"])
        if raw.dtype.kind == "f":
            is_sane = np.dot(samples.ravel(), samples.ravel()) < LOUDEST**2
            return samples if is_sane else np.where(np.abs(samples) < LOUDEST, samples, np.float32(0))
    if raw.dtype.kind == "u":
        samples -= 128
    samples *= 2.0 ** (1 - 8 * raw.itemsize)
    return samples


def new_digest(codec: av.AudioCodecContext | None = None) -> xxhash.xxh3_128:
    """Start a content hash. It is XXH3, since SHA-256 would cost more than decoding a WAV does."""
    if codec and codec.name.startswith("pcm_"):
        # The same bytes under another header are another sound.
        return xxhash.xxh3_128(f"{codec.name} {codec.rate} {codec.channels}".encode())
    return xxhash.xxh3_128()


def varied_hash(content_hash: str, distinction: str) -> str:
    """Return another content hash, for the same bytes where `distinction` makes them another recording."""
    return xxhash.xxh3_128_hexdigest(os.fsencode(f"{content_hash} {distinction}"))
