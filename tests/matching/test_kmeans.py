import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocalorg.arrays import unit
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.kmeans import CLUSTER_COST, PENALTY, bic, bic_curve, kmeans


def collection(sizes, *, seed=0, noise=1.2):
    """Unit vectors whose cosine within a singer is about 0.4, as for real recordings."""
    rng = np.random.default_rng(seed)
    singers = np.repeat(np.arange(len(sizes)), sizes)
    vectors = rng.normal(size=(len(sizes), 500))[singers] + noise * rng.normal(size=(len(singers), 500))
    return unit(vectors).astype(np.float32), singers


def together(labels):
    return labels[:, None] == labels


@pytest.mark.parametrize("sizes", [[1], [30], [1, 1], [5, 5], [40, 12, 6, 3, 3, 2], [4] * 37])
def test_the_bic_counts_the_singers_and_kmeans_finds_them(sizes):
    vectors, singers = collection(sizes)

    counts, values = bic_curve(vectors)
    labels = kmeans(vectors, Constraints.none(len(vectors)), count=len(sizes))

    assert (np.diff(counts) > 0).all()
    assert counts[values.argmax()] == pytest.approx(len(sizes), rel=0.05)
    np.testing.assert_array_equal(together(labels), together(singers))


def test_the_bic_is_the_scatter_and_a_penalty_for_each_cluster():
    vectors, labels = collection([3, 7])
    scatter = sum(((vectors[labels == k] - vectors[labels == k].mean(axis=0)) ** 2).sum() for k in (0, 1))

    assert bic(vectors, labels) == pytest.approx(-scatter - 2 * CLUSTER_COST - PENALTY * np.log(21), rel=1e-5)


def test_every_part_ends_nearest_its_own_centre():
    vectors = unit(np.random.default_rng(0).normal(size=(200, 3))).astype(np.float32)

    labels = kmeans(vectors, Constraints.none(200), count=6)

    centres = np.array([vectors[labels == k].mean(axis=0) for k in range(6)])
    np.testing.assert_array_equal(((vectors[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1), labels)


def test_identical_voices_make_one_cluster():
    counts, values = bic_curve(np.repeat(collection([1])[0], 9, axis=0))

    assert counts[values.argmax()] == 1


@given(st.integers(0, 2**32 - 1), st.integers(1, 20))
def test_peoples_decisions_hold_at_any_count(seed, count):
    rng = np.random.default_rng(seed)
    vectors, _ = collection([6, 6, 4], seed=seed)
    named = np.r_[0, 1, 2, 0, np.full(12, -1)][rng.permutation(16)]
    rejections = np.c_[rng.choice(np.flatnonzero(named < 0), 5), rng.integers(3, size=5)]

    labels = kmeans(vectors, Constraints(named, rejections), count=count)

    np.testing.assert_array_equal(together(labels[named >= 0]), together(named[named >= 0]))
    assert all(labels[part] not in labels[named == singer] for part, singer in rejections)
    assert count < 4 or labels.max() < count
