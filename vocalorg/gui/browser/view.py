"""The table of files, beside the folders, singers and filters that narrow it."""

import os
from dataclasses import dataclass, replace

from PySide6.QtGui import QResizeEvent

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Do
from vocalorg.gui.browser.listing import Filter, Listing, Scope, Sort, natural
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import Note, Page, column, frame, splitter
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.rows import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Entry, Recording, Status
from vocalorg.library.places import readable
from vocalorg.timeline import clock


@dataclass(frozen=True)
class Shelf:
    """A row of the sidebar. A heading has no scope."""

    scope: Scope | None
    cell: Cell


def shelves(listing: Listing) -> tuple[list[Shelf], list[int]]:
    """The sidebar's rows and their keys."""
    snapshot, rows, keys = listing.snapshot, [], []
    singers = sorted(
        (snapshot.singers[key] for key in snapshot.recordings_by_singer),
        key=lambda singer: (not singer.name, natural(singer.label)),
    )
    lists = {
        Filter.FOLDER: [(f.id, words.file_name(f.path), readable(f.path)) for f in snapshot.folders.values()],
        Filter.SINGER: [(singer.id, singer.label, "") for singer in singers],
    }
    for number, kind in enumerate(Filter):
        title, icon = kind.value
        if lists.get(kind):
            rows.append(Shelf(None, Cell(title, heading=True)))
            keys.append(-number)
        for key, text, tip in lists.get(kind, [(0, title, "")]):
            count = listing.counts[Scope(kind, key)]
            if count or kind is not Filter.COPIES:
                tone = Tone.BAD if count and kind is Filter.PROBLEMS else Tone.MUTED
                rows.append(
                    Shelf(
                        Scope(kind, key), Cell(text, icon=icon, icon_tone=tone, count=f"{count:,}", tip=tip)
                    )
                )
                keys.append(scope_key(Scope(kind, key)))
    return rows, keys


def scope_key(scope: Scope) -> int:
    return scope.key * len(Filter) + list(Filter).index(scope.filter)


class FileTable(Table[Entry]):
    """Its columns can be dragged, and those with free text share whatever room the window gains or loses."""

    FLEXIBLE = (Sort.TITLE, Sort.SINGER, Sort.FOLDER)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        header = self.horizontalHeader()
        widths = [header.sectionSize(n) for n in self.FLEXIBLE]
        room = sum(widths) + self.viewport().width() - header.length()
        for n, width in zip(self.FLEXIBLE, widths):
            header.resizeSection(n, max(width * room // sum(widths), 80))


class BrowserView(Page):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.sidebar = Table[Shelf](
            "Filters, folders and singers", [Column("", lambda shelf: shelf.cell)], several=False, role="side"
        )
        self.sidebar.selectable = lambda shelf: shelf.scope is not None
        self.sidebar.setMinimumWidth(150)
        self.table = FileTable(
            "Recordings",
            [
                Column("Title", self._title, 200),
                Column("Singer", lambda entry: replace(self._who(entry), tip=""), 140),
                Column("State", lambda entry: Cell(self._who(entry).tip, Tone.MUTED), 90),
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
        self.problems = Note("alert-circle-outline", actions.button(Do.SAVE_PROBLEMS, role="link"))
        self.next_step = Note(
            "lightbulb-outline", actions.button(Do.CLUSTERS_TAB, "Show the clusters", role="link")
        )
        files = frame(column(self.problems, self.next_step, self.table, spacing=0), "paper")
        side = frame(column(self.sidebar, margins=(0, 6, 0, 0)))
        self.setLayout(column(splitter("browser", (side, 196, 0), (files, 870, 1))))

    def _recording(self, entry: Entry) -> Recording | None:
        return self._session.snapshot.recordings.get(entry.recording or 0)

    def _title(self, entry: Entry) -> Cell:
        recording = self._recording(entry)
        copied = recording and (recording.id in self._session.snapshot.copies or len(recording.paths) > 1)
        return Cell(
            words.title(recording, entry.path),
            hint=recording.tags.artist if recording else "",
            icon="content-copy" if copied else "",
            tip=readable(entry.path) + ("\nOne of several copies of a performance" if copied else ""),
        )

    def _who(self, entry: Entry) -> Cell:
        return words.who(self._session.snapshot, self._session.grouping, self._recording(entry))

    def _cluster(self, entry: Entry) -> Cell:
        recording, grouping = self._recording(entry), self._session.grouping
        if not recording or not grouping:
            return Cell()
        numbers = sorted({c.number for part in recording.parts if (c := grouping.cluster_of.get(part.key))})
        return Cell(", ".join(map(str, numbers)), dot=numbers[0]) if numbers else Cell()

    def _length(self, entry: Entry) -> Cell:
        return Cell(clock(recording.duration)) if (recording := self._recording(entry)) else Cell()

    def _sung(self, entry: Entry) -> Cell:
        recording = self._recording(entry)
        if not recording or recording.status is Status.PENDING or not recording.duration:
            return Cell()
        share = recording.sung / recording.duration
        return Cell(f"{share:.0%}", Tone.MUTED, bar=share)

    def _status(self, entry: Entry) -> Cell:
        return replace(words.STATUSES[entry.status], hint=entry.problem or "")

    def _folder(self, entry: Entry) -> Cell:
        """From the folder that was added, downwards."""
        folder, added = os.path.dirname(entry.path), self._session.snapshot.folders.get(entry.folder)
        shown = folder.removeprefix(os.path.dirname(added.path)).lstrip(os.sep) if added else folder
        return Cell(readable(shown), Tone.MUTED, tip=readable(folder))
