"""Each recording as a query for all the others, with blind feedback and without."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import BoolArray, IntArray
from vocalorg.evaluation.metrics import average_precision
from vocalorg.evaluation.trial import Trial
from vocalorg.library.model.progress import watched
from vocalorg.matching.ranking import best, rank

LONGEST_LIST = 20
"""As many as the window shows."""
PAPER_LISTS = (1, 5, 10)


@dataclass(frozen=True)
class Ranking:
    map: float
    precision: tuple[float, ...]
    """By length of list, from 1."""
    recall: tuple[float, ...]
    paper_map: dict[int, float | None]
    """Equation 23 by length of list, over the queries whose list holds a right recording."""


@dataclass(frozen=True)
class Retrieval:
    with_feedback: Ranking
    without_feedback: Ranking
    map_cross_album: float | None
    """With feedback, not counting the query's own album. None unless every recording has an album."""


def measure_retrieval(trial: Trial) -> Retrieval:
    index, thresholds = trial.index, trial.method.thresholds
    owner = np.zeros(len(index.keys), int)
    for n, rows in enumerate(trial.rows):
        owner[rows] = n
    plain: list[IntArray] = []
    refined: list[IntArray] = []
    for n in watched(range(len(trial.examples)), trial.control, "Searching"):
        own = np.flatnonzero(trial.recordings[owner] == trial.recordings[n]).tolist()
        row = trial.main[n]
        query = None if row is None else index.space.place(index.voices[row], without=own)
        for lists, beta, smoothing in (
            (plain, 0.0, 0.0),
            (refined, thresholds.feedback, thresholds.smoothing),
        ):
            order = np.zeros(0, int)
            if query is not None:
                scores = rank(query, index.vectors, beta=beta, smoothing=smoothing, without=own)
                order = best(scores, len(owner))
            lists.append(np.array([*dict.fromkeys(owner[order].tolist())], int))

    others = trial.recordings[:, None] != trial.recordings
    albums = np.array([example.album for example in trial.examples], object)
    elsewhere = _hits(trial, refined, others & (albums[:, None] != albums)) if albums.all() else []
    return Retrieval(
        _ranking(_hits(trial, refined, others), len(trial.examples) - 1),
        _ranking(_hits(trial, plain, others), len(trial.examples) - 1),
        _map(elsewhere) if elsewhere else None,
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
