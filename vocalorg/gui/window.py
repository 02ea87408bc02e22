"""The main window. It places the views and connects them, and does nothing else."""

from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QHeaderView, QMainWindow, QSplitter, QStackedWidget

from vocalorg.gui import theme, words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.adding import Adding
from vocalorg.gui.browser.controller import BrowserController
from vocalorg.gui.browser.listing import Filter, Scope
from vocalorg.gui.browser.view import BrowserView
from vocalorg.gui.clusters.controller import ClustersController
from vocalorg.gui.clusters.editing import ClusterEditing
from vocalorg.gui.clusters.view import ClustersView
from vocalorg.gui.dialogs.launcher import DialogLauncher
from vocalorg.gui.drop_targets import DropTargets
from vocalorg.gui.error_reporter import ErrorReporter
from vocalorg.gui.inspector import Inspector
from vocalorg.gui.library_switcher import LibrarySwitcher
from vocalorg.gui.log.controller import LogController
from vocalorg.gui.log.editing import LogEditing
from vocalorg.gui.log.offer import LogOffer
from vocalorg.gui.menus import fill_menu_bar
from vocalorg.gui.naming import NamingController
from vocalorg.gui.person_prompt import PersonPrompt
from vocalorg.gui.playback import Playback
from vocalorg.gui.preferences import Preferences
from vocalorg.gui.query.controller import QueryController
from vocalorg.gui.query.view import QueryView
from vocalorg.gui.review.controller import ReviewController
from vocalorg.gui.review.view import ReviewView
from vocalorg.gui.session import Session
from vocalorg.gui.singers.controller import SingersController
from vocalorg.gui.singers.view import SingersView
from vocalorg.gui.speaker_model import SpeakerModelOffer
from vocalorg.gui.status import StatusLine
from vocalorg.gui.top_bar import TopBar
from vocalorg.gui.waveform.controller import WaveformController
from vocalorg.gui.waveform.editing import WaveformEditing
from vocalorg.gui.waveform.view import WaveformView
from vocalorg.gui.welcome import Welcome
from vocalorg.gui.widgets.basics import column, frame, splitter
from vocalorg.gui.widgets.table import Table
from vocalorg.library.model.paths import default_library

FIRST_SIZE = QSize(1440, 880)


