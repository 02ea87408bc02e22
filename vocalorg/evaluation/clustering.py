"""How pure the clusters are, at the method's own count and at others."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from vocalorg.evaluation.metrics import Share, purity
from vocalorg.evaluation.trial import Trial
from vocalorg.library import Cluster, Grouping
from vocalorg.library.model.progress import watched
from vocalorg.library.recognition.clusters.cluster_summary import summarise
from vocalorg.library.recognition.review.assessment import Assessment
from vocalorg.matching import space

COUNTS = 12
"""Points on the curve, which runs to three clusters a singer as in the paper."""


@dataclass(frozen=True)
class Clustering:
    """How well the clusters match the singers."""

    purity: float
    """The purity with as many clusters as there are singers."""
    curve: dict[int, float]
    """Purity by number of clusters."""
    auto_count: int
    """The method's own choice. A recording left alone counts as a cluster."""
    auto_purity: float
    auto_completeness: float
    typical: Share
    """The members called typical that had the singer of most of their cluster."""
    merge_hints: Share
    """The hints to merge two clusters that were right."""

    @property
    def auto_f(self) -> float:
        return 2 * self.auto_purity * self.auto_completeness / (self.auto_purity + self.auto_completeness)


def measure_clustering(trial: Trial) -> Clustering:
    parts, singers = trial.voices.parts, trial.singers.tolist()
    longest = {n: max(rows, key=lambda row: parts[row].length) for n, rows in enumerate(trial.rows) if rows}

    def cluster(count: int | None) -> space.Clustering:
        return trial.voices.scorer.cluster(
            trial.voices.constraints, count=count, checkpoint=trial.control.checkpoint
        )

    def clusters(count: int | None) -> dict[int, Hashable]:
        labels = cluster(count).labels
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
    typical, hints = _words(
        trial, summarise(Assessment(trial.voices), cluster(None), place_all=False, grain=0)
    )
    return Clustering(
        purity=curve[len(trial.names)],
        curve=curve,
        auto_count=len(set(free)),
        auto_purity=purity(free, singers),
        auto_completeness=purity(singers, free),
        typical=typical,
        merge_hints=hints,
    )


def _words(trial: Trial, grouping: Grouping) -> tuple[Share, Share]:
    """Return how often a member that is called typical, and a hint to merge, were right."""
    truth = {
        part.id: singer for example, singer in zip(trial.examples, trial.singers) for part in example.parts
    }

    def main_singer(cluster: Cluster) -> int | None:
        ((singer, count),) = Counter(truth[part.id] for part in cluster.members).most_common(1)
        return int(singer) if count > 1 else None

    main = {cluster: main_singer(cluster) for cluster in grouping.clusters}
    typical = [truth[part.id] == main[cluster] for cluster in grouping.clusters for part in cluster.typical]
    hints = [
        main[hint.first] is not None and main[hint.first] == main[hint.second] for hint in grouping.proposals
    ]
    return Share.of(typical), Share.of(hints)
