"""What it is worth to hear each part: its own risk, and the risk that its answer takes off other parts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.matching.chances import PairOdds
from vocalorg.matching.space import Space

if TYPE_CHECKING:
    from vocalorg.matching.neighbours import Graph


@dataclass(frozen=True)
class Links:
    """Each part's nearest others, with the odds that each has the same singer. Both are (parts, others)."""

    neighbours: IntArray
    odds_against: FloatArray

    @classmethod
    def of(cls, space: Space, graph: "Graph") -> "Links":
        pairs = PairOdds.of(space.calibration.pair, space.points.singly, variety=space.variety)
        odds = pairs.slope * (graph.cosines + pairs.offsets[:, None] + pairs.offsets[graph.neighbours])
        against = np.exp(-np.where(graph.neighbours >= 0, odds, -np.inf).clip(-40, 40))
        return cls(graph.neighbours.astype(np.intp), against.astype(np.float32))


def settled_by(links: Links, *, wrong: FloatArray, new: FloatArray, shift: float) -> FloatArray:
    """Return how many other parts' names or guesses can be expected to come right if each part is heard.

    `wrong` is the chance that each part's name or guess is wrong, and `new` that its singer is nobody known.
    A new singer becomes the guess of each neighbour that is likelier to be theirs than its guess is to be
    right. `shift` is added to the log odds of all links.
    """
    same = 1 / (1 + links.odds_against * np.float32(np.exp(-shift)))
    same -= (1 - wrong).astype(np.float32)[links.neighbours]
    return new * np.maximum(same, 0, out=same).sum(axis=1)
