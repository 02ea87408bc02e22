"""One suggestion beside a known recording of that singer, over the queue of the rest."""

from PySide6.QtWidgets import QFrame, QStackedWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import STRETCH, ElidedLabel, EmptyState, Label, TabPage, column, frame, row
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.mini_player import MiniPlayer
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Suggestion


class Card(QFrame):
    """A titled box with a small player for one part."""

    def __init__(self, playback: Playback, heading: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = ElidedLabel("", "strong")
        self.player = MiniPlayer(playback, heading.lower(), 48)
        self.setLayout(
            column(Label(heading, "heading"), self.title, self.player, margins=(12, 8, 12, 10), spacing=2)
        )


class ReviewView(TabPage):
    """The Review tab: one suggestion beside a known recording of that singer, above the queue."""

    def __init__(self, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__()
        self.question, self.reason = ElidedLabel("", "title"), ElidedLabel("", "muted")
        self.candidate, self.known = (
            Card(playback, "The voice in question"),
            Card(playback, "The known voice"),
        )
        self.queue = Table[Suggestion](
            "Suggestions, most useful first",
            [
                Column("Recording", lambda asked: words.part_cell(session.snapshot, asked.part)),
                Column("Suggested singer", lambda asked: Cell(f"{asked.singer.label}?", Tone.SUGGESTED), 190),
                Column("Match", lambda asked: words.strength_cell(asked.strength, asked.score), 110),
                Column("Why", lambda asked: Cell(asked.reason, Tone.MUTED)),
            ],
            several=False,
        )
        answers = row(
            actions.button(Command.YES, "Yes  (Y)", role="primary"),
            actions.button(Command.NO, "No  (N)"),
            actions.button(Command.SKIP, "Skip  (S)"),
            actions.button(Command.NAME, "Another name  (F2)"),
            STRETCH,
            actions.button(Command.COMPARE, "Compare  (C)"),
        )
        asking = column(
            column(self.question, self.reason, spacing=0),
            row(self.candidate, self.known, spacing=10),
            answers,
            margins=(16, 10, 16, 12),
            spacing=10,
        )
        self.empty = EmptyState(
            "check-all", "", "", actions.button(Command.CLUSTERS_TAB, "Show the clusters")
        )
        self.pages = QStackedWidget()
        self.pages.addWidget(self.empty)
        self.pages.addWidget(frame(column(frame(asking, "bar"), self.queue, spacing=0, grow=self.queue)))
        self.setLayout(column(self.pages))
