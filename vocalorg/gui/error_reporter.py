"""What the window does with an error: say it, offer a backup, or log it."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from vocalorg.errors import CancelledError, VocalorgError
from vocalorg.gui import words
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Banner, tool
from vocalorg.gui.widgets.prompts import ask
from vocalorg.library import DamagedCatalogueError, restore_backup
from vocalorg.library.model.paths import readable, window_log

log = logging.getLogger(__name__)


class ErrorReporter(QObject):
    """Shows expected errors in a banner, offers a backup for a damaged catalogue, and logs the rest."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._asking = False
        self.banner = Banner(
            "alert-outline", tool("close", "Dismiss", self.dismiss), warning=True, flush=True
        )
        self.banner.setAccessibleName("Warning")
        session.warned.connect(self._warn)
        session.decided.connect(self.dismiss)
        session.closing.connect(self.dismiss)
        session.engine.failed.connect(self.report)

    def dismiss(self) -> None:
        self.banner.say("")

    def _warn(self, text: str) -> None:
        self.banner.say(readable(text))

    def report(self, error: BaseException) -> None:
        if isinstance(error, CancelledError):
            return
        if isinstance(error, DamagedCatalogueError) and error.backup:
            self._offer_backup(error, error.backup.path, words.moment(error.backup.when))
        elif isinstance(error, VocalorgError):
            self._warn(str(error))
        else:
            log.error("Unexpected error", exc_info=error)
            self._ask_once(
                "Something went wrong",
                f"{type(error).__name__}: {error}\n\nEvery name that you had given is stored. The details "
                f"are in {window_log()}; please include that file if you report this.",
                leave="Close",
            )

    def report_unsaved(self, errors: Sequence[BaseException]) -> None:
        """Tell the person, after the window has closed, that their last decision could not be stored."""
        if errors:
            log.error("A last step failed", exc_info=errors[0])
            ask(
                self._window, "The last step could not be stored", readable(str(errors[0])), leave="Close"
            ).exec()

    def _offer_backup(self, error: DamagedCatalogueError, backup: Path, when: str) -> None:
        def restore() -> None:
            self._session.open(
                error.folder,
                lambda: self._session.said.emit(f"Returned to the backup of {when}"),
                first=lambda: restore_backup(error.folder, backup),
            )

        self._ask_once(
            "This library's catalogue is damaged",
            f"The latest backup is of {when}. Returning to it loses what was decided since then. The "
            f"damaged file is kept in {error.folder}.",
            ("Return to the backup", restore),
            leave="Not now",
        )

    def _ask_once(
        self, title: str, text: str, *choices: tuple[str, Callable[[], object]], leave: str
    ) -> None:
        """Show a dialog unless one is open, since an error may recur at every repaint."""
        if not self._asking:
            self._asking = True
            dialog = ask(self._window, title, readable(text), *choices, leave=leave)
            dialog.finished.connect(lambda: setattr(self, "_asking", False))
