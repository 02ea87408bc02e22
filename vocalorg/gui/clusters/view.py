"""The list of clusters, beside one's members and the map."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QComboBox, QStackedWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import (
    STRETCH,
    Banner,
    ElidedLabel,
    EmptyState,
    Label,
    TabPage,
    accessible,
    button,
    column,
    frame,
    row,
    slider,
    splitter,
    tool,
)
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.fields import NameField
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Cluster, Part, State, Strength
from vocalorg.library.model.records import PartId
from vocalorg.library.recognition.answers import strength_of
from vocalorg.matching.space import GRAINS
from vocalorg.wording import counted, percent

if TYPE_CHECKING:
    from vocalorg.gui.clusters.map import VoiceMap

ALONE = "Not in a cluster"


class ClustersView(TabPage):
    """The Clusters tab: the list of clusters, the members of the selected one, and the map.

    In the list, None is the row for the parts that are in no cluster.
    """

    suggestion_accepted = Signal()
    proposal_answered = Signal(bool)
    curve_wanted = Signal()
    map_made = Signal(object)

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.map: VoiceMap | None = None
        self.cluster: Cluster | None = None
        self.proposed: dict[int, Cluster] = {}
        """For a cluster's number, the other that is possibly the same singer."""
        self.heard: PartId | None = None
        self._places: dict[int, int] = {}

        self.list = Table[Cluster | None]("Clusters", [Column("", self._cluster)], lines=2, role="side")
        self.list.setDragEnabled(True)
        self.list.setAcceptDrops(True)
        self.count = ElidedLabel("", "heading")
        self.grain = slider("Coarser or finer clusters", GRAINS[0], GRAINS[-1])
        self.grain.setToolTip("Fewer, larger clusters or more, smaller ones  ( [ and ] )")
        self.why = tool("chart-bell-curve-cumulative", "Why this many clusters?", self.curve_wanted.emit)
        side = column(
            row(self.count, self.why, margins=(10, 4, 4, 2)),
            self.list,
            row(Label("Coarser", "muted"), self.grain, Label("Finer", "muted"), margins=(10, 6, 10, 6)),
            spacing=0,
        )

        self.title, self.summary = ElidedLabel("", "title"), ElidedLabel("", "muted")
        self.name = NameField(session.names, session.names_spelled)
        self.name.setPlaceholderText("Who is singing?")

        self.naming = frame(row(self.name, button("Name", self.name.submit, role="primary")))
        self.suggestion = Banner(
            "help-circle-outline", button("Accept", self.suggestion_accepted.emit, role="link")
        )
        self.proposal = Banner(
            "call-merge",
            actions.button(Command.COMPARE, "Compare", role="link"),
            button("Merge", lambda: self.proposal_answered.emit(True), role="link"),
            button("Keep apart", lambda: self.proposal_answered.emit(False), role="link"),
            below=True,
        )
        self.one_folder = Banner("cassette", warning=True)
        self.members = Table[Part](
            "Members, most typical first",
            [
                Column("Recording", self._member),
                Column("Singer", self._who),
                Column("Fit", self._fit, 108),
            ],
        )
        self.members.setDragEnabled(True)
        titles = column(self.title, self.summary, spacing=0)
        head = column(
            row(titles, actions.button(Command.HEAR, "Hear  (H)"), grow=titles),
            *(self.naming, self.suggestion, self.proposal, self.one_folder),
            margins=(12, 8, 12, 6),
        )
        tools = row(
            actions.button(Command.MERGE, "Merge", role="link"),
            actions.button(Command.SPLIT, "Split off", role="link"),
            actions.button(Command.TAKE_OUT, "Take out", role="link"),
            STRETCH,
            margins=(6, 3, 6, 4),
        )
        middle = frame(column(head, self.members, tools, spacing=0, grow=self.members), "paper")
        middle.setMinimumWidth(340)

        self.colouring = accessible(QComboBox(), "Colour the map by")
        self.colouring.addItems(["Colour by cluster", "Colour by singer"])
        self.lasso = tool("lasso", "Draw around parts to choose them  (or hold Shift)", lambda: None)
        self.lasso.setCheckable(True)
        self._fit_map = tool("fit-to-screen-outline", "Show the whole map", lambda: None)
        self._map_place = QStackedWidget()
        self._map_place.addWidget(Label("Drawing the map…", "muted", centred=True))
        self._map_place.setMinimumSize(QSize(200, 120))
        right = column(
            row(self.colouring, STRETCH, self.lasso, self._fit_map, margins=6, spacing=2),
            self._map_place,
            spacing=0,
        )

        self.empty = EmptyState("account-group-outline", "", "")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(
            splitter(
                "cluster panes", (frame(side), 220, 0), (middle, 560, 1), (frame(right, "paper"), 286, 1)
            )
        )
        self.setLayout(column(self._pages))

    def show_empty(self, title: str, advice: str) -> None:
        """Show a message in place of the clusters."""
        self.empty.title.setText(title)
        self.empty.advice.setText(advice)
        self._pages.setCurrentIndex(0)

    def show_clusters(self) -> None:
        self._pages.setCurrentIndex(1)

    @property
    def typing_name(self) -> bool:
        """Whether the keyboard is in the name field, even while another window is in front."""
        return self.window().focusWidget() is self.name and self.name.isVisible()

    def set_cluster(self, cluster: Cluster | None) -> None:
        self.cluster = cluster
        self._places = {id(part): n for n, part in enumerate(cluster.members)} if cluster else {}
        self.members.setColumnHidden(2, cluster is None)

    def show_map(self) -> "VoiceMap":
        """Return the map, which is made on first use because its imports are slow."""
        if self.map is None:
            from vocalorg.gui.clusters.map import VoiceMap

            self.map = made = VoiceMap(self._map_label, self._describe)
            self._map_place.addWidget(self.map)
            self._map_place.setCurrentWidget(self.map)
            self.colouring.currentIndexChanged.connect(lambda n: made.colour_by_singer(n == 1))
            self.map.colour_by_singer(self.colouring.currentIndex() == 1)
            self.lasso.toggled.connect(lambda on: setattr(self.map, "lasso_mode", on))
            self._fit_map.clicked.connect(made.fit)
            self.map_made.emit(self.map)
        return self.map

    def _map_label(self, cluster: Cluster) -> str:
        singer = words.singer_of(self._session.snapshot, cluster)
        return singer.label if singer else str(cluster.number)

    def _describe(self, part: Part) -> str:
        snapshot, grouping = self._session.snapshot, self._session.grouping
        cluster = grouping.cluster_of.get(part.id) if grouping else None
        where = f"Cluster {cluster.number}" if cluster else ALONE
        return "\n".join(filter(None, (words.part_title(snapshot, part), self._who(part).text, where)))

    def _cluster(self, cluster: Cluster | None) -> Cell:
        snapshot, grouping = self._session.snapshot, self._session.grouping
        if cluster is None:
            return Cell(
                ALONE, Tone.MUTED, dot=0, below=counted(len(grouping.alone) if grouping else 0, "part")
            )
        singer, size = words.singer_of(snapshot, cluster), len(cluster.members)
        below = counted(size, "part") + (f" · {words.COHESIONS[cluster.strength]}" if size > 1 else "")
        cell = Cell(words.cluster_title(snapshot, cluster), dot=cluster.number, below=below)
        if singer and singer.name:
            checked = all(
                part.names and words.weakest_state(part.names) is not State.ACCEPTED
                for part in cluster.members
            )
            look = words.STATES[State.CONFIRMED if checked else State.ACCEPTED]
            tip = "" if checked else "Some of its members are still unheard"
            return replace(cell, badge=look.icon, badge_tone=look.icon_tone, tip=tip)
        if cluster.suggested:
            cell = replace(cell, text=f"{cluster.suggested.label}?", tone=Tone.SUGGESTED)
        if other := self.proposed.get(cluster.number):
            tip = f"Possibly the same singer as {words.cluster_title(snapshot, other)}"
            cell = replace(cell, badge="call-merge", badge_tone=Tone.ACCENT, tip=tip)
        return cell

    def _member(self, part: Part) -> Cell:
        cell = words.part_cell(self._session.snapshot, part)
        return replace(cell, badge="volume-high", badge_tone=Tone.ACCENT) if part.id == self.heard else cell

    def _who(self, part: Part) -> Cell:
        snapshot = self._session.snapshot
        return words.who(snapshot, self._session.grouping, snapshot.part(part.id))

    def _fit(self, part: Part) -> Cell:
        if self.cluster is None or (place := self._places.get(id(part))) is None:
            return Cell()
        chance = self.cluster.typicality[place]
        tip = f"It is {percent(chance)} likely to have the same singer as the other members."
        if place >= self.cluster.sure:
            return Cell("Doubtful", Tone.WARNING, bar=chance, tip=tip)
        typical = strength_of(chance) is Strength.STRONG
        return Cell("Typical" if typical else "Included", Tone.MUTED, bar=chance, tip=tip)
