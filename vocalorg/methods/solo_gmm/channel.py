"""Taking the transfer out of a part's frames: its level, a freak tone balance, and the bands it lost.

Otherwise all that came through one narrow channel, such as a shellac disc or an 8 kHz file, would fit each
other far better than the universal model, and pass for one singer.
"""

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.methods.solo_gmm.spectra import VOICE_BANDS

FLOOR = np.float32(np.log(1e-5))
"""50 dB under the singing. Below it lie only a codec's gaps and digital silence."""

USUAL_SPECTRUM = np.linspace(0, -5.7, VOICE_BANDS, dtype=np.float32)
LEEWAY = 2.0
"""The median log energies of a produced record, and how far (9 dB) nearly all keep from them. Within that,
the balance is left alone, since much of it is the singer's."""

LEAST_LEVEL = -8.5
LEAST_DEVIATION = 0.6
"""A band under this median is empty, and one that varies less holds only hiss. Music varies by over 1."""
SKIRT = 2
"""Bands beside such a one lie on the filter's slope. Kept, they still made 8 kHz files sound alike."""
LEAST_BANDS = 4

MASKED = 20.0
"""Stands in a lost band, in sung and unsung frames alike. The max model takes it for a background so loud
that it hides any voice: the band then favours no model, and teaches none."""


def normalised(vocal: FloatArray, unsung: FloatArray) -> tuple[FloatArray, FloatArray] | None:
    """Both kinds of log mel frame, corrected alike by what the sung ones show. None if no band is left."""
    level = np.median(np.logaddexp.reduce(vocal, axis=1)) - np.float32(np.log(VOICE_BANDS))
    vocal, unsung = np.logaddexp(vocal - level, FLOOR), np.logaddexp(unsung - level, FLOOR)
    medians = np.median(vocal, axis=0)
    dead = (medians < LEAST_LEVEL) | (vocal.std(axis=0) < LEAST_DEVIATION)
    live = np.convolve(dead, np.ones(2 * SKIRT + 1), mode="same") == 0
    if live.sum() < LEAST_BANDS:
        return None
    gains = np.clip(medians, USUAL_SPECTRUM - LEEWAY, USUAL_SPECTRUM + LEEWAY) - medians
    return np.where(live, vocal + gains, MASKED), np.where(live, unsung + gains, MASKED)


def lost_bands(frames: FloatArray) -> BoolArray:
    return (frames == MASKED).any(axis=0)
