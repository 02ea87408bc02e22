"""What a method's back end provides: the parts of one collection, placed so that they can be compared."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import xxhash

from vocalorg.arrays import Arrays, FloatArray, IntArray
from vocalorg.matching.chances import Calibration, Groups
from vocalorg.matching.constraints import Constraints
from vocalorg.timeline import Span

GRAINS = range(-5, 6)
"""How finely to cluster, from the coarsest to the finest. 0 is the method's own choice."""


class Memos(Protocol):
    """A place to keep costly results. One that was never saved, or has been lost, reads as empty."""

    def memo(self, name: str) -> Arrays: ...

    def save_memo(self, name: str, arrays: Arrays) -> None: ...


class TemporaryMemos(dict[str, Arrays]):
    """Memos that are kept in memory only."""

    def memo(self, name: str) -> Arrays:
        return self.get(name, {})

    def save_memo(self, name: str, arrays: Arrays) -> None:
        self[name] = arrays


@dataclass(frozen=True)
class Collection:
    """The parts that a back end is fitted on. A *row* is a part's place in `voices`."""

    voices: Sequence[bytes]
    seconds: FloatArray
    """How long each part is sung."""
    evidence: Callable[[int], tuple[Arrays, Sequence[Span]] | None]
    """Reads a row's evidence and its sung spans, or gives None if they are lost. It is slow: use a sample."""
    memos: Memos
    checkpoint: Callable[[], None] = lambda: None
    """Slow work calls this now and then. It raises once the work is no longer wanted."""


@dataclass(frozen=True)
class Points:
    """Some parts as a space has placed them, a row for each."""

    voices: Sequence[bytes]
    vectors: FloatArray
    """Unit rows in float32, to be compared by cosine."""
    crowding: FloatArray
    """Each part's mean cosine to the voices nearest to it in the collection."""
    seconds: FloatArray
    """How long each part is sung."""

    def take(self, rows: Sequence[int] | IntArray) -> "Points":
        rows = np.asarray(rows, int)
        voices = [self.voices[row] for row in rows.tolist()]
        return Points(voices, self.vectors[rows], self.crowding[rows], self.seconds[rows])

    @property
    def singly(self) -> Groups:
        """Each part as a group of one."""
        return Groups(self.crowding, self.seconds, np.ones(len(self.seconds)))


@dataclass(frozen=True)
class Curve:
    """The measure, for each number of clusters, from which that number was chosen."""

    measure: str
    counts: IntArray
    values: FloatArray
    chosen: int
    """The number that was chosen. A part that is left alone counts as a cluster here."""


@dataclass(frozen=True)
class Clustering:
    """A division of all the parts into clusters."""

    labels: IntArray
    """Each part's cluster, counted from 0."""
    curve: Curve | None = None
    """None if the number of clusters was given."""


class Space(Protocol):
    """A collection as one method sees it. It knows no names, so naming never makes it out of date.

    A singer is given as `members`, the rows of their parts, with `weights` that add up to one for each
    performance. Several threads may call a space.
    """

    @property
    def points(self) -> Points:
        """The collection's own parts."""

    @property
    def keys(self) -> IntArray:
        """A number for each part that stays the same for as long as its vector does, rounding apart."""

    @property
    def variety(self) -> float:
        """About how many voices can be told apart in the collection."""

    @property
    def calibration(self) -> Calibration:
        """What turns this space's scores into chances."""

    def place(self, voices: Sequence[bytes], seconds: FloatArray, *, without: Sequence[int] = ()) -> Points:
        """Place voices that need not be the collection's. The rows in `without` are of the same audio."""

    def singer_scores(self, points: Points, members: IntArray, weights: FloatArray) -> FloatArray:
        """Score each point against a singer. Higher is closer."""

    def member_scores(self, members: IntArray, weights: FloatArray) -> FloatArray:
        """Score each of a singer's two or more parts against that singer as known without that part."""

    def rank(self, query: Points, *, barred: Sequence[int], feedback: bool) -> FloatArray:
        """Score every part's relevance to one point. With `feedback` the best matches refine the scores.

        The `barred` rows must not refine them.
        """

    def cluster(
        self, constraints: Constraints, *, count: int | None, grain: int, checkpoint: Callable[[], None]
    ) -> Clustering:
        """Make `count` clusters, or as few more as the constraints allow. Without it, go by `grain`."""


class Backend(Protocol):
    """The half of a method that compares voices. Changing it never has a file decoded again."""

    def fit(self, collection: Collection) -> Space:
        """Return the space of a collection that has at least one part."""


def voice_keys(voices: Sequence[bytes]) -> IntArray:
    """Return a hash of each voice, by which saved work finds it again."""
    return np.fromiter(map(xxhash.xxh3_64_intdigest, voices), np.uint64, len(voices)).view(np.int64)
