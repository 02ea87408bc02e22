"""The parts of a recording: where the singer changes, and where one song ends and the next begins."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.matching.pauses import Rest
from vocalorg.timeline import Span, overlay

SHORTEST_SONG = 40.0
"""One voice is cut into songs only where both last this long."""
LEAST_APART = 5.0
"""Seconds of singing on each side of a pause for it to count, when voices cannot be followed."""
LONGEST_INTRO = 60.0
"""A recording's first and last parts reach to its ends, unless those are further off than this."""


@dataclass(frozen=True, slots=True)
class Turn(Span):
    """A stretch in which one voice sings, which becomes a part if it has enough singing."""

    number: int
    """The same for turns that are taken to have the same voice."""


@dataclass(frozen=True, slots=True)
class Change:
    """A moment at which another voice takes over."""

    time: float
    number: int
    """Of the voice that sings from here on."""


def turns(rests: Sequence[Rest], changes: Sequence[Change] | None) -> list[Turn]:
    """Cut a recording at changes of voice and at ends of songs.

    With None for `changes`, every song is taken to have a voice of its own.
    """
    if not rests:
        return []
    inner = rests[1:-1]
    if changes is None:
        cuts = [(void, n) for n, void in enumerate(_between_songs(rests), 1)]
    else:
        starts = np.array([rest.start for rest in inner])
        cuts = [(_void_at(change.time, inner, starts), change.number) for change in changes]
    first, last = rests[0], rests[-1]
    start = _edge(first, first.void.end, max(first.start, first.end - LONGEST_INTRO), first.start)
    end = _edge(last, last.void.start, min(last.end, last.start + LONGEST_INTRO), last.end)
    voids, numbers = [void for void, _ in cuts], [0, *(number for _, number in cuts)]
    found = map(Turn, [start, *(void.end for void in voids)], [*(void.start for void in voids), end], numbers)
    endings = [] if changes is None else [rest for rest in inner if rest.ends_song]
    return [song for turn in found if turn.length > 0 for song in _songs(turn, endings)]


def _edge(rest: Rest, marked: float, nearest: float, outermost: float) -> float:
    """A song is the whole of its file. On a tape, a line-up tone and an announcement are not part of it."""
    if rest.talk:
        return marked
    return outermost if rest.length <= LONGEST_INTRO else nearest


def _between_songs(rests: Sequence[Rest]) -> list[Span]:
    sung = np.cumsum([after.start - before.end for before, after in itertools.pairwise(rests)])
    voids, used = [], 0.0
    for rest, so_far in zip(rests[1:-1], sung):
        if rest.ends_song and min(so_far - used, sung[-1] - so_far) >= LEAST_APART:
            voids.append(rest.void)
            used = so_far
    return voids


def _void_at(time: float, rests: Sequence[Rest], starts: FloatArray) -> Span:
    place = int(np.searchsorted(starts, time, side="right")) - 1
    return rests[place].void if place >= 0 and time <= rests[place].end else Span(time, time)


def _songs(turn: Turn, endings: Sequence[Rest]) -> list[Turn]:
    songs, start = [], turn.start
    for rest in endings:
        if min(rest.void.start - start, turn.end - rest.void.end) >= SHORTEST_SONG:
            songs.append(Turn(start, rest.void.start, turn.number))
            start = rest.void.end
    return [*songs, Turn(start, turn.end, turn.number)]


def pin(found: Sequence[Turn], pinned: Sequence[Span]) -> list[Turn]:
    """Lay a person's parts over the machine's. Each has a number of its own; what it leaves keeps its own."""
    first = max((turn.number for turn in found), default=0) + 1
    return overlay(found, (Turn(span.start, span.end, number) for number, span in enumerate(pinned, first)))
