"""Giving each cluster the number that it had the last time."""

import numpy as np

from vocalorg.arrays import BoolArray, IntArray, positions
from vocalorg.library.recognition.voices import Voices
from vocalorg.matching.constraints import renumbered
from vocalorg.matching.labels import lasting_numbers, membership_hashes

FORMER_CLUSTERS = 20_000
"""How many clusters that no longer exist are remembered, so that an undo can give their numbers back."""


def cluster_numbers(voices: Voices, labels: IntArray, shown: BoolArray, *, remember: bool) -> IntArray:
    """Return each part's cluster number, or 0 if it is not `shown`. With `remember`, later runs follow it."""
    keys = voices.index.keys
    memo = voices.index.memos.memo("clusters")
    earlier = np.r_[memo["numbers"], 0][positions(keys, memo["keys"])] if memo else np.zeros(len(keys), int)
    unused = int(memo["unused"]) if memo else 1
    compact = np.full(len(labels), -1)
    compact[shown] = renumbered(labels[shown])
    hashes = membership_hashes(compact, keys)
    known = memo["known"] if memo and "known" in memo else np.zeros((0, 2), np.int64)  # rows of hash, number
    restored = np.r_[known[:, 1], 0][positions(hashes, known[:, 0])]
    of_clusters = lasting_numbers(compact, earlier, unused=unused, restored=restored)
    numbers = np.r_[of_clusters, 0][compact]
    if remember and not (np.array_equal(numbers, earlier) and np.array_equal(of_clusters, restored)):
        former = known[~np.isin(known[:, 0], hashes)][:FORMER_CLUSTERS]
        memo = {
            "keys": keys,
            "numbers": numbers,
            "unused": np.array(max(unused, numbers.max() + 1)),
            "known": np.r_[np.c_[hashes, of_clusters], former],
        }
        voices.index.memos.save_memo("clusters", memo)
    return numbers
