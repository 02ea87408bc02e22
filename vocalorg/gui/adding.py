"""Scanning folders and analysing what is new, with progress, pause and cancel."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from vocalorg.engine import Job, Lane
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.prompts import choose_files, choose_folder
from vocalorg.library import Control, Library, Progress, Status
from vocalorg.library.ingest.analysis_queue import Tally
from vocalorg.library.ingest.scanning import Scan
from vocalorg.speaker_models import ModelRecord
from vocalorg.wording import counted


class Adding(QObject):
    """Runs the library's scans and its analysis as jobs, and tells the status bar how they are going."""

    changed = Signal()
    begun = Signal()
    """A person has asked for another scan."""

    def __init__(self, window: QWidget, session: Session, actions: Actions) -> None:
        super().__init__(window)
        self._session = session
        self._job: Job | None = None
        self._scanned_meanwhile = False
        self.scans: list[Job] = []
        self.progress: Progress | None = None
        self._waited, self._more_wait = 0, False
        self._improvable = 0
        self._speaker_model: ModelRecord | None = None
        session.opened.connect(self._opened)
        session.changed.connect(self._count_waiting)
        session.changed.connect(self._notice_speaker_model)
        session.decided.connect(self._follow_decision)
        session.work_changed.connect(self._restart)

        def is_open() -> bool:
            return session.library is not None

        def folder() -> None:
            choose_folder(window, "Choose a folder of recordings", lambda path: self.add([path]))

        actions.bind(Command.ADD_FOLDER, folder, is_open)
        actions.bind(Command.ADD_FILES, lambda: choose_files(window, "Choose recordings", self.add), is_open)
        actions.bind(Command.RESCAN, lambda: self.add([]), lambda: session.snapshot.folders)
        actions.bind(Command.REREAD, lambda: self.add([], reread=True), lambda: session.snapshot.folders)
        actions.bind(Command.PAUSE_ANALYSIS, self._pause, lambda: self.running and not self.paused)
        actions.bind(
            Command.RESUME_ANALYSIS, self._resume, lambda: self.paused or (self.waiting and not self.running)
        )
        actions.bind(Command.CANCEL_ANALYSIS, self._cancel, lambda: self.running or self.scans)

    @property
    def running(self) -> bool:
        return self._job is not None

    @property
    def paused(self) -> bool:
        return self._job is not None and self._job.control.paused

    @property
    def waiting(self) -> int:
        """The number of files that are pending, or that the speaker model has yet to hear."""
        return self._session.snapshot.statuses[Status.PENDING] + self._improvable

    def _count_waiting(self) -> None:
        pending = self._session.snapshot.statuses[Status.PENDING]
        self._waited, self._more_wait = pending, pending > self._waited

    def _follow_decision(self) -> None:
        """Analyse the recordings that a decision has made pending, such as by correcting their speed."""
        if self._more_wait:
            self._more_wait = False
            self._analyse()

    def _opened(self) -> None:
        self.scans, self._improvable, self._speaker_model = [], 0, None
        self._waited = self.waiting
        self._set_job(None)
        if self.waiting:
            self._analyse()

    def _notice_speaker_model(self) -> None:
        """Start hearing recordings again when a model is first seen, whichever program installed it."""
        model = self._session.library.speaker_model if self._session.library else None
        if model != self._speaker_model:
            self._speaker_model = model
            self._count_improvable(then_analyse=True)

    def _count_improvable(self, *, then_analyse: bool = False) -> None:
        def done(count: int) -> None:
            self._improvable = count
            self.changed.emit()
            if count and then_analyse:
                self._analyse()

        self._session.run(Lane.SCANS, lambda library, _: len(library.improvable()), done)

    def add(self, paths: Sequence[Path], *, reread: bool = False) -> None:
        """Scan these paths, or with none the whole library, and then analyse what is pending."""

        def work(library: Library, control: Control) -> Scan:
            return library.scan(*paths, reread=reread, control=control)

        def done(scan: Scan) -> None:
            ended()
            self._tell(scan, paths)
            self._analyse()

        def failed(error: BaseException) -> None:
            ended()
            self._session.engine.failed.emit(error)

        def ended() -> None:
            self.scans.pop(0)
            self._session.look()
            self.changed.emit()

        if job := self._session.run(Lane.SCANS, work, done, failed=failed):
            self.scans.append(job)
            self.begun.emit()
            self.changed.emit()

    def _tell(self, scan: Scan, paths: Sequence[Path]) -> None:
        if paths and not scan.found and not scan.offline:
            others = f", only {counted(len(scan.skipped), 'other file')}" if scan.skipped else ""
            self._session.warned.emit(f"There is no audio in “{words.file_name(paths[0])}”{others}.")
            return
        news = [(scan.new, "new"), (scan.changed, "changed"), (scan.offline, "offline")]
        told = ", ".join(f"{count:,} {what}" for count, what in news if count) or "nothing new"
        others = f". Left out {counted(len(scan.skipped), 'file')} of other kinds" if scan.skipped else ""
        self._session.said.emit(f"Found {counted(scan.found, 'audio file')}: {told}{others}")

    def _analyse(self) -> None:
        # A run takes in files that arrive meanwhile, but it may have ended without this thread knowing yet.
        self._scanned_meanwhile = self.running
        if self.running:
            return
        engine, cores = self._session.engine, self._session.engine.cores

        def work(library: Library, control: Control) -> Tally:
            return library.analyse(executor=engine.analysis, jobs=cores, control=control)

        def done(tally: Tally) -> None:
            self._set_job(None)
            if read := tally.analysed + tally.recognised + tally.failed:
                failures = f", of which {tally.failed:,} could not be read" if tally.failed else ""
                self._session.said.emit(f"Finished {counted(read, 'file')}{failures}")
            elif tally.improved:
                self._session.said.emit(f"The speaker model has heard {counted(tally.improved, 'recording')}")
            if self._scanned_meanwhile:
                self._analyse()

        def failed(error: BaseException) -> None:
            self._set_job(None)
            engine.failed.emit(error)

        self._set_job(self._session.run(Lane.ANALYSIS, work, done, failed=failed, progress=self._advance))

    def _set_job(self, job: Job | None) -> None:
        self._job, self.progress, self._session.analysing = job, None, job is not None
        self._session.look()
        if job is None and self._speaker_model:
            self._count_improvable()
        self.changed.emit()

    def _advance(self, progress: Progress) -> None:
        self.progress = progress
        self.changed.emit()

    def _pause(self) -> None:
        if self._job:
            self._job.control.pause()
            self._count_improvable()
            self.changed.emit()

    def _resume(self) -> None:
        if self._job:
            self._job.control.resume()
            self.changed.emit()
        else:
            self._analyse()

    def _cancel(self) -> None:
        for job in [*self.scans, *filter(None, [self._job])]:
            job.cancel()
        self.scans = []
        self._set_job(None)

    def _restart(self) -> None:
        """Start afresh once the decisions that are queued have been stored."""
        paused = self.paused
        if self._job:
            self._job.cancel()
            self._set_job(None)

        def begin(_: None) -> None:
            if self.waiting and not paused:
                self._analyse()

        self._session.run(Lane.DECISIONS, lambda *_: None, begin)
