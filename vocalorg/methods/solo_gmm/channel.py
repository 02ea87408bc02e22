"""Removing what a transfer did to a part's frames: its level, an odd tone balance, and the bands it lost.

Otherwise all that came through one narrow channel, such as a shellac disc or an 8 kHz file, would fit each
other far better than the universal model, and pass for one singer.
"""

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.methods.solo_gmm.spectra import VOICE_BANDS

FLOOR = np.float32(np.log(1e-5))
"""The lowest log energy kept, 50 dB under the singing. Below lie only a codec's gaps and digital silence."""

USUAL_SPECTRUM = np.linspace(0, -5.7, VOICE_BANDS, dtype=np.float32)
"""The median log energy of each band in a produced record."""
LEEWAY = 2.0
"""How far (9 dB) nearly all records keep from `USUAL_SPECTRUM`. Within that, the balance is left alone, since
much of it is the singer's.
"""

LEAST_LEVEL = -8.5
"""A band whose median log energy is below this is empty."""
LEAST_DEVIATION = 0.6
"""A band whose log energy varies less than this holds only hiss. Music varies by over 1."""
SKIRT = 2
"""This many bands on each side of a lost one are dropped too, or 8 kHz files would still sound alike."""
LEAST_BANDS = 4

MASKED = 20.0
"""The log energy that is put in a lost band, in sung and unsung frames alike. The max model takes it for a
background so loud that it hides any voice, so the band neither favours nor trains any model.
"""


def normalised(vocal: FloatArray, unsung: FloatArray) -> tuple[FloatArray, FloatArray] | None:
    """Correct a part's sung and unsung frames for level, tone balance and lost bands.

    Both are log mel energies of shape (frames, VOICE_BANDS), and get the correction that the sung ones call
    for. Returns None if too few bands are left.
    """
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
    """Return, for each band of `normalised` frames, whether the transfer lost it."""
    return (frames == MASKED).any(axis=0)
