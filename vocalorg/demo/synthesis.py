"""Synthetic songs, for the demo and the tests. They say nothing about accuracy on real voices."""

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo.instruments import Arrangement, play
from vocalorg.demo.voice import Voice, sing

_VOICES = (
    Voice("Synthetic alto", 61, 1.10, (1.04, 3900, 4900), 900, 0.15, 1.0, (5.3, 0.45)),
    Voice("Synthetic bass", 45, 0.87, (0.98, 2750, 3500), 1500, 0.05, 0.8, (4.8, 0.35)),
    Voice("Synthetic soprano", 72, 1.18, (1.0, 4000, 5000), 1500, 0.05, 1.2, (6.2, 0.8)),
    Voice("Synthetic tenor", 57, 1.00, (1.05, 3100, 3900), 6000, 0.04, 0.9, (5.8, 0.55)),
    Voice("Synthetic treble", 66, 1.36, (1.0, 4900, 6000), 3500, 0.5, 1.4, (5.5, 0.15)),
    Voice("Synthetic baritone", 51, 0.97, (0.92, 3600, 4500), 450, 0.45, 1.5, (5.0, 0.18)),
)
SINGERS = tuple(voice.label for voice in _VOICES)
"""A singer's number is their place here."""

INTRO = 3.0
"""Seconds of backing before the voice, or a fifth of a shorter song."""
VOICE_LEVEL = 0.1
BACKING_LEVEL = 0.04


def song(singer: int, seed: int, *, seconds: float = 20.0, backing_seed: int | None = None) -> FloatArray:
    """float32 mono at `SAMPLE_RATE`. Every song has a backing of its own, unless `backing_seed` picks one."""
    random = np.random.default_rng([singer, seed, 1])
    own_backing = int(random.integers(1 << 32))
    arrangement, band = _band(own_backing if backing_seed is None else backing_seed, seconds)
    voice = sing(_VOICES[singer], arrangement, random, len(band), intro=min(INTRO, seconds / 5))
    return np.clip(band + VOICE_LEVEL * voice, -1, 1)


def backing(seed: int, seconds: float = 20.0) -> FloatArray:
    """What `song` sings over when given this `backing_seed`."""
    return _band(seed, seconds)[1]


def _band(seed: int, seconds: float) -> tuple[Arrangement, FloatArray]:
    random = np.random.default_rng(seed)
    arrangement = Arrangement.draw(random)
    return arrangement, BACKING_LEVEL * play(arrangement, random, round(seconds * SAMPLE_RATE))
