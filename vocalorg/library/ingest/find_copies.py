"""Finding which newly analysed recordings are copies of others."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from vocalorg.library.model.records import Recording
from vocalorg.library.storage.cache import Cache


def find_copies(cache: Cache, recordings: Mapping[str, Recording], checkpoint: Callable[[], None]) -> bool:
    """Compare newly analysed recordings with all the others. Returns whether any copy was found."""
    from vocalorg.matching.copies import candidates, same_performance

    rows = [row for row in cache.signatures() if row[0] in recordings]
    hashes = [row[0] for row in rows]
    new = np.flatnonzero([not compared for *_, compared in rows])
    if not len(new):
        return False
    durations = np.array([recordings[key].duration for key in hashes])
    analysis = lru_cache(maxsize=16)(cache.analysis)
    pairs = []
    for first, second in sorted(candidates([row[1] for row in rows], durations, new)):
        checkpoint()
        a, b = analysis(hashes[first]), analysis(hashes[second])
        if a and b and same_performance(a.fingerprint, b.fingerprint):
            pairs.append((hashes[first], hashes[second]))
    cache.save_copies(pairs, compared=[hashes[n] for n in new])
    return bool(pairs)
