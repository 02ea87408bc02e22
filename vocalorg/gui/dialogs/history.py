"""Who decided what, and when."""

from PySide6.QtWidgets import QWidget

from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import button
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library.model.records import Action

STEPS = 20_000


def _step(step: Action) -> Cell:
    if step.undone_by:
        return Cell(step.label, Tone.MUTED, "undo", hint=f"undone by {step.undone_by}")
    return Cell(step.label)


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(parent, "History")
        self._session = session
        self.steps = Table[Action](
            "Decisions, newest first",
            [
                Column("When", lambda step: Cell(words.moment(step.when), Tone.MUTED), 130),
                Column("Who", lambda step: Cell(step.who), 110),
                Column("What", _step),
            ],
            several=False,
            role="boxed",
            empty="Nothing has been decided yet.",
        )
        self.steps.setMinimumHeight(340)
        buttons = [actions.button(Command.UNDO), actions.button(Command.REDO), button("Close", self.reject)]
        self.arrange(self.steps, buttons=buttons, width=700)
        session.decided.connect(self._refresh)
        self.finished.connect(lambda: session.engine.cancel("history"))
        self._refresh()

    def _refresh(self) -> None:
        self._session.run(
            Lane.LISTS,
            lambda library, _: library.history.actions(limit=STEPS),
            self.steps.show_rows,
            key="history",
        )
