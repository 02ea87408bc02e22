"""The shortlist of every part of a collection, kept up to date cheaply as names change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray, members_of
from vocalorg.matching.scorer import BARRED, SHORTLIST, Scorer
from vocalorg.matching.space import Space

MOST_CHANGED = 64
"""If more singers than this have changed, all the shortlists are made again."""
ROUNDING = 1e-5
"""A vector that moves by less is the same. Its last bits depend on its place in a matrix product."""
_LOW_HALF = (1 << 32) - 1


@dataclass(frozen=True, eq=False)
class Standings:
    """How each part scores against the singer whose name it bears, and against its nearest other singers.

    A singer who is ruled out for a part fills a place only if there are too few others.
    """

    scorer: Scorer
    borne: IntArray
    """For each part, the singer whose name it bears, or -1."""
    own_scores: FloatArray
    """Each part's score against that singer as known without it. It is NaN if there is no such score."""
    singers: IntArray
    """The nearest other singers, in no order, with the shape (parts, places)."""
    cosines: FloatArray
    scores: FloatArray
    members: Mapping[int, Sequence[int]]
    """The rows from which each singer's voice was learnt."""
    barred: IntArray
    """The pairs of a row and a singer who was kept off its shortlist, each as `row << 32 | singer`."""

    def moved_to(self, space: Space, old_rows: IntArray) -> "Standings":
        """Return what still holds in another space, to serve as the `earlier` standings there.

        `old_rows` has the row here of each part of that space, or -1 for a new one.
        """
        old, new = self.scorer.space.points.vectors, space.points.vectors
        is_kept = np.zeros(len(new), bool)
        if old.shape[1] == new.shape[1]:
            is_kept = (old_rows >= 0) & (np.abs(new - old[old_rows]).max(axis=1) < ROUNDING)
        new_rows = np.full(len(self.borne), -1)
        new_rows[old_rows[is_kept]] = np.flatnonzero(is_kept)
        barred, lookup = self.barred[new_rows[self.barred >> 32] >= 0], new_rows.tolist()
        # A pair that no shortlist has marks each of the other rows as out of date.
        keys = np.r_[
            new_rows[barred >> 32] << 32 | barred & _LOW_HALF, np.flatnonzero(~is_kept) << 32 | _LOW_HALF
        ]
        return Standings(
            self.scorer,
            borne=np.where(is_kept, self.borne[old_rows], -1),
            own_scores=np.where(is_kept, self.own_scores[old_rows], np.nan),
            singers=self.singers[old_rows],
            cosines=self.cosines[old_rows],
            scores=self.scores[old_rows],
            members={singer: [lookup[row] for row in rows] for singer, rows in self.members.items()},
            barred=keys,
        )

    def odds(self) -> FloatArray:
        """Return the log odds of each of `singers` against "nobody known"."""
        scorer = self.scorer
        odds = scorer.naming_odds(self.scores, scorer.space.points, scorer.columns_of(self.singers))
        return np.where(self.cosines > BARRED, odds, -np.inf)

    def own_odds(self) -> FloatArray:
        """Return the log odds of the singer whose name each part bears, or NaN where there is no score."""
        rows = np.flatnonzero(~np.isnan(self.own_scores))
        odds = np.full(len(self.borne), np.nan)
        odds[rows] = self.scorer.own_odds(self.own_scores[rows], rows, self.borne[rows])
        return odds


