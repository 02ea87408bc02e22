"""Clustering a library, and the decisions that a person makes of whole clusters.

No decision refers to a cluster. Work on unnamed clusters makes unnamed singers, so that it lasts.
"""

import threading
from collections.abc import Sequence

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions import naming
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.decisions.history import History
from vocalorg.library.decisions.singers import merge
from vocalorg.library.decisions.unheard import name_unheard
from vocalorg.library.model.names import tidy_name
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import Part, Singer, State
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.results import Cluster, Grouping
from vocalorg.library.recognition.review.assessment import Assessor
from vocalorg.library.recognition.search import Search
from vocalorg.library.recognition.voices import VoiceKeeper
from vocalorg.library.storage.store import Store
from vocalorg.matching.space import GRAINS
from vocalorg.wording import counted

VOICE_CHECK_PARTS = 20
"""How many of a cluster's most typical members are compared with a singer before it takes their name."""


class DifferentVoiceError(VocalorgError):
    """A cluster was about to get the name of a singer whom none of its typical members sounds like."""

    def __init__(self, singer: Singer) -> None:
        self.singer = singer
        super().__init__(
            f"This cluster does not sound like “{singer.label}”. Listen to both before joining them."
        )


class Clusters:
    """Finds clusters, and turns what a person does with them into decisions about their members."""

    def __init__(
        self, store: Store, history: History, keeper: VoiceKeeper, search: Search, assessor: Assessor
    ) -> None:
        self._store, self._history, self._keeper, self._search = store, history, keeper, search
        self._assessor = assessor
        self._lock = threading.Lock()

    def find(self, *, count: int | None = None, grain: int = 0, control: Control | None = None) -> Grouping:
        """Cluster every part, and work out suggestions.

        With a `count` every part is placed. Otherwise `grain`, one of `GRAINS`, makes the method's own
        choice coarser or finer.
        """
        from vocalorg.library.recognition.clusters.cluster_summary import summarise

        if (count is not None and count < 1) or grain not in GRAINS:
            raise VocalorgError(f"Ask for one cluster or more, and a grain from {GRAINS[0]} to {GRAINS[-1]}.")
        checkpoint = (control or Control()).checkpoint
        with self._lock:
            voices = self._keeper.current()
            if not voices.parts:
                return Grouping(snapshot=voices.snapshot, grain=grain)
            clustering = voices.scorer.cluster(
                voices.constraints, count=count, grain=grain, checkpoint=checkpoint
            )
            if count is not None and (made := int(clustering.labels.max()) + 1) > count:
                needed = counted(made, "cluster")
                raise VocalorgError(f"The names given so far need {needed}. Ask for that many or more.")
            checkpoint()
            assessment = self._assessor.assess(voices)
            return summarise(assessment, clustering, place_all=count is not None, grain=grain)

    def name(
        self, cluster: Cluster, singer: Singer | str, *, replace: bool = False, check_voice: bool = False
    ) -> int:
        """Name the members that are neither doubtful nor decided, as unheard. Return how many got the name.

        With `replace`, the name also takes the place of other unheard names. With `check_voice`,
        `DifferentVoiceError` is raised if the singer's voice is known and the cluster is unlike it.
        """
        if check_voice:
            self._check_voice(cluster, singer)
        with self._history.edit() as edit:
            bound = _bound(edit, cluster)
            typical = cluster.members[: cluster.sure]
            replaced = _unheard(edit, typical) if replace else []
            renamed = 0
            if bound and not bound.name:
                renamed = sum(bool(part.names) for part in _current(edit, cluster.members))
                if isinstance(singer, str) and not edit.snapshot.singer_called(singer):
                    label = tidy_name(singer)
                    edit.change_singer(bound, name=label)
                    singer = bound
                else:
                    singer = edit.singer(singer)
                    label = singer.label
                    merge(edit, bound, singer)
            elif replaced or _undecided(edit, typical, None):
                singer = edit.singer(singer)
                label = singer.label
                renamed = name_unheard(
                    edit, [part for part in replaced if not _ruled_out(part, singer)], singer
                )
            else:
                return 0
            named = renamed + _accept(edit, typical, singer)
            edit.label = f"Name {counted(named, 'part')} of a cluster “{label}”"
        return named

    def _check_voice(self, cluster: Cluster, singer: Singer | str) -> None:
        snapshot = self._store.snapshot()
        known = snapshot.singer_called(singer) if isinstance(singer, str) else singer
        if known is None or not self._search.has_profile(known):
            return
        if cluster.singer and cluster.singer.id == known.id:
            return
        typical = cluster.members[: min(cluster.sure, VOICE_CHECK_PARTS)]
        if max(self._search.verify(known, typical)) < answers.UNLIKELY:
            raise DifferentVoiceError(known)

    def merge(self, clusters: Sequence[Cluster]) -> None:
        """Say that clusters are one singer. Refused if people gave them different names."""
        with self._history.edit() as edit:
            singers = {singer.id: singer for cluster in clusters if (singer := _bound(edit, cluster))}
            named = [singer for singer in singers.values() if singer.name]
            if len(named) > 1:
                raise VocalorgError(
                    f"These clusters are named “{named[0].label}” and “{named[1].label}”. If they are one "
                    "person, merge the two singers."
                )
            target = next(iter(named or singers.values()), None) or edit.new_singer(None)
            for other in singers.values():
                merge(edit, other, target)
            for cluster in clusters:
                _gather(edit, cluster, target)
            edit.label = f"Merge {counted(len(clusters), 'cluster')}"

    def keep_apart(self, first: Cluster, second: Cluster) -> None:
        """Say that two clusters are different singers."""
        with self._history.edit() as edit:
            for cluster in (first, second):
                _settle(edit, cluster)
            edit.label = "Keep two clusters apart"

    def move(self, parts: Sequence[Part], *, to: Cluster | None, out_of: Cluster | None = None) -> None:
        """Put parts in another cluster or, with None, in a new one of their own.

        Give the cluster that they come `out_of`, or its other members may follow them. One part that is
        moved to a named cluster is confirmed; any other move is stored as unheard.
        """
        with self._history.edit() as edit:
            if out_of and _leaves_some(out_of, parts):
                _settle(edit, out_of, without=parts)
            singer = _settle(edit, to, without=parts) if to else edit.new_singer(None)
            give_name = naming.name if len(parts) == 1 and singer.name else name_unheard
            give_name(edit, parts, singer)
            edit.label = f"Move {counted(len(parts), 'part')} to “{singer.label}”"

    def split(self, cluster: Cluster, parts: Sequence[Part]) -> None:
        """Make some members a cluster of their own."""
        with self._history.edit() as edit:
            _settle(edit, cluster, without=_some_of(cluster, parts))
            name_unheard(edit, parts, edit.new_singer(None))
            edit.label = f"Split {counted(len(parts), 'part')} off a cluster"

    def take_out(self, cluster: Cluster, parts: Sequence[Part]) -> None:
        """Say that some members are not this cluster's singer."""
        with self._history.edit() as edit:
            naming.reject(edit, parts, _settle(edit, cluster, without=_some_of(cluster, parts)))
            edit.label = f"Take {counted(len(parts), 'part')} out of a cluster"


