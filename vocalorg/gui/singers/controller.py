"""Keeps the Singers tab up to date, and carries out what is asked of a singer."""

from PySide6.QtCore import QObject, QTimer

from vocalorg.engine import Lane
from vocalorg.errors import VocalorgError
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.browser.listing import natural
from vocalorg.gui.naming import SELECTION_MENU
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import LIST_JOB, Session
from vocalorg.gui.singers.view import SingerSummary, SingersView, SungItem, length_of
from vocalorg.gui.widgets.fields import NameField, TextField
from vocalorg.gui.widgets.prompts import ask, ask_text, pop_up
from vocalorg.gui.words import folded
from vocalorg.library import Part, Singer, Snapshot
from vocalorg.library.decisions.singers import NameTakenError
from vocalorg.wording import counted

NOTES_MS = 2000
"""Notes are stored after this long without typing, since each storing is a step of the history."""
SINGER_MENU = (
    Command.RENAME,
    Command.MERGE_SINGERS,
    Command.VERIFY,
    Command.EXPORT,
    None,
    Command.FORGET_SINGER,
)


def summarise_singers(
    snapshot: Snapshot, search: str, sorting: tuple[int, bool], *, always: int | None
) -> list[SingerSummary]:
    """Return the rows of the list of singers. The singer whose id is `always` is never left out."""
    hidden = {
        key for recording in snapshot.recordings.values() if not recording.paths for key in recording.singers
    }
    found = []
    for key, singer in snapshot.singers.items():
        if key != always and search not in folded(
            f"{singer.label} {' '.join(singer.spellings)} {singer.notes}"
        ):
            continue
        recordings, sung_items = snapshot.performances_by_singer.get(key, []), list[SungItem]()
        for recording in recordings:
            parts = [part for part in recording.parts if any(name.singer == key for name in part.names)]
            sung_items += parts or [recording]
        seconds = sum(map(length_of, sung_items))
        found.append(SingerSummary(singer, len(recordings), seconds, sung_items, has_hidden=key in hidden))
    column, descending = sorting
    found.sort(
        key=lambda row: (not row.singer.name, natural(row.singer.label)), reverse=descending and not column
    )
    if column:
        found.sort(key=lambda row: row.recordings if column == 1 else row.seconds, reverse=descending)
    return found


