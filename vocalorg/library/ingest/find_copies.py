"""Finding which newly analysed recordings are copies of others, and linking them in the catalogue."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from vocalorg.arrays import Arrays
from vocalorg.library.storage.catalogue import Catalogue
from vocalorg.library.storage.fingerprints import DamagedFingerprintsError, Fingerprinted, Fingerprints
from vocalorg.library.storage.performances import Link, save_links

SAVED_AT_ONCE = 500
"""Fingerprints in one transaction."""


def find_copies(catalogue: Catalogue, checkpoint: Callable[[], None]) -> None:
    """Compare each recording that has not been compared yet with all others, offline and hidden ones too.

    It first takes new fingerprints from the cached analyses, so call it before outdated ones are deleted.
    """
    fingerprints = Fingerprints(catalogue.folder)
    try:
        _find(catalogue, fingerprints, checkpoint)
    except DamagedFingerprintsError:
        _find(catalogue, fingerprints, checkpoint)


def copies_of(catalogue: Catalogue, fingerprint: Arrays) -> list[str]:
    """Return the content hashes of the library's copies of audio from outside it, the likeliest first."""
    from vocalorg.matching.copies import compare, nearest, signature

    fingerprints = Fingerprints(catalogue.folder)
    if not fingerprints.path.exists():
        return []
    try:
        signatures = fingerprints.signatures()
        hashes = list(signatures)
        likely = [hashes[place] for place in nearest(signature(fingerprint), list(signatures.values()))]
        held = {key: fingerprints.fingerprint(key) for key in likely}
    except DamagedFingerprintsError:
        return []
    return [key for key, other in held.items() if other and compare(fingerprint, other).same_performance]


def _find(catalogue: Catalogue, fingerprints: Fingerprints, checkpoint: Callable[[], None]) -> None:
    with catalogue.reading() as db:
        ids: dict[str, int] = dict(db.execute("SELECT content_hash, id FROM recordings"))
    if not ids:
        return
    held = _gather(catalogue, fingerprints, ids, checkpoint)
    with catalogue.reading() as db:
        query = "SELECT content_hash FROM recordings WHERE id NOT IN (SELECT recording FROM compared)"
        new = {key for (key,) in db.execute(query) if key in held and key in ids}
    if not new:
        return
    links = _links(fingerprints, ids, new, checkpoint)
    with catalogue.writing() as db:
        present = {key for (key,) in db.execute("SELECT id FROM recordings")}  # some may be forgotten by now
        save_links(db, (link for link in links if link.first in present and link.second in present))
        db.executemany("REPLACE INTO compared VALUES (?)", zip(present.intersection(map(ids.get, new))))


def _gather(
    catalogue: Catalogue, fingerprints: Fingerprints, ids: Mapping[str, int], checkpoint: Callable[[], None]
) -> set[str]:
    """Store the fingerprints that only cached analyses hold, and return the hashes of all that are stored."""
    from vocalorg.matching.copies import signature

    held = fingerprints.hashes()
    missing = [key for key in ids if key not in held]
    for first in range(0, len(missing), SAVED_AT_ONCE):
        found = []
        for key, fingerprint in fingerprints.in_analyses(missing[first : first + SAVED_AT_ONCE]):
            checkpoint()
            found.append(Fingerprinted(key, signature(fingerprint), fingerprint))
        if found:
            # Recordings that arrived while a fingerprint was lost have not been compared with it.
            with catalogue.writing() as db:
                db.executemany(
                    "DELETE FROM compared WHERE recording = ?", [(ids[f.content_hash],) for f in found]
                )
            fingerprints.save(found)
            held.update(f.content_hash for f in found)
    return held


def _links(
    fingerprints: Fingerprints, ids: Mapping[str, int], new: set[str], checkpoint: Callable[[], None]
) -> list[Link]:
    """Find the links that the `new` recordings have, the most alike pairs first."""
    from vocalorg.matching.copies import candidates, compare

    signatures = {key: signature for key, signature in fingerprints.signatures().items() if key in ids}
    hashes = list(signatures)
    fingerprint = lru_cache(maxsize=16)(fingerprints.fingerprint)
    found = []
    for pair in sorted(candidates([*signatures.values()], np.flatnonzero([key in new for key in hashes]))):
        checkpoint()
        first, second = (hashes[place] for place in pair)
        one, other = fingerprint(first), fingerprint(second)
        if one and other and (comparison := compare(one, other)).same_performance:
            found.append((comparison.difference, Link(ids[first], ids[second], round(comparison.delay, 3))))
    return [link for _, link in sorted(found)]
