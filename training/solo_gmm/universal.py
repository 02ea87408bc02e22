"""The universal singer model, and how the ways that voices differ from it are weighed."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.methods.solo_gmm import parts, solo_voice, space, spectra
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.solo_voice import Singing

FRAMES = 128
"""The frames taken from each example: few, so that many voices count rather than long ones."""
STEPS = 8
OFFSET_COEFFICIENTS = 20
"""The cosine coefficients kept. Higher ones are mostly noise: 20 retrieved better than 12 or 32."""


def universal_model(recordings: Sequence[Singing]) -> Mixture:
    """Fit one solo voice model to everybody, by maximum likelihood from a plain mixture."""
    recordings = [Singing(solo_voice.evenly(one.frames, FRAMES), one.background) for one in recordings]
    start = solo_voice.plain_mixture(np.concatenate([one.frames for one in recordings]), parts.COMPONENTS)
    return solo_voice.fit_voice(recordings, [1] * len(recordings), prior=start, relevance=1e-3, steps=STEPS)


def lifter(recordings: Sequence[Singing], universal: Mixture) -> FloatArray:
    """Return a cosine transform across the bands that gives each coefficient of an offset the same size."""
    transform = spectra.cepstra(np.eye(spectra.VOICE_BANDS), OFFSET_COEFFICIENTS)
    models = np.array([parts.adapted([one], [1], universal).table for one in recordings])
    coefficients = space.offsets(Mixture(models), universal) @ transform
    return (transform / np.sqrt((coefficients**2).mean(axis=(0, 1)))).astype(np.float32)