def standings_of(scorer: Scorer, borne: IntArray, *, earlier: Standings | None = None) -> Standings:
    """Score all the parts. Only what differs from `earlier` standings of the same rows is worked out."""
    points, places = scorer.space.points, min(SHORTLIST, len(scorer.singers))
    barred = _barred(scorer, borne)
    shape = len(borne), places
    singers, cosines, scores = np.zeros(shape, int), np.zeros(shape, np.float32), np.full(shape, np.nan)
    own_scores, stale = np.full(len(borne), np.nan), np.ones(len(borne), bool)
    own_stale = stale.copy()
    if earlier and earlier.singers.shape == shape and places:
        before, now = earlier.members, scorer.names.members
        changed = np.array([key for key in {*before, *now} if before.get(key) != now.get(key)], int)
        if len(changed) <= MOST_CHANGED:
            singers, cosines, scores, stale = _with_changes(earlier, scorer, changed, barred)
            stale[np.setxor1d(barred, earlier.barred, assume_unique=True) >> 32] = True
            own_stale = (borne != earlier.borne) | np.isin(borne, changed)
            own_scores = np.where(own_stale, np.nan, earlier.own_scores)

    rows = np.flatnonzero(stale)
    ruled_out: list[list[int]] = [[] for _ in rows]
    keys = barred[stale[barred >> 32]]
    for place, singer in zip(np.searchsorted(rows, keys >> 32).tolist(), (keys & _LOW_HALF).tolist()):
        ruled_out[place].append(singer)
    columns, cosines[rows] = scorer.nearest_singers(points.vectors[rows], rejected=ruled_out)
    singers[rows], scores[rows] = scorer.singers[columns], np.nan
    cells = np.nonzero(np.isnan(scores))
    scores[cells] = scorer.scores(points, cells[0], scorer.columns_of(singers[cells]))
    rows = np.flatnonzero(own_stale & np.isin(borne, scorer.singers))
    for chosen in members_of(borne[rows]):
        own_scores[rows[chosen]] = scorer.own_scores(rows[chosen], int(borne[rows[chosen[0]]]))
    return Standings(scorer, borne, own_scores, singers, cosines, scores, scorer.names.members, barred)


def _barred(scorer: Scorer, borne: IntArray) -> IntArray:
    """Return each pair of a row and a singer who is kept off its shortlist, as `row << 32 | singer`."""
    rows = np.flatnonzero(borne >= 0)
    pairs = np.r_[np.c_[rows, borne[rows]], np.array(scorer.names.rejections, np.int64).reshape(-1, 2)]
    keys = np.sort(pairs[:, 0] << 32 | pairs[:, 1])
    return keys[np.diff(keys, prepend=-1) > 0]


def _with_changes(
    earlier: Standings, scorer: Scorer, changed: IntArray, barred: IntArray
) -> tuple[IntArray, FloatArray, FloatArray, BoolArray]:
    """Let the changed singers compete for their places again.

    Returns the singers, the cosines, the scores with NaN for those that are not known, and which rows must
    be compared with all the singers after all.
    """
    singers, cosines, scores = earlier.singers.copy(), earlier.cosines.copy(), earlier.scores.copy()
    present = np.intersect1d(changed, scorer.singers)
    offered = scorer.space.points.vectors @ scorer.centres[scorer.columns_of(present)].T
    keys = barred[np.isin(barred & _LOW_HALF, present)]
    offered[keys >> 32, np.searchsorted(present, keys & _LOW_HALF)] = BARRED
    floors, outdated = cosines.min(axis=1), np.isin(singers, changed)
    rows = np.flatnonzero(outdated.any(axis=1) | (offered > floors[:, None]).any(axis=1))

    contenders = np.c_[np.where(outdated[rows], -np.inf, cosines[rows]), offered[rows]]
    kept = np.argsort(-contenders, axis=1, kind="stable")[:, : singers.shape[1]]
    cosines[rows] = np.take_along_axis(contenders, kept, 1)
    singers[rows] = np.take_along_axis(np.c_[singers[rows], np.tile(present, (len(rows), 1))], kept, 1)
    scores[rows] = np.take_along_axis(np.c_[scores[rows], np.full(offered[rows].shape, np.nan)], kept, 1)
    # All that is known of a singer who was not listed is that they lie below the old floor.
    stale = np.zeros(len(singers), bool)
    stale[rows] = cosines[rows, -1] < floors[rows]
    return singers, cosines, scores, stale
