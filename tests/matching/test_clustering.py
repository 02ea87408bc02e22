import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from vocalorg.arrays import unit
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.labels import lasting_numbers
from vocalorg.matching.linkage import average_linkage, ward_clusters
from vocalorg.matching.neighbours import NEIGHBOURS, nearest

seeds = st.integers(0, 2**32 - 1)


def voices(seed, count, singers=5, noise=0.6):
    rng = np.random.default_rng(seed)
    truth = rng.integers(singers, size=count)
    vectors = unit(rng.normal(size=(singers, 32))[truth] + noise * rng.normal(size=(count, 32)))
    return vectors.astype(np.float32), truth


def together(labels):
    return labels[:, None] == labels[None, :]


def exact_cosines(vectors):
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -2)
    return -np.sort(-cosines, axis=1)[:, :NEIGHBOURS]


@pytest.mark.parametrize("count", [NEIGHBOURS + 1, 300, 2100])
def test_the_graph_holds_the_nearest_neighbours(count):
    vectors, _ = voices(count, count)

    graph = nearest(vectors)

    np.testing.assert_allclose(graph.cosines, exact_cosines(vectors), atol=1e-5)
    np.testing.assert_allclose(
        np.einsum("id,ikd->ik", vectors, vectors[graph.neighbours]), graph.cosines, atol=1e-5
    )


@given(seeds)
def test_a_graph_brought_up_to_date_equals_one_made_anew(seed):
    vectors, _ = voices(seed, 120)
    vectors[7] = vectors[8]
    rng = np.random.default_rng(seed)
    before, after = vectors[rng.random(120) < 0.9], rng.permutation(vectors[rng.random(120) < 0.97])

    updated = nearest(after, earlier=nearest(before))

    np.testing.assert_allclose(updated.cosines, exact_cosines(after), atol=1e-5)


@given(seeds, st.integers(2, NEIGHBOURS), st.floats(0.1, 0.8))
def test_average_linkage_agrees_with_scipy(seed, count, height):
    vectors, _ = voices(seed, count, noise=1.0)

    labels = average_linkage(
        vectors, nearest(vectors), Constraints.none(count), lowest=0.05, offsets=np.zeros(count)
    ).cut(height)

    expected = fcluster(linkage(vectors.astype(float), "average", "cosine"), 1 - height, "distance")
    assert (together(labels) == together(expected)).all()


@given(seeds, st.integers(2, NEIGHBOURS), st.floats(0.0, 0.6))
def test_average_linkage_with_offsets_agrees_with_scipy(seed, count, height):
    vectors, _ = voices(seed, count, noise=1.0)
    offsets = np.random.default_rng(seed).uniform(-0.2, 0, count)

    tree = average_linkage(vectors, nearest(vectors), Constraints.none(count), lowest=-0.05, offsets=offsets)

    distances = (1 - vectors @ vectors.T - offsets - offsets[:, None])[np.triu_indices(count, 1)]
    expected = fcluster(linkage(distances, "average"), 1 - height, "distance")
    assert (together(tree.cut(height)) == together(expected)).all()


def test_singers_who_share_a_microphone_stay_apart_when_each_is_tight():
    rng = np.random.default_rng(0)
    microphone, singers = unit(rng.normal(size=400)), unit(rng.normal(size=(2, 400)))[np.arange(12) % 2]
    vectors = unit(microphone + 0.9 * singers + 0.9 * unit(rng.normal(size=(12, 400)))).astype(np.float32)

    plain, relative = (
        average_linkage(
            vectors, nearest(vectors), Constraints.none(12), lowest=0.1, offsets=np.zeros(12), tight=tight
        )
        for tight in (1, 0.4)
    )

    assert (len(set(plain.cut(0.3))), len(set(relative.cut(0.3))), len(set(relative.cut(0.15)))) == (1, 2, 1)


@given(seeds, st.integers(1, 8))
def test_a_count_is_met_even_when_the_graph_falls_apart(seed, count):
    vectors, _ = voices(seed, 400, singers=10, noise=0.1)

    labels = ward_clusters(vectors, nearest(vectors), Constraints.none(400), count=count)

    assert len(set(labels)) == count


@given(seeds, st.booleans())
def test_clusters_never_go_against_a_decision(seed, counted):
    vectors, _ = voices(seed, 60)
    rng = np.random.default_rng(seed)
    singers = np.where(rng.random(60) < 0.2, rng.integers(1, 4, 60), -1)
    rejections = np.array(
        [
            (row, singer)
            for row, singer in zip(range(0, 60, 3), rng.integers(1, 4, 20))
            if singers[row] != singer
        ]
    ).reshape(-1, 2)
    constraints, graph = Constraints(singers, rejections), nearest(vectors)

    if counted:
        labels = ward_clusters(vectors, graph, constraints, count=4)
    else:
        labels = average_linkage(vectors, graph, constraints, lowest=0.0, offsets=np.zeros(60)).cut(0.0)

    named = singers >= 0
    assert (together(labels[named]) == together(singers[named])).all()
    assert not any(labels[row] in labels[singers == singer] for row, singer in rejections)


def test_a_cluster_keeps_the_number_that_most_of_it_had_and_none_is_reused():
    labels, earlier = np.array([0, 0, 0, 1, 1, 2, 2, -1]), np.array([5, 5, 5, 5, 0, 3, 3, 4])

    assert lasting_numbers(labels, earlier, unused=9).tolist() == [5, 9, 3]
