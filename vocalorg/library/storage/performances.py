"""Copies of one performance: finding them, and grouping them as far as people allow."""

from collections.abc import Mapping, Sequence

from vocalorg.library.model.records import Recording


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
