"""Gaussian mixtures with diagonal covariances, and their re-estimation from counts and moments."""

from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray


@dataclass(frozen=True)
class Moments:
    """The statistics that EM needs: each component's posterior, and that times E[s] and E[s²], summed over
    frames.
    """

    counts: FloatArray
    first: FloatArray
    second: FloatArray

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.counts + other.counts, self.first + other.first, self.second + other.second)

    def __mul__(self, weight: float) -> "Moments":
        return Moments(self.counts * weight, self.first * weight, self.second * weight)


@dataclass(frozen=True)
class Mixture:
    """A Gaussian mixture with diagonal covariances, held in one array so that compiled loops can read it."""

    table: FloatArray
    """One float32 row for each component: its weight, then its means, then its variances. The properties also
    work on a stack of such tables.
    """

    @classmethod
    def of(cls, weights: FloatArray, means: FloatArray, variances: FloatArray) -> "Mixture":
        """Make a mixture from weights of shape (components,), and means and variances with a row for each."""
        return cls(np.column_stack([weights, means, variances]).astype(np.float32))

    @classmethod
    def empty(cls, dimensions: int) -> "Mixture":
        """Make a mixture with no components, which stands for having no background."""
        return cls(np.zeros((0, 1 + 2 * dimensions), np.float32))

    @property
    def dimensions(self) -> int:
        return self.table.shape[-1] // 2

    @property
    def weights(self) -> FloatArray:
        return self.table[..., 0]

    @property
    def means(self) -> FloatArray:
        return self.table[..., 1 : 1 + self.dimensions]

    @property
    def variances(self) -> FloatArray:
        return self.table[..., 1 + self.dimensions :]

    def classify(self, frames: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return each frame's log-likelihood, and the posteriors with shape (components, frames)."""
        precisions = 1 / self.variances
        constants = np.log(2 * np.pi * self.variances) + self.means**2 * precisions
        joint = (self.means * precisions) @ frames.T - (0.5 * precisions) @ (frames**2).T
        joint += (np.log(self.weights) - 0.5 * constants.sum(axis=1))[:, None]
        best = joint.max(axis=0)
        # Clipped, since subnormal numbers slow the products that follow.
        posteriors = np.exp(np.maximum(joint - best, -50))
        total = posteriors.sum(axis=0)
        posteriors /= total
        return best + np.log(total), posteriors

    def updated(self, moments: Moments, *, relevance: float, least_variance: float) -> "Mixture":
        """Re-estimate the mixture (equations 10 to 12), each old component counting as `relevance` frames.

        That is MAP adaptation. As `relevance` nears zero it is maximum likelihood, except that a component
        with no frames stays where it was.
        """
        counts = moments.counts[:, None] + relevance
        means = (moments.first + relevance * self.means) / counts
        squares = (moments.second + relevance * (self.variances + self.means**2)) / counts
        weights = moments.counts + relevance * len(self.weights) * self.weights
        return Mixture.of(weights / weights.sum(), means, np.maximum(squares - means**2, least_variance))


def moments_of(frames: FloatArray, posteriors: FloatArray) -> Moments:
    """Sum the moments of frames that no background hides, given posteriors of shape (components, frames)."""
    return Moments(posteriors.sum(axis=1), posteriors @ frames, posteriors @ frames**2)
