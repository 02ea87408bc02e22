"""Finding the threads and widgets that a test leaves behind."""

import sys
import threading
import time
import traceback

GRACE_SECONDS = 3.0
"""How long a thread that has been told to stop may take to do so."""
PROCESS_WIDE_THREADS = ("Dask-Offload", "Profile")
"""Dask starts these once and keeps them until the process ends."""


def running_threads():
    """Return the ids of the threads that are running Python code, Qt's pool threads included."""
    lasting = {
        thread.ident for thread in threading.enumerate() if thread.name.startswith(PROCESS_WIDE_THREADS)
    }
    return sys._current_frames().keys() - lasting


def top_level_widgets():
    """Return every widget that is a window or has no parent. It never imports Qt."""
    widgets = sys.modules.get("PySide6.QtWidgets")
    if widgets is None or widgets.QApplication.instance() is None:
        return set()
    deferred_delete = sys.modules["PySide6.QtCore"].QEvent.Type.DeferredDelete
    widgets.QApplication.sendPostedEvents(None, deferred_delete)
    return set(widgets.QApplication.topLevelWidgets())


class LeakCheck:
    """Notes the threads and widgets that exist now, in order to report those that are added later."""

    def __init__(self):
        self._threads, self._widgets = running_threads(), top_level_widgets()

    def leaks(self, grace=GRACE_SECONDS):
        """Describe each new thread and widget."""
        deadline = time.monotonic() + grace
        while (threads := running_threads() - self._threads) and time.monotonic() < deadline:
            time.sleep(0.005)
        stacks = [
            traceback.format_stack(frame) for key, frame in sys._current_frames().items() if key in threads
        ]
        found = [f"A thread is still running:\n{''.join(stack[-4:])}" for stack in stacks]
        return found + [
            f"A widget still exists: {widget!r}" for widget in top_level_widgets() - self._widgets
        ]
