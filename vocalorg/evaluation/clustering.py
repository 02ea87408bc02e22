"""How pure the clusters are, at the method's own count and at others."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from vocalorg.evaluation.metrics import purity
from vocalorg.evaluation.trial import Trial
from vocalorg.library.model.progress import watched
from vocalorg.library.recognition.clusters.clustering import Partitioner
from vocalorg.matching.constraints import Constraints

COUNTS = 12
"""Points on the curve, which runs to three clusters a singer as in the paper."""


@dataclass(frozen=True)
class Clustering:
    purity: float
    """With as many clusters as singers."""
    curve: dict[int, float]
    """Purity by number of clusters."""
    auto_count: int
    """The method's own choice. A recording left alone counts as a cluster."""
    auto_purity: float
    auto_completeness: float

    @property
    def auto_f(self) -> float:
        return 2 * self.auto_purity * self.auto_completeness / (self.auto_purity + self.auto_completeness)


def measure_clustering(trial: Trial) -> Clustering:
    parts, partitioner, singers = trial.voices.parts, Partitioner(), trial.singers.tolist()
    longest = {n: max(rows, key=lambda row: parts[row].length) for n, rows in enumerate(trial.rows) if rows}

    def clusters(count: int | None) -> dict[int, Hashable]:
        labels, _ = partitioner.labels(
            trial.voices,
            Constraints.none(len(parts)),
            count=count,
            grain=0,
            checkpoint=trial.control.checkpoint,
        )
        return {n: int(labels[row]) for n, row in longest.items()}

    most = min(3 * len(trial.names), len(parts))
    counts = sorted({*np.linspace(1, most, COUNTS).round().astype(int).tolist(), len(trial.names)})
    # A recording in which nobody was heard earns nothing, or missing the hard ones would pay.
    heard = len(longest) / len(singers)
    curve = {
        count: heard * purity([*clusters(min(count, len(parts))).values()], [singers[n] for n in longest])
        for count in watched(counts, trial.control, "Clustering")
    }
    found = clusters(None)
    free = [found.get(n, ("alone", n)) for n in range(len(singers))]
    return Clustering(
        curve[len(trial.names)], curve, len(set(free)), purity(free, singers), purity(singers, free)
    )
