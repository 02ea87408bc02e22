"""Saving a file from the window: asking where, and asking before somebody's work is replaced."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from vocalorg.gui.dialogs.task import run_task
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.prompts import ask, choose_target
from vocalorg.library import Control, Library
from vocalorg.library.exchange import Exported, TargetExistsError

Write = Callable[[Library, Path, bool, Control], Exported]
"""Writes a file in the background. The boolean is the `overwrite` option of `exchange.export`."""


def save_as(
    parent: QWidget,
    session: Session,
    title: str,
    proposed_name: str,
    write: Write,
    *,
    then: Callable[[Exported], object] | None = None,
) -> None:
    """Ask where a file should go, write it, say so in the status bar, and call `then`."""

    def attempt(target: Path, *, overwrite: bool = False) -> None:
        def work(library: Library, control: Control) -> Exported | TargetExistsError:
            try:
                return write(library, target, overwrite, control)
            except TargetExistsError as error:
                return error

        def done(outcome: Exported | TargetExistsError) -> None:
            if isinstance(outcome, TargetExistsError):
                replace = ("Replace it", lambda: attempt(target, overwrite=True))
                ask(parent, "Replace this file?", f"{outcome.reason} Replacing cannot be undone.", replace)
                return
            session.said.emit(outcome.summary)
            if then:
                then(outcome)

        run_task(parent, session, "Saving", work, done)

    choose_target(parent, title, proposed_name, attempt)
