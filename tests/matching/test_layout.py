import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from vocalorg.arrays import unit
from vocalorg.matching.layout import layout


def choirs(singers, each, *, families=4):
    """Singers come in families of similar voices."""
    rng = np.random.default_rng(0)
    family = np.arange(singers) % families
    voices = unit(rng.normal(size=(families, 32))[family] + 0.6 * rng.normal(size=(singers, 32)))
    numbers = np.repeat(np.arange(singers), each) + 1
    vectors = unit(voices[numbers - 1] + 0.05 * rng.normal(size=(len(numbers), 32)))
    return vectors.astype(np.float32), numbers, family


def centres(places, numbers):
    return np.array([places[numbers == number].mean(axis=0) for number in np.unique(numbers)])


def nearest_others(places):
    return KDTree(places).query(places, 2)[1][:, 1]


def test_members_lie_together_and_similar_clusters_side_by_side():
    for singers in (40, 600):  # with more clusters than landmarks, too
        vectors, numbers, family = choirs(singers, 5)

        places = layout(vectors, numbers)

        assert (numbers[nearest_others(places)] == numbers).mean() > 0.98
        distances, alike = cdist(*[centres(places, numbers)] * 2), family[:, None] == family
        assert distances[alike].mean() < distances[~alike].mean() / 2


def test_two_voices_in_one_cluster_take_a_half_each():
    vectors, numbers, _ = choirs(2, 20)

    across = layout(vectors, np.ones(40, int))[:, 0]

    left, right = sorted((across[numbers == 1], across[numbers == 2]), key=np.mean)
    assert left.max() < right.min()


def test_splitting_a_cluster_leaves_the_rest_of_the_map_where_it_was():
    vectors, numbers, _ = choirs(40, 6)
    before = layout(vectors, numbers)
    split = np.where(np.arange(len(numbers)) < 3, 99, numbers)

    after = layout(vectors, split, earlier=before)

    assert np.median(np.hypot(*(after - before).T)) < 0.5
    assert cdist(after[:3], after[3:6]).min() > 1


@settings(max_examples=12)
@given(st.lists(st.integers(0, 12), max_size=40), st.booleans())
def test_no_two_parts_coincide_even_if_their_voices_do(numbers, identical):
    vectors = np.random.default_rng(len(numbers)).normal(size=(len(numbers), 8)).astype(np.float32)

    places = layout(unit(np.ones_like(vectors) if identical else vectors), np.array(numbers, int))

    assert places.shape == (len(numbers), 2) and np.isfinite(places).all()
    assert (cdist(places, places) + np.eye(len(places))).min(initial=1) > 0.9
