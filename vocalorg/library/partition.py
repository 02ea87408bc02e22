"""Divide a library's parts into clusters by its method's rule, under people's decisions."""

from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, row_keys
from vocalorg.errors import VocalorgError
from vocalorg.library.grouping import GRAINS, Curve
from vocalorg.library.names import counted
from vocalorg.library.voices import Geometry, Voices
from vocalorg.matching.bonds import Bonds
from vocalorg.matching.kmeans import bic_curve, kmeans
from vocalorg.matching.linkage import Tree, average_linkage, ward_clusters
from vocalorg.matching.neighbours import Graph, nearest

LINK_STEP = 0.03
COUNT_STEP = 1.2
"""What one step of grain does to the linking cosine, and to k-means' count."""


def bonds_of(voices: Voices) -> Bonds:
    singers = np.full(len(voices.parts), -1)
    for singer, rows in voices.members.items():
        singers[rows] = singer
    pairs = [(row, said.singer) for row, part in enumerate(voices.parts) for said in part.rejections]
    return Bonds(singers, np.array(pairs, np.int64).reshape(-1, 2))


class Partitioner:
    """Keeps the costly steps, so that another grain or a new name needs little work."""

    def __init__(self) -> None:
        self._graph: tuple[Geometry, Graph] | None = None
        self._tree: tuple[Voices, Tree] | None = None

    def labels(
        self, voices: Voices, bonds: Bonds, *, count: int | None, grain: int, checkpoint: Callable[[], None]
    ) -> tuple[IntArray, Curve | None]:
        """A label from 0 for every part."""
        vectors, link = voices.geometry.vectors, voices.method.thresholds.link
        if count is not None:
            if link is None:
                labels = kmeans(vectors, bonds, count=count)
            else:
                labels = ward_clusters(
                    vectors, self._graph_of(voices.geometry, checkpoint), bonds, count=count
                )
            if labels.max() >= count:
                needed = counted(labels.max() + 1, "cluster")
                raise VocalorgError(f"The names given so far need {needed}. Ask for that many or more.")
            return labels, None
        if link is None:
            counts, values = _bic_curve(voices.geometry, checkpoint)
            labels = kmeans(vectors, bonds, count=max(1, round(counts[values.argmax()] * COUNT_STEP**grain)))
            return labels, Curve("BIC", counts, values, int(labels.max()) + 1)
        heights = np.linspace(link + GRAINS[0] * LINK_STEP, link + GRAINS[-1] * LINK_STEP, 61)
        if not self._tree or self._tree[0] is not voices:
            graph = self._graph_of(voices.geometry, checkpoint)
            tight = voices.method.thresholds.tight
            self._tree = voices, average_linkage(vectors, graph, bonds, lowest=heights[0], tight=tight)
        tree = self._tree[1]
        labels = tree.cut(link + grain * LINK_STEP)
        return labels, Curve("Similarity", tree.counts(heights), heights, int(labels.max()) + 1)

    def _graph_of(self, geometry: Geometry, checkpoint: Callable[[], None]) -> Graph:
        if not self._graph or self._graph[0] is not geometry:
            memo = geometry.cache.memo("neighbours")
            earlier = Graph(**memo) if memo else None
            self._graph = geometry, nearest(geometry.vectors, earlier=earlier, checkpoint=checkpoint)
            if self._graph[1] is not earlier:
                geometry.cache.save_memo("neighbours", asdict(self._graph[1]))
        return self._graph[1]


def _bic_curve(geometry: Geometry, checkpoint: Callable[[], None]) -> tuple[IntArray, FloatArray]:
    keys, memo = row_keys(geometry.vectors), geometry.cache.memo("bic")
    if not memo or not np.array_equal(memo["keys"], keys):
        counts, values = bic_curve(geometry.vectors, checkpoint)
        memo = {"keys": keys, "counts": counts, "values": values}
        geometry.cache.save_memo("bic", memo)
    return memo["counts"], memo["values"]
