"""Query by example, with blind and explicit relevance feedback."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, unit

FEEDBACK_DEPTH = 64
"""Ranks beyond this have weights too small to matter."""
WRONG_WEIGHT = 0.3
"""Results marked wrong push less than right ones pull, as they still share much with the query."""


def best(scores: FloatArray, count: int) -> IntArray:
    """Return the indices of the highest scores, best first, leaving out those at minus infinity."""
    top = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    top = top[np.lexsort((top, -scores[top]))]
    return top[scores[top] > -np.inf]


def with_marks(query: FloatArray, *, right: FloatArray, wrong: FloatArray) -> FloatArray:
    """Move a query towards the vectors that a person marked right, and away from those marked wrong."""
    moved = unit(unit(query) + right.sum(axis=0)) - WRONG_WEIGHT * unit(wrong.sum(axis=0))
    return unit(moved).astype(query.dtype)


def with_blind_feedback(
    query: FloatArray, vectors: FloatArray, *, beta: float, barred: Sequence[int] = ()
) -> FloatArray:
    """Add a query's best matches to it, with weights that fall by `beta` for each rank (equation 22)."""
    scores: FloatArray = vectors @ query
    scores[list(barred)] = -np.inf
    top = best(scores, FEEDBACK_DEPTH)
    return unit(query + beta ** np.arange(1, len(top) + 1) @ vectors[top]).astype(vectors.dtype)
