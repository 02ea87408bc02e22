"""One suggestion beside a known recording of that singer, over the queue of the rest."""

from PySide6.QtWidgets import QFrame, QStackedWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Do
from vocalorg.gui.listening import Listening
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import STRETCH, Empty, Label, Line, Page, column, frame, row
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.mini_player import MiniPlayer
from vocalorg.gui.widgets.rows import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Suggestion


class Card(QFrame):
    def __init__(self, listening: Listening, heading: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = Line("", "strong")
        self.player = MiniPlayer(listening, heading.lower(), 48)
        self.setLayout(
            column(Label(heading, "heading"), self.title, self.player, margins=(12, 8, 12, 10), spacing=2)
        )


class ReviewView(Page):
    def __init__(self, session: Session, actions: Actions, listening: Listening) -> None:
        super().__init__()
        self.question, self.reason = Line("", "title"), Line("", "muted")
        self.candidate, self.known = (
            Card(listening, "The voice in question"),
            Card(listening, "The known voice"),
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
            actions.button(Do.YES, "Yes  (Y)", role="primary"),
            actions.button(Do.NO, "No  (N)"),
            actions.button(Do.SKIP, "Skip  (S)"),
            actions.button(Do.NAME, "Another name  (F2)"),
            STRETCH,
            actions.button(Do.COMPARE, "Compare  (C)"),
        )
        asking = column(
            column(self.question, self.reason, spacing=0),
            row(self.candidate, self.known, spacing=10),
            answers,
            margins=(16, 10, 16, 12),
            spacing=10,
        )
        self.empty = Empty("check-all", "", "", actions.button(Do.CLUSTERS_TAB, "Show the clusters"))
        self.pages = QStackedWidget()
        self.pages.addWidget(self.empty)
        self.pages.addWidget(frame(column(frame(asking, "bar"), self.queue, spacing=0, grow=self.queue)))
        self.setLayout(column(self.pages))
