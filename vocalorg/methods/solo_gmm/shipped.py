"""The fitted arrays that come with the package. `training/solo_gmm` makes them."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from vocalorg.arrays import Arrays

WEIGHTS = Path(__file__).with_name("weights.npz")
CHANCES = Path(__file__).with_name("chances.json")
"""The method's `Calibration`, which `training/calibration` fits."""


@cache
def weights() -> Arrays:
    """Load the shipped arrays, once."""
    with np.load(WEIGHTS) as archive:
        return dict(archive)


@cache
def digest() -> str:
    """Return a short hash of the shipped arrays, so that new ones make cached results out of date."""
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]
