"""Each recording as a query for all the others, with blind feedback and without."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import BoolArray, IntArray
from vocalorg.evaluation.metrics import Share, average_precision, shares_by_strength
from vocalorg.evaluation.trial import Trial
from vocalorg.library import Strength
from vocalorg.library.model.progress import watched
from vocalorg.matching.ranking import best

LONGEST_LIST = 20
"""Lists are judged up to this length."""
PAPER_LISTS = (1, 5, 10)


@dataclass(frozen=True)
class Ranking:
    """How well one way of ranking put the right recordings first."""

    map: float
    precision: tuple[float, ...]
    """The precision of lists of each length, from 1. `recall` is laid out in the same way."""
    recall: tuple[float, ...]
    paper_map: dict[int, float | None]
    """Equation 23 by length of list, over the queries whose list holds a right recording."""


@dataclass(frozen=True)
class Retrieval:
    """How well a search finds a singer's other recordings."""

    with_feedback: Ranking
    without_feedback: Ranking
    map_cross_album: float | None
    """With feedback, not counting the query's own album. None unless every recording has an album."""
    by_strength: dict[Strength, Share]
    """How many of the matches shown with each word had the query's singer."""


def measure_retrieval(trial: Trial) -> Retrieval:
    points, scorer = trial.index.space.points, trial.voices.scorer
    owner = np.zeros(len(points.voices), int)
    for n, rows in enumerate(trial.rows):
        owner[rows] = n
    plain: list[IntArray] = []
    refined: list[IntArray] = []
    outcomes: list[tuple[float, bool]] = []
    for n in watched(range(len(trial.examples)), trial.control, "Searching"):
        own = np.flatnonzero(trial.recordings[owner] == trial.recordings[n]).tolist()
        orders = [np.zeros(0, int)] * 2
        if (row := trial.main[n]) is not None:
            query = scorer.space.place([points.voices[row]], points.seconds[[row]], without=own)
            orders = [best(scorer.rank(query, without=own, feedback=on), len(owner)) for on in (False, True)]
            shown = orders[1][:LONGEST_LIST]
            outcomes += zip(
                scorer.pair_chances(query, shown.tolist()), trial.singers[owner[shown]] == trial.singers[n]
            )
        for lists, order in zip((plain, refined), orders):
            lists.append(np.array([*dict.fromkeys(owner[order].tolist())], int))

    others = trial.recordings[:, None] != trial.recordings
    albums = np.array([example.album for example in trial.examples], object)
    elsewhere = _hits(trial, refined, others & (albums[:, None] != albums)) if albums.all() else []
    return Retrieval(
        _ranking(_hits(trial, refined, others), len(trial.examples) - 1),
        _ranking(_hits(trial, plain, others), len(trial.examples) - 1),
        _map(elsewhere) if elsewhere else None,
        shares_by_strength(outcomes),
    )


def _hits(trial: Trial, lists: Sequence[IntArray], counted: BoolArray) -> list[tuple[IntArray, int]]:
    """For each query that has right answers, the ranks of those found, and how many there are."""
    hits: list[tuple[IntArray, int]] = []
    for n, found in enumerate(lists):
        right = (trial.singers == trial.singers[n]) & counted[n]
        if right.any():
            hits.append((np.flatnonzero(right[found[counted[n, found]]]) + 1, int(right.sum())))
    return hits


def _map(hits: Sequence[tuple[IntArray, int]]) -> float:
    return float(np.mean([average_precision(ranks, relevant) for ranks, relevant in hits]))


def _ranking(hits: Sequence[tuple[IntArray, int]], others: int) -> Ranking:
    lengths = np.arange(1, min(LONGEST_LIST, others) + 1)
    shown = np.array([np.searchsorted(ranks, lengths, side="right") for ranks, _ in hits])
    recall = shown / np.array([relevant for _, relevant in hits])[:, None]
    paper = {}
    for length in PAPER_LISTS:
        within = [(seen, len(seen)) for ranks, _ in hits if len(seen := ranks[ranks <= length])]
        paper[length] = _map(within) if within else None
    return Ranking(
        _map(hits), tuple((shown / lengths).mean(0).tolist()), tuple(recall.mean(0).tolist()), paper
    )
