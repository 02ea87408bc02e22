"""Searching the clusters by their names and by their members' files."""

from dataclasses import dataclass

from vocalorg.gui import words
from vocalorg.library import Cluster, Grouping, PartId


@dataclass(frozen=True)
class ClusterHits:
    """The rows of the cluster list that match a search, and the parts whose files match it."""

    grouping: Grouping
    search: str
    rows: list[Cluster | None]
    """None is the row for the parts that are in no cluster."""
    parts: frozenset[PartId]


def search_clusters(grouping: Grouping, search: str) -> ClusterHits:
    """Find what holds every word of a folded search. This reads every recording, so run it on a worker."""
    snapshot, wanted = grouping.snapshot, search.split()

    def matches(text: str) -> bool:
        return all(word in text for word in wanted)

    parts = frozenset(
        part.id
        for recording in snapshot.recordings.values()
        if any(matches(words.searchable(path, recording)) for path in recording.paths)
        for part in recording.parts
    )
    rows: list[Cluster | None] = [
        cluster
        for cluster in grouping.clusters
        if matches(words.folded(words.cluster_title(snapshot, cluster)))
        or any(part.id in parts for part in cluster.members)
    ]
    if any(part.id in parts for part in grouping.alone):
        rows.append(None)
    return ClusterHits(grouping, search, rows, parts)
