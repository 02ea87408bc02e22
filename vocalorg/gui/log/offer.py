"""Offering a recording's cue sheet or markers as its log, while it has none."""

from pathlib import Path

from PySide6.QtCore import Signal

from vocalorg.engine import Lane
from vocalorg.gui import words
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Banner, button
from vocalorg.library import Control, Library, Recording

_JOB = "log offer"


class LogOffer(Banner):
    """A banner that shows while the loaded recording has a cue sheet or markers, and no log."""

    accepted = Signal(object)
    """Emitted with the path of the file to preview."""

    def __init__(self, session: Session, playback: Playback) -> None:
        preview = button("Use as the log…", self._accept, role="link")
        decline = button("Not now", self._decline, role="link")
        super().__init__("playlist-music-outline", preview, decline, flush=True)
        self._session, self._playback = session, playback
        self._recording: Recording | None = None
        self._offered: Path | None = None
        self._declined: set[Path] = set()
        playback.loaded.connect(self._look)

    def _look(self) -> None:
        recording = self._playback.audio.recording if self._playback.audio else None
        before, self._recording = self._recording, recording
        if recording is before:
            return
        self._session.engine.cancel(_JOB)
        if not (recording and before and recording.id == before.id):
            self._show(None)
        if recording is None:
            return

        def work(library: Library, _: Control) -> Path | None:
            from vocalorg.library import exchange

            return exchange.stated_log(library.snapshot(), recording)

        self._session.run(Lane.WAVEFORMS, work, self._show, key=_JOB)

    def _show(self, path: Path | None) -> None:
        self._offered = None if path in self._declined else path
        if self._offered is None:
            self.say("")
        elif self._offered.suffix.lower() == ".cue":
            self.say(f"The cue sheet {words.file_name(str(path))} lists this recording’s tracks.")
        else:
            self.say("This recording’s file holds markers or a cue sheet.")

    def _accept(self) -> None:
        if self._offered:
            self.accepted.emit(self._offered)

    def _decline(self) -> None:
        if self._offered:
            self._declined.add(self._offered)
        self._show(None)
