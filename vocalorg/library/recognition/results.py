"""What the machine makes of a library: clusters, suggestions and questions. All of it is derived."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.library.model.records import Part, PartId, Singer, Strength
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.answers import strength_of
from vocalorg.matching.space import Curve


class Reason(StrEnum):
    """Why a name is suggested, in the words that a person reads."""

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
    score: float | None
    """The chance that it is, or None if the singer's voice is not known."""

    @property
    def strength(self) -> Strength:
        return strength_of(self.score or 0.0)


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Cluster:
    """Parts that sound like one singer."""

    number: int
    """The cluster keeps this number from one run to the next."""
    members: tuple[Part, ...]
    """The parts, from the most typical to the most doubtful."""
    typicality: tuple[float, ...]
    """Each member's chance of having the singer of the others."""
    sure: int
    """How many of the first members get a name that is given to the cluster. The first always does."""
    singer: Singer | None
    """The singer to whom people's decisions bind the cluster. They may have no name yet."""
    suggested: Singer | None
    """The singer who is suggested for most of an unnamed cluster's members."""
    folder: str | None
    """The one folder that holds all its recordings, if there is one. It may then be the tape that matches."""

    @property
    def cohesion(self) -> float:
        """The share of the members that can be expected to have one singer."""
        return sum(self.typicality) / len(self.typicality)

    @property
    def strength(self) -> Strength:
        """The cohesion in a word."""
        return strength_of(self.cohesion)

    @property
    def typical(self) -> tuple[Part, ...]:
        """The members that are all but certain to have the cluster's singer."""
        pairs = zip(self.members, self.typicality)
        return tuple(part for part, chance in pairs if strength_of(chance) is Strength.STRONG)

    @property
    def doubtful(self) -> tuple[Part, ...]:
        return self.members[self.sure :]


@dataclass(frozen=True, slots=True)
class Proposal:
    """Two clusters that are possibly the same singer."""

    first: Cluster
    second: Cluster
    chance: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouping:
    """The clusters and suggestions of one snapshot."""

    snapshot: Snapshot
    grain: int
    clusters: tuple[Cluster, ...] = ()
    """The clusters, the largest first."""
    alone: tuple[Part, ...] = ()
    """The parts that are in no cluster."""
    cluster_of: Mapping[PartId, Cluster] = field(default_factory=dict)
    suggestions: Mapping[PartId, Suggestion] = field(default_factory=dict)
    review: tuple[Suggestion, ...] = ()
    """The same suggestions, in the order of the review queue."""
    proposals: tuple[Proposal, ...] = ()
    """The pairs of clusters that may be one singer, the likeliest first."""
    curve: Curve | None = None
    vectors: FloatArray = field(default_factory=lambda: np.zeros((0, 0)))
    """A unit row for each of `snapshot.parts`."""
    keys: IntArray = field(default_factory=lambda: np.zeros(0, int))
    """The packed id of each of `snapshot.parts`."""
    numbers: IntArray = field(default_factory=lambda: np.zeros(0, int))
    """The number of the cluster of each of `snapshot.parts`, or 0."""