class SingersController(QObject):
    """Lists the singers, stores their records, and renames, merges and forgets them."""

    def __init__(self, view: SingersView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._session = view, session
        self._search, self._reorder = "", True
        self._listed: Snapshot | None = None
        self._noted: Singer | None = None
        self._merged_into: int | None = None
        """The id of the singer to select when the selected one disappears in a merge."""
        self._typing = QTimer(self, singleShot=True, interval=NOTES_MS)
        self._typing.timeout.connect(self._store_record)
        view.notes.textChanged.connect(lambda: view.notes.document().isModified() and self._typing.start())
        for field in (view.spellings, view.authority):
            field.submitted.connect(self._store_record)
            field.focus_lost.connect(self._store_record)
        session.closing.connect(self._store_record)
        session.opened.connect(lambda: self._show([]))
        session.changed.connect(lambda: None if self._listed is session.snapshot else self._refresh())
        view.shown.connect(self._arrange)
        view.hidden.connect(self._store_record)
        view.list.sort_wanted.connect(self._arrange)
        view.list.selection_changed.connect(self._choose)
        view.list.opened.connect(self._rename)
        view.list.menu_wanted.connect(lambda at: pop_up(view, actions, SINGER_MENU, at))
        view.sung_items.selection_changed.connect(self._publish_selection)
        view.sung_items.opened.connect(playback.play)
        view.sung_items.menu_wanted.connect(lambda at: pop_up(view, actions, SELECTION_MENU, at))
        view.alike.opened.connect(
            lambda: view.list.select([other.singer.id for other in view.alike.selected])
        )
        actions.bind(Command.RENAME, self._rename, self.singer)
        actions.bind(Command.NAME, self._rename, lambda: self.singer() and not session.selected)
        actions.bind(
            Command.MERGE_SINGERS, self._merge, lambda: self.singer() and len(session.snapshot.singers) > 1
        )
        actions.bind(Command.FORGET_SINGER, self._forget, self.singer)

    def singer(self) -> Singer | None:
        """Return the selected singer, or None if there is none or the Singers tab is hidden."""
        chosen = self._view.list.current if self._view.isVisible() else None
        return self._session.snapshot.singers.get(chosen.singer.id) if chosen else None

    def search(self, text: str) -> None:
        self._search, self._merged_into = folded(text.strip()), None
        self._arrange()

    def _arrange(self) -> None:
        self._reorder = True
        self._refresh()

    def _refresh(self) -> None:
        if not self._view.isVisible():
            return
        self._listed = snapshot = self._session.snapshot
        search, sorting, always = self._search, self._view.list.sorting, self._merged_into
        self._session.run(
            Lane.LISTS,
            lambda *_: summarise_singers(snapshot, search, sorting, always=always),
            self._show,
            key=LIST_JOB,
        )

    def _show(self, rows: list[SingerSummary]) -> None:
        view, place, before = (
            self._view,
            self._view.list.currentIndex().row(),
            self._view.sung_items.rows.items,
        )
        view.pages.setCurrentIndex(int(bool(self._session.snapshot.singers)))
        view.list.show_rows(rows, [row.singer.id for row in rows], steady=not self._reorder)
        if self._reorder or not view.list.count_selected:
            if not view.list.count_selected and self._merged_into:
                view.list.select([self._merged_into], quietly=True)
            if not view.list.count_selected:
                view.list.select_row(place, quietly=True)
            self._choose()
        else:
            chosen = view.sung_items.count_selected
            self._show_singer(steady=True)
            if view.sung_items.count_selected != chosen:
                self._publish_selection()
            elif self._session.group is before:
                self._session.group = view.sung_items.rows.items
        self._reorder = False

    def _choose(self) -> None:
        self._store_record()
        self._view.sung_items.select([], quietly=True)
        self._show_singer(steady=False)
        self._publish_selection()

    def _publish_selection(self) -> None:
        sung_items = self._view.sung_items
        if self._view.isVisible():
            self._session.select(sung_items.selected, sung_items.current, group=sung_items.rows.items)

    def _show_singer(self, *, steady: bool) -> None:
        view, shown = self._view, self._view.list.current
        sung_items = shown.sung_items if shown else []
        view.detail.setEnabled(shown is not None)
        if shown is None:
            view.sung_items.empty = ""
        elif shown.has_hidden:
            view.sung_items.empty = "This singer's recordings are in a folder that was removed."
        else:
            view.sung_items.empty = "No recording has this singer's name."
        view.sung_items.show_rows(
            sung_items, [w.id.packed if isinstance(w, Part) else -w.id for w in sung_items], steady=steady
        )
        view.title.setText(shown.singer.label if shown else "")
        view.summary.setText(
            f"{counted(shown.recordings, 'recording')} · {words.duration(shown.seconds)}" if shown else ""
        )
        singer, earlier = shown.singer if shown else None, self._noted
        other = not singer or not earlier or singer.id != earlier.id
        if other:
            self._store_record()
        # What is being typed is newer than any snapshot.
        if other or not (view.notes.hasFocus() or view.notes.document().isModified()):
            view.notes.setPlainText(singer.notes if singer else "")
            view.notes.document().setModified(False)
        texts = ("; ".join(singer.spellings), singer.authority) if singer else ("", "")
        for field, text in zip((view.spellings, view.authority), texts):
            if other or not (field.isModified() or field.text() == text):
                field.setText(text)
                field.setCursorPosition(0)
        self._noted = singer
        if singer:
            self._session.run(
                Lane.QUERIES,
                lambda library, _: library.search.similar_singers(singer),
                view.alike.show_rows,
                key="alike",
            )

    def _store_record(self) -> None:
        """Store whatever has been typed in the notes, the other spellings and the authority link."""
        self._typing.stop()
        view, decide = self._view, self._session.decide
        if not (singer := self._noted):
            return
        notes, spellings, link = view.notes.toPlainText(), view.spellings.text(), view.authority.text()
        if view.notes.document().isModified():
            view.notes.document().setModified(False)
            decide(lambda library: library.singers.set_notes(singer, notes))
        if view.spellings.isModified():
            view.spellings.setModified(False)
            decide(lambda library: library.singers.set_spellings(singer, spellings.split(";")))
        if view.authority.isModified():
            view.authority.setModified(False)
            decide(lambda library: library.singers.set_authority(singer, link))

    def _rename(self) -> None:
        if not (singer := self.singer()):
            return

        def rename(name: str, *, namesake: bool = False) -> None:
            self._session.decide(
                lambda library: library.singers.rename(singer, name, namesake=namesake),
                failed=lambda error: taken(name, error),
            )

        def taken(name: str, error: BaseException) -> None:
            if not isinstance(error, NameTakenError):
                self._session.engine.failed.emit(error)
                return
            ask(
                self._view,
                f"There is already a singer called “{error.other.label}”",
                "If they are one person, merge them. Two people who share a name can be kept apart.",
                (
                    "Merge them",
                    lambda: self._merge_into(singer, error.other),
                ),
                ("Keep both", lambda: rename(name, namesake=True)),
            )

        field = TextField("New name")
        ask_text(self._view, f"A new name for “{singer.label}”:", field, "Rename", rename, singer.name or "")

    def _merge(self) -> None:
        if not (singer := self.singer()):
            return

        def merge(name: str) -> None:
            try:
                self._merge_into(singer, self._session.snapshot.known_singer(name))
            except VocalorgError as error:
                self._session.warned.emit(str(error))

        others = [other.label for other in self._session.snapshot.singers.values() if other.id != singer.id]
        likely = self._view.alike.current
        question = f"“{singer.label}” is the same person as this singer, whose name is kept:"
        ask_text(
            self._view,
            question,
            NameField(lambda: others, allow_new=False),
            "Merge",
            merge,
            likely.singer.label if likely else "",
        )

    def _merge_into(self, singer: Singer, target: Singer) -> None:
        self._merged_into = target.id
        self._session.decide(lambda library: library.singers.merge(singer, into=target))

    def _forget(self) -> None:
        if singer := self.singer():
            ask(
                self._view,
                f"Forget “{singer.label}”?",
                "The names, the notes and every decision about this singer are erased from the library, its "
                "history and its backups. This cannot be undone. The recordings stay.",
                (
                    "Forget for good",
                    lambda: self._session.decide(lambda library: library.forget(singer), said="Forgotten"),
                ),
            )
