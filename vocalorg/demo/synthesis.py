"""Synthetic songs, for the demo and the tests. They say nothing about accuracy on real voices."""

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo.instruments import Arrangement, play
from vocalorg.demo.voice import Voice, sing

# Picked from many plausible settings as those that the voiceprint method tells apart best.
_VOICES = (
    Voice("Synthetic alto", 63, 1.16, (0.91, 4030, 4660), 2800, 0.35, 1.2, (5.0, 0.67)),
    Voice("Synthetic bass", 48, 0.92, (1.06, 2980, 4160), 3100, 0.35, 0.9, (5.8, 0.66)),
    Voice("Synthetic soprano", 65, 1.15, (1.06, 4350, 5220), 500, 0.35, 0.9, (5.1, 0.66)),
    Voice("Synthetic tenor", 60, 1.01, (0.9, 3280, 3940), 2400, 0.55, 0.8, (5.4, 0.29)),
    Voice("Synthetic treble", 67, 1.38, (1.08, 4840, 5690), 400, 0.35, 1.1, (5.6, 0.58)),
    Voice("Synthetic baritone", 55, 1.08, (1.02, 3740, 4610), 5000, 0.35, 0.9, (5.1, 0.18)),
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
