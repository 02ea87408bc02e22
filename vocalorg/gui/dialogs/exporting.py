"""The export dialog, which asks what to export, of which recordings, and where to."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from vocalorg.gui import words
from vocalorg.gui.dialogs.saving import save_as
from vocalorg.gui.dialogs.task import run_task
from vocalorg.gui.selection import passages_of
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Label, button, escape_mnemonics
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog, ask, choose_folder
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Control, Library, Probe, Recording, Singer, exchange
from vocalorg.library.exchange.exporting.output_folder import safe_stem
from vocalorg.library.model.paths import readable

STEMS = {"csv": "names", "json": "decisions", "cue": "log", "textgrid": "log", "pbcore": "catalogue"}
"""The file names proposed for formats whose own name would not do."""
SKIPPED_SHOWN = 8
LOG_FORMATS = {"cue": "Cue sheet", "textgrid": "TextGrid, for Praat and ELAN", "pbcore": "PBCore 2.1"}
FORMATS_SHOWN = 14
"""How many formats are listed without scrolling, so that the dialog fits a small screen."""


def save(
    parent: QWidget,
    session: Session,
    name: str,
    scope: Callable[[Library], exchange.Scope | None] = lambda _: None,
    *,
    stem: str | None = None,
) -> None:
    """Ask where one of `exchange.EXPORT_FORMATS` should go, proposing `stem` if given, and write it."""
    chosen = exchange.EXPORT_FORMATS[name]

    def write(library: Library, target: Path, overwrite: bool, control: Control) -> exchange.Exported:
        return exchange.export(library, target, name, scope(library), overwrite=overwrite, control=control)

    def fill(folder: Path) -> None:
        run_task(parent, session, "Exporting", lambda it, control: write(it, folder, False, control), filled)

    def filled(result: exchange.Exported) -> None:
        session.said.emit(result.summary)
        if result.skipped:
            more = "\n…" if len(result.skipped) > SKIPPED_SHOWN else ""
            listed = readable("\n".join(result.skipped[:SKIPPED_SHOWN]))
            ask(parent, "Some recordings were left out", f"{result.summary}\n\n{listed}{more}", leave="Close")

    if chosen.suffixes:
        save_as(parent, session, chosen.title, (stem or STEMS.get(name, name)) + chosen.suffixes[0], write)
    else:
        choose_folder(parent, f"{chosen.title}: choose a folder outside the collection", fill)


class ExportDialog(Dialog):
    """Offers every export format, for the whole library, the selection or one singer."""

    def __init__(self, parent: QWidget, session: Session, singer: Singer | None) -> None:
        super().__init__(parent, "Export")
        self._window, self._session, self._singer = parent, session, singer
        selected = session.selected or session.group
        self._selected = [item for item in selected if not isinstance(item, Probe) or item.recording]
        self.formats = Table[exchange.ExportFormat](
            "What to export",
            [Column("", lambda row: Cell(row.title, count=row.suffixes[0] if row.suffixes else "folder"))],
            several=False,
            role="boxed",
        )
        self.formats.show_rows([*exchange.EXPORT_FORMATS.values()])
        self.formats.setMinimumHeight(self.formats.rowHeight(0) * FORMATS_SHOWN + 4)
        self.everything = QRadioButton("The whole library")
        self.everything.setChecked(True)
        self.chosen = QRadioButton(f"What is selected ({len(self._selected):,})")
        self.of_singer = QRadioButton(escape_mnemonics(f"Only {singer.label}") if singer else "")
        self.suggestions = QCheckBox("Include suggestions that nobody has confirmed")
        self.voice_alone = QCheckBox("The voice alone, with the accompaniment turned down")
        self._gap = Label("", "muted", wrap=True)
        go = self.choice("Export…", self._export)
        self.arrange(
            *(Label("What", "heading"), self.formats, Label("Of", "heading")),
            *(self.everything, self.chosen, self.of_singer, self.suggestions, self.voice_alone, self._gap),
            buttons=[button("Cancel", self.reject), go],
            grow=self.formats,
            width=480,
        )
        self.of_singer.setVisible(singer is not None)
        go.setDefault(True)
        self.formats.selection_changed.connect(self._show_options)
        self.suggestions.toggled.connect(self._show_options)
        self.formats.opened.connect(go.click)
        self.formats.select_row(0)

    def _show_options(self) -> None:
        scoped = bool(self.formats.current and self.formats.current.scoped)
        self.chosen.setEnabled(scoped and bool(self._selected))
        for option in (self.of_singer, self.suggestions):
            option.setEnabled(scoped)
        self.voice_alone.setEnabled(bool(self.formats.current and self.formats.current.excerpts))
        if not scoped:
            self.everything.setChecked(True)
        clustered = self.formats.current and self.formats.current.name == "cluster-playlists"
        by_voice = clustered or (scoped and self.suggestions.isChecked())
        self._gap.setText(words.left_out(self._session.snapshot) if by_voice else "")

    def _export(self) -> None:
        if not (chosen := self.formats.current):
            return
        selected = self._selected if self.chosen.isChecked() else None
        singer = self._singer if self.of_singer.isChecked() else None
        suggestions, shown = self.suggestions.isChecked(), self._session.grouping
        voice_alone = chosen.excerpts and self.voice_alone.isChecked()

        def scope(library: Library) -> exchange.Scope | None:
            now = library.snapshot()
            passages = None if selected is None else passages_of(now, selected)
            grouping = shown if shown and shown.snapshot is now else None
            wanted = exchange.Scope(passages, singer, suggestions, grouping, voice_alone=voice_alone)
            return wanted if chosen.scoped else None

        save(self._window, self._session, chosen.name, scope)


class ExportLogDialog(Dialog):
    """Offers the archives' standards for the log of one recording."""

    def __init__(self, parent: QWidget, session: Session, recording: Recording) -> None:
        super().__init__(parent, "Export the log")
        self._window, self._session, self._recording = parent, session, recording
        self._formats = {name: QRadioButton(title) for name, title in LOG_FORMATS.items()}
        next(iter(self._formats.values())).setChecked(True)
        self.suggestions = QCheckBox("Include the machine’s draft and suggestions")
        go = self.choice("Export…", self._export)
        self.arrange(
            Label(f"The log of {words.file_name(recording.path)}", "title", wrap=True),
            *self._formats.values(),
            self.suggestions,
            buttons=[button("Cancel", self.reject), go],
            width=400,
        )
        go.setDefault(True)

    def _export(self) -> None:
        name = next(name for name, option in self._formats.items() if option.isChecked())
        scope = exchange.Scope([self._recording.whole], suggestions=self.suggestions.isChecked())
        save(self._window, self._session, name, lambda _: scope, stem=safe_stem(self._recording))
