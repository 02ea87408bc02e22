"""Correcting the shipped chances by what people have confirmed and rejected in one library."""

import numpy as np

from vocalorg.arrays import FloatArray

MOST_TRIALS = 300
"""So many confirmations, and as many rejections, fix one number well enough."""
SHIFTS = np.linspace(-4.0, 0.5, 91)
"""The corrections that are tried. People confirm the easy parts first, so little boldness is learnt from
them."""
SPREAD = 0.5
"""How far the right correction is expected to lie from 0, as a standard deviation in log odds."""


def learnt_shift(own: FloatArray, rivals: FloatArray, rejected: FloatArray) -> float:
    """Return the number that, added to all log odds, best explains people's answers.

    For each confirmed part, `own` has the log odds of its singer as known without that part, and `rivals`
    has a row with those of other singers. `rejected` has the log odds of each singer who was ruled out.
    """
    shifts = SHIFTS[:, None]
    others = np.logaddexp(0, np.logaddexp.reduce(rivals, axis=1, initial=-np.inf) + shifts)
    # Each confirmed part is half a trial with its singer known, and half with that singer a stranger.
    known = own + shifts - np.logaddexp(others, own + shifts)
    likelihood = (known - others).sum(axis=1) / 2 - np.logaddexp(0, rejected + shifts).sum(axis=1)
    return float(SHIFTS[np.argmax(likelihood - (SHIFTS / SPREAD) ** 2 / 2)].round(2))
