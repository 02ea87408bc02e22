"""Array types, and the few array operations that several layers need."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
Arrays: TypeAlias = dict[str, NDArray[Any]]
"""Numeric arrays by name, which can be cached without pickling."""


def unit(vectors: FloatArray) -> FloatArray:
    """Scale each vector along the last axis to length one. Zero vectors stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, 1e-12)


def row_keys(rows: FloatArray) -> IntArray:
    """Return a 64-bit hash of each row of a float32 matrix, by which cached results find the row again."""
    words = np.ascontiguousarray(rows, np.float32).view(np.uint32)
    factors = np.arange(1, words.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    factors = (factors ^ (factors >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) | np.uint64(1)
    return np.einsum("ij,j->i", words, factors).view(np.int64)


def positions(keys: IntArray, among: IntArray) -> IntArray:
    """Return the index in `among` of each key, or -1 for a key that is not there."""
    if not len(among):
        return np.full(len(keys), -1)
    order = np.argsort(among, kind="stable")
    found = order[np.minimum(np.searchsorted(among, keys, sorter=order), len(among) - 1)]
    return np.where(among[found] == keys, found, -1)


def members_of(labels: IntArray) -> list[IntArray]:
    """Return one array of indices for each distinct label, in ascending order of label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []
