"""What the window shows while there is no recording to show."""

from PySide6.QtWidgets import QStackedWidget

from vocalorg.gui.actions import Actions, Do
from vocalorg.gui.widgets.basics import Empty

INVITATION = (
    "vocalorg listens to each recording and gathers the same voices, so that you can name them.\n"
    "Your files are never changed, and nothing leaves this computer."
)


class Welcome(QStackedWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._waiting = Empty("waveform", "", "")
        self._inviting = Empty(
            "folder-music-outline",
            "Drop a folder of recordings here",
            INVITATION,
            actions.button(Do.ADD_FOLDER, "Choose a folder…", role="primary"),
            actions.button(Do.DEMO),
        )
        self._closed = Empty(
            "bookshelf",
            "No library is open",
            "A library holds the names that you give. It is a folder of its own, apart from the recordings.",
            actions.button(Do.OPEN_LIBRARY, role="primary"),
            actions.button(Do.NEW_LIBRARY),
        )
        for page in (self._waiting, self._inviting, self._closed):
            self.addWidget(page)

    def show_state(self, *, is_open: bool, waiting_for: str) -> None:
        self._waiting.title.setText(waiting_for)
        self.setCurrentWidget(self._waiting if waiting_for else self._inviting if is_open else self._closed)
