"""What the machine makes of a library: clusters, suggestions and questions. All of it is derived."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.library.model.records import Part, PartId, Singer, Strength
from vocalorg.library.model.snapshot import Snapshot

GRAINS = range(-5, 6)
"""From coarsest to finest; 0 is the method's own choice."""


class Reason(StrEnum):
    VOICE = "Sounds like this singer"
    OVERWRITTEN = "The file that was here before had this name"
    ATYPICAL = "Named with its cluster, but unlike this singer's other recordings"
    SOMEWHERE = "This singer was named somewhere in this recording"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A question for a person: is this part that singer?"""

    part: Part
    singer: Singer
    reason: Reason
    strength: Strength
    score: float | None
    """None if the singer has no profile."""


@dataclass(frozen=True, slots=True, eq=False)
class Cluster:
    number: int
    """Lasts from run to run."""
    members: tuple[Part, ...]
    """From most typical to most doubtful."""
    typicality: tuple[float, ...]
    """Each member's mean cosine with the others."""
    sure: int
    """How many of the first members are not doubtful."""
    cohesion: float
    strength: Strength
    """The cohesion in a word."""
    singer: Singer | None
    """Whom people's decisions bind it to; they may have no name yet."""
    suggested: Singer | None
    folder: str | None
    """Set if all its recordings lie in one folder, so that it may be the tape that matches."""

    @property
    def doubtful(self) -> tuple[Part, ...]:
        return self.members[self.sure :]


@dataclass(frozen=True, slots=True)
class Proposal:
    """Two clusters that are probably the same singer."""

    first: Cluster
    second: Cluster
    cosine: float


@dataclass(frozen=True)
class Curve:
    """What the number of clusters was chosen from."""

    measure: str
    counts: IntArray
    values: FloatArray
    chosen: int
    """Parts left alone count as clusters here."""


@dataclass(frozen=True, eq=False)
class Grouping:
    snapshot: Snapshot
    clusters: tuple[Cluster, ...]
    """Largest first."""
    alone: tuple[Part, ...]
    cluster_of: Mapping[PartId, Cluster]
    suggestions: Mapping[PartId, Suggestion]
    review: tuple[Suggestion, ...]
    """Every open question, most useful first."""
    proposals: tuple[Proposal, ...]
    curve: Curve | None
    grain: int
    vectors: FloatArray
    """A unit row for each of `snapshot.parts`."""
    numbers: IntArray
    """The cluster of each of `snapshot.parts`, or 0."""
