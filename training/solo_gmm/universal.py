"""The universal singer model, and how the ways that voices differ from it are weighed."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.methods.solo_gmm import parts, solo_voice, space, spectra
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.solo_voice import Singing

FRAMES = 128
"""From each example, so that many voices count rather than long ones."""
STEPS = 8
OFFSET_COEFFICIENTS = 20
"""The higher ones are mostly noise: 20 retrieved better than 12 or 32."""


def universal_model(heard: Sequence[Singing]) -> Mixture:
    """One solo voice model of everybody, by maximum likelihood from a plain mixture."""
    heard = [Singing(solo_voice.evenly(one.frames, FRAMES), one.background) for one in heard]
    start = solo_voice.plain_mixture(np.concatenate([one.frames for one in heard]), parts.COMPONENTS)
    return solo_voice.fit_voice(heard, [1] * len(heard), prior=start, relevance=1e-3, steps=STEPS)


def lifter(heard: Sequence[Singing], universal: Mixture) -> FloatArray:
    """A cosine transform across the bands that gives each coefficient of a voice's offsets the same size."""
    transform = spectra.cepstra(np.eye(spectra.VOICE_BANDS), OFFSET_COEFFICIENTS)
    models = np.array([parts.adapted([one], [1], universal).table for one in heard])
    coefficients = space.offsets(Mixture(models), universal) @ transform
    return (transform / np.sqrt((coefficients**2).mean(axis=(0, 1)))).astype(np.float32)
