"""Cluster numbers that last from one run to the next."""

import numpy as np

from vocalorg.arrays import IntArray


def lasting_numbers(
    labels: IntArray, earlier: IntArray, *, unused: int, restored: IntArray | None = None
) -> IntArray:
    """A number for each cluster: the one that most of it had, or a new one from `unused` up.

    `labels` count from 0, with -1 for a part in no cluster; `earlier` is 0 for a part that had no number.
    `restored` has, for each cluster, the number that exactly these parts once had, or 0. It comes first.
    """
    sizes = np.bincount(labels[labels >= 0])
    numbers = np.zeros(len(sizes), np.int64)
    both = (labels >= 0) & (earlier > 0)
    pairs, shared = np.unique(labels[both].astype(np.int64) * unused + earlier[both], return_counts=True)
    taken = set()
    for label, number in enumerate([] if restored is None else restored.tolist()):
        if number and number not in taken:
            numbers[label] = number
            taken.add(number)
    for pair in pairs[np.argsort(-shared, kind="stable")].tolist():
        label, number = divmod(pair, unused)
        if not numbers[label] and number not in taken:
            numbers[label] = number
            taken.add(number)
    fresh = np.flatnonzero(numbers == 0)
    numbers[fresh[np.argsort(-sizes[fresh], kind="stable")]] = unused + np.arange(len(fresh))
    return numbers


def membership_hashes(labels: IntArray, keys: IntArray) -> IntArray:
    """Return a hash of each cluster's set of `keys`, which does not depend on their order."""
    mixed = keys[labels >= 0].astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # the mixing steps of SplitMix64
        mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(multiplier)
    hashes = np.zeros(labels.max(initial=-1) + 1, np.uint64)
    np.add.at(hashes, labels[labels >= 0], mixed ^ (mixed >> np.uint64(31)))
    return hashes.view(np.int64)
