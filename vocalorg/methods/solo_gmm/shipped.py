"""The fitted arrays that come with the package. `training/solo_gmm` makes them."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from vocalorg.arrays import Arrays

WEIGHTS = Path(__file__).with_name("weights.npz")


@cache
def weights() -> Arrays:
    with np.load(WEIGHTS) as archive:
        return dict(archive)


@cache
def digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:8]
