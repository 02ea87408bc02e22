"""A recording's small waveform with a play button, which shows the playhead while it is the one heard."""

from PySide6.QtWidgets import QWidget

from vocalorg.gui import theme
from vocalorg.gui.loaded_audio import LoadedAudio
from vocalorg.gui.playback import Playback
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.basics import row, tool
from vocalorg.gui.widgets.waveform_strip import WaveformStrip
from vocalorg.library import Part


class MiniPlayer(QWidget):
    """A small waveform with a play button. It shows the playhead while its file is the one that is loaded."""

    def __init__(self, playback: Playback, name: str, height: int) -> None:
        super().__init__()
        self._playback = playback
        self.audio: LoadedAudio | None = None
        self._start = 0.0
        self.strip = WaveformStrip(f"Waveform of {name}", height)
        self.button = tool("play", f"Play {name}", self._toggle)
        self.setLayout(row(self.button, self.strip, grow=self.strip))
        self.strip.pointed.connect(
            lambda time: self.audio and playback.load(self.audio.item, play=True, at=time)
        )
        playback.moved.connect(self._follow)
        playback.changed.connect(self._show_state)

    def show_audio(self, audio: LoadedAudio | None, part: Part | None = None) -> None:
        self.audio, self._start = audio, part.sample if part else 0.0
        self.strip.show_waveform(audio.waveform if audio else None, part)
        self.button.setEnabled(audio is not None)
        self._show_state()

    @property
    def _heard(self) -> bool:
        heard = self._playback.audio
        return bool(heard and self.audio and heard.path == self.audio.path)

    def _toggle(self) -> None:
        if self._heard and self._playback.playing:
            self._playback.pause()
        elif self.audio:
            self._playback.load(self.audio.item, play=True, at=self._start)

    def _follow(self) -> None:
        self.strip.show_playhead(self._playback.time if self._heard else None)

    def _show_state(self) -> None:
        theme.set_icon(self.button, "pause" if self._heard and self._playback.playing else "play", Tone.TEXT)
        self._follow()
