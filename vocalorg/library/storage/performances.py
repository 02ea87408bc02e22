"""The links between copies: storing them, and joining linked recordings into performances."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from vocalorg.library.model.performance import Performance
from vocalorg.timeline import Span


class Link(NamedTuple):
    """Two recordings that are copies. A moment of `first` comes `delay` seconds later in `second`."""

    first: int
    second: int
    delay: float


def save_links(db: sqlite3.Connection, links: Iterable[Link]) -> None:
    """Store links in the order given. Two recordings that are linked already keep the link that they have."""
    rows = (link if link.first < link.second else (link.second, link.first, -link.delay) for link in links)
    db.executemany("INSERT OR IGNORE INTO copies (first, second, delay) VALUES (?, ?, ?)", rows)


def join_links(
    links: Sequence[Link], denied: Collection[frozenset[int]], durations: Mapping[int, float]
) -> dict[int, Performance]:
    """Return the performance of each recording that has a copy.

    No performance holds a pair of recordings in `denied`. A recording that is linked to both of such a pair
    goes with its earlier link.
    """
    groups: dict[int, frozenset[int]] = {}

    def join(first: int, second: int) -> None:
        one, other = (groups.get(key, frozenset([key])) for key in (first, second))
        if one != other and not (denied and any(frozenset((a, b)) in denied for a in one for b in other)):
            joined = one | other
            groups.update(dict.fromkeys(joined, joined))

    for link in links:
        join(link.first, link.second)
    starts: dict[int, float] = {}
    for linked in _timelines(links):
        starts |= linked
        # Copies that were linked only through a recording that has been set apart still belong together.
        leaders = {min(groups.get(key, [key])) for key in linked}
        for first, second in combinations(sorted(leaders), 2):
            join(first, second)
    performances: dict[int, Performance] = {}
    for group in set(groups.values()):
        spans = {key: Span(starts[key], starts[key] + durations[key]) for key in sorted(group)}
        performances.update(dict.fromkeys(group, Performance(spans)))
    return performances


def _timelines(links: Sequence[Link]) -> Iterator[dict[int, float]]:
    """For each set of linked recordings, when each one starts relative to the oldest of them."""
    neighbours: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for first, second, delay in links:
        neighbours[first].append((second, delay))
        neighbours[second].append((first, -delay))
    placed: set[int] = set()
    for oldest in sorted(neighbours):
        if oldest in placed:
            continue
        starts, reached = {oldest: 0.0}, [oldest]
        for key in reached:  # the list grows as further copies are reached
            for other, delay in neighbours[key]:
                if other not in starts:
                    starts[other] = starts[key] - delay
                    reached.append(other)
        placed.update(reached)
        yield starts
