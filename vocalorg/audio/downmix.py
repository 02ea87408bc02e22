"""Mixing channels to one without losing the singer."""

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.chunks import Chunk

MEMORY = 10.0
"""Seconds over which channels are compared: longer than a stereo effect, shorter than a song on a tape."""
OPPOSED = 0.2
"""The correlation beyond which polarity is decided. There, sum and difference are 2 dB apart."""
DEAD = 1e-3
"""A channel with less than this share of the loudest one's energy is unused, and must not lower the level."""
CROSSFADE = 0.02


class Downmix:
    """The mean of the channels in use, each turned to the polarity of the first."""

    def __init__(self) -> None:
        self._start(0)

    def __call__(self, chunk: Chunk) -> Chunk:
        samples = chunk.samples
        if len(samples) == 1:
            return chunk
        if len(samples) != len(self._signs):
            self._start(len(samples))
        decay = np.exp((chunk.time - chunk.end) / MEMORY)
        self._energies = decay * self._energies + [channel @ channel for channel in samples]
        live = self._energies >= DEAD * self._energies.max()
        first = int(live.argmax())
        self._products *= decay
        for other in range(first + 1, len(samples)):
            self._products[first, other] += samples[first] @ samples[other]
        products = self._products[first]
        decided = np.abs(products) > OPPOSED * np.sqrt(self._energies * self._energies[first])
        self._signs = np.where(decided, np.sign(products), self._signs)
        self._signs[first] = 1
        weights = (self._signs * live / live.sum()).astype(np.float32)
        mono = weights @ samples
        if self._weights is not None and (weights != self._weights).any():
            edge = samples[:, : round(CROSSFADE * chunk.rate)]
            mono[: edge.shape[1]] += np.linspace(1, 0, edge.shape[1]) * ((self._weights - weights) @ edge)
        self._weights = weights
        return Chunk(chunk.time, chunk.rate, mono[None])

    def _start(self, channels: int) -> None:
        self._energies: FloatArray = np.zeros(channels)
        self._products = np.zeros((channels, channels))
        self._signs: FloatArray = np.ones(channels)
        self._weights: FloatArray | None = None
