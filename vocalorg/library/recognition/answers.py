"""The one place where chances become words: a name, "nobody known", strong, possible, weak and typical.

Identifying, verifying, suggesting, clustering, checking tags and evaluating all come here, so they cannot
disagree. A word's promise is about all the matches that get it, most of which lie well above its bar.
"""

from dataclasses import dataclass

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.library.model.records import Singer, Strength

UNLIKELY = 0.05
"""Below this chance a person's name or a file's tag is questioned."""
POSSIBLE = 0.6
"""From this chance a match is possible, a file passes `verify`, and a merge is hinted at. Each is to be right
at least half the time. At 0.5, matches on dev/records were not."""
NAMED = 0.8
"""From this chance a part is given a name, which is to be right at least 9 times in 10."""
STRONG = 0.93
"""From this chance a match is strong and a cluster's member is typical, which are to be right 19 times in
20."""


def strength_of(chance: float) -> Strength:
    """Return the word for the chance that a match is right."""
    if chance >= STRONG:
        return Strength.STRONG
    return Strength.POSSIBLE if chance >= POSSIBLE else Strength.WEAK


def is_possible(chances: FloatArray) -> BoolArray:
    return chances >= POSSIBLE


def is_named(chances: FloatArray) -> BoolArray:
    return chances >= NAMED


@dataclass(frozen=True)
class Candidate:
    """A singer whom a part, or another singer, may be."""

    singer: Singer
    score: float
    """The chance, from 0 to 1, that this is the singer."""
    rejected: bool = False
    """Whether a person has said that it is not."""

    @property
    def strength(self) -> Strength:
        return strength_of(self.score)


@dataclass(frozen=True)
class Identity:
    """The answer to "who is this?"."""

    candidates: tuple[Candidate, ...]
    """Named singers whose voices are known, the likeliest first."""

    @property
    def singer(self) -> Singer | None:
        """The likeliest singer if they are likely enough to be named, or None for "nobody known"."""
        return self.candidates[0].singer if self.candidates and self.candidates[0].score >= NAMED else None
