"""The form in which a person says which channels of some recordings to hear, and at what speed."""

from collections.abc import Sequence

from PySide6.QtWidgets import QButtonGroup, QComboBox, QRadioButton, QWidget

from vocalorg.audio.transfer import Channels, speed_called, speed_text
from vocalorg.errors import VocalorgError
from vocalorg.gui import words
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import ElidedLabel, Label, accessible, button, column
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.library import Library, Recording
from vocalorg.wording import counted

CHOICES = {
    None: "As the analysis finds them",
    Channels.MIX: "Together, as stereo or mono",
    Channels.LEFT: "Only the left",
    Channels.RIGHT: "Only the right",
    Channels.APART: "Both apart, as on a half-track tape",
}
SPEED_ADVICE = "Choose one, or type a percentage such as 104% or -2.5%. Times stay those of the file."


class TransferDialog(Dialog):
    """Shows the first recording's channels and speed, and gives what a person changes to all of them."""

    def __init__(self, parent: QWidget, session: Session, recordings: Sequence[Recording]) -> None:
        super().__init__(parent, "Channels and speed")
        self._session, self._recordings = session, recordings
        first, self._channels = recordings[0], QButtonGroup(self)
        is_mono = all(session.snapshot.is_mono(recording) for recording in recordings)
        for number, (channels, text) in enumerate(CHOICES.items()):
            self._channels.addButton(choice := QRadioButton(text), number)
            choice.setChecked(channels is first.transfer.channels)
            choice.setEnabled(not is_mono)
        self.speed = accessible(QComboBox(editable=True), "Speed")
        self.speed.addItems(["Normal", "Half", "Double"])
        if first.transfer.speed != 1:
            self.speed.setCurrentText(speed_text(first.transfer.speed))
        self._advice = Label(SPEED_ADVICE, "muted", wrap=True)
        save = button("Save", self._save)
        self.arrange(
            ElidedLabel(
                counted(len(recordings), "recording") if recordings[1:] else words.title(first), "title"
            ),
            Label("Channels (there is only one)" if is_mono else "Channels", "heading"),
            column(*self._channels.buttons(), spacing=5),
            Label("Play and analyse at this speed", "heading"),
            column(self.speed, self._advice, spacing=4),
            buttons=[button("Cancel", self.reject), save],
        )
        save.setDefault(True)
        if is_mono:
            self.speed.setFocus()

    def _save(self) -> None:
        try:
            speed = speed_called(self.speed.currentText())
        except VocalorgError as error:
            self._advice.setText(str(error))
            self.speed.setFocus()
            return
        channels, shown = list(CHOICES)[self._channels.checkedId()], self._recordings[0].transfer
        keys = [recording.id for recording in self._recordings]

        def work(library: Library) -> None:
            if channels is not shown.channels:
                library.corrections.set_channels(keys, channels)
            if speed != shown.speed:
                library.corrections.set_speed(keys, speed)

        self.accept()
        self._session.decide(work)
