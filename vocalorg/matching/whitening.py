"""Centring and whitening fitted on a user's own collection, with no need of names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray, unit

SHRINKAGE = 1.0
"""This many mean variances are added to each direction's own. From 0.5 to 2 did equally well on
dev/records."""


@dataclass(frozen=True)
class Whitening:
    """A linear map that removes what a collection shares, and plays down how a voice varies within a song."""

    mean: FloatArray
    matrix: FloatArray

    def apply(self, vectors: FloatArray) -> FloatArray:
        """Return a unit row for each row given. A row of zeros, which means "not heard", stays zero."""
        heard = vectors.any(axis=1, keepdims=True)
        return unit((vectors - self.mean) @ self.matrix) * heard


def fit_whitening(
    vectors: FloatArray, shares: FloatArray, windows: Sequence[FloatArray], *, prior_voices: float
) -> Whitening:
    """Fit the map to parts' unit vectors, and to the unit vectors of short windows of some of those parts.

    `shares` weight the parts so that each voice counts once. The mean is drawn towards zero as if there were
    `prior_voices` more voices there, so that a collection of one singer does not lose what they have in
    common.
    """
    dimensions = vectors.shape[1]
    shares = shares * vectors.any(axis=1)
    mean = shares @ vectors / max(shares.sum() + prior_voices, 1e-9)
    deviations = [rows - rows.mean(axis=0) for rows in windows if len(rows) > 1]
    stacked = np.concatenate([np.zeros((0, dimensions)), *deviations])
    if not stacked.any():
        return Whitening(mean.astype(np.float32), np.eye(dimensions, dtype=np.float32))
    variances, axes = np.linalg.eigh(stacked.T @ stacked)
    # A few windows show only their own accidents, so they are trusted less.
    shrinkage = SHRINKAGE + dimensions / (len(stacked) - len(deviations))
    matrix = axes / np.sqrt(variances.clip(min=0) / variances.mean() + shrinkage) @ axes.T
    return Whitening(mean.astype(np.float32), matrix.astype(np.float32))
