"""Keeps the Clusters tab on the latest grouping, and follows what is chosen in it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSignalBlocker, Qt

from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.clusters.map_layout import MapLayout, lay_out_map
from vocalorg.gui.clusters.search import ClusterHits, search_clusters
from vocalorg.gui.clusters.view import ALONE, ClustersView
from vocalorg.gui.naming import SELECTION_MENU
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import LIST_JOB, Session
from vocalorg.gui.widgets.prompts import pop_up
from vocalorg.gui.widgets.slow_imports import load_mapping
from vocalorg.gui.words import folded
from vocalorg.library import Cluster, Control, Grouping, Library, Part, Status
from vocalorg.wording import counted

if TYPE_CHECKING:
    from vocalorg.gui.clusters.map import VoiceMap

HEARD = 3
"""The Hear command plays this many typical members, and then this many doubtful ones."""
MEMBER_MENU = (Command.SPLIT, Command.TAKE_OUT, None, *SELECTION_MENU)


class ClustersController(QObject):
    """Shows the latest clusters, follows the selection among them, and plays their members."""

    def __init__(self, view: ClustersView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._session, self._actions, self._playback = view, session, actions, playback
        self._shown: Grouping | None = None
        self._map_layout: MapLayout | None = None
        self._search = ""
        self._hits: ClusterHits | None = None
        self.lassoed: Sequence[Part] = ()
        session.opened.connect(self._clear)
        session.changed.connect(self._refresh)
        session.grouped.connect(lambda: session.run(Lane.MAP, lambda *_: load_mapping()))
        view.shown.connect(self._enter)
        view.name.focus_lost.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        view.list.selection_changed.connect(self._choose_cluster)
        view.list.opened.connect(actions[Command.NAME].trigger)
        view.list.menu_wanted.connect(
            lambda at: pop_up(view, actions, (Command.HEAR, Command.NAME, Command.MERGE, Command.EXPORT), at)
        )
        view.members.selection_changed.connect(self._publish_selection)
        view.members.opened.connect(playback.play)
        view.members.menu_wanted.connect(lambda at: pop_up(view, actions, MEMBER_MENU, at))
        view.grain.valueChanged.connect(session.set_grain)
        view.curve_wanted.connect(self._show_curve)
        view.map_made.connect(self._connect)
        playback.sampling.connect(self._follow_sample)
        playback.changed.connect(self._mark_heard)
        actions.bind(Command.HEAR, self._hear, lambda: view.isVisible() and len(view.members))
        actions.bind(Command.COMPARE, self._compare, lambda: view.isVisible() and self._other())
        actions.bind(Command.COARSER, lambda: view.grain.setValue(view.grain.value() - 1), view.isVisible)
        actions.bind(Command.FINER, lambda: view.grain.setValue(view.grain.value() + 1), view.isVisible)

    def _connect(self, voice_map: "VoiceMap") -> None:
        voice_map.clicked.connect(self._hear_part)
        voice_map.lassoed.connect(self._lasso)
        voice_map.menu_wanted.connect(lambda at: pop_up(self._view, self._actions, MEMBER_MENU, at))

    def search(self, text: str) -> None:
        self._search = folded(text.strip())
        self._refresh(reorder=True)

    def select_search_hits(self) -> None:
        """Select the members of the shown cluster whose files match the search."""
        if self._view.isVisible() and self._search and self._hits and self._hits.parts:
            self._view.members.select([part.packed for part in self._hits.parts])

    def _clear(self) -> None:
        self._shown = self._map_layout = self._hits = None
        self.lassoed = ()
        with QSignalBlocker(self._view.grain):
            self._view.grain.setValue(0)
        self._view.set_cluster(None)
        self._view.list.show_rows([])
        self._view.members.show_rows([])

    def _enter(self) -> None:
        self._refresh(reorder=True)
        self._publish_selection()

    def _refresh(self, *, reorder: bool = False) -> None:
        view, grouping = self._view, self._session.grouping
        if not view.isVisible():
            return
        if grouping is None or not len(grouping.numbers):
            if grouping is None or self._session.snapshot.statuses[Status.PENDING]:
                view.show_empty(
                    "Listening for similar voices…", "Clusters appear here as recordings are analysed."
                )
            else:
                view.show_empty(
                    "No singing was found", "Add a folder of songs, and similar voices gather here."
                )
            view.list.show_rows([])
            view.members.show_rows([])
            return
        view.show_clusters()
        if view.typing_name:  # the name must go to the cluster that the person was looking at
            return
        hits = self._hits
        if self._search and not (hits and hits.grouping is grouping and hits.search == self._search):
            self._find_hits(grouping)
        elif reorder or grouping is not self._shown:
            regrained = self._shown is None or self._shown.grain != grouping.grain
            self._shown = grouping
            self._show_list(grouping, steady=not (reorder or regrained))
            self._draw(grouping)
        stale = (grouping.snapshot, grouping.grain) != (self._session.snapshot, self._session.grain)
        count = counted(len(grouping.clusters), "cluster")
        view.count.setText(f"{count} · updating…" if stale else count)
        self._show_head()
        view.list.viewport().update()
        view.members.viewport().update()

    def _find_hits(self, grouping: Grouping) -> None:
        search = self._search

        def done(hits: ClusterHits) -> None:
            new_search = self._hits is None or self._hits.search != search
            self._hits = hits
            self._refresh(reorder=new_search or grouping is self._shown)

        self._session.run(Lane.LISTS, lambda *_: search_clusters(grouping, search), done, key=LIST_JOB)

    def _show_list(self, grouping: Grouping, *, steady: bool) -> None:
        view = self._view
        view.proposed = {}
        for proposal in reversed(grouping.proposals):
            view.proposed |= {proposal.first.number: proposal.second, proposal.second.number: proposal.first}
        rows: list[Cluster | None] = [*grouping.clusters, *([None] if grouping.alone else [])]
        if self._search and self._hits:
            rows = self._hits.rows
        numbers = [cluster.number if cluster else 0 for cluster in rows]
        view.why.setEnabled(grouping.curve is not None)
        view.list.empty = "No cluster has that name, or a file that matches it."
        followed, place = view.cluster, view.list.currentIndex().row()
        successor = _successor(followed, grouping) if followed else None
        if followed and successor and successor != followed.number:
            # The joined cluster takes this row, so that Down still leads to the next cluster to be named.
            view.list.hand_over_row(followed.number, to=successor)
        view.list.show_rows(rows, numbers, steady=steady)
        if not view.list.count_selected:
            view.list.select([] if successor is None else [successor], quietly=True)
            if not view.list.count_selected:
                view.list.select_row(place, quietly=True)
            if not self.lassoed:
                self._choose_cluster()
                return
        before = view.members.count_selected
        self._show_members(steady=steady and (followed is None or successor == followed.number))
        if view.members.count_selected != before:
            self._publish_selection()
        elif self._session.group:  # the waveform stays on what the person may be working on
            self._session.group = view.members.rows.items

    def _draw(self, grouping: Grouping) -> None:
        earlier = self._map_layout

        def work(_: Library, __: Control) -> MapLayout:
            load_mapping()
            return lay_out_map(grouping, earlier)

        def done(map_layout: MapLayout) -> None:
            self._map_layout = map_layout
            self._view.show_map().show_layout(map_layout)
            self._show_on_map()

        if not earlier or earlier.grouping is not grouping:
            self._session.run(Lane.MAP, work, done, key="map")

    def _choose_cluster(self) -> None:
        self.lassoed = ()
        self._view.members.select([], quietly=True)
        self._view.name.clear()
        self._show_members(steady=False)
        self._show_head()
        self._publish_selection()

    def _show_members(self, *, steady: bool) -> None:
        view = self._view
        view.set_cluster(None if self.lassoed else view.list.current)
        alone = self._shown.alone if self._shown and view.list.count_selected else ()
        parts = self.lassoed or (view.cluster.members if view.cluster else alone)
        view.members.show_rows(parts, [part.id.packed for part in parts], steady=steady)

    def _show_head(self) -> None:
        view, snapshot, cluster = self._view, self._session.snapshot, self._view.cluster
        singer = words.singer_of(snapshot, cluster) if cluster else None
        named, size = bool(singer and singer.name), counted(len(view.members), "part")
        if cluster:
            facts = [f"Cluster {cluster.number}", size] if singer else [size]
            if len(cluster.members) > 1:
                facts.append(words.COHESIONS[cluster.strength])
            if cluster.doubtful:
                facts.append(f"{len(cluster.doubtful):,} doubtful")
            view.title.setText(words.cluster_title(snapshot, cluster))
            view.summary.setText(" · ".join(facts))
        else:
            view.title.setText("Chosen on the map" if self.lassoed else ALONE)
            view.summary.setText(size if self.lassoed else f"{size} that sound like no other")
        view.naming.setVisible(bool(cluster) and not named)
        guess = cluster.suggested if cluster and not named else None
        view.suggestion.say(f"Sounds like {guess.label}." if guess else "")
        other = view.proposed.get(cluster.number) if cluster else None
        view.proposal.say(
            f"Possibly the same singer as {words.cluster_title(snapshot, other)}." if other else ""
        )
        folder = words.file_name(cluster.folder) if cluster and cluster.folder else ""
        warning = f"All from the folder “{folder}”. What they share may be the tape, and not the singer."
        view.one_folder.say(warning if folder else "")

    def _publish_selection(self) -> None:
        members = self._view.members
        self._session.select(members.selected, members.current, group=members.rows.items)
        self._show_on_map()

    def _show_on_map(self) -> None:
        if self._view.map:
            numbers = {cluster.number for cluster in self._view.list.selected if cluster and not self.lassoed}
            self._view.map.show_chosen(numbers, self._view.members.selected)

    def _lasso(self, parts: Sequence[Part]) -> None:
        if not parts or not self._shown:
            return
        if len({self._shown.cluster_of.get(part.id) for part in parts}) == 1:
            self._reveal(parts)
        else:
            self.lassoed = parts
            self._show_members(steady=False)
            self._show_head()
            self._view.members.selectAll()

    def _reveal(self, parts: Sequence[Part]) -> None:
        """Show the cluster that holds these parts, and select them in it."""
        cluster = self._shown.cluster_of.get(parts[0].id) if self._shown else None
        self._view.list.select([cluster.number if cluster else 0])
        self._view.members.select([part.id.packed for part in parts])

    def _hear_part(self, part: Part) -> None:
        self._reveal([part])
        self._playback.play_samples([part])

    def _hear(self) -> None:
        cluster, parts = self._view.cluster, self._view.members.rows.items
        if cluster:
            rest = cluster.doubtful or cluster.members[HEARD:][-1:]
            self._playback.play_samples([*cluster.members[: min(HEARD, cluster.sure)], *rest[-HEARD:]])
        else:
            self._playback.play_samples(parts[: 2 * HEARD])

    def _follow_sample(self, item: object) -> None:
        if self._view.isVisible() and isinstance(item, Part) and (cluster := self._view.cluster):
            sure = item in cluster.members[: cluster.sure]
            kind = (
                "a typical member"
                if sure
                else "a doubtful member"
                if item in cluster.members
                else "the other"
            )
            self._session.said.emit(f"Hearing {kind}: {words.part_title(self._session.snapshot, item)}")

    def _mark_heard(self) -> None:
        item = self._playback.audio.item if self._playback.audio and self._playback.playing else None
        self._view.heard = item.id if isinstance(item, Part) else None
        self._view.members.viewport().update()

    def _other(self) -> Cluster | None:
        chosen = [c for c in self._view.list.selected if c] if self._view.list.count_selected == 2 else []
        if (cluster := self._view.cluster) is None:
            return None
        return next((c for c in chosen if c is not cluster), self._view.proposed.get(cluster.number))

    def _compare(self) -> None:
        if (cluster := self._view.cluster) and (other := self._other()):
            pairs = zip(cluster.members[:2], other.members[:2])
            self._playback.play_samples([part for pair in pairs for part in pair])

    def _show_curve(self) -> None:
        if self._shown and self._shown.curve:
            from vocalorg.gui.clusters.curve import CurveDialog

            CurveDialog(self._view, self._shown.curve).open()


def _successor(cluster: Cluster, grouping: Grouping) -> int:
    """Return the number under which a cluster lives on in a newer grouping, or 0 if it has fallen apart."""
    if any(other.number == cluster.number for other in grouping.clusters):
        return cluster.number
    holders = (grouping.cluster_of.get(part.id) for part in cluster.members)
    return next((holder.number for holder in holders if holder), 0)
