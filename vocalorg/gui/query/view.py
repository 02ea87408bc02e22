"""The query panel: a dropped clip, who it probably is, and the recordings that sound like it."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QSizePolicy

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.playback import Playback
from vocalorg.gui.query.query import Query
from vocalorg.gui.selection import Selectable
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    IconWidget,
    Label,
    accessible,
    button,
    column,
    frame,
    row,
    tool,
)
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.mini_player import MiniPlayer
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import DraggedRows, Table
from vocalorg.library.recognition.findings import CloseSinger, Match


def _singer_cell(close: CloseSinger) -> Cell:
    label = close.candidate.singer.label
    return Cell(label, icon="ear-hearing", icon_tone=Tone.ACCENT, tip=f"Hear the clip, then {label}")


class QueryView(QFrame):
    """The query panel: a drop target while it is idle, and otherwise a query's clip, verdict and results."""

    rows_dropped = Signal(object)
    closed = Signal()
    naming_wanted = Signal()
    comparison_wanted = Signal(object)
    """Emitted with the part to hear after the clip, or with None for the chosen result."""
    expanded = Signal(bool)

    def __init__(self, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__()
        self._session = session
        self.query: Query | None = None
        self.setAcceptDrops(True)
        self.setAccessibleName("Find a voice")
        self._invitation = frame(
            column(
                row(
                    STRETCH,
                    IconWidget("account-search-outline", Tone.ACCENT, 22),
                    Label("Who is this?", "strong"),
                    STRETCH,
                ),
                Label("Drop a clip or a row here", "muted", centred=True),
                margins=10,
                spacing=2,
            ),
            "drop",
        )
        self._idle = frame(column(self._invitation, margins=10))

        self.title = ElidedLabel("", "strong", middle=True)
        self.choice = accessible(QComboBox(), "Files and voices asked about")
        self.choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.player = MiniPlayer(playback, "the query", 34)
        self.verdict, self.detail = ElidedLabel("", "title"), Label("", "muted", wrap=True)
        self.results = Table[Match](
            "Recordings that sound like it, closest first",
            [
                Column("", self._result),
                Column("", self._strength, 92),
            ],
            lines=2,
        )
        self.results.setDragEnabled(True)
        self.results.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.results.setMinimumHeight(90)
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.singers = Table[CloseSinger](
            "The closest named singers. Choose one to hear them after the clip",
            [
                Column("", _singer_cell),
                Column("", lambda it: words.strength_cell(it.candidate.strength, it.candidate.score), 92),
            ],
            several=False,
        )
        self.singers.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.singers.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.singers.clicked, self.singers.opened):
            signal.connect(self._hear_singer)
        invitation = row(Label("Hear the closest singers", "heading"), margins=(12, 3, 8, 3))
        self._closest = frame(column(invitation, self.singers, margins=(0, 0, 0, 1), spacing=0), "bar")
        compare = tool("compare-horizontal", "Hear the clip, then this result  (C)", self._hear_result)
        save = tool("content-save-outline", "Save the answer", lambda: None)
        save.setMenu(actions.fill(QMenu(save), (Command.SAVE_REPORT, Command.SAVE_MATCHES)))
        save.setPopupMode(save.ToolButtonPopupMode.InstantPopup)
        save.setStyleSheet("::menu-indicator { image: none; }")
        self.name = button("Name…", self.naming_wanted.emit, role="link")
        self.name.setToolTip("Name the results marked right or, with none marked, those selected")
        head = column(
            row(self.title, self.choice, tool("close", "Close the query", self.closed.emit)),
            self.player,
            self.verdict,
            self.detail,
            margins=(12, 6, 8, 8),
            spacing=3,
        )
        tools = row(
            compare,
            actions.tool(Command.RIGHT, 16),
            actions.tool(Command.WRONG, 16),
            save,
            STRETCH,
            self.name,
            margins=(8, 2, 8, 2),
            spacing=2,
        )
        self._busy = frame(
            column(frame(head, "bar"), self._closest, self.results, tools, spacing=0, grow=self.results)
        )
        self.setLayout(column(self._idle, self._busy, spacing=0))
        self.expand(False)

    def expand(self, wanted: bool) -> None:
        if self._busy.isVisibleTo(self) != wanted:
            self._busy.setVisible(wanted)
            self._idle.setVisible(not wanted)
            self.setMaximumHeight(1 << 20 if wanted else self._idle.sizeHint().height())
            self.expanded.emit(wanted)

    def show_closest(self, closest: Sequence[CloseSinger]) -> None:
        """List the singers who are offered for comparing by ear."""
        self.singers.show_rows(closest)
        self.singers.setFixedHeight(sum(map(self.singers.rowHeight, range(len(closest)))))
        self._closest.setVisible(bool(closest))

    def _hear_singer(self) -> None:
        if close := self.singers.current:
            self.comparison_wanted.emit(close.sample)

    def _hear_result(self) -> None:
        self.comparison_wanted.emit(None)

    def _strength(self, match: Match) -> Cell:
        if self.query and self.query.marks.get(match.part.id, (match, True))[1] is False:
            return Cell("Rejected", Tone.MUTED, "close-circle-outline")
        return words.strength_cell(match.strength, match.chance)

    def _result(self, match: Match) -> Cell:
        snapshot = self._session.snapshot
        who = words.who(snapshot, self._session.grouping, snapshot.part(match.part.id))
        below = who.text or "Unnamed"
        if match.same_performance:
            below = f"The same performance · {below}"
        cell = replace(words.part_cell(snapshot, match.part), below=below)
        if self.query and (mark := self.query.marks.get(match.part.id)):
            icon, tone = ("thumb-up", Tone.GOOD) if mark[1] else ("thumb-down", Tone.BAD)
            return replace(
                cell, badge=icon, badge_tone=tone, tip="Marked right" if mark[1] else "Marked wrong"
            )
        return cell

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(self._dragged(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        if selected := self._dragged(event):
            event.accept()
            self.rows_dropped.emit(selected)

    def _dragged(self, event: QDropEvent) -> list[Selectable]:
        dragged = event.mimeData()
        items = dragged.items if isinstance(dragged, DraggedRows) else ()
        return [
            item.part if isinstance(item, Match) else item
            for item in items
            if isinstance(item, Match | Selectable)
        ]
