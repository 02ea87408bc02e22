"""Where the voice changes, from a unit vector for each moment of singing.

The singing is first cut wherever it changes at all, and neighbours that may be one voice are then joined.
Last, a stretch is divided again if its two sides, heard at length, differ more than one song's would,
and is searched for two voices that take short turns.
"""

import heapq
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray, unit
from vocalorg.matching.duets import two_voices
from vocalorg.matching.parts import Change
from vocalorg.matching.pauses import Rest

# The constants were chosen on the tapes of `python -m benchmarks.tapes --seed 0`.
SHORTEST, LONGEST = 5, 150
"""Windows in a first stretch. The upper limit keeps the time linear."""
CUT_COST = 1.6
"""In units of the scatter of one window around its voice."""
REST_DISCOUNT, LONG_REST = 0.6, 6.0
"""The share of that cost which is waived at a rest of so many seconds. The end of a song costs nothing."""
LEAST_VOICE = 10.0
"""Windows of clear singing that a voice needs in all to get parts of its own."""
NOISE = 3.0
"""So many windows have a mean that is as much chance as voice."""
SAME_IN_SONG, SAME_ON_TAPE, SAME_WITHOUT_PAUSES, SAME_ACROSS_SONGS = 0.2, 0.4, 0.62, 0.7
"""The cosine above which neighbours are one voice. The likelier a change is, the more it takes."""
SONG_LENGTHS = (330.0, 540.0)
"""Music without a pause is taken for one song up to the first length, and for several from the second."""
SAME_AT_LENGTH, LONG_SIDES = 0.65, (20.0, 30.0)
"""The bar rises from SAME_IN_SONG to this as the shorter side of a cut grows between these many windows."""
LEAST_SIDE = 0.22
"""A side with less than this share of the singing may be a bridge or an ending, and keeps the lower bar."""
SAME_IN_TURNS = 0.15
"""The bar for two voices that alternate. It is the lowest, as the windows were divided so as to differ."""
SAME_AGAIN = 0.8
"""The cosine above which a stretch is an earlier voice returning."""


@dataclass
class _Stretch:
    first: int
    """Its first window."""
    total: FloatArray
    weight: float

    @property
    def direction(self) -> FloatArray:
        """Longer than one by as much as chance turns it away, so that products estimate true cosines."""
        return unit(self.total) * np.sqrt(1 + NOISE / self.weight)


def changes(
    times: FloatArray, vectors: FloatArray, weights: FloatArray, rests: Sequence[Rest]
) -> list[Change]:
    """The windows are those of the singing alone, in order."""
    if len(times) < 2 * SHORTEST:
        return []
    weights = np.minimum(weights / (np.quantile(weights, 0.6) + 1e-6), 1.5) + 1e-3
    # A cut before window n falls midway from window n - 1, or in the longest rest between the two.
    cut_times, rested, ended = np.r_[0, (times[:-1] + times[1:]) / 2], *np.zeros((2, len(times)))
    for rest in sorted(rests, key=lambda rest: (rest.ends_song, rest.length)):
        if 0 < (n := np.searchsorted(times, rest.end)) < len(times):
            cut_times[n], ended[n] = rest.start, rest.ends_song
            rested[n] = max(min(rest.length / LONG_REST, 1.0), rest.ends_song)
    firsts = _first_cuts(vectors, weights, 1 - REST_DISCOUNT * rested - (1 - REST_DISCOUNT) * ended)
    totals, sums = np.add.reduceat(vectors * weights[:, None], firsts), np.add.reduceat(weights, firsts)
    endings = np.array([0, *(rest.start for rest in rests[1:-1] if rest.ends_song), rests[-1].end])
    unbroken = np.diff(endings)[np.searchsorted(endings[1:-1], times)]
    least = np.interp(rests[-1].end, SONG_LENGTHS, (SAME_IN_SONG, SAME_ON_TAPE))
    usual = np.interp(unbroken, SONG_LENGTHS, (least, SAME_WITHOUT_PAUSES))
    bars = np.where(ended, SAME_ACROSS_SONGS, usual)
    pieces = [*map(_Stretch, firsts, totals, sums)]
    stretches = _joined(pieces, bars)
    # A voice that is heard too briefly to tell goes to the neighbour that it is most like.
    numbers = _numbered(stretches)
    heard = np.bincount(numbers, [stretch.weight for stretch in stretches])[numbers]
    brief = {stretch.first for stretch, seconds in zip(stretches, heard) if seconds < LEAST_VOICE}
    places = np.searchsorted(firsts, [stretch.first for stretch in _joined(stretches, bars, brief)])
    runs = [pieces[first:end] for first, end in itertools.pairwise([*places, len(pieces)])]
    stretches = [stretch for run in runs for stretch in _divided(run)]
    voices: list[_Stretch] = []
    voice_of = np.zeros(len(times), int)
    for stretch, end in zip(stretches, [*(later.first for later in stretches[1:]), len(times)]):
        own = slice(stretch.first, end)
        duet = _duet(stretch.first, vectors[own], weights[own], rested[own] > 0)
        singing, second = duet or ([stretch], False)
        voice_of[own] = len(voices) + second
        voices += singing
    number_of = np.array(_numbered(voices))[voice_of]
    return [Change(float(cut_times[n]), int(number_of[n])) for n in np.flatnonzero(np.diff(number_of)) + 1]


