import numpy as np
import pytest

from vocalorg.arrays import row_keys
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.kmeans import bic_curve, kmeans
from vocalorg.methods.solo_gmm import shipped, space
from vocalorg.methods.solo_gmm.parts import PartVoice

SINGERS = np.repeat(np.arange(6), 3)


@pytest.fixture
def space_of():
    return lambda voices, saved=None: space.ReferenceSpace(
        row_keys(voices), voices, saved or {}, shipped.weights()
    )


@pytest.fixture
def likelihoods(monkeypatch):
    """How many models each scoring of a part took."""
    counts, ratios = [], PartVoice.ratios
    monkeypatch.setattr(
        PartVoice, "ratios", lambda self, models: counts.append(len(models)) or ratios(self, models)
    )
    return counts


def test_characteristic_vectors_follow_equations_16_and_17():
    ratios = np.array([[9, 0.8, 0.4], [0.5, 9, 0.9], [0.7, 0.1, 9]])

    vectors = space.characteristic_vectors(ratios, np.eye(3, dtype=bool))

    gaps = np.array([[np.inf, 0, 0.4], [0.4, np.inf, 0], [0, 0.6, np.inf]])
    np.testing.assert_allclose(vectors, np.exp(-space.ALPHA * gaps))


def test_a_copy_of_a_song_does_not_hide_the_singers_other_songs():
    ratios = np.array([[4, 1.2, *np.full(200, -0.3)]])

    copy, fellow, stranger = space.characteristic_vectors(ratios, np.zeros(ratios.shape, bool))[0, :3]

    assert copy == fellow == 1
    assert stranger < 0.01


def test_the_synthetic_singers_are_counted_and_clustered(space_of, voices):
    vectors = space_of(voices).vectors

    counts, values = bic_curve(vectors)
    labels = kmeans(vectors, Constraints.none(len(vectors)), count=counts[values.argmax()])

    np.testing.assert_array_equal(labels[:, None] == labels, SINGERS[:, None] == SINGERS)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(("small", "least_right"), [(space.SMALL, 18), (4, 16)])
def test_a_song_finds_its_singer_without_its_own_model(space_of, voices, monkeypatch, small, least_right):
    monkeypatch.setattr(space, "SMALL", small)
    monkeypatch.setattr(space, "FIXED_REFERENCES", 4)
    found = space_of(voices)

    queries = np.array([found.place(voice, without=[n]) for n, voice in enumerate(voices)])

    assert not queries[:, : len(found.references)][row_keys(voices)[:, None] == found.references].any()
    cosines = queries @ found.vectors.T
    np.fill_diagonal(cosines, -1)
    assert (SINGERS[cosines.argmax(axis=1)] == SINGERS).sum() >= least_right


def test_the_nearest_stranger_is_not_raised_to_one():
    vector = space.characteristic_vectors(np.array([[-0.3, -0.5]]), np.zeros((1, 2), bool))

    assert vector.max() < 0.1


def test_the_only_part_of_a_collection_can_be_the_query(space_of, voices):
    query = space_of(voices[:1]).place(voices[0], without=[0])

    assert query[0] == 0
    assert np.linalg.norm(query) == pytest.approx(1)


def test_only_new_likelihoods_are_computed(space_of, voices, likelihoods):
    earlier = space_of(voices[:6])
    changed = voices[[7, 5, 4, 3, 2, 1]]
    fresh = space_of(changed)
    likelihoods.clear()

    assert space_of(voices[:6], earlier.saved).saved is earlier.saved
    np.testing.assert_array_equal(space_of(changed, earlier.saved).vectors, fresh.vectors)
    assert sum(likelihoods) == 6 + 5


def test_a_large_collection_costs_a_fixed_amount_a_part(space_of, voices, likelihoods, monkeypatch):
    monkeypatch.setattr(space, "SMALL", 8)
    monkeypatch.setattr(space, "FIXED_REFERENCES", 3)

    forwards, backwards = space_of(voices), space_of(voices[::-1])

    assert likelihoods == [3] * 2 * len(voices)
    np.testing.assert_allclose(forwards.vectors, backwards.vectors[::-1], atol=1e-6)
