"""The line along the bottom: progress, what was just done, problems and the last backup."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.adding import Adding
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import ElidedLabel, Label, accessible, frame, row
from vocalorg.library import Backup
from vocalorg.library.model.paths import readable
from vocalorg.wording import counted

MESSAGE_MS = 10_000
BACKUP_MS = 60_000
STEPS = 1000


class StatusLine(QStatusBar):
    """The status bar, which shows progress, the last step, the number of problems and the last backup."""

    def __init__(self, session: Session, actions: Actions, adding: Adding) -> None:
        super().__init__()
        self._session, self._adding = session, adding
        self.setSizeGripEnabled(False)
        self.message, self.work, self.total = ElidedLabel(), ElidedLabel("", middle=True), Label("", "muted")
        self.bar = accessible(QProgressBar(textVisible=False), "Progress of analysis")
        self.bar.setFixedWidth(130)
        self._pause, self._resume = (
            actions.tool(Command.PAUSE_ANALYSIS, 14),
            actions.tool(Command.RESUME_ANALYSIS, 14),
        )
        self._cancel = actions.tool(Command.CANCEL_ANALYSIS, 14)
        self._working = frame(
            row(self.bar, 4, self._pause, self._resume, self._cancel, 4, self.work, spacing=0)
        )
        self.problems = actions.button(Command.SHOW_PROBLEMS, role="link")
        self.left_out = actions.button(Command.SHOW_LEFT_OUT, role="link")
        self.backup = actions.button(Command.BACK_UP, role="link")
        line = row(
            self._working,
            self.message,
            self.total,
            self.left_out,
            self.problems,
            self.backup,
            margins=(8, 0, 4, 0),
            spacing=10,
        )
        line.setStretch(0, 3)
        line.setStretch(1, 2)
        self.addWidget(frame(line), 1)

        self._fading = QTimer(self, singleShot=True, interval=MESSAGE_MS)
        self._fading.timeout.connect(lambda: self.message.setText(""))
        self._backing_up = QTimer(self, interval=BACKUP_MS)
        self._backing_up.timeout.connect(self._back_up)
        self._backing_up.start()
        session.said.connect(self._say)
        for signal in (session.changed, session.opened, adding.changed):
            signal.connect(self._refresh)
        session.opened.connect(self._back_up)
        session.decided.connect(self._back_up)
        actions.bind(Command.BACK_UP, lambda: self._back_up(now=True), lambda: session.library)
        self._show_backup(None)
        self._refresh()

    def _say(self, text: str) -> None:
        self.message.setText(readable(text))
        self._fading.start()

    def _refresh(self) -> None:
        adding, snapshot, progress = self._adding, self._session.snapshot, self._adding.progress
        problems = snapshot.problem_count
        self.problems.setText(counted(problems, "problem"))
        self.problems.setVisible(problems > 0)
        self.left_out.setText(f"{len(snapshot.left_out):,} left out")
        self.left_out.setVisible(bool(snapshot.left_out))
        self.total.setText(counted(len(snapshot.entries), "file") if snapshot.entries else "")
        self.backup.setVisible(bool(snapshot.entries))
        self._working.setVisible(bool(adding.running or adding.scans or adding.waiting))
        self._pause.setVisible(adding.running and not adding.paused)
        self._resume.setVisible(adding.paused or not (adding.running or adding.scans))
        self._cancel.setVisible(bool(adding.running or adding.scans))
        self.bar.setVisible(bool(adding.running or adding.scans))
        self.bar.setRange(0, STEPS if progress or adding.paused else 0)
        self.bar.setValue(round(progress.share * STEPS) if progress else 0)
        self.work.setText(self._doing())

    def _doing(self) -> str:
        adding, progress = self._adding, self._adding.progress
        if adding.paused or not (adding.running or adding.scans):
            return (
                f"{'Paused' if adding.paused else 'Stopped'}, with {counted(adding.waiting, 'file')} waiting"
            )
        if progress is None:
            return "Looking for audio files…" if adding.scans else "Starting analysis…"
        left = progress.seconds_left
        pieces = (
            f"{progress.stage or 'Analysed'} {progress.done:,} of {progress.total:,}",
            "" if left is None else f"about {words.duration(max(left, 1))} left",
            words.file_name(progress.current),
        )
        return " · ".join(filter(None, pieces))

    def _back_up(self, *, now: bool = False) -> None:
        def done(backup: Backup | None) -> None:
            self._show_backup(backup)
            if now and backup:
                self._say(f"Backed up to {backup.path.parent}")

        self._session.run(Lane.SCANS, lambda library, _: library.back_up(only_if_due=not now), done)

    def _show_backup(self, backup: Backup | None) -> None:
        self.backup.setText(f"Last backup {words.ago(backup.when)}" if backup else "No backup yet")
