"""A map of parts: each cluster is a disc, similar clusters lie close, and no two points coincide."""

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, unit
from vocalorg.matching.constraints import group_sums, renumbered

LANDMARKS = 300
"""Only the largest clusters go through t-SNE, which then takes under half a second."""
MARGIN = 0.9
"""Free space around a disc, where neighbouring members are about 1.8 apart."""
FILL = 0.28
"""The share of the map that discs cover. Denser maps lose the gaps that show which clusters are alike."""
PUSHES = 200
PUSH_EFFORT = 150_000
"""Discs × rounds to spend on parting them, so that a small map is exact and a large one quick."""
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def layout(vectors: FloatArray, numbers: IntArray, *, earlier: FloatArray | None = None) -> FloatArray:
    """A position of shape (parts, 2) for unit vectors. `numbers` are their clusters, with 0 for none.

    `earlier` is a map of the same parts under other clusters, which is then disturbed as little as may be.
    """
    if not len(vectors):
        return np.zeros((0, 2))
    labels = renumbered(np.where(numbers > 0, numbers, -1 - np.arange(len(numbers))))
    sizes = np.bincount(labels)
    means = group_sums(vectors, labels) / sizes[:, None].astype(vectors.dtype)
    radii = np.where(sizes > 1, np.sqrt(sizes) + MARGIN, 0.0) + MARGIN
    if earlier is None:
        centres = _centres(unit(means), radii)
    else:
        centres = group_sums(earlier, labels) / sizes[:, None]
    return _parted(centres, radii)[labels] + _around(vectors - means[labels], labels)


def _centres(directions: FloatArray, radii: FloatArray) -> FloatArray:
    """Lay out the largest clusters, and gather each of the others around the one that it is most like."""
    landmarks = np.argsort(-radii, kind="stable")[:LANDMARKS]
    homes = (directions @ directions[landmarks].T).argmax(axis=1)
    homes[landmarks] = np.arange(len(landmarks))
    areas = radii**2 * (1.0 if len(radii) == len(landmarks) else 1.6)
    reaches = np.sqrt(np.bincount(homes, areas))
    places = _evened(_embedded(directions[landmarks]), reaches**2)
    order = np.lexsort((-radii, homes))
    rank, before = np.empty(len(radii)), np.empty(len(radii))
    firsts = np.searchsorted(homes[order], homes[order])
    total = np.cumsum(areas[order]) - areas[order]
    rank[order], before[order] = np.arange(len(order)) - firsts, total - total[firsts]
    distances = np.where(rank > 0, np.sqrt(before + areas / 2), 0.0)
    return _parted(places, reaches)[homes] + _spiral(rank, distances)


def _evened(places: FloatArray, areas: FloatArray) -> FloatArray:
    """Fill a disc from the middle, keeping each bearing, so that outliers do not shrink the rest."""
    places = places - places.mean(axis=0)
    distances = np.hypot(*places.T)
    outwards, wanted = np.argsort(distances, kind="stable"), np.empty(len(places))
    wanted[outwards] = np.sqrt((np.cumsum(areas[outwards]) - areas[outwards] / 2) / FILL)
    return places * (wanted / np.maximum(distances, 1e-12))[:, None]


def _embedded(directions: FloatArray) -> FloatArray:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    distances = np.sqrt(np.maximum(2 - 2 * directions @ directions.T, 0))
    start = np.zeros((len(directions), 2))
    axes, spreads, _ = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False)
    start[:, : len(spreads)] = (axes * spreads)[:, :2]
    if len(directions) < 8 or not start.any():
        return start
    tsne = TSNE(
        perplexity=min(12, len(directions) / 4),
        metric="precomputed",
        init=start / start.std() * 1e-4,
        max_iter=400,
        random_state=0,
    )
    with threadpool_limits(1, "openmp"):
        return tsne.fit_transform(distances).astype(float)


def _parted(centres: FloatArray, radii: FloatArray) -> FloatArray:
    """Push overlapping discs apart, the smaller of two the further."""
    from scipy.spatial import KDTree

    # Discs at one spot need a direction to part in.
    centres = centres + _spiral(np.arange(len(radii)), np.full(len(radii), 1e-3))
    usual = np.quantile(radii, 0.9)
    large = np.flatnonzero(radii > usual)
    for _ in range(min(PUSHES, max(PUSH_EFFORT // len(radii), 3))):
        tree = KDTree(centres, balanced_tree=False)
        near = tree.query_ball_point(centres[large], 2 * radii[large])
        pairs = tree.query_pairs(2 * usual, output_type="ndarray")
        first = np.r_[pairs[:, 0], np.repeat(large, [*map(len, near)])]
        second = np.concatenate([pairs[:, 1], *near]).astype(int)
        gaps = centres[second] - centres[first]
        lengths = np.hypot(*gaps.T)
        overlaps = np.where(first != second, radii[first] + radii[second] - lengths, 0).clip(min=0)
        if overlaps.max(initial=0) < MARGIN / 10:
            break
        pushes = gaps * (0.6 * overlaps / np.maximum(lengths, 1e-9))[:, None]
        shares = (radii[first] ** 2 / (radii[first] ** 2 + radii[second] ** 2))[:, None]
        moves = np.zeros_like(centres)
        np.add.at(moves, second, pushes * shares)
        np.add.at(moves, first, pushes * (shares - 1))
        # In a crowd the pushes add up, and a disc that leapt over others would lose its neighbours.
        centres += moves / np.maximum(np.hypot(*moves.T) / radii * 2, 1)[:, None]
    return centres


def _around(residuals: FloatArray, labels: IntArray) -> FloatArray:
    """Give members the seats of a sunflower, left to right along the axis on which they differ most.

    Two voices in one cluster then take a half each, where a lasso can part them.
    """
    sizes = np.bincount(labels)
    by_label = np.argsort(labels, kind="stable")
    firsts = np.cumsum(sizes) - sizes
    seated = labels[by_label]
    rank = np.arange(len(labels)) - firsts[seated]
    seats = _spiral(rank, np.sqrt(rank + 0.5))
    seats -= (group_sums(seats, seated) / sizes[:, None])[seated]
    # One step of power iteration, from each cluster's most outlying member.
    outlying = np.lexsort((-np.einsum("ij,ij->i", residuals, residuals), labels))[firsts]
    along = np.einsum("ij,ij->i", residuals, residuals[outlying][labels])
    along = np.einsum("ij,ij->i", residuals, group_sums(residuals * along[:, None], labels)[labels])
    offsets = np.empty_like(seats)
    offsets[np.lexsort((along, labels))] = seats[np.lexsort((seats[:, 0], seated))]
    return offsets


def _spiral(rank: FloatArray | IntArray, distances: FloatArray) -> FloatArray:
    return distances[:, None] * np.c_[np.cos(rank * GOLDEN_ANGLE), np.sin(rank * GOLDEN_ANGLE)]
