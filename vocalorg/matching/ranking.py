"""Query by example, with blind and explicit relevance feedback."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, unit

FEEDBACK_DEPTH = 64
"""Ranks beyond this have weights too small to matter."""
WRONG_WEIGHT = 0.3
"""Results marked wrong push less than right ones pull, as they still share much with the query."""
POOL = 256
"""Only so many of the best matches are smoothed, so that a query needs no graph of the collection."""
NEIGHBOURS, POWER, ROUNDS = 5, 4, 2
"""Chosen for mAP on the development sets. Few neighbours and a high power give strangers little say."""
PLAIN_SHARE = 0.25
"""Smoothing makes a singer's recordings nearly equal. This much of the plain cosine puts them in order."""


def best(scores: FloatArray, count: int) -> IntArray:
    """Indices of the highest scores, best first, leaving out those at minus infinity."""
    top = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    top = top[np.lexsort((top, -scores[top]))]
    return top[scores[top] > -np.inf]


def rank(
    query: FloatArray,
    vectors: FloatArray,
    *,
    beta: float,
    smoothing: float = 0.0,
    without: Sequence[int] = (),
    right: Sequence[int] = (),
    wrong: Sequence[int] = (),
) -> FloatArray:
    """Each vector's relevance (equation 21) to the query as feedback refines it (equation 22).

    A `beta` of 0 turns blind feedback off. With `smoothing`, the query and its best matches are each drawn
    towards their nearest neighbours, of which an identical one would have that weight. Vectors in
    `without` score minus infinity.
    """
    without, right, wrong = list(without), list(right), list(wrong)
    query = unit(query) + vectors[right].sum(axis=0)
    if wrong:
        query = unit(query) - WRONG_WEIGHT * unit(vectors[wrong].sum(axis=0))
    query = unit(query).astype(vectors.dtype)
    scores: FloatArray = vectors @ query
    if beta:
        scores[without + wrong] = -np.inf
        top = best(scores, FEEDBACK_DEPTH)
        weights = beta ** np.arange(1, len(top) + 1)
        scores = vectors @ unit(query + weights @ vectors[top]).astype(vectors.dtype)
    if smoothing:
        scores = _smoothed(query, vectors, scores, smoothing, barred=without + wrong)
    scores[without] = -np.inf
    return scores


def _smoothed(
    query: FloatArray, vectors: FloatArray, plain: FloatArray, gain: float, *, barred: Sequence[int]
) -> FloatArray:
    """`barred` rows are neighbours of other rows, but not of the query."""
    pool = best(plain, POOL)
    near = vectors[pool]
    for _ in range(ROUNDS):
        cosines = near @ near.T
        np.fill_diagonal(cosines, 0)
        near = unit(near + gain * _weights(cosines) @ near)
    query = unit(query + gain * _weights(np.where(np.isin(pool, barred), 0, plain[pool])[None])[0] @ near)
    scores = vectors @ query
    scores[pool] = near @ query
    return (1 - PLAIN_SHARE) * scores + PLAIN_SHARE * plain


def _weights(cosines: FloatArray) -> FloatArray:
    """A power of the highest few in each row, and zero elsewhere."""
    top = np.argpartition(-cosines, min(NEIGHBOURS, cosines.shape[1]) - 1, axis=1)[:, :NEIGHBOURS]
    weights = np.zeros_like(cosines)
    np.put_along_axis(weights, top, np.maximum(np.take_along_axis(cosines, top, axis=1), 0) ** POWER, axis=1)
    return weights
