"""How the method clusters: by average linkage on the odds of pairs, or by Ward's rule at a given count."""

from collections.abc import Callable

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, unit
from vocalorg.matching import smoothing
from vocalorg.matching.chances import PairOdds, chance_of
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.linkage import Tree, average_linkage, ward_clusters
from vocalorg.matching.neighbours import remembered_graph
from vocalorg.matching.space import GRAINS, Clustering, Curve, Memos

LINK = -0.7
"""Two clusters are joined while the mean log odds of their pairs of parts are above this."""
TIGHT = 0.43
"""Two clusters whose cohesion is above this must be closer in proportion."""
GRAIN_STEP = 0.6
"""One step of grain moves that bar by so much."""


class Clusterer:
    """Clusters one space. It keeps the costly steps, so that another grain or a new name needs little
    work."""

    def __init__(
        self,
        vectors: FloatArray,
        keys: IntArray,
        pairs: PairOdds,
        memos: Memos,
        checkpoint: Callable[[], None],
    ) -> None:
        self._vectors, self._pairs = vectors, pairs
        self._graph = remembered_graph(vectors, keys, memos, checkpoint)
        self._latest: tuple[Constraints, Tree] | None = None

    def by_grain(self, constraints: Constraints, grain: int) -> Clustering:
        """Join clusters for as long as they are likely to have one singer."""
        bars = LINK + GRAIN_STEP * np.linspace(GRAINS[0], GRAINS[-1], 61)
        slope, latest = self._pairs.slope, self._latest
        if latest is None or not latest[0].same_as(constraints):
            tree = average_linkage(
                self._vectors,
                self._graph,
                constraints,
                lowest=bars[0] / slope,
                offsets=self._pairs.offsets,
                tight=TIGHT,
            )
            latest = self._latest = constraints, tree
        labels = latest[1].cut((LINK + grain * GRAIN_STEP) / slope)
        curve = Curve("Similarity", latest[1].counts(bars / slope), chance_of(bars), int(labels.max()) + 1)
        return Clustering(labels, curve)

    def by_count(self, constraints: Constraints, count: int) -> Clustering:
        """Place every part. Ward's rule is used, since it spends no cluster on a stray part."""
        neighbours = self._graph.neighbours[:, : smoothing.NEIGHBOURS]
        cosines = self._graph.cosines[:, : smoothing.NEIGHBOURS]
        offsets = self._pairs.offsets
        odds = np.where(
            neighbours >= 0, self._pairs.slope * (cosines + offsets[:, None] + offsets[neighbours]), -np.inf
        )
        # Half smoothed, parts gave purer clusters on dev/magnatune than either plain or wholly smoothed.
        vectors = unit(self._vectors + smoothing.smoothed(self._vectors, neighbours.clip(min=0), odds))
        return Clustering(ward_clusters(vectors, self._graph, constraints, count=count))
