"""Starting the Qt application, opening the main window, and shutting both down."""

import logging
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from vocalorg.engine import InterpreterTuning
from vocalorg.gui import theme
from vocalorg.gui.preferences import Preferences
from vocalorg.gui.single_instance import SingleInstance, hand_over
from vocalorg.gui.window import MainWindow
from vocalorg.library.model.paths import data_folder, default_library, demo_folder, window_log

TIDY_MS = 300_000


def run(folders: Sequence[Path], *, library: Path | None, demo: bool) -> int:
    """Open a library in a window, add these folders, and return the exit status once it is closed."""
    data_folder().mkdir(parents=True, exist_ok=True)
    app = QApplication.instance() or QApplication(["vocalorg"])
    assert isinstance(app, QApplication)
    app.setApplicationName("vocalorg")
    app.setDesktopFileName("vocalorg")
    preferences, instance = Preferences(), SingleInstance()
    last = None if library or demo else next(iter(preferences.recent), None)
    folder = (library or last or (demo_folder() / "library" if demo else default_library())).resolve()
    if not instance.claim(folder) and hand_over(folder, folders):
        return 0

    interpreter, window = InterpreterTuning(), MainWindow(preferences)
    if demo:
        window.libraries.open_demo(library)
    else:
        # A library on a share that is not mounted must not be made anew, empty.
        window.libraries.open(folder, folders, create=last in (None, default_library()))
    window.show()

    def called(paths: list[Path]) -> None:
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.raise_()
        window.activateWindow()
        if paths:
            window.adding.add(paths)

    def tidy() -> None:
        if (
            app.applicationState() is not Qt.ApplicationState.ApplicationActive
            and not window.playback.playing
        ):
            interpreter.collect_all()

    tidying = QTimer(window, interval=TIDY_MS)
    tidying.timeout.connect(tidy)
    tidying.start()
    instance.called.connect(called)
    instance.setParent(window)
    window.session.opened.connect(lambda: instance.claim(window.session.folder))
    window.session.closing.connect(lambda: instance.claim(None))
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(preferences.appearance))
    try:
        with _caught(window):
            return app.exec()
    finally:
        tidying.stop()
        window.close()
        window.deleteLater()
        interpreter.close()


@contextmanager
def _caught(window: MainWindow) -> Iterator[None]:
    """Send errors to the window and the log, and let Ctrl+C close the window like its own button."""
    handler = RotatingFileHandler(
        window_log(), maxBytes=1 << 20, backupCount=1, encoding="utf-8", errors="backslashreplace", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)
    hook, failed = sys.excepthook, window.session.engine.failed
    # Later, since the error may come from the middle of a repaint.
    sys.excepthook = lambda _, error, __: QTimer.singleShot(0, window, lambda: failed.emit(error))
    stops = {
        n: signal.signal(n, lambda *_: QTimer.singleShot(0, QApplication.quit))
        for n in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, earlier in stops.items():
            signal.signal(number, earlier)
        sys.excepthook = hook
        logging.getLogger().removeHandler(handler)
        handler.close()
