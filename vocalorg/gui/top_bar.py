"""The bar at the top of the window."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QTabBar

from vocalorg.gui import theme
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import STRETCH, accessible, row

TABS = (Command.LIBRARY_TAB, Command.CLUSTERS_TAB, Command.REVIEW_TAB, Command.SINGERS_TAB)
SEARCHES = (
    "Search files, tags and singers",
    "Search clusters and their files",
    "",
    "Search singers and notes",
)


class SearchField(QLineEdit):
    """The search field. Enter and Down emit `accepted`; Escape clears the field and emits `cancelled`."""

    accepted = Signal()
    cancelled = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.cancelled.emit()
        elif event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Enter, Qt.Key.Key_Return):
            self.accepted.emit()
        else:
            super().keyPressEvent(event)


class TopBar(QFrame):
    """The tabs, the search field, and the buttons that add a folder and find a voice."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.tabs = accessible(QTabBar(expanding=False, usesScrollButtons=False), "Views")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for command in TABS:
            self.tabs.setTabToolTip(self.tabs.addTab(command.text), actions[command].toolTip())
        self.search = accessible(SearchField(clearButtonEnabled=True), "Search")
        self.search.setFixedWidth(260)
        magnifier = QAction("Search", self)
        theme.set_icon(magnifier, "magnify", Tone.MUTED)
        self.search.addAction(magnifier, QLineEdit.ActionPosition.LeadingPosition)
        add, find = (
            actions.button(Command.ADD_FOLDER, "Add folder"),
            actions.button(Command.FIND_FILE, "Find a voice", role="primary"),
        )
        line = row(self.tabs, STRETCH, self.search, add, find, margins=(6, 0, 10, 0), spacing=8)
        line.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(line)
        self.setMinimumHeight(44)
        self.tabs.currentChanged.connect(self._show_search)
        self._show_search(0)
        actions.bind(Command.SEARCH, self._begin_search, self.isVisible)
        for n, command in enumerate(TABS):
            actions.bind(command, partial(self.tabs.setCurrentIndex, n), self.isVisible)

    def show_review_count(self, count: int) -> None:
        self.tabs.setTabText(TABS.index(Command.REVIEW_TAB), f"Review ({count:,})" if count else "Review")

    def _show_search(self, tab: int) -> None:
        self.search.clear()
        self.search.setPlaceholderText(SEARCHES[tab] or "Search")
        self.search.setEnabled(bool(SEARCHES[tab]))

    def _begin_search(self) -> None:
        if not self.search.isEnabled():
            self.tabs.setCurrentIndex(0)
        self.search.setFocus()
        self.search.selectAll()
