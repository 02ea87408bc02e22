"""Offering the speaker model once, and the dialog in which it is got, added and removed."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from vocalorg import speaker_models
from vocalorg.engine import Job, Lane
from vocalorg.errors import VocalorgError
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Banner, Label, accessible, button
from vocalorg.gui.widgets.prompts import Dialog, ask, choose_file
from vocalorg.library import Control, Progress
from vocalorg.library.model.paths import demo_folder
from vocalorg.methods import USING_SPEAKER_MODEL
from vocalorg.speaker_models import RECOMMENDED, ModelRecord

GAIN = "A speaker model tells singers apart much better on real records, though analysis takes longer."
WHAT_IS_FETCHED = (
    f"The download is CAM++ by the 3D-Speaker project ({RECOMMENDED.size / 1e6:.0f} MB, Apache 2.0), from "
    "huggingface.co. Nothing about you or your recordings is sent."
)
STEPS = 1000


class SpeakerModelOffer(Banner):
    """A banner that offers the speaker model, from when the first folder is added until it is answered."""

    answered = Signal()

    def __init__(self, session: Session, actions: Actions) -> None:
        get = button("Download it", self._accept, role="link")
        super().__init__("ear-hearing", get, button("No, thanks", self._decline, role="link"), flush=True)
        self._session = session
        actions.bind(Command.SPEAKER_MODEL, self._open_dialog)
        for signal in (session.opened, session.changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        is_due = (
            session.library
            and session.snapshot.entries
            and session.snapshot.method in USING_SPEAKER_MODEL
            and not session.library.speaker_model
            and not session.preferences.speaker_model_answered
            and not session.library.folder.is_relative_to(demo_folder())
        )
        self.say(f"{GAIN} {WHAT_IS_FETCHED}" if is_due else "")

    def _open_dialog(self) -> "SpeakerModelDialog":
        self._session.preferences.speaker_model_answered = True
        self._refresh()
        dialog = SpeakerModelDialog(self, self._session)
        dialog.open()
        return dialog

    def _accept(self) -> None:
        self._open_dialog().download()

    def _decline(self) -> None:
        self._session.preferences.speaker_model_answered = True
        self._session.said.emit("To get the speaker model later, choose File ▸ Speaker model…")
        self._refresh()
        self.answered.emit()


class SpeakerModelDialog(Dialog):
    """Says which speaker model is installed, and downloads, adds or removes one. Closing it cancels."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Speaker model")
        self._session = session
        self._job: Job | None = None
        self._title, self._about = Label("", "title", wrap=True), Label(wrap=True)
        self._fetched, self._step = Label(WHAT_IS_FETCHED, "muted", wrap=True), Label("", "muted")
        self._bar = accessible(QProgressBar(textVisible=False), "Progress")
        self._problem = Banner("alert-outline", warning=True)
        for label in (self._about, self._problem.label):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._get = button("Download", self.download, role="primary")
        self._add = button("Add from a file…", self._choose_file)
        self._remove = button("Remove…", self._ask_to_remove)
        self._close = button("Close", self.reject)
        shown = (self._title, self._about, self._fetched, self._problem, self._bar, self._step, None)
        self.arrange(*shown, buttons=[self._remove, self._add, self._get, self._close], width=540)
        self.finished.connect(lambda: self._job and self._job.cancel())
        session.closing.connect(self.reject)
        self._show_state()

    def _show_state(self) -> None:
        model, is_busy = speaker_models.installed_model(), self._job is not None
        self._title.setText(f"“{model.name}” is installed" if model else "No speaker model is installed")
        self._about.setText(
            "Every library on this computer uses it. Recordings that were analysed without it are heard "
            "again in the background, and keep their names."
            if model
            else GAIN
        )
        can_get = model is None or model.sha256 != RECOMMENDED.sha256
        self._fetched.setVisible(can_get)
        self._get.setVisible(can_get and not is_busy)
        self._get.setText("Download in its place" if model else "Download")
        self._add.setVisible(not is_busy)
        self._remove.setVisible(model is not None and not is_busy)
        self._close.setText("Cancel" if is_busy else "Close")
        self._close.setFocus()
        self._bar.setVisible(is_busy)
        self._step.setVisible(is_busy)
        self.resize(self.width(), self.heightForWidth(self.width()))

    def download(self) -> None:
        """Start downloading the recommended model."""
        self._run(lambda control: speaker_models.get(control=control))

    def _choose_file(self) -> None:
        def add(path: Path) -> None:
            self._run(lambda control: speaker_models.add(path, control=control))

        choose_file(self, "Choose a speaker model", add, "Speaker models (*.onnx)")

    def _ask_to_remove(self) -> None:
        text = "Every library then uses the built-in networks alone. All names are kept."
        remove = ("Remove", lambda: self._run(lambda _: speaker_models.remove()))
        ask(self, "Remove the speaker model?", text, remove)

    def _run(self, work: Callable[[Control], ModelRecord]) -> None:
        def ended(_: object = None) -> None:
            self._job = None
            self._session.look()
            self._show_state()

        def failed(error: BaseException) -> None:
            if isinstance(error, VocalorgError):
                self._problem.say(str(error))
            else:
                self._session.engine.failed.emit(error)
            ended()

        self._problem.say("")
        self._bar.setRange(0, 0)
        self._step.setText("Starting…")
        self._job = self._session.engine.run(Lane.MODELS, work, ended, failed=failed, progress=self._advance)
        self._show_state()

    def _advance(self, progress: Progress) -> None:
        self._bar.setRange(0, STEPS if progress.share else 0)
        self._bar.setValue(round(progress.share * STEPS))
        self._step.setText(f"{progress.current}…")
