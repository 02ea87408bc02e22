"""Work that a person waits for, behind a progress bar that appears only if it takes a while."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import ElidedLabel, Label, accessible, button
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.library import Control, Library, Progress

T = TypeVar("T")
PATIENCE_MS = 300


def run_task(
    parent: QWidget,
    session: Session,
    title: str,
    work: Callable[[Library, Control], T],
    done: Callable[[T], object],
) -> None:
    """Run `work` on a worker and pass its result to `done`.

    If it is slow, show progress and a Cancel button.
    """
    dialog, step = Dialog(parent, title), ElidedLabel("", "muted", middle=True)
    bar = accessible(QProgressBar(textVisible=False, maximum=0), title)
    dialog.arrange(Label(f"{title}…", "strong"), bar, step, buttons=[button("Cancel", dialog.reject)])
    waiting = QTimer(dialog, singleShot=True, interval=PATIENCE_MS)
    waiting.timeout.connect(dialog.open)

    def advance(progress: Progress) -> None:
        bar.setMaximum(1000)
        bar.setValue(round(progress.share * 1000))
        step.setText(words.file_name(progress.current))

    def ending(then: Callable[[Any], object]) -> Callable[[Any], None]:
        def end(outcome: object) -> None:
            waiting.stop()
            dialog.accept()
            then(outcome)

        return end

    failed = ending(session.engine.failed.emit)
    if job := session.run(Lane.TASKS, work, ending(done), failed=failed, progress=advance):
        dialog.rejected.connect(lambda: job.cancel())
        session.closing.connect(dialog.reject)
        waiting.start()
