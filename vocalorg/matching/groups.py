"""Summing up groups of parts, such as clusters or singers, for comparing them."""

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.matching.chances import Groups
from vocalorg.matching.constraints import group_sums
from vocalorg.matching.space import Points


def groups_of(
    points: Points, labels: IntArray, *, rows: IntArray | None = None, weights: FloatArray | None = None
) -> Groups:
    """Sum up the parts that share each label.

    `labels` are those of the points in `rows`, or of all. `weights` say what each of all the points counts
    for.
    """
    rows = np.arange(len(labels)) if rows is None else rows
    shares = np.ones(len(rows)) if weights is None else weights[rows]
    sizes = np.bincount(labels, shares)
    crowding = np.bincount(labels, shares * points.crowding[rows]) / np.maximum(sizes, 1e-9)
    return Groups(crowding, np.bincount(labels, points.seconds[rows]).astype(float), sizes.astype(float))


def mean_vectors(points: Points, labels: IntArray) -> FloatArray:
    """Return each label's mean vector. The product of two is the mean cosine between their parts."""
    return group_sums(points.vectors, labels) / np.bincount(labels).astype(np.float32)[:, None]


def fellows_of(points: Points, labels: IntArray) -> tuple[FloatArray, Groups]:
    """Return each point's mean cosine with the others that have its label, and those others as a group.

    A point that is alone has a cosine of 1.
    """
    whole = groups_of(points, labels).take(labels)
    others = np.maximum(whole.sizes - 1, 1)
    totals = np.einsum("ij,ij->i", points.vectors, group_sums(points.vectors, labels)[labels])
    crowding = (whole.crowding * whole.sizes - points.crowding) / others
    fellows = Groups(crowding, np.maximum(whole.seconds - points.seconds, 1), others)
    return np.where(whole.sizes > 1, (totals - 1) / others, 1.0), fellows
