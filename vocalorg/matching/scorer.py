"""The one place that answers "who is this?", as chances, from a space and what people have said."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray, members_of, positions, unit
from vocalorg.matching.chances import Groups, Terms, chance_of, log_odds, terms_of
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.groups import groups_of
from vocalorg.matching.ranking import with_marks
from vocalorg.matching.refinement import MOST_TRIALS, learnt_shift
from vocalorg.matching.space import Clustering, Points, Space

SHORTLIST = 5
"""A part is scored against this many singers, the nearest by cosine, and they share its chances."""
BLOCK = 2048
BARRED = -2.0
"""Stands for the cosine of a singer who is ruled out."""


@dataclass(frozen=True)
class Names:
    """What people have said about the parts of a collection, by row."""

    members: Mapping[int, Sequence[int]]
    """For each named singer, the parts from which their voice is learnt."""
    weights: FloatArray
    """For each part, what it counts for among its singer's. A singer's parts of one performance add up to
    1."""
    confirmed: Sequence[int] = ()
    """The members that a person named after hearing them."""
    rejections: Sequence[tuple[int, int]] = ()
    """Pairs of a part and a singer who is not in it."""


@dataclass(frozen=True)
class Shortlist:
    """The likeliest singers of some parts. Both arrays have the shape (parts, places), likeliest first."""

    singers: IntArray
    chances: FloatArray
    """What a row lacks of adding up to 1 is the chance that the singer is nobody known."""


class Scorer:
    """Chances and rankings for one state of a library. It never changes, and is cheap to make."""

    def __init__(self, space: Space, names: Names) -> None:
        self.space, self.names = space, names
        self.singers = np.array(list(names.members), int)
        """The singers whose voices are known."""
        self._members = [np.array(rows, int) for rows in names.members.values()]
        self._column = {singer: n for n, singer in enumerate(names.members)}

    def shortlist(self, points: Points, *, rejected: Sequence[Collection[int]] = ()) -> Shortlist:
        """Return each point's likeliest singers. `rejected` holds, for each, the singers who are ruled
        out."""
        columns, terms = self.naming_terms(points, rejected=rejected)
        odds = self._naming_odds(terms) + np.where(self._ruled_out(columns, rejected), -np.inf, 0)
        order = np.argsort(-odds, axis=1, kind="stable")
        chances = np.exp(odds - _total(odds))
        return Shortlist(
            self.singers[np.take_along_axis(columns, order, 1)], np.take_along_axis(chances, order, 1)
        )

    def chances(
        self, points: Points, singers: Sequence[int], *, rejected: Sequence[Collection[int]] = ()
    ) -> FloatArray:
        """Return the chance that each point is each of these singers, with the shape (points, singers).

        They agree with `shortlist`. A singer who is not on it is less likely than all who are.
        """
        listed = self.shortlist(points, rejected=rejected)
        columns = np.tile(
            np.array([self._column[singer] for singer in singers], int), (len(points.voices), 1)
        )
        nobody = np.maximum(1 - listed.chances.sum(axis=1, keepdims=True), 1e-15)
        ceiling = listed.chances[:, -1:] if listed.chances.size else nobody
        unlisted = nobody * np.exp(self._naming_odds(self._terms(points, columns)))
        chances = unlisted * ceiling / np.maximum(unlisted + ceiling, 1e-300)
        rows, wanted, places = np.nonzero(self.singers[columns][:, :, None] == listed.singers[:, None, :])
        chances[rows, wanted] = listed.chances[rows, places]
        chances[self._ruled_out(columns, rejected)] = 0
        return chances

    def pair_chances(self, query: Points, rows: Sequence[int]) -> FloatArray:
        """Return the chance that each of these parts has the singer of the query, or of its own query."""
        others = self.space.points.take(rows)
        terms = terms_of(
            (others.vectors * query.vectors).sum(axis=1),
            query.singly,
            others.singly,
            variety=self.space.variety,
        )
        return chance_of(log_odds(self.space.calibration.pair, terms) + self.shift)

    def member_chances(self, cosines: FloatArray, parts: Groups, others: Groups) -> FloatArray:
        """Return the chance that each part has the singer of a group, given its mean cosine with the
        group."""
        terms = terms_of(cosines, parts, others, variety=self.space.variety)
        return chance_of(log_odds(self.space.calibration.member, terms) + self.shift)

    def merge_chances(self, cosines: FloatArray, one: Groups, other: Groups) -> FloatArray:
        """Return the chance that each pair of clusters has one singer, given their parts' mean cosine."""
        terms = terms_of(cosines, one, other, variety=self.space.variety)
        return chance_of(log_odds(self.space.calibration.merge, terms) + self.shift)

    def rank(
        self,
        query: Points,
        *,
        without: Sequence[int] = (),
        right: Sequence[int] = (),
        wrong: Sequence[int] = (),
        feedback: bool = True,
    ) -> FloatArray:
        """Score every part's relevance to one point, as refined by the rows marked `right` and `wrong`.

        The rows in `without` score minus infinity.
        """
        vectors = self.space.points.vectors
        marked = with_marks(query.vectors[0], right=vectors[list(right)], wrong=vectors[list(wrong)])
        scores = self.space.rank(
            replace(query, vectors=marked[None]), barred=[*without, *wrong], feedback=feedback
        )
        scores[list(without)] = -np.inf
        return scores

    def cluster(
        self,
        constraints: Constraints,
        *,
        count: int | None = None,
        grain: int = 0,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> Clustering:
        """Divide the parts into `count` clusters, or into as many as the method finds at this `grain`."""
        return self.space.cluster(constraints, count=count, grain=grain, checkpoint=checkpoint)

    def naming_terms(
        self, points: Points, *, rejected: Sequence[Collection[int]] = ()
    ) -> tuple[IntArray, Terms]:
        """Return each point's shortlisted singers, as places in `singers`, and the terms of their odds."""
        columns, _ = self.nearest_singers(points.vectors, rejected=rejected)
        return columns, self._terms(points, columns)

    def nearest_singers(
        self, vectors: FloatArray, *, rejected: Sequence[Collection[int]] = ()
    ) -> tuple[IntArray, FloatArray]:
        """Return the singers to shortlist for each vector, as places in `singers`, and their cosines."""
        shape = len(vectors), min(SHORTLIST, len(self.singers))
        columns, found = np.zeros(shape, int), np.zeros(shape, np.float32)
        for first in range(0, len(columns) if columns.size else 0, BLOCK):
            block = slice(first, first + BLOCK)
            cosines = vectors[block] @ self.centres.T
            for row, singers in enumerate(rejected[block]):
                if singers:
                    cosines[row, [self._column[key] for key in singers if key in self._column]] = BARRED
            for place in range(shape[1]):
                columns[block, place] = nearest = cosines.argmax(axis=1)
                found[block, place] = cosines[np.arange(len(cosines)), nearest]
                cosines[np.arange(len(cosines)), nearest] = -np.inf
        return columns, found

    def columns_of(self, singers: IntArray) -> IntArray:
        """Return the places in `singers` of some singers' ids, in the same shape."""
        table = np.zeros(self.singers.max(initial=0) + 1, int)
        table[self.singers] = np.arange(len(self.singers))
        return table[singers]

    def scores(self, points: Points, rows: IntArray, columns: IntArray) -> FloatArray:
        """Return the method's score for each pair of one of the points and a place in `singers`."""
        scores = np.zeros(len(rows))
        for cells in members_of(columns):
            members = self._members[columns[cells[0]]]
            weights = self.names.weights[members]
            scores[cells] = self.space.singer_scores(points.take(rows[cells]), members, weights)
        return scores

    def own_scores(self, rows: IntArray, singer: int) -> FloatArray:
        """Score parts of the collection against a singer, leaving each out of that singer's members.

        The score is NaN for a singer's only member.
        """
        members = self._members[self._column[singer]]
        weights, places = self.names.weights[members], positions(rows, members)
        inside, scores = places >= 0, np.full(len(rows), np.nan)
        if len(members) > 1 and inside.any():
            scores[inside] = self.space.member_scores(members, weights)[places[inside]]
        if not inside.all():
            scores[~inside] = self.space.singer_scores(
                self.space.points.take(rows[~inside]), members, weights
            )
        return scores

    def naming_odds(self, scores: FloatArray, points: Points, columns: IntArray) -> FloatArray:
        """Turn the points' scores against places in `singers` into log odds against "nobody known"."""
        return self._naming_odds(self._terms_against(scores, points, columns))

    def own_odds(self, scores: FloatArray, rows: IntArray, singers: IntArray) -> FloatArray:
        """Turn `own_scores` into log odds against "nobody known"."""
        return self._naming_odds(self._own_terms(scores, rows, self.columns_of(singers)))

    def singer_merge_chances(self, ones: IntArray, others: IntArray) -> FloatArray:
        """Return the chance that each pair of places in `singers` is one person."""
        cosines = np.einsum("ij,ij->i", self._means[ones], self._means[others])
        return self.merge_chances(cosines, self._groups.take(ones), self._groups.take(others))

    @cached_property
    def shift(self) -> float:
        """What this library's own confirmations and rejections add to all log odds."""
        return learnt_shift(*self._confirmed_trials(), self._rejected_trials())

    def _terms(self, points: Points, columns: IntArray) -> Terms:
        rows = np.repeat(np.arange(len(columns)), columns.shape[1])
        scores = self.scores(points, rows, columns.ravel()).reshape(columns.shape)
        return self._terms_against(scores, points, columns)

    def _terms_against(self, scores: FloatArray, points: Points, columns: IntArray) -> Terms:
        parts = points.singly.take(np.arange(len(columns))[:, None])
        return self._terms_of(scores, parts, self._groups.take(columns))

    def _own_terms(self, scores: FloatArray, rows: IntArray, columns: IntArray) -> Terms:
        parts, whole = self.space.points.singly.take(rows), self._groups.take(columns)
        inside = np.isin(rows, self._labelled[0])
        sizes = np.maximum(whole.sizes - inside * self.names.weights[rows], 1)
        rest = Groups(whole.crowding, np.maximum(whole.seconds - inside * parts.seconds, 1), sizes)
        return self._terms_of(scores, parts, rest)

    def _terms_of(self, scores: FloatArray, parts: Groups, singers: Groups) -> Terms:
        terms = terms_of(scores, parts, singers, variety=self.space.variety)
        return {**terms, "singers": float(np.log(max(len(self.singers), 1)))}

    def _naming_odds(self, terms: Terms) -> FloatArray:
        return log_odds(self.space.calibration.naming, terms) + self.shift

    def _ruled_out(self, columns: IntArray, rejected: Sequence[Collection[int]]) -> BoolArray:
        ruled_out = np.zeros(columns.shape, bool)
        for row, singers in enumerate(rejected):
            if singers:
                ruled_out[row] = np.isin(self.singers[columns[row]], list(singers))
        return ruled_out

    @cached_property
    def _labelled(self) -> tuple[IntArray, IntArray]:
        """The rows of all the singers' members, and the place in `singers` of each row's singer."""
        rows = np.concatenate([np.zeros(0, int), *self._members])
        return rows, np.repeat(np.arange(len(self._members)), [len(members) for members in self._members])

    @cached_property
    def _groups(self) -> Groups:
        return groups_of(
            self.space.points, self._labelled[1], rows=self._labelled[0], weights=self.names.weights
        )

    @cached_property
    def _means(self) -> FloatArray:
        """The weighted mean of each singer's vectors."""
        from scipy.sparse import csr_array

        (rows, labels), vectors = self._labelled, self.space.points.vectors
        shares = (self.names.weights[rows] / self._groups.sizes[labels]).astype(np.float32)
        return csr_array((shares, (labels, rows)), (len(self.singers), len(vectors))) @ vectors

    @cached_property
    def centres(self) -> FloatArray:
        """A unit vector for each of `singers`."""
        return unit(self._means)

    def _confirmed_trials(self) -> tuple[FloatArray, FloatArray]:
        """Ask about confirmed parts as if they had no name: the odds of their own singer, and of the
        rivals."""
        rows, labels = self._labelled
        points, weights = self.space.points, self.names.weights
        testable = np.isin(rows, self.names.confirmed) & (self._groups.sizes[labels] - weights[rows] >= 0.999)
        # Parts of one performance would vouch for each other.
        chosen = _spread(np.flatnonzero(testable & (weights[rows] == 1)))
        rows, labels = rows[chosen], labels[chosen]
        scores = np.zeros(len(rows))
        for cells in members_of(labels):
            scores[cells] = self.own_scores(rows[cells], int(self.singers[labels[cells[0]]]))
        parts = points.take(rows)
        own = log_odds(self.space.calibration.naming, self._own_terms(scores, rows, labels))
        singers = [[singer] for singer in self.singers[labels].tolist()]
        columns, terms = self.naming_terms(parts, rejected=singers)
        rivals = log_odds(self.space.calibration.naming, terms)
        return own, np.where(self._ruled_out(columns, singers), -np.inf, rivals)

    def _rejected_trials(self) -> FloatArray:
        """The odds that each rejected singer would have had."""
        pairs = [
            (row, self._column[singer]) for row, singer in self.names.rejections if singer in self._column
        ]
        chosen = np.array(pairs, int).reshape(-1, 2)[_spread(np.arange(len(pairs)))]
        terms = self._terms(self.space.points.take(chosen[:, 0]), chosen[:, 1:])
        return log_odds(self.space.calibration.naming, terms)[:, 0]


def _total(odds: FloatArray) -> FloatArray:
    """Return the log of the sum of each row's odds and those of nobody known, which are 1."""
    return np.logaddexp.reduce(odds, axis=1, initial=0.0, keepdims=True)


def _spread(cells: IntArray) -> IntArray:
    """Return at most `MOST_TRIALS` of these, evenly spaced."""
    return cells[:: max(1, -(-len(cells) // MOST_TRIALS))]
