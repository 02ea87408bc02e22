"""The papers' clustering: k-means on characteristic vectors, and the BIC to choose how many."""

import warnings
from collections.abc import Callable

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.matching.bonds import Bonds, group_sums, renumbered

PENALTY = 1.0
"""γ of the BIC."""
TRIALS = 24
"""At most this many counts are tried, evenly spaced in ratio."""
EFFORT = 3e7
"""Parts × clusters × dimensions to spend on restarts, so that small collections get many."""


def kmeans(vectors: FloatArray, bonds: Bonds, *, count: int, restarts: int = 30) -> IntArray:
    """`count` clusters of unit vectors, or as few more as the bonds allow."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    groups = bonds.groups()
    sizes = np.bincount(groups).astype(np.float32)
    if count >= len(sizes):
        return groups
    means = group_sums(vectors, groups) / sizes[:, None]
    bound = bonds.of_groups(groups)
    count = max(count, int((bound.singers >= 0).sum()))
    restarts = int(np.clip(EFFORT / (means.size * count), 1, restarts))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # identical voices
        fitted = KMeans(count, n_init=restarts, random_state=0).fit(means, sample_weight=sizes)
    return renumbered(_respecting(bound, fitted.transform(means) ** 2 * sizes[:, None])[groups])


def _respecting(bonds: Bonds, costs: FloatArray) -> IntArray:
    """Give each singer a centre of their own, and every other part the nearest that it may have."""
    from scipy.optimize import linear_sum_assignment

    bound = np.flatnonzero(bonds.singers >= 0)
    centres = linear_sum_assignment(costs[bound])[1]
    centre_of = dict(zip(bonds.singers[bound].tolist(), centres))
    costs = np.c_[costs, np.full(len(costs), 1e30)]  # a last resort, for one that every centre refuses
    for group, singer in bonds.rejections.tolist():
        if singer in centre_of:
            costs[group, centre_of[singer]] = np.inf
    labels = costs.argmin(axis=1)
    labels[bound] = centres
    return labels


def bic(vectors: FloatArray, labels: IntArray) -> float:
    """The Bayesian information criterion of spherical Gaussian clusters that share one variance."""
    parts, dimensions = vectors.shape
    sizes = np.bincount(labels)
    scatter = float((vectors**2).sum() - ((group_sums(vectors, labels) ** 2).sum(axis=1) / sizes).sum())
    variance = max(scatter, 1e-6) / (max(parts - len(sizes), 1) * dimensions)
    likelihood = (sizes * np.log(sizes / parts)).sum() - parts * dimensions / 2 * np.log(2 * np.pi * variance)
    likelihood -= (parts - len(sizes)) * dimensions / 2
    return float(likelihood - PENALTY / 2 * len(sizes) * (dimensions + 1) * np.log(parts))


def bic_curve(
    vectors: FloatArray, checkpoint: Callable[[], None] = lambda: None
) -> tuple[IntArray, FloatArray]:
    """Counts from one to half the parts, and the BIC of k-means at each."""
    counts = np.unique(np.geomspace(1, max(1, len(vectors) // 2), TRIALS).round().astype(int))
    values = []
    for count in counts:
        checkpoint()
        values.append(bic(vectors, kmeans(vectors, Bonds.none(len(vectors)), count=count, restarts=4)))
    return counts, np.array(values)
