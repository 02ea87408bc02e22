"""Turn a label for each part into clusters that a person can work with."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from vocalorg.arrays import IntArray, members_of
from vocalorg.library.model.records import Part, PartId, Singer
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.clusters.cluster_numbers import cluster_numbers
from vocalorg.library.recognition.results import Cluster, Grouping, Proposal, Suggestion
from vocalorg.library.recognition.review.assessment import Assessment
from vocalorg.library.recognition.suggestions import suggestions
from vocalorg.library.recognition.voices import Voices, ruled_out
from vocalorg.matching.groups import fellows_of, groups_of, mean_vectors
from vocalorg.matching.neighbours import nearest
from vocalorg.matching.space import Clustering


def summarise(assessment: Assessment, clustering: Clustering, *, place_all: bool, grain: int) -> Grouping:
    """Make clusters of the labels, and add the suggestions. With `place_all`, a lone part is a cluster
    too."""
    voices = assessment.voices
    snapshot, parts, points, labels = (
        voices.snapshot,
        voices.parts,
        voices.index.space.points,
        clustering.labels,
    )
    sizes, singers = np.bincount(labels), voices.constraints.of_groups(labels).singers
    shown = (sizes > 1) | (singers >= 0) | place_all
    numbers = cluster_numbers(voices, labels, shown[labels], remember=not place_all)
    cosines, fellows = fellows_of(points, labels)
    typicality = np.where(
        sizes[labels] > 1, voices.scorer.member_chances(cosines, points.singly, fellows), 1.0
    )
    sure = answers.is_named(typicality) | (voices.constraints.singers >= 0)

    found = suggestions(assessment, singers[labels])
    by_part = {suggestion.part.id: suggestion for suggestion in found}
    # If the whole library is one folder, it says nothing that a cluster is too.
    several_folders = _one_folder(voices, parts) is None
    clusters = {}
    for label, rows in enumerate(members_of(labels)):
        if not shown[label]:
            continue
        rows = rows[np.lexsort((-cosines[rows], -typicality[rows], ~sure[rows]))]
        members = tuple(parts[row] for row in rows.tolist())
        singer = snapshot.singers.get(int(singers[label]))
        clusters[label] = Cluster(
            number=int(numbers[rows[0]]),
            members=members,
            typicality=tuple(typicality[rows].tolist()),
            sure=max(1, int(sure[rows].sum())),  # the first member is the one that a person hears and names
            singer=singer,
            suggested=None if singer and singer.name else _favourite(members, by_part),
            folder=_one_folder(voices, members) if several_folders else None,
        )
    return Grouping(
        snapshot=snapshot,
        grain=grain,
        clusters=tuple(
            sorted(clusters.values(), key=lambda cluster: (-len(cluster.members), cluster.number))
        ),
        alone=tuple(parts[row] for row in np.flatnonzero(~shown[labels]).tolist()),
        cluster_of={part.id: cluster for cluster in clusters.values() for part in cluster.members},
        suggestions=by_part,
        review=tuple(found),
        proposals=_proposals(voices, labels, clusters),
        curve=clustering.curve,
        vectors=points.vectors,
        keys=voices.index.keys,
        numbers=numbers,
    )


def _favourite(members: Sequence[Part], by_part: Mapping[PartId, Suggestion]) -> Singer | None:
    """Return the singer who is suggested for at least half of the members."""
    votes = Counter(by_part[part.id].singer for part in members if part.id in by_part)
    return next((singer for singer, count in votes.most_common(1) if 2 * count >= len(members)), None)


def _one_folder(voices: Voices, members: Sequence[Part]) -> str | None:
    folders = (os.path.dirname(voices.snapshot.recordings[part.recording].path) for part in members)
    first = next(folders)
    return first if len(members) > 1 and all(folder == first for folder in folders) else None


def _proposals(voices: Voices, labels: IntArray, by_label: Mapping[int, Cluster]) -> tuple[Proposal, ...]:
    """Pair each cluster with its nearest other, if they may be one singer and no decision keeps them
    apart."""
    if len(by_label) < 2:
        return ()
    points, shown, clusters = voices.index.space.points, np.array(list(by_label)), list(by_label.values())
    graph, groups = nearest(mean_vectors(points, labels)[shown]), groups_of(points, labels).take(shown)
    others = graph.neighbours[:, 0]
    chances = voices.scorer.merge_chances(graph.cosines[:, 0], groups, groups.take(others))

    def refuses(one: Cluster, other: Cluster) -> bool:
        singer = other.singer
        return singer is not None and (
            one.singer is not None or any(singer.id in ruled_out(part) for part in one.members)
        )

    pairs = {}
    for n in np.flatnonzero(answers.is_possible(chances)).tolist():
        other = int(others[n])
        if not refuses(clusters[n], clusters[other]) and not refuses(clusters[other], clusters[n]):
            pairs[min(n, other), max(n, other)] = float(chances[n])
    proposals = (Proposal(clusters[a], clusters[b], chance) for (a, b), chance in pairs.items())
    return tuple(sorted(proposals, key=lambda proposal: -proposal.chance))
