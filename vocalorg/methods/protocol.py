"""What every method provides. Nothing outside `methods` asks which one is in use.

A *voice* is what a method knows of one part, and a *profile* what it knows of one singer. Each is a
float32 row whose length the method fixes, and whose meaning is the method's own.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from vocalorg.arrays import Arrays, FloatArray, IntArray
from vocalorg.timeline import Segment, Span

LEAST_SINGING = 2.0
"""A part needs this many seconds of singing."""


@dataclass(frozen=True)
class Analysis:
    segments: tuple[Segment, ...]
    """In order, covering the whole recording."""
    evidence: Arrays
    """Timed, and kept for unsung stretches too, so that a correction needs no second decoding."""


@dataclass(frozen=True)
class Windows:
    """The voice from moment to moment, for finding where the singer changes."""

    times: FloatArray
    """Centres, in order."""
    vectors: FloatArray
    """A unit row per window."""
    weights: FloatArray
    """How clearly a voice is heard in each, from 0 to 1."""


@dataclass(frozen=True)
class Grades:
    """The values at which a match is worded as possible, and as strong. Below both it is weak."""

    possible: float
    strong: float


@dataclass(frozen=True)
class Thresholds:
    score: Grades
    """For a part against a profile. `possible` is the default threshold of verification."""
    naming: float
    """The score at which a part is given a name, while few singers are known."""
    naming_growth: float
    """What `naming` rises by for each tenfold of singers beyond ten, since strangers get more tries."""
    similarity: Grades
    """For the cosine of two parts' vectors."""
    link: float | None
    """The mean cosine down to which clusters are joined, or None for k-means with the BIC's count."""
    feedback: float
    """β of equation 22."""
    tight: float = 1.0
    """The cohesion above which two clusters must be closer than `link`, in proportion, to be joined."""
    smoothing: float = 0.0
    """How strongly a query and its matches are drawn towards their neighbours before they are ranked."""


class Space(Protocol):
    """The parts of a collection as unit vectors, compared by cosine."""

    @property
    def vectors(self) -> FloatArray:
        """A float32 row per part."""

    @property
    def saved(self) -> Arrays:
        """Work worth caching for the next call of `Method.space`: the very object given, if unchanged."""

    def place(self, voice: FloatArray, *, without: Sequence[int] = ()) -> FloatArray:
        """The vector of a query. The parts in `without` are the query's own, and must not count."""


class Encoder(Protocol):
    """Safe to call from several threads; each call uses one core."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever cached evidence, voices or profiles would. Usable in a file name."""

    def analyse(self, blocks: Iterable[FloatArray]) -> Analysis:
        """Read mono audio at `SAMPLE_RATE` to its end, without holding it all."""

    def windows(self, evidence: Arrays) -> Windows | None:
        """None if the method cannot follow a voice over time."""

    def voice(self, evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]) -> FloatArray | None:
        """Model the voice in `sung`; `unsung` is its accompaniment alone. None if there is too little."""


class Method(Encoder, Protocol):
    @property
    def thresholds(self) -> Thresholds: ...

    def space(
        self,
        keys: IntArray,
        voices: FloatArray,
        *,
        saved: Arrays,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> Space:
        """Embed a collection. `keys` are int64 hashes of the voices; `saved` may be empty or outdated.

        Slow work calls `checkpoint` now and then, which may raise.
        """

    def profile(self, voices: FloatArray, *, weights: FloatArray) -> FloatArray:
        """A singer's profile from their parts. The weights of one performance's parts add up to one."""

    def score(self, voices: FloatArray, profiles: FloatArray) -> FloatArray:
        """Shape (voices, profiles); higher is closer."""

    def margins(self, profiles: FloatArray) -> FloatArray:
        """What each profile adds to the thresholds on scores, since some singers are easier to mistake."""
