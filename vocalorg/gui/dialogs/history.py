"""Who decided what, and when."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import button, escape_mnemonics
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog, ask
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library.model.records import Action
from vocalorg.wording import counted

STEPS = 20_000


def _step(step: Action) -> Cell:
    if step.undone_by:
        return Cell(step.label, Tone.MUTED, "undo", hint=f"undone by {step.undone_by}")
    return Cell(step.label)


class HistoryDialog(Dialog):
    """The list of every step, with a button that undoes the selected step and all that came after it."""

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
        self.steps.selection_changed.connect(self._label_buttons)
        self._undo, self._redo = (
            button("Undo", self._undo_selected, icon="undo"),
            actions.button(Command.REDO),
        )
        self.arrange(self.steps, buttons=[self._undo, self._redo, button("Close", self.reject)], width=700)
        session.decided.connect(self._refresh)
        self.finished.connect(lambda: session.engine.cancel("history"))
        self._label_buttons()
        self._refresh()

    def _refresh(self) -> None:
        self._session.run(
            Lane.LISTS, lambda library, _: library.history.actions(limit=STEPS), self._show, key="history"
        )

    def _show(self, steps: list[Action]) -> None:
        self.steps.show_rows(steps, [step.id for step in steps])
        self.steps.select([step.id for step in steps if not step.undone_by][:1])

    def _steps_to_undo(self) -> int:
        """Count the selected step and the later ones that still stand, since those may build on it."""
        selected = self.steps.current
        if selected is None or selected.undone_by:
            return 0
        return sum(step.id >= selected.id and not step.undone_by for step in self.steps.rows.items)

    def _label_buttons(self) -> None:
        count, redone = self._steps_to_undo(), self._session.snapshot.redo_label
        self._undo.setEnabled(count > 0)
        self._undo.setText(f"Undo this and {counted(count - 1, 'later step')}…" if count > 1 else "Undo")
        shortened = self.fontMetrics().elidedText(redone or "", Qt.TextElideMode.ElideRight, 220)
        self._redo.setText(f"Redo: {escape_mnemonics(shortened)}" if redone else "Redo")

    def _undo_selected(self) -> None:
        if (step := self.steps.current) is None:
            return

        def undo() -> None:
            self._session.decide(
                lambda library: library.history.undo_back_to(step),
                lambda _: self._session.replayed.emit(),
                said=lambda count: f"Undone: {step.label if count == 1 else counted(count, 'step')}",
            )

        if (count := self._steps_to_undo()) == 1:
            undo()
        else:
            ask(
                self,
                f"Undo {counted(count, 'step')}?",
                f"“{step.label}” is undone with every step after it, because later steps may build on it. "
                "Redo brings them back one by one, until you make another decision.",
                ("Undo them", undo),
            )
