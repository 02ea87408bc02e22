"""The papers' clustering: k-means on characteristic vectors, and the BIC to choose how many."""

import warnings
from collections.abc import Callable

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.matching.constraints import Constraints, group_sums, renumbered
from vocalorg.matching.linkage import ward_clusters
from vocalorg.matching.neighbours import Graph, nearest

CLUSTER_COST = 1.0
PENALTY = 0.25
"""The BIC charges a cluster of n parts CLUSTER_COST + PENALTY × log n, in units of squared distance.
Chosen for purity and completeness on subsets of the development sets, of 1 to 19 singers."""
TRIALS = 12
"""Counts tried over the whole range, evenly spaced in ratio, and as many again around the best."""


def kmeans(
    vectors: FloatArray, constraints: Constraints, *, count: int, graph: Graph | None = None
) -> IntArray:
    """Make `count` clusters of unit vectors, or as few more as the constraints allow.

    It starts from Ward's clusters, which gave purer results than many random starts, and the same each time.
    """
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    groups = constraints.groups()
    sizes = np.bincount(groups).astype(np.float32)
    if count >= len(sizes):
        return groups
    means = group_sums(vectors, groups) / sizes[:, None]
    start = ward_clusters(vectors, graph or nearest(vectors), constraints, count=count)
    centres = (group_sums(vectors, start) / np.bincount(start)[:, None]).astype(means.dtype)
    # Identical voices may leave a centre unused, and sklearn warns of that.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = KMeans(len(centres), init=centres, n_init=1).fit(means, sample_weight=sizes)
    costs = fitted.transform(means) ** 2 * sizes[:, None]
    return renumbered(_respecting(constraints.of_groups(groups), costs)[groups])


def _respecting(constraints: Constraints, costs: FloatArray) -> IntArray:
    """Give each singer a centre of their own, and every other part the nearest that it may have."""
    from scipy.optimize import linear_sum_assignment

    bound = np.flatnonzero(constraints.singers >= 0)
    centres = linear_sum_assignment(costs[bound])[1]
    centre_of = dict(zip(constraints.singers[bound].tolist(), centres))
    costs = np.c_[costs, np.full(len(costs), 1e30)]  # a last resort, for one that every centre refuses
    for group, singer in constraints.rejections.tolist():
        if singer in centre_of:
            costs[group, centre_of[singer]] = np.inf
    labels = costs.argmin(axis=1)
    labels[bound] = centres
    return labels


def bic(vectors: FloatArray, labels: IntArray) -> float:
    """The Bayesian information criterion of spherical Gaussian clusters, up to a scale and a constant.

    The variance is taken as known: estimated, it shrinks with every split until each part stands alone.
    A centre is learnt from its own cluster's parts, so its penalty grows with their number.
    """
    sizes = np.bincount(labels)
    centred = ((group_sums(vectors, labels) ** 2).sum(axis=1) / sizes).sum(dtype=np.float64)
    scatter = (vectors**2).sum(dtype=np.float64) - centred
    return float(-scatter - (CLUSTER_COST + PENALTY * np.log(sizes)).sum())


def bic_curve(
    vectors: FloatArray, checkpoint: Callable[[], None] = lambda: None
) -> tuple[IntArray, FloatArray]:
    """Counts from one to the number of parts, in order, and the BIC of k-means at each."""
    graph, free = nearest(vectors, checkpoint=checkpoint), Constraints.none(len(vectors))
    values: dict[int, float] = {}
    low, high = 1, len(vectors)
    for _ in ("coarse", "fine"):
        for count in set(np.geomspace(low, high, TRIALS).round().astype(int).tolist()) - set(values):
            checkpoint()
            values[count] = bic(vectors, kmeans(vectors, free, count=count, graph=graph))
        counts = sorted(values)
        best = counts.index(max(counts, key=values.__getitem__))
        low, high = counts[max(best - 1, 0)], counts[min(best + 1, len(counts) - 1)]
    return np.array(counts), np.array([values[count] for count in counts])