def _leaves_some(cluster: Cluster, parts: Sequence[Part]) -> bool:
    return not {part.id for part in cluster.members} <= {part.id for part in parts}


def _some_of(cluster: Cluster, parts: Sequence[Part]) -> Sequence[Part]:
    if not parts or not _leaves_some(cluster, parts):
        raise VocalorgError("Choose some of the cluster's members, but not all of them.")
    return parts


def _current(edit: Edit, parts: Sequence[Part]) -> list[Part]:
    """The parts as they are now, since a cluster on screen may be older than the last decision."""
    return [now for part in parts if (now := edit.snapshot.part(part.id)) and now.end == part.end]


def _bound(edit: Edit, cluster: Cluster) -> Singer | None:
    if cluster.singer and cluster.singer.id in edit.snapshot.singers:
        return edit.snapshot.singers[cluster.singer.id]
    # It may have been named or merged since it was computed.
    earlier = {part.id: part.names for part in cluster.members}
    fresh = [p for p in _current(edit, cluster.members[:1]) if len(p.names) == 1 and p.names != earlier[p.id]]
    return edit.snapshot.singers[fresh[0].names[0].singer or 0] if fresh else None


def _ruled_out(part: Part, singer: Singer) -> bool:
    return any(said.singer == singer.id for said in part.rejections)


def _undecided(edit: Edit, parts: Sequence[Part], singer: Singer | None) -> list[Part]:
    return [
        part for part in _current(edit, parts) if not part.names and not (singer and _ruled_out(part, singer))
    ]


def _unheard(edit: Edit, parts: Sequence[Part]) -> list[Part]:
    """Return the parts that have names, none of which is confirmed or imported."""
    return [part for part in _current(edit, parts) if {name.state for name in part.names} == {State.ACCEPTED}]


def _accept(edit: Edit, parts: Sequence[Part], singer: Singer) -> int:
    return naming.name(edit, _undecided(edit, parts, singer), singer, State.ACCEPTED, also=True)


def _gather(edit: Edit, cluster: Cluster, singer: Singer, without: Sequence[Part] = ()) -> None:
    """Bind a cluster's members to a singer, but not the doubtful: any name given later would reach them."""
    left_out = {part.id for part in without}
    sure, doubtful = (
        [part for part in parts if part.id not in left_out]
        for parts in (cluster.members[: cluster.sure], cluster.doubtful)
    )
    _accept(edit, sure or doubtful[:1], singer)


def _settle(edit: Edit, cluster: Cluster, without: Sequence[Part] = ()) -> Singer:
    """The cluster's singer. If it has none, its members become those of a new, unnamed one."""
    singer = _bound(edit, cluster) or edit.new_singer(None)
    if not singer.name:
        _gather(edit, cluster, singer, without)
    return singer
