"""The table of files, beside the folders, singers and filters that narrow it."""

import os
from dataclasses import replace

from PySide6.QtGui import QResizeEvent

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.browser.listing import FileColumn
from vocalorg.gui.browser.sidebar import SidebarRow
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import Banner, TabPage, column, frame, splitter
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Location, Recording, Status
from vocalorg.library.model.log import title_of
from vocalorg.library.model.paths import readable
from vocalorg.timeline import clock

FLEXIBLE = {FileColumn.TITLE: 150, FileColumn.SINGER: 110, FileColumn.FOLDER: 80}
"""The columns of free text, and the least width of each."""


class FileTable(Table[Location]):
    """The table of files. The columns of free text share whatever width the window gains or loses."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        header = self.horizontalHeader()
        widths = [header.sectionSize(n) for n in FLEXIBLE]
        room = sum(widths) + self.viewport().width() - header.length()
        for (n, least), width in zip(FLEXIBLE.items(), widths):
            header.resizeSection(n, max(width * room // sum(widths), least))


class BrowserView(TabPage):
    """The Library tab: the table of files beside the sidebar that narrows it."""

    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.sidebar = Table[SidebarRow](
            "Filters, folders and singers",
            [Column("", lambda sidebar_row: sidebar_row.cell)],
            several=False,
            role="side",
        )
        self.sidebar.selectable = lambda sidebar_row: sidebar_row.scope is not None
        self.sidebar.setMinimumWidth(150)
        self.table = FileTable(
            "Recordings",
            [
                Column("Title", self._title, 200),
                Column("Singer", lambda location: replace(self._who(location), tip=""), 140),
                Column("State", lambda location: Cell(self._who(location).tip, Tone.MUTED), 90),
                Column("Cluster", self._cluster, 66),
                Column("Length", self._length, 64, right=True),
                Column("Sung", self._sung, 88),
                Column("Status", self._status, 104),
                Column("Folder", self._folder, 110),
            ],
        )
        self.table.allow_sorting()
        self.table.setDragEnabled(True)
        self.table.horizontalHeader().setObjectName("recordings")
        self.problems = Banner(
            "alert-circle-outline", actions.button(Command.SAVE_PROBLEMS, role="link"), flush=True
        )
        self.next_step = Banner(
            "lightbulb-outline",
            actions.button(Command.CLUSTERS_TAB, "Show the clusters", role="link"),
            flush=True,
        )
        files = frame(column(self.problems, self.next_step, self.table, spacing=0), "paper")
        side = frame(column(self.sidebar, margins=(0, 6, 0, 0)))
        self.setLayout(column(splitter("browser", (side, 196, 0), (files, 870, 1))))

    def _recording(self, location: Location) -> Recording | None:
        return self._session.snapshot.recordings.get(location.recording or 0)

    def _title(self, location: Location) -> Cell:
        recording = self._recording(location)
        copied = recording and (recording.id in self._session.snapshot.copies or len(recording.paths) > 1)
        return Cell(
            words.title(recording, location.path),
            hint=(title_of(recording) or recording.tags.artist) if recording else "",
            badge="content-copy" if copied else "",
            tip=readable(location.path) + ("\nOne of several copies of a performance" if copied else ""),
        )

    def _who(self, location: Location) -> Cell:
        return words.who(self._session.snapshot, self._session.grouping, self._recording(location))

    def _cluster(self, location: Location) -> Cell:
        recording, grouping = self._recording(location), self._session.grouping
        if not recording or not grouping:
            return Cell()
        snapshot = self._session.snapshot
        parts = snapshot.recordings[snapshot.performance(recording.id)].parts
        numbers = sorted({c.number for part in parts if (c := grouping.cluster_of.get(part.id))})
        return Cell(", ".join(map(str, numbers)), dot=numbers[0]) if numbers else Cell()

    def _length(self, location: Location) -> Cell:
        return Cell(clock(recording.duration)) if (recording := self._recording(location)) else Cell()

    def _sung(self, location: Location) -> Cell:
        recording = self._recording(location)
        if not recording or recording.status is Status.PENDING or not recording.duration:
            return Cell()
        share = recording.sung_share
        return Cell(f"{share:.0%}", Tone.MUTED, bar=share)

    def _status(self, location: Location) -> Cell:
        return words.status_cell(location)

    def _folder(self, location: Location) -> Cell:
        shown = words.folder_name(self._session.snapshot, location.path, location.folder)
        return Cell(shown, Tone.MUTED, tip=readable(os.path.dirname(location.path)))
