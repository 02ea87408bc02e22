from types import SimpleNamespace

import numpy as np
import pytest

from vocalorg.arrays import row_keys, unit
from vocalorg.matching.neighbours import nearest
from vocalorg.matching.scorer import Names, Scorer
from vocalorg.matching.space import Points
from vocalorg.matching.standings import standings_of
from vocalorg.matching.worth import Links, settled_by
from vocalorg.methods.voiceprint.backend import VoiceprintSpace


def space_of(vectors):
    count = len(vectors)
    points = Points(
        [b""] * count, unit(vectors).astype(np.float32), np.full(count, 0.2), np.full(count, 40.0)
    )
    return VoiceprintSpace(points, row_keys(points.vectors), SimpleNamespace(variety=60.0, trust=0.0), None)


def scorer_of(space, borne, rejections=()):
    members = {int(key): np.flatnonzero(borne == key).tolist() for key in np.unique(borne[borne >= 0])}
    return Scorer(space, Names(members, np.ones(len(borne), np.float32), rejections=list(rejections)))


def odds_by_singer(standings):
    table = np.full((len(standings.borne), 20), -np.inf)
    np.put_along_axis(table, standings.singers, standings.odds(), 1)
    return table


@pytest.mark.parametrize("seed", range(3))
def test_standings_that_are_kept_up_to_date_equal_those_made_afresh(seed):
    rng = np.random.default_rng(seed)
    space, borne, rejections, kept = space_of(rng.normal(size=(60, 8))), np.full(60, -1), set(), None
    for _ in range(80):
        borne = borne.copy()
        borne[rng.integers(60, size=2)] = rng.choice([-1, -1, *range(1, 15)])
        rejections ^= {(int(rng.integers(12)), int(rng.integers(1, 15)))}
        scorer = scorer_of(space, borne, rejections)

        kept, fresh = standings_of(scorer, borne, earlier=kept), standings_of(scorer, borne)

        np.testing.assert_allclose(odds_by_singer(kept), odds_by_singer(fresh), atol=1e-4)
        np.testing.assert_allclose(kept.own_odds(), fresh.own_odds(), atol=1e-4)


def test_standings_follow_parts_that_go_come_and_change():
    rng = np.random.default_rng(0)
    vectors, borne = rng.normal(size=(60, 8)), rng.choice([-1] * 9 + [*range(1, 15)], 60)
    before = standings_of(scorer_of(space_of(vectors), borne, [(30, 2)]), borne)
    old_rows = np.r_[-1, 3:60, -1]
    vectors, borne = vectors[old_rows], borne[old_rows]
    vectors[[0, 10, 11, -1]] = rng.normal(size=(4, 8))
    scorer = scorer_of(space_of(vectors), borne, [(28, 2)])

    kept = standings_of(scorer, borne, earlier=before.moved_to(scorer.space, old_rows))

    np.testing.assert_allclose(odds_by_singer(kept), odds_by_singer(standings_of(scorer, borne)), atol=1e-4)
    np.testing.assert_allclose(kept.own_odds(), standings_of(scorer, borne).own_odds(), atol=1e-4)


def test_a_part_does_not_vouch_for_its_own_name():
    space, borne = space_of(np.array([[1.0, 0], [1, 0.1], [0, 1], [-1, 0]])), np.array([1, 1, 1, 2])

    scores = standings_of(scorer_of(space, borne), borne).own_scores

    assert scores[2] == pytest.approx(0.05, abs=0.01) and np.isnan(scores[3])


def test_a_part_settles_the_open_parts_that_sound_like_it_if_it_may_be_somebody_new():
    space = space_of(np.repeat(np.eye(4), [4, 2, 1, 3], axis=0))
    links = Links.of(space, nearest(space.points.vectors))
    wrong = np.r_[np.ones(8), 0, 0]

    settled = settled_by(links, wrong=wrong, new=np.r_[0, np.ones(9)], shift=0.0)

    assert settled[[0, 1, 4, 6, 7]] == pytest.approx([0, 3, 1, 0, 0], abs=0.1)
