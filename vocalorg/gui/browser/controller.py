"""Keeps the Library tab's rows up to date."""

from PySide6.QtCore import QObject, QPoint

from vocalorg.arrays import IntArray
from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.browser.listing import Filter, Listing, Scope
from vocalorg.gui.browser.sidebar import SidebarRow, sidebar_rows
from vocalorg.gui.browser.view import BrowserView
from vocalorg.gui.naming import SELECTION_MENU
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import LIST_JOB, Session
from vocalorg.gui.widgets.prompts import ask, pop_up
from vocalorg.library import Control, Library
from vocalorg.library.model.records import Folder
from vocalorg.wording import counted

NOTHING_HERE = {
    Filter.UNNAMED: "Every part of every recording has a name.",
    Filter.UNHEARD: "Every name has been confirmed by somebody who heard the part.",
    Filter.SUGGESTED: "Name a cluster or a recording, and those that sound like it appear here.",
    Filter.NO_VOCALS: "Singing was found in every recording.",
    Filter.PROBLEMS: "Every file was found and read without a problem.",
}
SidebarContents = tuple[list[SidebarRow], list[int]]


class BrowserController(QObject):
    """Filters, sorts and searches the Library tab's files on a worker, and shows the result."""

    def __init__(self, view: BrowserView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._session, self._actions = view, session, actions
        self._listing: Listing | None = None
        self._scope, self._search, self._reorder = Scope(), "", True
        self._unfolded = self._unfolded_shown = frozenset[Scope]()
        session.opened.connect(self._clear)
        session.changed.connect(self._refresh)
        view.shown.connect(self._refresh)
        view.shown.connect(self._publish_selection)
        view.table.selection_changed.connect(self._publish_selection)
        view.table.opened.connect(playback.play)
        view.table.sort_wanted.connect(self._arrange)
        view.table.menu_wanted.connect(lambda at: pop_up(view, actions, SELECTION_MENU, at))
        view.sidebar.selection_changed.connect(self._narrow)
        view.sidebar.clicked.connect(self._unfold)
        view.sidebar.opened.connect(self._unfold)
        view.sidebar.menu_wanted.connect(self._sidebar_menu)
        actions.bind(Command.REMOVE_FOLDER, self._remove_folder, self._folder)

    def search(self, text: str) -> None:
        self._search = text
        self._arrange()

    def show_scope(self, scope: Scope) -> None:
        self._scope = scope
        self._arrange()

    def _clear(self) -> None:
        self._listing, self._scope, self._reorder = None, Scope(), True
        self._view.table.show_rows([])
        self._view.sidebar.show_rows([])

    def _publish_selection(self) -> None:
        self._session.select(self._view.table.selected, self._view.table.current)

    def _narrow(self) -> None:
        sidebar_row = self._view.sidebar.current
        if sidebar_row and sidebar_row.scope:
            self.show_scope(sidebar_row.scope)

    def _unfold(self) -> None:
        if self._scope.filter is Filter.FOLDER:
            self._unfolded ^= {self._scope}
            self._refresh()

    def _arrange(self) -> None:
        self._reorder = True
        self._refresh()

    def _refresh(self) -> None:
        if not self._view.isVisible():
            return
        snapshot, grouping, earlier = self._session.snapshot, self._session.grouping, self._listing
        unfolded, same_folders = self._unfolded, self._unfolded_shown == self._unfolded
        wanted = self._scope, self._search, *self._view.table.sorting
        self._view.table.viewport().update()  # cells read the session, and need not wait for the listing

        def work(_: Library, __: Control) -> tuple[Listing, IntArray, SidebarContents | None]:
            same = earlier and earlier.snapshot is snapshot and earlier.grouping is grouping
            listing = earlier if earlier and same else Listing(snapshot, grouping, earlier)
            return (
                listing,
                listing.rows(*wanted),
                None if same and same_folders else sidebar_rows(listing, unfolded),
            )

        self._session.run(Lane.LISTS, work, lambda result: self._show(*result), key=LIST_JOB)

    def _show(self, listing: Listing, order: IntArray, side: SidebarContents | None) -> None:
        view, first, self._listing = self._view, self._listing is None, listing
        if side:
            self._unfolded_shown = self._unfolded
            scrolled = view.sidebar.verticalScrollBar().value()
            view.sidebar.show_rows(*side)
            view.sidebar.verticalScrollBar().setValue(scrolled)
        if not view.sidebar.current or view.sidebar.current.scope != self._scope:
            view.sidebar.select([hash(self._scope)], quietly=True)
        if not view.sidebar.count_selected:  # its folder or singer has gone
            self.show_scope(Scope())
            return
        view.table.empty = NOTHING_HERE.get(self._scope.filter, "There is nothing here.")
        if self._search.strip():
            view.table.empty = f"Nothing here matches “{self._search.strip()}”."
        before, earlier = view.table.count_selected, len(view.table)
        view.table.show_rows(listing.entries, listing.ids, order=order, steady=not self._reorder)
        self._reorder = False
        if view.table.count_selected != before and view.isVisible():
            self._publish_selection()
        problems = self._scope.filter is Filter.PROBLEMS and len(order)
        view.problems.say(
            "Choose a file to see what is wrong. An offline file keeps its names." if problems else ""
        )
        clusters = len(listing.grouping.clusters) if listing.grouping and not listing.snapshot.singers else 0
        found = f"Similar voices are gathered in {counted(clusters, 'cluster')}. Listen to each, and name it."
        view.next_step.say(found if clusters and not problems else "")
        if self._session.focus is None and not self._session.selected and not earlier and view.isVisible():
            view.table.select_row(0)
        if first:  # so that the first search and sort are as quick as later ones
            self._session.run(Lane.LISTS, lambda *_: (listing.texts, listing.titles))

    def _folder(self) -> Folder | None:
        chosen = self._view.isVisible() and self._scope.filter is Filter.FOLDER and not self._scope.within
        return self._session.snapshot.folders.get(self._scope.key) if chosen else None

    def _sidebar_menu(self, at: QPoint) -> None:
        items = {
            Filter.FOLDER: (Command.RESCAN, Command.REMOVE_FOLDER),
            Filter.PROBLEMS: (Command.RESCAN, Command.SAVE_PROBLEMS),
        }
        pop_up(self._view, self._actions, items.get(self._scope.filter, ()), at)

    def _remove_folder(self) -> None:
        if not (folder := self._folder()):
            return
        name = words.file_name(folder.path)

        def remove() -> None:
            self._session.decide(lambda library: library.remove_folder(folder.id), said=f"Removed “{name}”")
            self._session.work_changed.emit()

        ask(
            self._view,
            f"Remove “{name}” from the library?",
            "Its recordings are hidden. Their names are kept, and return if you add the folder again. "
            "No audio file is touched.",
            ("Remove", remove),
        )
