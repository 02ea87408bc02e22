"""Drawing each part towards the neighbours that are likely to have its singer.

A singer's unusual recording is then found through their usual ones. A neighbour pulls as hard as its chance.
"""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, unit
from vocalorg.matching.chances import PairOdds
from vocalorg.matching.ranking import best

POOL = 256
"""Only so many of a query's best matches are smoothed, so that it needs no graph of the collection."""
NEIGHBOURS, ROUNDS = 8, 2
PLAIN_SHARE = 0.4
"""Smoothing makes a singer's recordings nearly equal. This much of the plain cosine puts them in order."""
CAUTION = 1.5
"""This is taken off a neighbour's log odds before it pulls. It and the three above were chosen on dev."""


def smoothed(vectors: FloatArray, neighbours: IntArray, odds: FloatArray) -> FloatArray:
    """Return unit vectors that have been drawn towards their neighbours.

    `neighbours` has a row of indices for each vector, and `odds` the log odds that each has its singer.
    """
    from scipy.sparse import csr_array

    count, width = neighbours.shape
    weights = np.exp(-np.logaddexp(0, CAUTION - odds)).astype(vectors.dtype)
    pulls = csr_array((weights.ravel(), neighbours.ravel(), np.arange(count + 1) * width), (count, count))
    for _ in range(ROUNDS):
        vectors = unit(vectors + pulls @ vectors)
    return vectors


def smoothed_cosines(
    query: FloatArray, offset: float, vectors: FloatArray, pairs: PairOdds, *, barred: Sequence[int]
) -> FloatArray:
    """Return each vector's likeness to a query, once the query and its best matches have been smoothed.

    `offset` is to the query what `pairs.offsets` are to the vectors. The `barred` rows take no part.
    """
    plain: FloatArray = vectors @ query
    allowed = plain.copy()
    allowed[list(barred)] = -np.inf
    pool = best(allowed, POOL)
    near, offsets = np.vstack([query, vectors[pool]]), np.r_[offset, pairs.offsets[pool]]
    odds = pairs.slope * (near @ near.T + offsets[:, None] + offsets)
    np.fill_diagonal(odds, -np.inf)
    neighbours = np.argsort(-odds, axis=1)[:, :NEIGHBOURS]
    near = smoothed(near, neighbours, np.take_along_axis(odds, neighbours, axis=1))
    scores = vectors @ near[0]
    scores[pool] = near[1:] @ near[0]
    return (1 - PLAIN_SHARE) * scores + PLAIN_SHARE * plain
