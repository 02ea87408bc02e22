"""The transport's controls for a half-track tape, and for corrected channels or speed."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QToolButton

from vocalorg.audio.transfer import SIDE_NAMES
from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.dialogs.transfer import TransferDialog
from vocalorg.gui.playback import Playback
from vocalorg.gui.selection import recordings_of
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import row
from vocalorg.library import Recording


class TransferControls(QFrame):
    """A button for each channel of a half-track tape, and a link that says how else the audio is heard."""

    def __init__(self, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__()
        self._session, self._playback = session, playback
        self._sides = {}
        for programme, name in SIDE_NAMES.items():
            side = self._sides[programme] = QToolButton()
            side.setText(name.capitalize())
            side.setCheckable(True)
            side.setAccessibleName(f"{name.capitalize()} channel")
            side.setToolTip(actions[Command.OTHER_CHANNEL].toolTip())
            side.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            side.clicked.connect(partial(self._choose, programme))
        self._link = actions.button(Command.TRANSFER, role="link")
        self.setLayout(row(*self._sides.values(), self._link, margins=(0, 0, 8, 0), spacing=2))
        actions.bind(Command.OTHER_CHANNEL, self._turn, lambda: playback.audio and playback.audio.other)
        actions.bind(Command.TRANSFER, self._ask, lambda: playback.audio and playback.audio.recording)
        playback.loaded.connect(self._show)
        self._show()

    def _show(self) -> None:
        audio = self._playback.audio
        for programme, side in self._sides.items():
            side.setVisible(bool(audio and audio.other))
            side.setChecked(bool(audio and audio.programme == programme))
        text = words.transfer(audio.recording) if audio and audio.recording else ""
        self._link.setText(text or Command.TRANSFER.text)
        self._link.setVisible(bool(text))
        self.setVisible(bool(text or (audio and audio.other)))

    def _choose(self, programme: int, *_: object) -> None:
        if self._playback.audio and self._playback.audio.programme != programme:
            self._turn()
        self._show()

    def _turn(self) -> None:
        """Go to the other channel, and choose the part there, so that a name goes to what is being heard."""
        self._playback.turn_over()
        if (audio := self._playback.audio) and audio.recording:
            self._session.select([audio.item], audio.item)

    def _ask(self) -> None:
        audio, session = self._playback.audio, self._session
        chosen: list[Recording] = recordings_of(session.snapshot, session.selected)
        if audio and audio.recording:
            loaded = session.snapshot.recordings.get(audio.recording.id, audio.recording)
            others = [recording for recording in chosen if recording.id != loaded.id]
            TransferDialog(self, session, [loaded, *(others if len(others) < len(chosen) else ())]).open()