def _first_cuts(vectors: FloatArray, weights: FloatArray, costs: FloatArray) -> IntArray:
    """The first windows of the stretches that leave the least scatter, each cut having its cost."""
    count = len(vectors)
    scatter = np.average(
        1 - np.einsum("ij,ij->i", vectors[2:], vectors[:-2]), weights=weights[2:] * weights[:-2]
    )
    costs = np.r_[0, CUT_COST * max(scatter, 1e-3) * weights.mean() * costs[1:]]
    ends = np.r_[0, np.cumsum(weights, dtype=np.float64)]
    best, came_from = np.full(count + 1, -np.inf), np.zeros(count + 1, int)
    best[0] = 0
    for block in range(0, count, LONGEST):
        base, top = max(0, block - LONGEST), min(block + LONGEST, count)
        sums = np.zeros((top - base + 1, vectors.shape[1]))
        np.cumsum(vectors[base:top] * weights[base:top, None], axis=0, out=sums[1:])
        squares = np.einsum("ij,ij->i", sums, sums)
        own = slice(block + 1 - base, None)
        distances = squares[own, None] + squares - 2 * sums[own] @ sums.T
        gains = distances / np.maximum(ends[block + 1 : top + 1, None] - ends[base : top + 1], 1e-9)
        for end in range(max(block + 1, SHORTEST), top + 1):
            low, high = max(0, end - LONGEST), end - SHORTEST + 1
            options = best[low:high] - costs[low:high] + gains[end - block - 1, low - base : high - base]
            came_from[end] = low + options.argmax()
            best[end] = options[came_from[end] - low]
    firsts = [came_from[count]]
    while firsts[-1]:
        firsts.append(came_from[firsts[-1]])
    return np.array(firsts[::-1])


def _joined(stretches: list[_Stretch], bars: FloatArray, brief: Collection[int] = ()) -> list[_Stretch]:
    """Join neighbours, the most alike first, while their cosine is above the bar of the cut between them."""
    alive = dict(enumerate(stretches))
    after, before = {n: n + 1 for n in alive}, {n: n - 1 for n in alive}

    def offer(n: int) -> None:
        if n in alive and after[n] in alive:
            left, right = alive[n], alive[after[n]]
            margin = float(left.direction @ right.direction - bars[right.first])
            stray = any(side.first in brief and side.weight < LEAST_VOICE for side in (left, right))
            if margin > 0 or (stray and bars[right.first] < SAME_ACROSS_SONGS):
                heapq.heappush(heap, (-margin, n, after[n], left.weight + right.weight))

    heap: list[tuple[float, int, int, float]] = []
    for n in alive:
        offer(n)
    while heap:
        _, n, other, weight = heapq.heappop(heap)
        if n in alive and other in alive and alive[n].weight + alive[other].weight == weight:
            alive[n] = _Stretch(alive[n].first, alive[n].total + alive.pop(other).total, weight)
            after[n] = after[other]
            before[after[n]] = n
            offer(n)
            offer(before[n])
    return list(alive.values())


def _divided(pieces: Sequence[_Stretch]) -> list[_Stretch]:
    """Make one stretch of the pieces, or several if the two sides of their best cut are long and unlike.

    Verse and chorus can differ as much as two singers do, but they alternate, so a song's two sides agree.
    """
    totals = np.cumsum([piece.total for piece in pieces], axis=0)
    weights = np.cumsum([piece.weight for piece in pieces])
    whole = _Stretch(pieces[0].first, totals[-1], weights[-1])
    if len(pieces) == 1:
        return [whole]
    before, after = weights[:-1], whole.weight - weights[:-1]
    differences = totals[:-1] / before[:, None] - (whole.total - totals[:-1]) / after[:, None]
    n = int((before * after * (differences**2).sum(axis=1)).argmax())
    left = _Stretch(whole.first, totals[n], before[n])
    right = _Stretch(pieces[n + 1].first, whole.total - totals[n], after[n])
    shorter = min(left.weight, right.weight)
    bar = np.interp(shorter, LONG_SIDES, (SAME_IN_SONG, SAME_AT_LENGTH))
    if shorter < max(LEAST_VOICE, LEAST_SIDE * whole.weight) or left.direction @ right.direction > bar:
        return [whole]
    return _divided(pieces[: n + 1]) + _divided(pieces[n + 1 :])


def _duet(
    first: int, vectors: FloatArray, weights: FloatArray, after_rest: BoolArray
) -> tuple[list[_Stretch], BoolArray] | None:
    """Return the two voices that take turns in a stretch, and flags for the second's windows, if any do."""
    if weights.sum() < 2 * LEAST_VOICE:
        return None
    second = two_voices(vectors, weights, after_rest)
    one, other = (
        _Stretch(first + int(sings.argmax()), weights[sings] @ vectors[sings], weights[sings].sum())
        for sings in (~second, second)
    )
    if min(one.weight, other.weight) < LEAST_VOICE or one.direction @ other.direction > SAME_IN_TURNS:
        return None
    return [one, other], second


def _numbered(stretches: Sequence[_Stretch]) -> list[int]:
    """A voice that returns has the number that it had before."""
    directions = np.array([stretch.direction for stretch in stretches])
    numbers = [0]
    for n in range(1, len(stretches)):
        cosines = directions[:n] @ directions[n]
        numbers.append(numbers[cosines.argmax()] if cosines.max() > SAME_AGAIN else max(numbers) + 1)
    return numbers
