"""How far to trust the method, measured on the library's own names or on a sheet of true ones."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from vocalorg import evaluation
from vocalorg.gui.dialogs.saving import save_as
from vocalorg.gui.dialogs.task import run_task
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Label, LayoutItem, button, column, row
from vocalorg.gui.widgets.prompts import Dialog, ask, choose_files
from vocalorg.library import Control, Library
from vocalorg.library.exchange import Exported


def ask_evaluation(parent: QWidget, session: Session) -> None:
    """Ask where the true names come from, measure accuracy against them, and show the result."""

    def measure(truth: list[Path]) -> None:
        run_task(
            parent,
            session,
            "Measuring accuracy",
            lambda library, control: evaluation.evaluate(library, *truth, control=control),
            lambda result: EvaluationDialog(parent, session, result).open(),
        )

    ask(
        parent,
        "Measure accuracy",
        "Each named recording is held out in turn, to see whether the others would have named it. The truth "
        "can be the names in this library, or a sheet with file and singer columns. Nothing is changed.",
        ("Use this library's names", lambda: measure([])),
        (
            "Use a sheet…",
            lambda: choose_files(
                parent, "Choose the sheets of true names", measure, "Sheets (*.csv *.xlsx *.ods)"
            ),
        ),
    )


class EvaluationDialog(Dialog):
    """The main figures of an evaluation, with a button that saves the full report."""

    def __init__(self, parent: QWidget, session: Session, result: evaluation.Evaluation) -> None:
        super().__init__(parent, "Accuracy")
        self._session, self._result = session, result
        lines: list[LayoutItem] = []
        for headline in evaluation.headlines(result):
            figure = Label(headline.figure, "title")
            figure.setMinimumWidth(56)
            said = column(
                Label(headline.topic, "strong"), Label(headline.meaning, "muted", wrap=True), spacing=0
            )
            lines.append(row(figure, said, grow=said, spacing=12))
        report = button("Save the full report…", self._save)
        self.arrange(*lines, buttons=[report, button("Close", self.reject)], width=640)

    def _save(self) -> None:
        result = self._result

        def write(library: Library, target: Path, overwrite: bool, _: Control) -> Exported:
            return evaluation.write_report(library, result, target, overwrite=overwrite)

        def offer_to_open(saved: Exported) -> None:
            link = QUrl.fromLocalFile(str(saved.target))
            ask(
                self,
                "The report is saved",
                "It opens in any browser.",
                ("Open it", lambda: QDesktopServices.openUrl(link)),
                leave="Close",
            )

        save_as(self, self._session, "Save the report", "accuracy.html", write, then=offer_to_open)
