"""The singers, beside one's recordings, notes and likenesses."""

from dataclasses import dataclass, replace

from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Do
from vocalorg.gui.picks import recording_of
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import STRETCH, Empty, Line, Page, called, column, frame, row, splitter
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.rows import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Part, Recording, Singer
from vocalorg.library.recognition.search import Candidate
from vocalorg.timeline import clock

Work = Part | Recording
"""A whole recording where the singer was named in no one part of it."""


@dataclass(frozen=True)
class Repertoire:
    singer: Singer
    recordings: int
    seconds: float
    works: list[Work]


def length_of(work: Work) -> float:
    return work.length if isinstance(work, Part) else work.duration


class SingersView(Page):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.list = Table[Repertoire](
            "Singers",
            [
                Column("Singer", lambda r: Cell(r.singer.label, Tone.TEXT if r.singer.name else Tone.MUTED)),
                Column("Recordings", lambda r: Cell(f"{r.recordings:,}", Tone.MUTED), 92, right=True),
                Column("Time", lambda r: Cell(words.duration(r.seconds), Tone.MUTED), 86, right=True),
            ],
            several=False,
            empty="No singer has that name.",
        )
        self.list.allow_sorting(0)
        self.list.setMinimumWidth(280)
        self.title, self.summary = Line("", "title"), Line("", "muted")
        self.works = Table[Work](
            "This singer's recordings",
            [
                Column("Recording", self._work),
                Column("State", self._state, 124),
                Column("Length", lambda work: Cell(clock(length_of(work)), Tone.MUTED), 66, right=True),
            ],
            role="boxed",
            empty="This singer's recordings are in a folder that was removed.",
        )
        self.works.setDragEnabled(True)
        self.alike = Table[Candidate](
            "Singers who sound most alike",
            [
                Column("Sounds most like", lambda other: Cell(other.singer.label)),
                Column("Likeness", lambda other: words.strength_cell(other.strength, other.score), 96),
            ],
            several=False,
            role="boxed",
            empty="No other singer to compare with.",
        )
        self.notes = called(QPlainTextEdit(tabChangesFocus=True), "Notes on this singer")
        self.notes.setPlaceholderText("Notes: dates, places, other spellings…")
        tools = row(
            actions.button(Do.RENAME, "Rename…"),
            actions.button(Do.MERGE_SINGERS, "Merge…"),
            actions.button(Do.VERIFY),
            STRETCH,
            actions.button(Do.FORGET_SINGER, "Forget…"),
        )
        side = frame(column(self.notes, self.alike, spacing=10))
        side.setMinimumWidth(210)
        self.works.setMinimumWidth(320)
        body = row(self.works, side, spacing=10)
        body.setStretch(0, 5)
        body.setStretch(1, 3)
        head = column(self.title, self.summary, spacing=0)
        self.detail = frame(column(head, tools, body, margins=(16, 10, 16, 12), spacing=10, grow=body))
        self.pages = QStackedWidget()
        self.pages.addWidget(
            Empty(
                "account-music-outline",
                "No singers yet",
                "A singer appears here once you name a cluster or a recording.",
                actions.button(Do.CLUSTERS_TAB, "Show the clusters", role="primary"),
                actions.button(Do.IMPORT),
            )
        )
        self.pages.addWidget(splitter("singers", (self.list, 360, 0), (self.detail, 700, 1)))
        self.setLayout(column(self.pages))

    def _work(self, work: Work) -> Cell:
        return (
            words.part_cell(self._session.snapshot, work)
            if isinstance(work, Part)
            else Cell(words.title(work))
        )

    def _state(self, work: Work) -> Cell:
        snapshot = self._session.snapshot
        if isinstance(work, Recording) and work.parts:
            return Cell("Somewhere in it", Tone.MUTED, "help-circle-outline")
        who = words.who(
            snapshot,
            None,
            snapshot.part(work.id) if isinstance(work, Part) else recording_of(snapshot, work),
        )
        return replace(who, text=who.tip, tone=Tone.MUTED)
