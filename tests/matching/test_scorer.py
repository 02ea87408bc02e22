"""Chances, on made-up voices whose singers are known. Accuracy on real ones is for training/calibration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.voices import made_up, space_of
from vocalorg.matching.chances import chance_of
from vocalorg.matching.refinement import learnt_shift
from vocalorg.matching.scorer import SHORTLIST, Names, Scorer

SINGERS, EACH = 12, 4


@pytest.fixture(scope="module")
def space():
    return space_of(made_up([EACH] * SINGERS))


def scorer_of(space, singers, *, named=1, **said):
    members = {100 + singer: range(EACH * singer, EACH * singer + named) for singer in singers}
    return Scorer(space, Names(members, np.ones(len(space.points.voices), np.float32), **said))


@given(st.sets(st.integers(0, SINGERS - 1), min_size=1), st.integers(1, 3))
def test_the_shortlist_and_the_chances_of_any_singer_agree(space, singers, named):
    scorer = scorer_of(space, sorted(singers), named=named)

    listed, everyone = scorer.shortlist(space.points), scorer.chances(space.points, scorer.singers.tolist())

    np.testing.assert_allclose(-np.sort(-everyone, axis=1)[:, :SHORTLIST], listed.chances, rtol=1e-6)
    assert (scorer.singers[everyone.argmax(axis=1)] == listed.singers[:, 0]).all()
    assert (everyone >= 0).all() and (listed.chances.sum(axis=1) <= 1 + 1e-9).all()


def test_a_known_singer_is_likely_and_a_stranger_is_not(space):
    chances = scorer_of(space, range(6)).shortlist(space.points).chances[:, 0]

    assert chances[: 6 * EACH].min() > 0.8 > 0.3 > chances[6 * EACH :].max()


def test_two_singers_who_sound_alike_share_the_chance(space):
    alone = Scorer(space, Names({1: [0]}, np.ones(48))).chances(space.points.take([3]), [1])
    shared = Scorer(space, Names({1: [0], 2: [1]}, np.ones(48))).chances(space.points.take([3]), [1, 2])

    assert alone[0, 0] > 0.9 and shared.max() < 0.9 < shared.sum()


def test_a_rejected_singer_has_no_chance_and_takes_none_from_the_others(space):
    scorer = Scorer(space, Names({1: [0], 2: [1]}, np.ones(48)))

    chances = scorer.chances(space.points.take([3]), [1, 2], rejected=[[1]])

    assert chances[0, 0] == 0 and chances[0, 1] > 0.9


def test_a_rejected_singer_has_no_chance_when_others_fill_the_shortlist(space):
    scorer, point = scorer_of(space, range(SINGERS)), space.points.take([3])

    assert 100 not in scorer.shortlist(point, rejected=[[100]]).singers
    assert scorer.chances(point, [100], rejected=[[100]])[0, 0] == 0


def test_the_same_match_is_less_sure_among_more_voices():
    voices = made_up([2] + [1] * 150, likeness=0.4)
    few, many = (scorer_of(space_of(voices[:count]), [0]) for count in (12, 152))

    chances = [scorer.chances(scorer.space.points.take([1]), [100])[0, 0] for scorer in (few, many)]

    assert chances[0] > chances[1] + 0.1


def test_rejections_of_likely_matches_make_every_chance_more_cautious(space):
    rejections = [(EACH * singer + 1, 100 + singer) for singer in range(8)]
    plain, taught = scorer_of(space, range(SINGERS)), scorer_of(space, range(SINGERS), rejections=rejections)
    query = space.points.take([47])

    assert plain.shift == 0 and taught.shift < -0.5
    assert taught.chances(query, [111]) < plain.chances(query, [111])
    assert taught.pair_chances(query, [46]) < plain.pair_chances(query, [46])


def test_confirmations_of_unlikely_matches_make_chances_bolder():
    loose = space_of(made_up([EACH] * SINGERS, likeness=0.15))
    confirmed = [EACH * singer + n for singer in range(SINGERS) for n in range(2)]

    assert scorer_of(loose, range(SINGERS), named=2, confirmed=confirmed).shift > 0.2


@pytest.mark.parametrize("true_shift", [-1.5, 0.0])
def test_the_shift_that_made_some_answers_is_found_again(true_shift):
    rng = np.random.default_rng(0)
    odds = rng.normal(1, 2, 3000)
    right = rng.random(len(odds)) < chance_of(odds + true_shift)
    own = np.repeat(odds[right], 2)  # a confirmation counts as half a trial with its singer known

    found = learnt_shift(own, np.full((len(own), 1), -np.inf), odds[~right])

    assert found == pytest.approx(true_shift, abs=0.15)
