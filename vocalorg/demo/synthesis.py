"""Synthetic songs, for the demo and the tests. They say nothing about accuracy on real voices."""

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo.instruments import Arrangement, play
from vocalorg.demo.voice import Voice, sing

# Picked from many plausible settings as those that the voiceprint method tells apart best.
_VOICES = (
    Voice(
        "Synthetic alto",
        middle=63,
        tract=1.16,
        upper=(0.91, 4030, 4660),
        softness=2800,
        breath=0.35,
        damping=1.2,
        vibrato=(5.0, 0.67),
    ),
    Voice(
        "Synthetic bass",
        middle=48,
        tract=0.92,
        upper=(1.06, 2980, 4160),
        softness=3100,
        breath=0.35,
        damping=0.9,
        vibrato=(5.8, 0.66),
    ),
    Voice(
        "Synthetic soprano",
        middle=65,
        tract=1.15,
        upper=(1.06, 4350, 5220),
        softness=500,
        breath=0.35,
        damping=0.9,
        vibrato=(5.1, 0.66),
    ),
    Voice(
        "Synthetic tenor",
        middle=60,
        tract=1.01,
        upper=(0.9, 3280, 3940),
        softness=2400,
        breath=0.55,
        damping=0.8,
        vibrato=(5.4, 0.29),
    ),
    Voice(
        "Synthetic treble",
        middle=67,
        tract=1.38,
        upper=(1.08, 4840, 5690),
        softness=400,
        breath=0.35,
        damping=1.1,
        vibrato=(5.6, 0.58),
    ),
    Voice(
        "Synthetic baritone",
        middle=55,
        tract=1.08,
        upper=(1.02, 3740, 4610),
        softness=5000,
        breath=0.35,
        damping=0.9,
        vibrato=(5.1, 0.18),
    ),
)
SINGERS = tuple(voice.label for voice in _VOICES)
"""The synthetic singers' names. A singer's number is their index here."""

INTRO = 3.0
"""Seconds of backing before the voice, or a fifth of a shorter song."""
VOICE_LEVEL = 0.1
BACKING_LEVEL = 0.04


def song(singer: int, seed: int, *, seconds: float = 20.0, backing_seed: int | None = None) -> FloatArray:
    """Synthesise a song by one of the `SINGERS`, as float32 mono at `SAMPLE_RATE`.

    The same arguments give the same song. Each song has a backing of its own, unless `backing_seed` picks
    one.
    """
    random = np.random.default_rng([singer, seed, 1])
    own_backing = int(random.integers(1 << 32))
    arrangement, band = _band(own_backing if backing_seed is None else backing_seed, seconds)
    voice = sing(_VOICES[singer], arrangement, random, len(band), intro=min(INTRO, seconds / 5))
    return np.clip(band + VOICE_LEVEL * voice, -1, 1)


def backing(seed: int, seconds: float = 20.0) -> FloatArray:
    """Synthesise only the accompaniment that `song` uses when it is given this `backing_seed`."""
    return _band(seed, seconds)[1]


def _band(seed: int, seconds: float) -> tuple[Arrangement, FloatArray]:
    random = np.random.default_rng(seed)
    arrangement = Arrangement.draw(random)
    return arrangement, BACKING_LEVEL * play(arrangement, random, round(seconds * SAMPLE_RATE))
