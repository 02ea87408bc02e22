"""A recording's small waveform with a play button, which shows the playhead while it is the one heard."""

from PySide6.QtWidgets import QWidget

from vocalorg.gui import theme
from vocalorg.gui.listening import Listening
from vocalorg.gui.theme import Tone
from vocalorg.gui.track import Track
from vocalorg.gui.widgets.basics import row, tool
from vocalorg.gui.widgets.strip import Strip
from vocalorg.library import Part


class MiniPlayer(QWidget):
    def __init__(self, listening: Listening, name: str, height: int) -> None:
        super().__init__()
        self._listening = listening
        self.track: Track | None = None
        self._start = 0.0
        self.strip = Strip(f"Waveform of {name}", height)
        self.button = tool("play", f"Play {name}", self._toggle)
        self.setLayout(row(self.button, self.strip, grow=self.strip))
        self.strip.pointed.connect(
            lambda time: self.track and listening.load(self.track.pick, play=True, at=time)
        )
        listening.moved.connect(self._follow)
        listening.changed.connect(self._show_state)

    def show_track(self, track: Track | None, part: Part | None = None) -> None:
        self.track, self._start = track, part.sample if part else 0.0
        self.strip.show_outline(track.outline if track else None, part)
        self.button.setEnabled(track is not None)
        self._show_state()

    @property
    def _heard(self) -> bool:
        heard = self._listening.track
        return bool(heard and self.track and heard.path == self.track.path)

    def _toggle(self) -> None:
        if self._heard and self._listening.playing:
            self._listening.pause()
        elif self.track:
            self._listening.load(self.track.pick, play=True, at=self._start)

    def _follow(self) -> None:
        self.strip.show_playhead(self._listening.time if self._heard else None)

    def _show_state(self) -> None:
        theme.set_icon(self.button, "pause" if self._heard and self._listening.playing else "play", Tone.TEXT)
        self._follow()
