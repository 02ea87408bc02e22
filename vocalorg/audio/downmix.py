"""Mixing channels to one without losing the singer."""

from collections.abc import Iterable, Iterator

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.readers.chunks import Chunk

MEMORY = 10.0
"""Seconds over which channels are compared: longer than a stereo effect, shorter than a song on a tape."""
OPPOSED = -0.4
"""A channel is turned over from this correlation until a positive one. Wide stereo was seen to reach -0.3."""
DEAD = 1e-3
"""A channel with less than this share of the loudest one's energy is unused, and must not lower the level."""
CROSSFADE = 0.02
"""Seconds over which one mix gives way to the next, so that the change does not click."""
COMPARED_RATE = 2777
"""Channels are compared by their steps between samples taken about this often. That favours a voice over
a constant offset or a turntable's rumble, which may be opposed when the music is not."""


def only_channel(chunks: Iterable[Chunk], channel: int) -> Iterator[Chunk]:
    """Keep one channel of each chunk, counting from 1. With 0, or where there is only one, keep them all."""
    for chunk in chunks:
        is_whole = not channel or len(chunk.samples) == 1
        yield chunk if is_whole else Chunk(chunk.time, chunk.rate, chunk.samples[channel - 1 : channel])


class Downmix:
    """Mixes successive chunks to mono: the mean of the channels in use, each at the polarity of the first."""

    def __init__(self) -> None:
        self._products: FloatArray = np.zeros((0, 0))
        self._signs: FloatArray = np.ones(0)
        self._weights: FloatArray | None = None

    def __call__(self, chunk: Chunk) -> Chunk:
        samples = chunk.samples
        if len(samples) == 1:
            return chunk
        if len(samples) != len(self._signs):
            self._products = np.zeros((len(samples), len(samples)))
            self._signs, self._weights = np.ones(len(samples)), None
        steps = np.diff(samples[:, :: max(chunk.rate // COMPARED_RATE, 1)]).astype(np.float64)
        self._products = np.exp((chunk.time - chunk.end) / MEMORY) * self._products + np.inner(steps, steps)
        energies = self._products.diagonal()
        live = energies >= DEAD * energies.max()
        first = int(live.argmax())
        products = self._products[first]
        decided = (products > 0) | (products < OPPOSED * np.sqrt(energies * energies[first]))
        self._signs = np.where(decided, np.sign(products), self._signs)
        self._signs[first] = 1
        weights = (self._signs * live / live.sum()).astype(np.float32)
        mono = weights @ samples
        if self._weights is not None and (weights != self._weights).any():
            edge = samples[:, : round(CROSSFADE * chunk.rate)]
            mono[: edge.shape[1]] += np.linspace(1, 0, edge.shape[1]) * ((self._weights - weights) @ edge)
        self._weights = weights
        return Chunk(chunk.time, chunk.rate, mono[None])
