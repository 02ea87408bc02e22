"""The bar of the import preview in which a person hears one conflict of a dump and settles it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy

from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import STRETCH, Label, button, row
from vocalorg.library.exchange import Row, Side, Verdict

LONGEST_SHOWN = 400
"""A side that says more characters than this is cut short. The saved list has all of it."""


class ConflictBar(QFrame):
    """Shows both sides of the selected conflict. It is hidden while the selected row takes no choice."""

    chosen = Signal(object)
    """Emitted with the `Side` whose word is to hold."""

    def __init__(self, session: Session, playback: Playback) -> None:
        super().__init__()
        self.setProperty("role", "note")
        self._session, self._playback = session, playback
        self._row: Row | None = None
        self._ours, self._theirs = Label(wrap=True), Label(wrap=True)
        self.keep = button("Keep this", lambda: self.chosen.emit(Side.LIBRARY))
        self.take = button("Take this", lambda: self.chosen.emit(Side.FILE))
        self.listen = button("Listen", self._toggle, icon="play")
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 8, 10, 8)
        grid.setColumnStretch(0, 1)
        for line, (words, choice) in enumerate([(self._ours, self.keep), (self._theirs, self.take)]):
            grid.addWidget(words, line, 0)
            choice.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
            grid.addWidget(choice, line, 1)
        grid.addLayout(row(self.listen, STRETCH), 2, 0)
        playback.changed.connect(self._show_playing)
        self.hide()

    def ask(self, conflict: Row | None) -> None:
        """Show a row of the preview. If the one before is playing, this one plays in its place."""
        was_playing = self._row is not None and self._playback.playing
        self.stop()
        self._row = conflict if conflict and conflict.key else None
        self.setVisible(self._row is not None)
        if self._row:
            is_forgotten = self._row.verdict is Verdict.FORGOTTEN
            self._ours.setText(_shortened(self._row.detail))
            self._theirs.setText(_shortened(f"The file has {self._row.says}."))
            self.keep.setText("Keep it out" if is_forgotten else "Keep this")
            self.take.setText("Take it back" if is_forgotten else "Take this")
            self.listen.setVisible(self._row.passage is not None)
            if was_playing:
                self._play()

    def stop(self) -> None:
        if self._row:
            self._playback.pause()

    def _toggle(self) -> None:
        if self._playback.playing:
            self.stop()
        else:
            self._play()

    def _play(self) -> None:
        passage = self._row.passage if self._row else None
        if passage and (recording := self._session.snapshot.recordings.get(passage.recording)):
            part = max(filter(passage.overlap, recording.parts), key=passage.overlap, default=None)
            start = max(passage.start, part.start) if part else passage.start
            self._playback.load(part or recording, play=True, at=start)

    def _show_playing(self) -> None:
        self.listen.setText("Pause" if self._playback.playing else "Listen")


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}…"
