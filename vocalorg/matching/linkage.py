"""Agglomerative clustering along the edges of a neighbour graph, respecting constraints."""

import heapq
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray, unit
from vocalorg.kernels import kernel
from vocalorg.matching.constraints import Constraints, group_sums, renumbered
from vocalorg.matching.neighbours import Graph, nearest

_Clusters: TypeAlias = tuple[FloatArray, FloatArray, FloatArray]
"""Each cluster's mean vector, size and mean offset."""
_Rule: TypeAlias = tuple[bool, float]
"""Whether to use Ward's rule, and if not, the cohesion above which clusters are tight."""

TIGHTEST = 0.7
"""Cohesion above this comes from parts of one tape, and says no more about the singer."""


@dataclass(frozen=True)
class Tree:
    """Merges in the order made, so that any coarser or finer clustering is a cheap cut."""

    leaves: IntArray
    """The group in which each part starts."""
    merges: IntArray
    """Shape (n, 2): a group, and the one that absorbed it."""
    heights: FloatArray
    """How alike each merged pair was. They never rise."""

    def counts(self, heights: FloatArray) -> IntArray:
        """How many clusters a cut at each height leaves."""
        return self.leaves.max() + 1 - np.searchsorted(-self.heights, -heights, side="right")

    def cut(self, height: float = -np.inf) -> IntArray:
        merges = self.merges[self.heights >= height]
        parents = np.arange(self.leaves.max() + 1)
        parents[merges[:, 0]] = merges[:, 1]
        while not np.array_equal(parents, grandparents := parents[parents]):
            parents = grandparents
        return renumbered(parents[self.leaves])


def average_linkage(
    vectors: FloatArray,
    graph: Graph,
    constraints: Constraints,
    *,
    lowest: float,
    offsets: FloatArray,
    tight: float = 1.0,
) -> Tree:
    """Join clusters by the mean likeness of their members, down to `lowest`.

    The likeness of two parts is their cosine plus the offset of each. Clusters whose own cohesion is above
    `tight` must be closer in proportion: where everybody sang into one microphone, all cosines are high,
    and a singer's own are higher still.
    """
    leaves = constraints.groups()
    likeness = graph.cosines + offsets[:, None] + offsets[graph.neighbours]
    edges = _edges(graph, leaves, likeness >= lowest)
    return _grow(vectors, leaves, edges, constraints, offsets=offsets, lowest=lowest, tight=tight)


def ward_clusters(vectors: FloatArray, graph: Graph, constraints: Constraints, *, count: int) -> IntArray:
    """Make `count` clusters by Ward's rule, or as few more as the constraints allow."""
    labels = constraints.groups()
    edges = _edges(graph, labels)
    for attempt in range(len(vectors)):
        before = labels.max()
        labels = _grow(vectors, labels, edges, constraints, count=count, ward=True).cut()
        if labels.max() < count or (attempt and labels.max() == before):
            break
        # The graph fell into more pieces than were asked for: link the pieces.
        edges = _edges(nearest(unit(group_sums(vectors, labels))), np.arange(labels.max() + 1))
    return labels


def _edges(graph: Graph, labels: IntArray, wanted: BoolArray | bool = True) -> IntArray:
    """Return the distinct pairs of labels that the wanted links of the graph join, with the shape (n, 2)."""
    rows, columns = np.nonzero((graph.neighbours >= 0) & wanted)
    first, second = labels[rows].astype(np.int64), labels[graph.neighbours[rows, columns]].astype(np.int64)
    codes = np.sort((np.minimum(first, second) * len(labels) + np.maximum(first, second))[first != second])
    return np.stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(labels)), axis=1)


def _grow(
    vectors: FloatArray,
    leaves: IntArray,
    edges: IntArray,
    constraints: Constraints,
    *,
    offsets: FloatArray | None = None,
    lowest: float = -np.inf,
    count: int = 1,
    tight: float = 1.0,
    ward: bool = False,
) -> Tree:
    sizes = np.bincount(leaves).astype(np.float32)
    means = (group_sums(vectors, leaves) / sizes[:, None]).astype(np.float32)
    mean_offsets = np.zeros(len(sizes)) if offsets is None else np.bincount(leaves, offsets) / sizes
    bound = constraints.of_groups(leaves)
    demands = bound.singers.astype(np.int64), bound.rejections.astype(np.int64)
    merges, heights = _merge(
        (means, sizes, mean_offsets), demands, edges, float(lowest), count, (ward, float(tight))
    )
    return Tree(leaves, merges, np.minimum.accumulate(heights))


