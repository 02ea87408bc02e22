"""Check a folder for one singer, trading misses for false alarms."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QProgressBar, QWidget

from vocalorg.arrays import FloatArray
from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.dialogs.saving import save_as
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import ElidedLabel, Label, accessible, button, row, slider
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Control, Library, Part, Progress, Singer, exchange
from vocalorg.library.exchange import Check
from vocalorg.library.model.paths import readable
from vocalorg.wording import counted

NOTCHES = 50
"""On each side of the usual threshold. The ends take every scored file, and none."""


@dataclass(frozen=True)
class Checked:
    """The result of checking a folder."""

    checks: list[Check]
    """The likeliest first."""
    best: FloatArray
    usual: float

    def threshold(self, notch: int) -> float:
        scored = self.best[np.isfinite(self.best)]
        end = scored.max(initial=self.usual) + 0.01 if notch > 0 else scored.min(initial=self.usual) - 0.01
        return float(self.usual + (end - self.usual) * abs(notch) / NOTCHES)


def best_part(check: Check) -> Part | None:
    return check.probe.parts[int(np.argmax(check.scores))] if check.scores else None


class VerificationDialog(Dialog):
    """Lists a folder's files by their chance of having one singer, with a slider for the threshold."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        actions: Actions,
        playback: Playback,
        singer: Singer,
        folder: Path,
    ) -> None:
        super().__init__(parent, "Check files for a singer")
        self._session, self._playback, self._singer = session, playback, singer
        self._checked = Checked([], np.zeros(0), 0.0)
        self._threshold = 0.0
        self.summary = ElidedLabel("Looking for audio files…")
        self.bar = accessible(QProgressBar(textVisible=False, maximum=0), "Progress of the check")
        self.rows = Table[Check](
            "Files, the likeliest first",
            [
                Column("This singer?", self._verdict, 130),
                Column("File", lambda c: Cell(words.file_name(c.probe.path), tip=readable(c.probe.path))),
                Column(
                    "Where", lambda c: Cell(words.span(p) if (p := best_part(c)) else "", Tone.MUTED), 120
                ),
                Column(
                    "Score",
                    lambda c: Cell(f"{max(c.scores):.2f}" if c.scores else "", Tone.MUTED),
                    64,
                    right=True,
                ),
            ],
            several=False,
            role="boxed",
        )
        self.rows.setMinimumHeight(260)
        self.rows.selection_changed.connect(lambda: self._hear(play=playback.playing))
        self.rows.opened.connect(lambda: self._hear(play=True))
        self.strictness = slider("Fewer misses or fewer false alarms", -NOTCHES, NOTCHES)
        self.strictness.setEnabled(False)
        self.strictness.valueChanged.connect(self._judge)
        usual = button("Usual", lambda: self.strictness.setValue(0), role="link")
        self._report = button("Save report…", self._save)
        self._report.setEnabled(False)
        self.addAction(actions[Command.PLAY])
        self.arrange(
            ElidedLabel(f"{singer.label} in “{words.file_name(folder)}”", "title"),
            *(self.summary, self.bar, self.rows),
            row(
                Label("Fewer misses", "muted"),
                self.strictness,
                Label("Fewer false alarms", "muted"),
                usual,
                spacing=10,
            ),
            buttons=[self._report, button("Close", self.reject)],
            grow=self.rows,
            width=700,
        )
        session.closing.connect(self.reject)
        self._start(folder)

    def _start(self, folder: Path) -> None:
        singer, workers = self._singer, self._session.engine.checking

        def work(library: Library, control: Control) -> Checked:
            library.search.verify(singer, [])  # refuses at once a singer whose voice is not known
            checks = library.search.check(singer, library.probes([folder], executor=workers, control=control))
            checks.sort(key=lambda check: -check.best)
            return Checked(
                checks, np.array([check.best for check in checks]), library.search.threshold(singer)
            )

        def failed(error: BaseException) -> None:
            self.reject()
            self._session.engine.failed.emit(error)

        if job := self._session.run(
            Lane.VERIFICATION, work, self._show, failed=failed, progress=self._advance
        ):
            self.finished.connect(lambda: job.cancel())

    def _advance(self, progress: Progress) -> None:
        self.bar.setMaximum(progress.total)
        self.bar.setValue(progress.done)
        self.summary.setText(
            f"Checked {progress.done:,} of {progress.total:,} · {words.file_name(progress.current)}"
        )

    def _show(self, checked: Checked) -> None:
        self._checked = checked
        self.bar.hide()
        self.rows.empty = "There is no audio in this folder."
        self.rows.show_rows(checked.checks)
        self.strictness.setEnabled(True)
        self._report.setEnabled(bool(checked.checks))
        self._judge()

    def _judge(self) -> None:
        self._threshold = self._checked.threshold(self.strictness.value())
        found, files = int((self._checked.best >= self._threshold).sum()), counted(len(self.rows), "file")
        self.summary.setText(f"Found in {found:,} of {files}, at a score of {self._threshold:.2f} or more.")
        self.rows.viewport().update()

    def _verdict(self, check: Check) -> Cell:
        if not check.scores:
            return replace(words.STATUSES[check.probe.status], tip=readable(check.probe.problem or ""))
        if max(check.scores) >= self._threshold:
            return Cell("Yes", icon="check-circle", icon_tone=Tone.GOOD)
        return Cell("No", Tone.MUTED, "minus")

    def _hear(self, *, play: bool) -> None:
        if (check := self.rows.current) and not check.probe.problem:
            part = best_part(check)
            self._playback.load(check.probe, play=play, at=part.sample if part else 0.0)

    def _save(self) -> None:
        def write(library: Library, target: Path, overwrite: bool, _: Control) -> exchange.Exported:
            return exchange.save_verification(
                library, target, singer, checks, threshold=threshold, overwrite=overwrite
            )

        singer, checks, threshold = self._singer, self._checked.checks, self._threshold
        save_as(self, self._session, "Save the report", "check.csv", write)
