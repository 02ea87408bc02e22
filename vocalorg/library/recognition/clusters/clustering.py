"""Divide a library's parts into clusters by its method's rule, under people's decisions."""

from collections.abc import Callable
from dataclasses import asdict

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, row_keys
from vocalorg.errors import VocalorgError
from vocalorg.library.recognition.results import GRAINS, Curve
from vocalorg.library.recognition.voice_index import VoiceIndex, Voices
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.kmeans import bic_curve, kmeans
from vocalorg.matching.linkage import Tree, average_linkage, ward_clusters
from vocalorg.matching.neighbours import Graph, nearest
from vocalorg.wording import counted

LINK_STEP = 0.03
COUNT_STEP = 1.2
"""What one step of grain does to the linking cosine, and to k-means' count."""


def constraints_of(voices: Voices) -> Constraints:
    singers = np.full(len(voices.parts), -1)
    for singer, rows in voices.members.items():
        singers[rows] = singer
    pairs = [(row, said.singer) for row, part in enumerate(voices.parts) for said in part.rejections]
    return Constraints(singers, np.array(pairs, np.int64).reshape(-1, 2))


class Partitioner:
    """Keeps the costly steps, so that another grain or a new name needs little work."""

    def __init__(self) -> None:
        self._graph: tuple[VoiceIndex, Graph] | None = None
        self._tree: tuple[Voices, Tree] | None = None

    def labels(
        self,
        voices: Voices,
        constraints: Constraints,
        *,
        count: int | None,
        grain: int,
        checkpoint: Callable[[], None],
    ) -> tuple[IntArray, Curve | None]:
        """A label from 0 for every part."""
        vectors, link = voices.index.vectors, voices.method.thresholds.link
        if count is not None:
            if link is None:
                labels = kmeans(vectors, constraints, count=count)
            else:
                labels = ward_clusters(
                    vectors, self._graph_of(voices.index, checkpoint), constraints, count=count
                )
            if labels.max() >= count:
                needed = counted(labels.max() + 1, "cluster")
                raise VocalorgError(f"The names given so far need {needed}. Ask for that many or more.")
            return labels, None
        if link is None:
            counts, values = _bic_curve(voices.index, checkpoint)
            labels = kmeans(
                vectors, constraints, count=max(1, round(counts[values.argmax()] * COUNT_STEP**grain))
            )
            return labels, Curve("BIC", counts, values, int(labels.max()) + 1)
        heights = np.linspace(link + GRAINS[0] * LINK_STEP, link + GRAINS[-1] * LINK_STEP, 61)
        if not self._tree or self._tree[0] is not voices:
            graph = self._graph_of(voices.index, checkpoint)
            tight = voices.method.thresholds.tight
            self._tree = voices, average_linkage(vectors, graph, constraints, lowest=heights[0], tight=tight)
        tree = self._tree[1]
        labels = tree.cut(link + grain * LINK_STEP)
        return labels, Curve("Similarity", tree.counts(heights), heights, int(labels.max()) + 1)

    def _graph_of(self, index: VoiceIndex, checkpoint: Callable[[], None]) -> Graph:
        if not self._graph or self._graph[0] is not index:
            memo = index.cache.memo("neighbours")
            earlier = Graph(**memo) if memo else None
            self._graph = index, nearest(index.vectors, earlier=earlier, checkpoint=checkpoint)
            if self._graph[1] is not earlier:
                index.cache.save_memo("neighbours", asdict(self._graph[1]))
        return self._graph[1]


def _bic_curve(index: VoiceIndex, checkpoint: Callable[[], None]) -> tuple[IntArray, FloatArray]:
    keys, memo = row_keys(index.vectors), index.cache.memo("bic")
    if not memo or not np.array_equal(memo["keys"], keys):
        counts, values = bic_curve(index.vectors, checkpoint)
        memo = {"keys": keys, "counts": counts, "values": values}
        index.cache.save_memo("bic", memo)
    return memo["counts"], memo["values"]
