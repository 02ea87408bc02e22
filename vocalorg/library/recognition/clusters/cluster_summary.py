"""Turn a label for each part into clusters that a person can work with."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray, members_of, positions
from vocalorg.library.model.records import Part, PartId, Singer
from vocalorg.library.recognition.results import Cluster, Curve, Grouping, Proposal, Suggestion
from vocalorg.library.recognition.suggestions import most_useful_first, suggestions
from vocalorg.library.recognition.voice_index import Voices, strength
from vocalorg.matching.constraints import Constraints, group_sums, renumbered
from vocalorg.matching.labels import lasting_numbers, membership_hashes
from vocalorg.matching.neighbours import nearest

OUTLYING = 0.75
"""A member under this share of its cluster's median typicality is doubtful, unless it is a strong match."""
FORMER_CLUSTERS = 20_000
"""How many clusters that no longer exist are remembered, so that an undo can give their numbers back."""
NEARLY = 0.85
"""Clusters whose mean cosine is this share of what would have joined them are proposed as one singer."""


def describe(
    voices: Voices,
    constraints: Constraints,
    labels: IntArray,
    *,
    place_all: bool,
    curve: Curve | None,
    grain: int,
) -> Grouping:
    snapshot, parts, vectors = voices.snapshot, voices.parts, voices.index.vectors
    sizes, sums = np.bincount(labels), group_sums(vectors, labels)
    singers = constraints.of_groups(labels).singers
    shown = (sizes > 1) | (singers >= 0) | place_all
    numbers = _numbers(voices, labels, shown[labels], remember=not place_all)
    others = sizes[labels] - 1
    typicality = np.where(
        others, (np.einsum("ij,ij->i", vectors, sums[labels]) - 1) / np.maximum(others, 1), 1.0
    )

    found = suggestions(voices, singers[labels])
    by_part = {suggestion.part.id: suggestion for suggestion in found}
    grades = voices.method.thresholds.similarity
    # Where the whole library is one folder, that a cluster is says nothing.
    several_folders = _one_folder(voices, parts) is None
    clusters = {}
    for label, rows in enumerate(members_of(labels)):
        if not shown[label]:
            continue
        values = typicality[rows]
        order = np.argsort(-values, kind="stable")
        bar = min(max(grades.possible, OUTLYING * values[order[len(order) // 2]]), grades.strong)
        sure = (values >= bar) | (constraints.singers[rows] >= 0)
        sure[order[0]] |= not sure.any()
        order = order[np.argsort(~sure[order], kind="stable")]
        members = tuple(parts[row] for row in rows[order].tolist())
        singer = snapshot.singers.get(int(singers[label]))
        cohesion = float(values.mean())
        clusters[label] = Cluster(
            int(numbers[rows[0]]),
            members,
            tuple(values[order].tolist()),
            int(sure.sum()),
            cohesion,
            strength(cohesion, grades),
            singer,
            None if singer and singer.name else _favourite(members, by_part),
            _one_folder(voices, members) if several_folders else None,
        )
    return Grouping(
        snapshot,
        tuple(sorted(clusters.values(), key=lambda cluster: (-len(cluster.members), cluster.number))),
        tuple(parts[row] for row in np.flatnonzero(~shown[labels]).tolist()),
        {part.id: cluster for cluster in clusters.values() for part in cluster.members},
        by_part,
        tuple(most_useful_first(found, numbers[[voices.index.rows[key] for key in by_part]].tolist())),
        _proposals(voices, list(clusters.values()), (sums / sizes[:, None].astype(sums.dtype))[shown]),
        curve,
        grain,
        vectors,
        numbers,
    )


def _numbers(voices: Voices, labels: IntArray, shown: BoolArray, *, remember: bool) -> IntArray:
    """Each part's cluster number, or 0. A run at a count of the user's choosing leaves the memory alone."""
    keys = np.array([part.id.packed for part in voices.parts])
    memo = voices.index.cache.memo("clusters")
    earlier = np.r_[memo["numbers"], 0][positions(keys, memo["keys"])] if memo else np.zeros(len(keys), int)
    unused = int(memo["unused"]) if memo else 1
    compact = np.full(len(labels), -1)
    compact[shown] = renumbered(labels[shown])
    hashes = membership_hashes(compact, keys)
    known = memo["known"] if memo and "known" in memo else np.zeros((0, 2), np.int64)  # rows of hash, number
    restored = np.r_[known[:, 1], 0][positions(hashes, known[:, 0])]
    of_clusters = lasting_numbers(compact, earlier, unused=unused, restored=restored)
    numbers = np.r_[of_clusters, 0][compact]
    if remember and not (np.array_equal(numbers, earlier) and np.array_equal(of_clusters, restored)):
        former = known[~np.isin(known[:, 0], hashes)][:FORMER_CLUSTERS]
        memo = {
            "keys": keys,
            "numbers": numbers,
            "unused": np.array(max(unused, numbers.max() + 1)),
            "known": np.r_[np.c_[hashes, of_clusters], former],
        }
        voices.index.cache.save_memo("clusters", memo)
    return numbers


def _favourite(members: Sequence[Part], by_part: Mapping[PartId, Suggestion]) -> Singer | None:
    """The singer suggested for at least half of the members."""
    votes = Counter(by_part[part.id].singer for part in members if part.id in by_part)
    return next((singer for singer, count in votes.most_common(1) if 2 * count >= len(members)), None)


def _one_folder(voices: Voices, members: Sequence[Part]) -> str | None:
    folders = (os.path.dirname(voices.snapshot.recordings[part.recording].path) for part in members)
    first = next(folders)
    return first if len(members) > 1 and all(folder == first for folder in folders) else None


def _proposals(voices: Voices, clusters: Sequence[Cluster], means: FloatArray) -> tuple[Proposal, ...]:
    """Each cluster's nearest other, if they nearly joined and no decision keeps them apart."""
    thresholds = voices.method.thresholds
    bar = NEARLY * (thresholds.link or thresholds.similarity.possible)
    graph = nearest(means)

    def refuses(one: Cluster, other: Cluster) -> bool:
        singer = other.singer
        return singer is not None and (
            one.singer is not None
            or any(d.singer == singer.id for part in one.members for d in part.rejections)
        )

    pairs = {}
    for n in np.flatnonzero(graph.cosines[:, 0] >= bar).tolist():
        other = int(graph.neighbours[n, 0])
        if not refuses(clusters[n], clusters[other]) and not refuses(clusters[other], clusters[n]):
            pairs[min(n, other), max(n, other)] = float(graph.cosines[n, 0])
    proposals = (Proposal(clusters[a], clusters[b], cosine) for (a, b), cosine in pairs.items())
    return tuple(sorted(proposals, key=lambda proposal: -proposal.cosine))
