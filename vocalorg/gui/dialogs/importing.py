"""The import preview, which shows what an import would change before anything is changed."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from vocalorg.engine import Job, Lane
from vocalorg.errors import VocalorgError
from vocalorg.gui import words
from vocalorg.gui.dialogs.import_conflicts import ConflictBar
from vocalorg.gui.dialogs.import_options import ENCODINGS, ColumnChooser, ImportOptions, NameQuestionBar
from vocalorg.gui.dialogs.saving import save_as
from vocalorg.gui.dialogs.task import run_task
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import Banner, Label, accessible, button, row
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Control, Library, exchange
from vocalorg.library.exchange import ColumnsNeededError, EncodingError, Import, SheetLayout, Side, Verdict
from vocalorg.wording import counted

Read = Callable[[Library, ImportOptions, Control], Import]
"""Previews a file, or the artist tags, in the background."""

NEW_SINGERS_SHOWN = 6
SAYS_COLUMN, SAYS_WIDTH = 3, 200
VERDICTS = {
    Verdict.CONFLICT: Cell("Conflict", Tone.WARNING, "alert-outline", Tone.WARNING),
    Verdict.FORGOTTEN: Cell("Forgotten here", Tone.WARNING, "eye-off-outline", Tone.WARNING),
    Verdict.AMBIGUOUS: Cell("Ambiguous", Tone.WARNING, "help-circle-outline", Tone.WARNING),
    Verdict.UNMATCHED: Cell("No such file", Tone.BAD, "file-question-outline", Tone.BAD),
    Verdict.INVALID: Cell("Not understood", Tone.BAD, "alert-circle-outline", Tone.BAD),
    Verdict.REPLACED: Cell("Replaced", icon="swap-horizontal"),
    Verdict.KEPT: Cell("Kept", icon="check"),
    Verdict.NEW: Cell("New", icon="plus-circle-outline", icon_tone=Tone.GOOD),
    Verdict.UNCHANGED: Cell("Known already", Tone.MUTED, "equal"),
    Verdict.SKIPPED: Cell("Nothing to take", Tone.MUTED, "minus"),
}
CHOICES = {
    Side.LIBRARY: Cell("Keep ours", icon="check"),
    Side.FILE: Cell("Take the file's", icon="swap-horizontal"),
}


def open_import(parent: QWidget, session: Session, playback: Playback, read: Read) -> None:
    """Read something to import, and open its preview."""

    def work(library: Library, control: Control) -> Import | VocalorgError:
        try:
            return read(library, ImportOptions(), control)
        except (ColumnsNeededError, EncodingError) as error:  # the dialog has the means to mend these
            return error

    run_task(
        parent,
        session,
        "Reading",
        work,
        lambda first: ImportDialog(parent, session, playback, read, first).open(),
    )


class ImportDialog(Dialog):
    """Lists what would become of each row, and reads the file again whenever a person says more about it."""

    def __init__(
        self, parent: QWidget, session: Session, playback: Playback, read: Read, first: Import | VocalorgError
    ) -> None:
        super().__init__(parent, "Import")
        self._session, self._read, self._options = session, read, ImportOptions()
        self._preview: Import | None = None
        self._reading: Job | None = None
        self._title, self._summary = Label("Import", "title", wrap=True), Label(wrap=True)
        self._remarks = Banner("alert-outline", warning=True)
        self.columns, self.question = ColumnChooser(), NameQuestionBar()
        self.conflict = ConflictBar(session, playback)
        self._choices: dict[str, Side] = {}
        self.sheet, self._sheet_label = accessible(QComboBox(), "Sheet"), Label("Sheet", "muted")
        self.encoding, self._encoding_label = accessible(QComboBox(), "Encoding"), Label("Encoding", "muted")
        self.encoding.addItems(list(ENCODINGS))
        self.rows = Table[exchange.Row](
            "What the import would do",
            [
                Column("Line", lambda row: Cell(str(row.line or ""), Tone.MUTED), 52, right=True),
                Column("Outcome", self._outcome_cell, 136),
                Column("File", _file_cell, 170),
                Column("Says", lambda row: Cell(row.says), SAYS_WIDTH),
                Column("Detail", lambda row: Cell(row.detail, Tone.MUTED)),
            ],
            role="boxed",
            empty="There is nothing to import.",
        )
        self.rows.setMinimumHeight(200)
        self.replace = QCheckBox()
        self._go, self._report = self.choice("Import", self._apply), button("Save this list…", self._save)
        self.arrange(
            row(
                self._title,
                self._sheet_label,
                self.sheet,
                self._encoding_label,
                self.encoding,
                grow=self._title,
            ),
            self.columns,
            self._remarks,
            self._summary,
            self.rows,
            self.question,
            self.conflict,
            self.replace,
            buttons=[self._report, button("Cancel", self.reject), self._go],
            grow=self.rows,
            width=880,
        )
        self.resize(880, 620)
        self._go.setDefault(True)
        self.replace.toggled.connect(self._enable_buttons)
        self.rows.selection_changed.connect(self._ask_about_row)
        self.columns.changed.connect(lambda columns: self._read_again(columns=columns))
        self.sheet.textActivated.connect(lambda name: self._read_again(sheet=name, columns={}))
        self.encoding.textActivated.connect(
            lambda title: self._read_again(encoding=ENCODINGS[title], columns={})
        )
        self.question.answered.connect(
            lambda written, meant: self._read_again(answers={**self._options.answers, written: meant})
        )
        self.conflict.chosen.connect(self._choose)
        self.finished.connect(self._stop_reading)
        self.finished.connect(self.conflict.stop)
        self._show(first)
        self.rows.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter after typing an answer gives that answer, and does not start the import.
        if (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and self.focusWidget() is self.question.answer
        ):
            self.question.submit()
        else:
            super().keyPressEvent(event)

    def _read_again(self, **changes: Any) -> None:
        self._stop_reading()
        self._options = options = replace(self._options, **changes)
        self._preview, read = None, self._read
        self._enable_buttons()
        self._summary.setText("Reading…")

        def work(library: Library, control: Control) -> Import | VocalorgError:
            try:
                return read(library, options, control)
            except VocalorgError as error:
                return error

        self._reading = self._session.run(Lane.TASKS, work, self._show)

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.cancel()

    def _show(self, outcome: Import | VocalorgError) -> None:
        if isinstance(outcome, Import):
            self._preview, layout = outcome, outcome.source.layout
            self._title.setText(outcome.source.title)
            self._remarks.say("\n".join(layout.remarks if layout else ()))
            self._show_layout(layout)
        elif isinstance(outcome, ColumnsNeededError):
            self._remarks.say(
                "Choose the column with the files or shelf marks, and the one with the singers."
            )
            self._show_layout(outcome.layout)
        else:
            self._remarks.say(str(outcome))
        preview = self._preview
        self._summary.setText(_summary(preview) if preview else "")
        self._summary.setVisible(preview is not None)
        rows = preview.rows if preview else ()
        self.rows.setColumnHidden(0, bool(preview and preview.source.ledger))  # a dump has no lines
        self.rows.show_rows(rows)
        has_details = any(row.detail for row in rows)
        self.rows.setColumnWidth(SAYS_COLUMN, SAYS_WIDTH if has_details else 2 * SAYS_WIDTH)
        self.rows.select([], quietly=True)
        if (
            place := next((place for place, row in enumerate(rows) if row.question or row.key), None)
        ) is not None:
            self.rows.select_row(place, quietly=True)
        self._ask_about_row()
        self.replace.setChecked(False)
        self._offer_replacing()

    def _offer_replacing(self) -> None:
        """Offer to replace all the conflicts for which no choice has been made."""
        rows = self._preview.problems if self._preview else ()
        conflicts = sum(row.verdict is Verdict.CONFLICT and row.key not in self._choices for row in rows)
        left = counted(conflicts, "other conflict" if self._choices else "conflict")
        self.replace.setText(f"Replace what the library says in {left}")
        self.replace.setVisible(conflicts > 0)
        self._enable_buttons()

    def _outcome_cell(self, row: exchange.Row) -> Cell:
        return CHOICES[self._choices[row.key]] if row.key in self._choices else VERDICTS[row.verdict]

    def _choose(self, side: Side) -> None:
        """Settle the selected conflicts, and go on to the first that is still open."""
        self._choices |= {row.key: side for row in self.rows.selected if row.key}
        rows = self._preview.problems if self._preview else ()
        open_places = (place for place, row in enumerate(rows) if row.key and row.key not in self._choices)
        if (place := next(open_places, None)) is not None:
            self.rows.select_row(place)
        self.rows.viewport().update()
        self._offer_replacing()

    def _show_layout(self, layout: SheetLayout | None) -> None:
        self.columns.setVisible(layout is not None)
        self.sheet.clear()
        if layout:
            self.columns.show_layout(layout)
            self.sheet.addItems([layout.sheet, *layout.other_sheets])
        always_unicode = bool(layout and layout.sheet) or bool(self._preview and self._preview.source.ledger)
        for widget in (self.sheet, self._sheet_label):
            widget.setVisible(self.sheet.count() > 1)
        for widget in (self.encoding, self._encoding_label):
            widget.setVisible(not always_unicode)

    def _ask_about_row(self) -> None:
        self.question.ask(self.rows.current.question if self.rows.current else None)
        self.conflict.ask(self.rows.current)

    def _enable_buttons(self) -> None:
        preview = self._preview
        self._go.setEnabled(bool(preview and (preview.has_news or self._choices or self.replace.isChecked())))
        self._report.setEnabled(preview is not None)

    def _apply(self) -> None:
        if preview := self._preview:
            replacing, choices = self.replace.isChecked(), self._choices
            self._session.said.emit("Importing…")
            self._session.decide(
                lambda library: exchange.apply(library, preview, replace=replacing, choices=choices).summary,
                said=lambda summary: f"Imported: {summary}",
            )

    def _save(self) -> None:
        if preview := self._preview:
            save_as(
                self,
                self._session,
                "Save the list",
                "import.csv",
                lambda it, target, agreed, _: exchange.save_import_report(
                    it, target, preview, overwrite=agreed
                ),
            )


def _file_cell(row: exchange.Row) -> Cell:
    """Show a full path as its file's name, and a shelf mark or a partial path just as the sheet has it."""
    return Cell(words.file_name(row.file) if os.path.isabs(row.file) else row.file, tip=row.file)


def _summary(preview: Import) -> str:
    if not (singers := preview.new_singers):
        return preview.summary
    names = "; ".join(singers[:NEW_SINGERS_SHOWN]) + ("; …" if singers[NEW_SINGERS_SHOWN:] else "")
    return f"{preview.summary} {counted(len(singers), 'new singer')}: {names}"
