"""Query by example, with blind and explicit relevance feedback."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, unit

FEEDBACK_DEPTH = 64
"""Ranks beyond this have weights too small to matter."""
WRONG_WEIGHT = 0.3
"""Results marked wrong push less than right ones pull, as they still share much with the query."""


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
    without: Sequence[int] = (),
    right: Sequence[int] = (),
    wrong: Sequence[int] = (),
) -> FloatArray:
    """Each vector's relevance (equation 21) to the query as feedback refines it (equation 22).

    A `beta` of 0 turns blind feedback off. Vectors in `without` score minus infinity.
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
    scores[without] = -np.inf
    return scores
