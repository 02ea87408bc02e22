"""A fixed sound. Training records what its networks make of it, and a test holds the product to that."""

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE

LENGTH = 61_440


def probe() -> FloatArray:
    """Synthesise a sung vowel that rises and swells, over a chord and a rattle."""
    seconds = np.arange(LENGTH) / SAMPLE_RATE
    pitch = 190 * 2 ** (seconds / 9 + 0.03 * np.sin(35 * seconds))
    harmonics = np.arange(1, 28)[:, None]
    formants = sum(1 / (1 + ((harmonics * pitch - hertz) / 110) ** 2) for hertz in (650, 1150, 2700, 3600))
    vowel = (formants / harmonics * np.sin(2 * np.pi * harmonics * np.cumsum(pitch) / SAMPLE_RATE)).sum(
        axis=0
    )
    chord = sum(np.sin(2 * np.pi * hertz * seconds) for hertz in (110, 277, 330))
    rattle = np.arange(LENGTH) ** 2 * 0.618034 % 1 - 0.5
    return (vowel * np.sin(seconds) ** 2 + 0.05 * chord + 0.05 * rattle).astype(np.float32)
