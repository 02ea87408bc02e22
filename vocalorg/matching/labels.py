"""Cluster numbers that last from one run to the next."""

import numpy as np

from vocalorg.arrays import IntArray


def lasting_numbers(labels: IntArray, earlier: IntArray, *, unused: int) -> IntArray:
    """A number for each cluster: the one that most of it had, or a new one from `unused` up.

    `labels` count from 0, with -1 for a part in no cluster; `earlier` is 0 for a part that had no number.
    """
    sizes = np.bincount(labels[labels >= 0])
    numbers = np.zeros(len(sizes), np.int64)
    both = (labels >= 0) & (earlier > 0)
    pairs, shared = np.unique(labels[both].astype(np.int64) * unused + earlier[both], return_counts=True)
    taken = set()
    for pair in pairs[np.argsort(-shared, kind="stable")].tolist():
        label, number = divmod(pair, unused)
        if not numbers[label] and number not in taken:
            numbers[label] = number
            taken.add(number)
    fresh = np.flatnonzero(numbers == 0)
    numbers[fresh[np.argsort(-sizes[fresh], kind="stable")]] = unused + np.arange(len(fresh))
    return numbers
