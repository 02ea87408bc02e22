"""From a score to the chance that two parts, or two groups of parts, have the same singer.

The log odds are a weighted sum of a few terms. The weights are fitted by `training/calibration`.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TypeAlias

import numpy as np

from vocalorg.arrays import FloatArray, IntArray

Terms: TypeAlias = Mapping[str, FloatArray | float]
Weights: TypeAlias = Mapping[str, float]

MOST_SECONDS = 120.0
LARGEST_GROUP = 16
"""More singing, or more parts, count as no more than these, since the weights were fitted on no more."""
VARIED = 60.0
"""A collection with this many voices is fully varied. In a narrow one a score says less, and a match is
likelier to begin with, so each kind has weights of its own."""


@dataclass(frozen=True)
class Groups:
    """What is known of one side of some comparisons. A single part is a group of one."""

    crowding: FloatArray
    """The mean over each group's parts."""
    seconds: FloatArray
    """The singing in all of each group's parts."""
    sizes: FloatArray

    def take(self, chosen: IntArray) -> "Groups":
        return Groups(self.crowding[chosen], self.seconds[chosen], self.sizes[chosen])


def terms_of(scores: FloatArray | float, one: Groups, other: Groups, *, variety: float) -> Terms:
    """Return the terms of the log odds, for comparisons of each group in `one` with that in `other`."""

    def brevity(groups: Groups) -> FloatArray:
        return np.minimum(groups.seconds, MOST_SECONDS) ** -0.5

    def size(groups: Groups) -> FloatArray:
        return np.log(np.minimum(groups.sizes, LARGEST_GROUP))

    return {
        "score": scores,
        "crowding": one.crowding + other.crowding,
        "brevity": brevity(one) + brevity(other),
        "size": size(one) + size(other),
        "variety": float(np.log(variety)),
        "constant": 1.0,
    }


def log_odds(weights: Weights, terms: Terms) -> FloatArray:
    """Return the weighted sum of the terms."""
    return np.asarray(sum(weights[name] * np.asarray(term, np.float64) for name, term in terms.items()))


def chance_of(odds: FloatArray) -> FloatArray:
    """Return the chances that go with some log odds."""
    return np.exp(-np.logaddexp(0, -odds))


def varied_share(variety: float) -> float:
    """Return how far a collection is on the way from having one voice, 0, to being fully varied, 1."""
    return float(np.interp(np.log(variety), [0, np.log(VARIED)], [0, 1]))


@dataclass(frozen=True)
class Calibration:
    """The weights for each kind of comparison. They differ because each kind is picked in its own way."""

    pair: Weights
    """Two parts, by their cosine."""
    member: Weights
    """A part and the rest of its cluster or of its singer's parts, by their mean cosine."""
    merge: Weights
    """A cluster and its nearest other, by their mean cosine."""
    naming: Weights
    """A part and a named singer, by the method's own score. These are the odds against "nobody known"."""

    @classmethod
    def load(cls, path: Path, *, variety: float) -> "Calibration":
        """Read the weights for narrow and for varied collections, and blend them for one of this variety."""
        both = json.loads(path.read_text("utf-8"))
        return cls(**both["narrow"]).blend(cls(**both["varied"]), varied_share(variety))

    def blend(self, other: "Calibration", share: float) -> "Calibration":
        """Return the calibration that lies `share` of the way from this one to the other."""

        def between(own: Weights, theirs: Weights) -> Weights:
            return {name: (1 - share) * own[name] + share * theirs[name] for name in own}

        kinds = [field.name for field in fields(self)]
        return Calibration(**{kind: between(getattr(self, kind), getattr(other, kind)) for kind in kinds})


@dataclass(frozen=True)
class PairOdds:
    """The log odds of any two parts i and j, as `slope * (cosine + offsets[i] + offsets[j])`."""

    slope: float
    offsets: FloatArray

    @classmethod
    def of(cls, weights: Weights, parts: Groups, *, variety: float) -> "PairOdds":
        alone = log_odds(weights, terms_of(0.0, parts, parts, variety=variety))
        return cls(weights["score"], (alone / 2 / weights["score"]).astype(np.float32))
