"""Decoded sound as the readers hand it over: every channel, at the file's own rate."""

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


@dataclass(frozen=True, slots=True)
class Chunk:
    time: float
    rate: int
    samples: FloatArray
    """Finite float32 of shape (channels, samples), with full scale at 1."""

    @property
    def end(self) -> float:
        return self.time + self.samples.shape[1] / self.rate


class Reader(Protocol):
    """One pass over a file: either `skim`, or `chunks` for one passage after another."""

    def chunks(self, start: float) -> Iterator[Chunk]:
        """Sound in order of time, from `start` or earlier. Where it is damaged there are gaps."""

    def skim(self) -> None:
        """Read to the end, only for the hash."""

    def content_hash(self) -> str:
        """Meaningful once all has been read from the start."""


class FrameBuffer:
    """Joins a decoder's small frames outside Python."""

    def __init__(self, time: float) -> None:
        self.time = time
        self._fifo = av.AudioFifo()

    def add(self, frame: av.AudioFrame) -> bool:
        """False if the frame's rate, channels or format differ from those held: `take` first."""
        frame.pts = None
        try:
            self._fifo.write(frame)
        except ValueError:
            return False
        return True

    def take(self) -> Iterator[Chunk]:
        """What is held, if anything."""
        if self._fifo.samples and (frame := self._fifo.read()):
            raw = frame.to_ndarray()
            rows = raw if frame.format.is_planar else raw.reshape(frame.samples, -1).T
            chunk = Chunk(self.time, frame.rate, as_float(rows))
            self.time = chunk.end
            yield chunk
        self._fifo = av.AudioFifo()


def as_float(raw: np.ndarray) -> FloatArray:
    """Samples of any type as finite float32 rows with full scale at 1."""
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
    """For a content hash. SHA-256 would cost more than decoding a WAV does."""
    if codec and codec.name.startswith("pcm_"):
        # The same bytes under another header are another sound.
        return xxhash.xxh3_128(f"{codec.name} {codec.rate} {codec.channels}".encode())
    return xxhash.xxh3_128()
