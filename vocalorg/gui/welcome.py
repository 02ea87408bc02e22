"""What the window shows while there is no recording to show."""

from PySide6.QtWidgets import QStackedWidget

from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.widgets.basics import EmptyState

INVITATION = (
    "vocalorg listens to each recording and gathers the same voices, so that you can name them.\n"
    "Your files are never changed, and nothing leaves this computer."
)


class Welcome(QStackedWidget):
    """The page that is shown while no library is open, or while the library has no files."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._waiting = EmptyState("waveform", "", "")
        self._inviting = EmptyState(
            "folder-music-outline",
            "Drop a folder of recordings here",
            INVITATION,
            actions.button(Command.ADD_FOLDER, "Choose a folder…", role="primary"),
            actions.button(Command.DEMO),
        )
        self._closed = EmptyState(
            "bookshelf",
            "No library is open",
            "A library holds the names that you give. It is a folder of its own, apart from the recordings.",
            actions.button(Command.OPEN_LIBRARY, role="primary"),
            actions.button(Command.NEW_LIBRARY),
        )
        for page in (self._waiting, self._inviting, self._closed):
            self.addWidget(page)

    def show_state(self, *, is_open: bool, waiting_for: str) -> None:
        self._waiting.title.setText(waiting_for)
        self.setCurrentWidget(self._waiting if waiting_for else self._inviting if is_open else self._closed)
