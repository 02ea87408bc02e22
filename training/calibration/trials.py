"""The questions that vocalorg would be asked about one collection, each with its true answer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from training.calibration.material import Clip
from vocalorg.arrays import BoolArray, FloatArray, IntArray, members_of
from vocalorg.matching.chances import Terms, Weights, log_odds, terms_of
from vocalorg.matching.constraints import Constraints, renumbered
from vocalorg.matching.groups import fellows_of, groups_of, mean_vectors
from vocalorg.matching.neighbours import nearest
from vocalorg.matching.scorer import Names, Scorer
from vocalorg.matching.space import Backend, Collection, Space, TemporaryMemos

NAMINGS = ((0.3, 0.0), (0.67, 0.0), (0.67, 0.5), (1.0, 0.5))
"""States of a library: the share of singers who are known, and of their parts that are named, at least
one."""


@dataclass(frozen=True)
class Trials:
    """Questions of one kind. Each has one or more candidates, of which at most one is right."""

    terms: Terms
    """Each term can be broadcast to the shape of `right`."""
    right: BoolArray
    """The shape is (questions, candidates)."""
    asked: IntArray
    """The true singer of the part or the cluster that each question is about."""

    def chances(self, weights: Weights) -> FloatArray:
        """Return each candidate's chance. What a row lacks of 1 is the chance that none is right."""
        odds = np.broadcast_to(log_odds(weights, self.terms), self.right.shape)
        return np.exp(odds - np.logaddexp.reduce(odds, axis=1, initial=0.0, keepdims=True))


def _yes_or_no(terms: Terms, right: BoolArray, asked: IntArray) -> Trials:
    columns = {name: np.broadcast_to(term, right.shape)[:, None] for name, term in terms.items()}
    return Trials(columns, right[:, None], asked)


class Examined:
    """A collection whose singers are known, with the space that a back end makes of it."""

    def __init__(self, clips: Sequence[Clip], backend: Backend) -> None:
        self.names, self.singers = np.unique([clip.singer for clip in clips], return_inverse=True)
        collection = Collection(
            voices=[clip.voice for clip in clips],
            seconds=np.array([sum(span.length for span in clip.sung) for clip in clips]),
            evidence=lambda row: (clips[row].evidence, clips[row].sung),
            memos=TemporaryMemos(),
        )
        self.space: Space = backend.fit(collection)

    def pairs(self) -> Trials:
        """Ask of each part and each of its nearest others whether they have one singer."""
        graph, parts = nearest(self.space.points.vectors), self.space.points.singly
        rows, places = np.nonzero(graph.neighbours >= 0)
        others, cosines = graph.neighbours[rows, places], graph.cosines[rows, places]
        terms = terms_of(cosines, parts.take(rows), parts.take(others), variety=self.space.variety)
        return _yes_or_no(terms, self.singers[rows] == self.singers[others], self.singers[rows])

    def clusters(self, grain: int = 0, *, misplaced: float = 0.0) -> IntArray:
        """Return each part's cluster. A share of the parts is `misplaced` at random, as a wrong name
        would."""
        free = Constraints.none(len(self.singers))
        labels = self.space.cluster(free, count=None, grain=grain, checkpoint=lambda: None).labels
        rng = np.random.default_rng(len(labels))
        return renumbered(np.where(rng.random(len(labels)) < misplaced, rng.permutation(labels), labels))

    def _main_singers(self, labels: IntArray) -> IntArray:
        """Return the singer of most of each cluster, or a negative number of its own if no two share one."""
        commonest = [Counter(self.singers[own].tolist()).most_common(1)[0] for own in members_of(labels)]
        return np.array([singer if count > 1 else -1 - n for n, (singer, count) in enumerate(commonest)])

    def members(self, labels: IntArray) -> Trials:
        """Ask of each member of a cluster whether it has the singer of most of that cluster."""
        points, rows = self.space.points, np.flatnonzero(np.bincount(labels)[labels] > 1)
        cosines, fellows = fellows_of(points, labels)
        terms = terms_of(
            cosines[rows], points.singly.take(rows), fellows.take(rows), variety=self.space.variety
        )
        return _yes_or_no(
            terms, (self.singers == self._main_singers(labels)[labels])[rows], self.singers[rows]
        )

    def merges(self, labels: IntArray, *, others: int = 1) -> Trials:
        """Ask of each cluster and its nearest `others` whether most of their members have one singer."""
        points, shown = self.space.points, np.flatnonzero(np.bincount(labels) > 1)
        graph = nearest(mean_vectors(points, labels)[shown])
        rows, places = np.nonzero(graph.neighbours[:, :others] >= 0)
        one, other = shown[rows], shown[graph.neighbours[rows, places]]
        groups, main = groups_of(points, labels), self._main_singers(labels)
        cosines = graph.cosines[rows, places]
        terms = terms_of(cosines, groups.take(one), groups.take(other), variety=self.space.variety)
        first_members = np.unique(labels, return_index=True)[1]
        return _yes_or_no(terms, main[one] == main[other], self.singers[first_members[one]])

    def namings(self, states: Sequence[tuple[float, float]] = NAMINGS) -> Iterator[Trials]:
        """Name some parts in each of these ways, and ask who each of the rest is."""
        groups, rng = members_of(self.singers), np.random.default_rng(len(self.singers))
        for known_share, named_share in states:
            members = {}
            for singer in rng.permutation(len(groups))[: max(1, round(known_share * len(groups)))].tolist():
                members[singer] = rng.permutation(groups[singer])[
                    : max(1, int(named_share * len(groups[singer])))
                ]
            scorer = Scorer(self.space, Names(members, np.ones(len(self.singers), np.float32)))
            rows = np.setdiff1d(np.arange(len(self.singers)), np.concatenate(list(members.values())))
            columns, terms = scorer.naming_terms(self.space.points.take(rows))
            yield Trials(terms, scorer.singers[columns] == self.singers[rows, None], self.singers[rows])