class MainWindow(QMainWindow):
    """The application's window, which creates the views and their controllers and connects them."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        theme.apply(preferences.appearance)
        self.setWindowIcon(theme.application_icon())
        self.session = session = Session(preferences, self)
        self.commands = actions = Actions(self)
        self.playback = playback = Playback(session)
        self.error_reporter = ErrorReporter(self, session)
        self.adding = Adding(self, session, actions)
        self.libraries = LibrarySwitcher(self, session, actions, self.adding)
        naming = NamingController(self, session, actions)

        self.top = TopBar(actions)
        self.browser = BrowserView(session, actions)
        self.clusters = ClustersView(session, actions)
        self.review = ReviewView(session, actions, playback)
        self.singers = SingersView(session, actions)
        self.inspector = Inspector(session, naming.ask_name)
        self.query = QueryView(session, actions, playback)
        self.waveform = WaveformView(session, actions, playback)
        self.welcome = Welcome(actions)
        self.log_offer = LogOffer(session, playback)
        self.speaker_model_offer = SpeakerModelOffer(session, actions)
        self.person_prompt = PersonPrompt(session)
        self.status = StatusLine(session, actions, self.adding)
        self._place()

        self._browsing = BrowserController(self.browser, session, actions, playback)
        self._clustering = clusters = ClustersController(self.clusters, session, actions, playback)
        ClusterEditing(self.clusters, session, actions)
        review = ReviewController(self.review, session, actions, playback)
        singers = SingersController(self.singers, session, actions, playback)
        query = QueryController(self.query, session, actions, playback, naming)
        WaveformController(self.waveform, session, actions, playback)
        WaveformEditing(self.waveform, session, actions, playback)
        log = LogController(self.waveform, session, actions, playback)
        LogEditing(self.waveform, session, actions, playback, log)
        dialogs = DialogLauncher(self, session, actions, playback, singers.singer)

        self.targets = DropTargets(self)
        self.targets.to_add.connect(self.adding.add)
        self.targets.to_ask.connect(query.ask_files)
        self.targets.to_import.connect(dialogs.import_file)
        self.log_offer.accepted.connect(dialogs.import_file)
        self.libraries.to_ask.connect(query.ask_files)
        review.counted.connect(self.top.show_review_count)
        for search in (self._browsing.search, clusters.search, singers.search, log.search):
            self.top.search.textChanged.connect(search)
        self.top.search.cancelled.connect(self._focus_list)
        self.top.search.accepted.connect(self._focus_list)
        self.top.search.accepted.connect(lambda: session.after_list_update(self._select_search_hit))
        self.top.tabs.currentChanged.connect(self._show_tab)
        self.query.expanded.connect(lambda: self._side.setSizes([self.height() // 6, self.height() // 2]))
        log.entered.connect(self._make_room_for_log)
        self.waveform.log.escaped.connect(self._focus_list)
        self.query.closed.connect(self._return_to_list)
        self.speaker_model_offer.answered.connect(self._focus_list)
        self.person_prompt.answered.connect(self._focus_list)
        self.adding.begun.connect(self.error_reporter.dismiss)
        session.closing.connect(lambda: self.top.tabs.setCurrentIndex(0))
        for signal in (session.opened, session.changed, self.adding.changed, self.libraries.changed):
            signal.connect(self._show_state)
        for signal in (session.selection_changed, playback.changed):
            signal.connect(actions.refresh)
        actions.bind(Command.QUIT, self.close)
        actions.bind(Command.SHOW_PROBLEMS, self._show_problems, self.top.isVisible)
        fill_menu_bar(self.menuBar(), actions, self.libraries.recent)
        self._restore()
        self._show_state()

    def _place(self) -> None:
        self._tabs = QStackedWidget()
        for page in (self.browser, self.clusters, self.review, self.singers):
            self._tabs.addWidget(page)
        self._side = splitter("", (self.inspector, 400, 1), (self.query, 80, 2), vertical=True)
        self._side.setMinimumWidth(250)
        upper = splitter("upper", (self._tabs, 1066, 1), (self._side, 300, 0))
        self._work = work = splitter("work", (upper, 500, 1), (self.waveform, 196, 1), vertical=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(frame(column(self.top, work, spacing=0, grow=work)))
        # Warnings come in below, where they move no list from under the mouse.
        whole = column(
            self.libraries.banner,
            self._pages,
            self.speaker_model_offer,
            self.log_offer,
            self.person_prompt,
            self.error_reporter.banner,
            spacing=0,
            grow=self._pages,
        )
        self.setCentralWidget(frame(whole))
        self.setStatusBar(self.status)

    def _show_state(self) -> None:
        session, has_files = self.session, bool(self.session.snapshot.entries)
        waits = {
            "Opening the library…": session.folder and not session.library,
            "Synthesising a few dozen songs…": self.libraries.synthesising,
            "Looking for audio files…": self.adding.scans or self.adding.running,
        }
        waiting_for = next((text for text, now in waits.items() if now), "")
        self.welcome.show_state(is_open=session.library is not None, waiting_for=waiting_for)
        if self._pages.currentIndex() != has_files:
            self._pages.setCurrentIndex(int(has_files))
            self._focus_list()
        self.targets.can_ask = has_files
        self.setAcceptDrops(session.library is not None)
        named = "Demo" if self.libraries.in_demo else words.file_name(session.folder or "")
        self.setWindowTitle(
            f"{named} – vocalorg" if named and session.folder != self._default else "vocalorg"
        )
        self.commands.refresh()

    def _show_tab(self, index: int) -> None:
        self._tabs.setCurrentIndex(index)
        self._focus_list()
        self.commands.refresh()

    def _make_room_for_log(self) -> None:
        self.waveform.reveal_log()
        above, below = self._work.sizes()
        if below < above:
            self._work.setSizes([(above + below) // 2] * 2)

    def _return_to_list(self) -> None:
        self._focus_list()
        if self.session.focus is None:  # the choice was the query's, and has gone with it
            self._list().selection_changed.emit()

    def _focus_list(self) -> None:
        self._list().setFocus()

    def _select_search_hit(self) -> None:
        if not self._list().count_selected:
            self._list().select_row(0)
        self._clustering.select_search_hits()

    def _list(self) -> Table[Any]:
        lists: tuple[Table[Any], ...] = (
            self.browser.table,
            self.clusters.list,
            self.review.queue,
            self.singers.list,
        )
        return lists[self._tabs.currentIndex()]

    def _show_problems(self) -> None:
        self.top.tabs.setCurrentIndex(0)
        self._browsing.show_scope(Scope(Filter.PROBLEMS))

    def _remembered(self) -> Iterator[QSplitter | QHeaderView]:
        parts: list[QSplitter | QHeaderView] = [
            *self.findChildren(QSplitter),
            *self.findChildren(QHeaderView),
        ]
        return (part for part in parts if part.objectName())

    def _restore(self) -> None:
        preferences, self._default = self.session.preferences, default_library()
        if not self.restoreGeometry(preferences.state("window")):
            room = self.screen().availableSize() * 0.9
            self.resize(room.boundedTo(FIRST_SIZE))
            if room.height() < FIRST_SIZE.height():
                self.setWindowState(Qt.WindowState.WindowMaximized)
        for part in self._remembered():
            part.restoreState(preferences.state(part.objectName()))

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences = self.session.preferences
        preferences.set_state("window", self.saveGeometry())
        for part in self._remembered():
            preferences.set_state(part.objectName(), part.saveState())
        preferences.save()
        self.hide()  # at once, while the workers come to a stop
        self.playback.close()
        self.error_reporter.report_unsaved(self.session.close())
