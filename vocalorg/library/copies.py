"""Copies of one performance: finding them, and grouping them as far as people allow."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from vocalorg.library.cache import Cache
from vocalorg.library.records import Recording


def find_copies(cache: Cache, recordings: Mapping[str, Recording], checkpoint: Callable[[], None]) -> bool:
    """Compare newly analysed recordings with all the others. Returns whether any copy was found."""
    from vocalorg.matching.copies import candidates, same_performance

    rows = [row for row in cache.signatures() if row[0] in recordings]
    hashes = [row[0] for row in rows]
    new = np.flatnonzero([not compared for *_, compared in rows])
    if not len(new):
        return False
    durations = np.array([recordings[key].duration for key in hashes])
    findings = lru_cache(maxsize=16)(cache.findings)
    pairs = []
    for first, second in sorted(candidates([row[1] for row in rows], durations, new)):
        checkpoint()
        a, b = findings(hashes[first]), findings(hashes[second])
        if a and b and same_performance(a.fingerprint, b.fingerprint):
            pairs.append((hashes[first], hashes[second]))
    cache.save_copies(pairs, compared=[hashes[n] for n in new])
    return bool(pairs)


def performances(
    pairs: Sequence[tuple[str, str]], denied: Sequence[tuple[int, str]], recordings: Mapping[int, Recording]
) -> dict[int, tuple[int, ...]]:
    """Join pairs of content hashes into groups of recordings, none holding a pair that a person denied."""
    ids = {recording.content_hash: key for key, recording in recordings.items() if recording.paths}
    apart = {frozenset((key, ids.get(other))) for key, other in denied}
    groups: dict[int, tuple[int, ...]] = {}
    for pair in pairs:
        if pair[0] in ids and pair[1] in ids:
            first, second = (groups.get(ids[key], (ids[key],)) for key in pair)
            if first != second and not (
                apart and any(frozenset((a, b)) in apart for a in first for b in second)
            ):
                joined = tuple(sorted(first + second))
                groups.update(dict.fromkeys(joined, joined))
    return groups