@kernel
def _merge(
    clusters: _Clusters,
    demands: tuple[IntArray, IntArray],
    edges: IntArray,
    lowest: float,
    count: int,
    rule: _Rule,
) -> tuple[IntArray, FloatArray]:
    """Merge the closest pair that the demands allow, again and again. Return the merges and their heights.

    A merged cluster is no closer to a third than its closer half was, but for the allowance for tight
    ones. So an edge's value on the heap serves as
    an upper bound, and is checked only when it comes to the top.
    """
    (means, sizes, offsets), (singers, rejections) = clusters, demands
    total = len(means)
    parents = np.arange(total)
    # Each cluster's rejections form a linked list, so that two can be joined at once.
    heads, tails, following = np.full(total, -1), np.full(total, -1), np.full(len(rejections), -1)
    for n in range(len(rejections)):
        group = rejections[n, 0]
        following[n], heads[group] = heads[group], n
        if tails[group] < 0:
            tails[group] = n
    heap = [(-_closeness(clusters, a, b, rule), a, b, 0) for a, b in zip(edges[:, 0], edges[:, 1])]
    heapq.heapify(heap)
    merges, heights = np.empty((total, 2), np.int64), np.empty(total)
    changed = np.zeros(total, np.int64)
    checked = {(-1, -1): 0}
    made = 0
    while heap and total - made > count:
        distance, first, second, when = heapq.heappop(heap)
        if -distance < lowest:
            break
        a, b = _root(parents, first), _root(parents, second)
        if a == b or (singers[a] >= 0 and singers[b] >= 0):
            continue
        latest = max(changed[a], changed[b])
        if latest > when:
            # Many edges come to stand for one pair of clusters, and one is enough.
            pair = (min(a, b), max(a, b))
            if pair not in checked or checked[pair] < latest:
                checked[pair] = made
                heapq.heappush(heap, (-_closeness(clusters, a, b, rule), a, b, made))
            continue
        if _rejects(rejections, following, heads[a], singers[b]):
            continue
        if _rejects(rejections, following, heads[b], singers[a]):
            continue
        merges[made, 0], merges[made, 1], heights[made] = b, a, -distance
        made += 1
        parents[b], changed[a], singers[a] = a, made, max(singers[a], singers[b])
        share = sizes[b] / (sizes[a] + sizes[b])
        for d in range(means.shape[1]):
            means[a, d] += share * (means[b, d] - means[a, d])
        offsets[a] += share * (offsets[b] - offsets[a])
        sizes[a] += sizes[b]
        if heads[b] >= 0:
            following[tails[b]], heads[a] = heads[a], heads[b]
            if tails[a] < 0:
                tails[a] = tails[b]
    return merges[:made], heights[:made]


@kernel
def _closeness(clusters: _Clusters, a: int, b: int, rule: _Rule) -> float:
    (means, sizes, offsets), (ward, tight) = clusters, rule
    first, second, total = means[a], means[b], np.float32(0)
    if ward:
        for d in range(len(first)):
            total += (first[d] - second[d]) * (first[d] - second[d])
        return np.float64(-total * sizes[a] * sizes[b] / (sizes[a] + sizes[b]))
    for d in range(len(first)):
        total += first[d] * second[d]
    cosine = np.float64(total)
    if min(sizes[a], sizes[b]) > 1:
        cosine /= max(1.0, np.sqrt(_cohesion(first, sizes[a]) * _cohesion(second, sizes[b])) / tight)
    return cosine + offsets[a] + offsets[b]


@kernel
def _cohesion(mean: FloatArray, size: float) -> float:
    """Return the mean cosine between a cluster's members."""
    square = 0.0
    for value in mean:
        square += value * value
    return min(max((square * size - 1) / (size - 1), 0.0), TIGHTEST)


@kernel
def _root(parents: IntArray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _rejects(rejections: IntArray, following: IntArray, link: int, singer: int) -> bool:
    while singer >= 0 and link >= 0:
        if rejections[link, 1] == singer:
            return True
        link = following[link]
    return False
