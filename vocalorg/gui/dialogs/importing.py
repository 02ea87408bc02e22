"""What an import would change, shown before anything is changed."""

from PySide6.QtWidgets import QCheckBox, QWidget

from vocalorg.gui import words
from vocalorg.gui.dialogs.saving import save_as
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import Label, button
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import exchange
from vocalorg.library.exchange import Verdict
from vocalorg.wording import counted

VERDICTS = {
    Verdict.CONFLICT: Cell("Conflict", Tone.WARNING, "alert-outline", Tone.WARNING),
    Verdict.AMBIGUOUS: Cell("Ambiguous", Tone.WARNING, "help-circle-outline", Tone.WARNING),
    Verdict.UNMATCHED: Cell("No such file", Tone.BAD, "file-question-outline", Tone.BAD),
    Verdict.INVALID: Cell("Not understood", Tone.BAD, "alert-circle-outline", Tone.BAD),
    Verdict.REPLACED: Cell("Replaced", icon="swap-horizontal"),
    Verdict.NEW: Cell("New", icon="plus-circle-outline", icon_tone=Tone.GOOD),
    Verdict.UNCHANGED: Cell("Known already", Tone.MUTED, "equal"),
    Verdict.SKIPPED: Cell("Nothing to take", Tone.MUTED, "minus"),
}


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, seen: exchange.Import) -> None:
        super().__init__(parent, "Import")
        self._session, self._seen = session, seen
        self.rows = Table[exchange.Row](
            "What the import would do",
            [
                Column("Line", lambda row: Cell(str(row.line or ""), Tone.MUTED), 52, right=True),
                Column("Outcome", lambda row: VERDICTS[row.verdict], 136),
                Column("File", lambda row: Cell(words.file_name(row.file), tip=row.file), 170),
                Column("Says", lambda row: Cell(row.says), 170),
                Column("Detail", lambda row: Cell(row.detail, Tone.MUTED)),
            ],
            role="boxed",
            empty="There is nothing to import.",
        )
        self.rows.show_rows(seen.rows)
        self.rows.setMinimumHeight(300)
        conflicts, singers = seen.counts[Verdict.CONFLICT], seen.new_singers
        self.replace = QCheckBox(f"Replace what the library says in {counted(conflicts, 'conflict')}")
        newcomers = (
            f" {counted(len(singers), 'new singer')}: {', '.join(singers[:6])}{'…' * (len(singers) > 6)}"
        )
        go = self.choice("Import", self._apply)
        go.setEnabled(seen.counts[Verdict.NEW] > 0)
        self.replace.toggled.connect(lambda on: go.setEnabled(on or seen.counts[Verdict.NEW] > 0))
        report = button("Save this list…", self._save)
        self.arrange(
            Label(seen.source.title, "title", wrap=True),
            Label(seen.summary + newcomers * bool(singers), wrap=True),
            *(self.rows, self.replace),
            buttons=[report, button("Cancel", self.reject), go],
            grow=self.rows,
            width=880,
        )
        self.replace.setVisible(conflicts > 0)
        go.setDefault(True)

    def _apply(self) -> None:
        seen, replace = self._seen, self.replace.isChecked()
        self._session.said.emit("Importing…")
        self._session.decide(
            lambda library: exchange.apply(library, seen, replace=replace).summary,
            said=lambda summary: f"Imported: {summary}",
        )

    def _save(self) -> None:
        save_as(
            self,
            self._session,
            "Save the list",
            "import.csv",
            lambda it, target, overwrite, _: exchange.save_import_report(
                it, target, self._seen, overwrite=overwrite
            ),
        )
