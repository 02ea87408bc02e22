import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vocalorg.arrays import unit
from vocalorg.matching.ranking import best, rank


def at(*degrees):
    return np.c_[np.cos(np.radians(degrees)), np.sin(np.radians(degrees))].astype(np.float32)


@given(st.lists(st.floats(-1, 1) | st.just(-np.inf), max_size=30), st.integers(1, 40))
def test_the_best_are_the_highest_in_order(scores, count):
    chosen = np.array(scores)[best(np.array(scores), count)]

    assert chosen.tolist() == sorted((score for score in scores if score > -np.inf), reverse=True)[:count]


def test_without_feedback_relevance_is_the_cosine_and_the_query_is_left_out():
    scores = rank(at(0)[0], at(0, 60, 90), beta=0, without=[0])

    np.testing.assert_allclose(scores, [-np.inf, 0.5, 0], atol=1e-6)


def test_blind_feedback_adds_the_matches_with_falling_weights():
    query, vectors = at(0)[0], at(50, 10, -30)

    scores = rank(query, vectors, beta=0.5)

    refined = unit(query + 0.5 * vectors[1] + 0.25 * vectors[2] + 0.125 * vectors[0])
    np.testing.assert_allclose(scores, vectors @ refined, atol=1e-6)


def test_smoothing_finds_a_singers_far_recording_through_the_nearer_ones():
    query, vectors = at(0)[0], at(20, 30, 40, 55, -50, -75, -80)

    plain, smoothed = (rank(query, vectors, beta=0, smoothing=gain) for gain in (0, 8))

    assert plain[4] > plain[3]
    assert best(smoothed, 4).tolist() == [0, 1, 2, 3]


@given(st.integers(0, 2**32 - 1), st.integers(1, 400))
def test_under_smoothing_the_very_same_voice_still_comes_first(seed, count):
    rng = np.random.default_rng(seed)
    vectors = unit(rng.normal(size=(9, 64))[rng.integers(9, size=count)] + rng.normal(size=(count, 64)))

    assert rank(vectors[0], vectors, beta=0, smoothing=8).argmax() == 0


def test_marking_a_result_moves_its_neighbours_with_it():
    query, vectors = at(0)[0], at(20, 30, -25, -35)

    assert rank(query, vectors, beta=0)[1] > rank(query, vectors, beta=0)[3]
    for marks in ({"right": [2]}, {"wrong": [0]}):
        scores = rank(query, vectors, beta=0, **marks)
        assert scores[3] > scores[1]
