"""The list of singers, beside the selected singer's recordings, notes and most similar singers."""

from dataclasses import dataclass, replace

from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.selection import recording_of
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    Label,
    TabPage,
    accessible,
    column,
    frame,
    row,
    splitter,
)
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.fields import TextField
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Part, Recording, Singer
from vocalorg.library.recognition.answers import Candidate
from vocalorg.timeline import clock

SungItem = Part | Recording
"""A part in which a singer is named, or a whole recording if they were named only somewhere in it."""


@dataclass(frozen=True)
class SingerSummary:
    """One row of the list of singers: how much a singer sings, and where."""

    singer: Singer
    recordings: int
    seconds: float
    sung_items: list[SungItem]
    has_hidden: bool
    """Whether the singer is also named in recordings whose folder was removed from the library."""


def length_of(item: SungItem) -> float:
    return item.length if isinstance(item, Part) else item.duration


class SingersView(TabPage):
    """The Singers tab: the list of singers beside the details of the selected one."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.list = Table[SingerSummary](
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
        self.title, self.summary = ElidedLabel("", "title"), ElidedLabel("", "muted")
        self.sung_items = Table[SungItem](
            "This singer's recordings",
            [
                Column("Recording", self._work),
                Column("State", self._state, 124),
                Column("Length", lambda item: Cell(clock(length_of(item)), Tone.MUTED), 66, right=True),
            ],
            role="boxed",
        )
        self.sung_items.setDragEnabled(True)
        self.alike = Table[Candidate](
            "Singers who sound most alike",
            [
                Column("Sounds most like", lambda other: Cell(other.singer.label)),
                Column("Similarity", lambda other: words.strength_cell(other.strength, other.score), 96),
            ],
            several=False,
            role="boxed",
            empty="No other singer to compare with.",
        )
        self.notes = accessible(QPlainTextEdit(tabChangesFocus=True), "Notes on this singer")
        self.notes.setPlaceholderText("Notes: dates, places, sources…")
        self.spellings, self.authority = TextField("Other spellings"), TextField("Authority link")
        self.spellings.setPlaceholderText("With semicolons between them")
        self.authority.setPlaceholderText("VIAF, ISNI, Wikidata or MusicBrainz")
        record = column(
            Label("Other spellings", "muted"),
            self.spellings,
            4,
            Label("Authority link", "muted"),
            self.authority,
            spacing=2,
        )
        tools = row(
            actions.button(Command.RENAME, "Rename…"),
            actions.button(Command.MERGE_SINGERS, "Merge…"),
            actions.button(Command.VERIFY),
            STRETCH,
            actions.button(Command.FORGET_SINGER, "Forget…"),
        )
        side = frame(column(record, self.notes, self.alike, spacing=10))
        side.setMinimumWidth(210)
        self.sung_items.setMinimumWidth(320)
        body = row(self.sung_items, side, spacing=10)
        body.setStretch(0, 5)
        body.setStretch(1, 3)
        head = column(self.title, self.summary, spacing=0)
        self.detail = frame(column(head, tools, body, margins=(16, 10, 16, 12), spacing=10, grow=body))
        self.pages = QStackedWidget()
        self.pages.addWidget(
            EmptyState(
                "account-music-outline",
                "No singers yet",
                "A singer appears here once you name a cluster or a recording.",
                actions.button(Command.CLUSTERS_TAB, "Show the clusters", role="primary"),
                actions.button(Command.IMPORT),
            )
        )
        self.pages.addWidget(splitter("singers", (self.list, 360, 0), (self.detail, 700, 1)))
        self.setLayout(column(self.pages))

    def _work(self, item: SungItem) -> Cell:
        return (
            words.part_cell(self._session.snapshot, item)
            if isinstance(item, Part)
            else Cell(words.title(item))
        )

    def _state(self, item: SungItem) -> Cell:
        snapshot = self._session.snapshot
        if isinstance(item, Recording) and item.parts:
            return Cell("Somewhere in it", Tone.MUTED, "help-circle-outline")
        who = words.who(
            snapshot,
            None,
            snapshot.part(item.id) if isinstance(item, Part) else recording_of(snapshot, item),
        )
        return replace(who, text=who.tip, tone=Tone.MUTED)
