import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocalorg.arrays import unit
from vocalorg.matching.chances import PairOdds
from vocalorg.matching.ranking import best, with_blind_feedback, with_marks
from vocalorg.matching.smoothing import smoothed_cosines


def at(*degrees):
    return np.c_[np.cos(np.radians(degrees)), np.sin(np.radians(degrees))].astype(np.float32)


@given(st.lists(st.floats(-1, 1) | st.just(-np.inf), max_size=30), st.integers(1, 40))
def test_the_best_are_the_highest_in_order(scores, count):
    chosen = np.array(scores)[best(np.array(scores), count)]

    assert chosen.tolist() == sorted((score for score in scores if score > -np.inf), reverse=True)[:count]


def smoothed(query, vectors, *, barred=(), even_at=0.7):
    pairs = PairOdds(15.0, np.full(len(vectors), -even_at / 2))
    return smoothed_cosines(query, -even_at / 2, vectors, pairs, barred=barred)


def test_blind_feedback_adds_the_matches_with_falling_weights():
    query, vectors = at(0)[0], at(50, 10, -30, 1)

    refined = with_blind_feedback(query, vectors, beta=0.5, barred=[3])

    np.testing.assert_allclose(refined, unit(query + [0.125, 0.5, 0.25, 0] @ vectors), atol=1e-6)


def test_smoothing_finds_a_singers_far_recording_through_the_nearer_ones():
    query, vectors = at(0)[0], at(20, 30, 40, 55, -50, -75, -80)

    assert vectors[4] @ query > vectors[3] @ query
    assert set(best(smoothed(query, vectors), 4)) == {0, 1, 2, 3}


@pytest.mark.parametrize("options", [{"even_at": 3.0}, {"barred": [0, 1, 2, 3]}])
def test_neighbours_who_are_unlikely_or_barred_do_not_pull(options):
    query, vectors = at(0)[0], at(20, 30, 40, 55)

    np.testing.assert_allclose(smoothed(query, vectors, **options), vectors @ query, atol=1e-5)


@given(st.integers(0, 2**32 - 1), st.integers(1, 400))
def test_under_smoothing_the_very_same_voice_still_comes_first(seed, count):
    rng = np.random.default_rng(seed)
    vectors = unit(rng.normal(size=(9, 64))[rng.integers(9, size=count)] + rng.normal(size=(count, 64)))

    assert smoothed(vectors[0], vectors, even_at=0.3).argmax() == 0


def test_marking_a_result_moves_its_neighbours_with_it():
    query, vectors = at(0)[0], at(20, 30, -25, -35)

    assert vectors[1] @ query > vectors[3] @ query
    for right, wrong in (([2], []), ([], [0])):
        scores = vectors @ with_marks(query, right=vectors[right], wrong=vectors[wrong])
        assert scores[3] > scores[1]
