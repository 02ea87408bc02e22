"""Keeps the waveform on what is being heard, and carries out the transport's actions."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer

from vocalorg.engine import Lane
from vocalorg.gui import theme, words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.loaded_audio import LoadedAudio
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.waveform.view import WaveformView
from vocalorg.library import Control, Library, Location, Probe
from vocalorg.timeline import Span, clock

if TYPE_CHECKING:
    from vocalorg.gui.waveform.plot import WaveformPlot

SETTLE_MS = 120
"""A spectrogram is decoded only once zooming has paused this long."""


class WaveformController(QObject):
    """Keeps the waveform and the clock in step with playback, and carries out the transport's commands."""

    def __init__(self, view: WaveformView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._session, self._actions, self._playback = view, session, actions, playback
        self._shown: LoadedAudio | None = None
        self._last_time = 0.0
        self._pictured: object = None
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._fetch_spectrogram)
        view.plot_made.connect(self._connect)
        view.overview.pointed.connect(self._point)
        playback.loaded.connect(self._show_audio)
        playback.moved.connect(self._show_time)
        playback.changed.connect(self._show_state)

        actions.bind(Command.PLAY, playback.toggle, lambda: playback.ready)
        actions.bind(Command.NEXT, lambda: playback.step(1), self._drawn)
        actions.bind(Command.PREVIOUS, lambda: playback.step(-1), self._drawn)
        actions.bind(Command.ANNOUNCEMENT, self._play_announcement, self._drawn)
        actions.bind(Command.SINGING_ONLY, self._switch)
        actions.bind(
            Command.VOICE_ALONE, lambda: playback.set_voice_alone(actions[Command.VOICE_ALONE].isChecked())
        )
        actions.bind(Command.LOOP, self._switch)
        actions.bind(Command.SPECTROGRAM, self._fetch_spectrogram)
        actions.bind(Command.ZOOM_IN, lambda: self._zoom(2), self._drawn)
        actions.bind(Command.ZOOM_OUT, lambda: self._zoom(0.5), self._drawn)
        actions.bind(Command.ZOOM_ALL, lambda: self._zoom(1e-6), self._drawn)
        self._show_audio()
        self._show_state()

    def _drawn(self) -> "WaveformPlot | None":
        return self._view.plot if self._shown and self._shown.waveform else None

    def _connect(self, plot: "WaveformPlot") -> None:
        plot.clicked.connect(self._seek)
        plot.selected.connect(self._playback.select)
        plot.panned.connect(self._panned)

    def _show_audio(self) -> None:
        before, audio = self._shown, self._playback.audio
        self._shown = audio
        self._view.title.setText(words.title(audio.recording, audio.path) if audio else "")
        if not audio:
            self._view.show_message("Choose a recording to see it here, and press Space to hear it.")
        elif not audio.waveform:
            problem = audio.item.problem if isinstance(audio.item, Location | Probe) else None
            state = "is not in the library" if isinstance(audio.item, Probe) else "has not been analysed yet"
            self._view.show_message(words.sentence(problem or f"This file {state}. Press Space to play it."))
        else:
            plot = self._view.show_plot()
            plot.editable = audio.recording is not None
            if not before or before.waveform is not audio.waveform:
                same = bool(before and before.waveform and before.path == audio.path)
                plot.show_waveform(audio.waveform, keep_view=same)
        self._show_time()

    def _show_time(self) -> None:
        time, before, self._last_time = self._playback.time, self._last_time, self._playback.time
        waveform = self._shown.waveform if self._shown else None
        self._view.clock.setText(f"{clock(int(time))} / {clock(waveform.duration)}" if waveform else "")
        self._view.overview.show_playhead(time)
        if plot := self._drawn():
            plot.show_playhead(time)
            seen = plot.seen
            # Turn the page with the playhead, unless the person has looked away from it.
            followed = seen.start <= before <= seen.end or abs(time - before) > 1
            if followed and not seen.start <= time <= seen.end:
                plot.look_at(Span(time - seen.length * 0.05, time + seen.length * 0.95))

    def _show_state(self) -> None:
        theme.set_icon(self._actions[Command.PLAY], "pause" if self._playback.playing else "play")
        selection = self._playback.selection
        self._view.selection_tools.setVisible(bool(selection and self._shown and self._shown.recording))
        if plot := self._drawn():
            plot.show_selection(selection)

    def _panned(self) -> None:
        if plot := self._drawn():
            self._view.overview.show_waveform(plot.waveform, plot.seen)
            wanted = self._actions[Command.SPECTROGRAM].isChecked()
            if wanted and self._pictured != (plot.waveform, plot.seen):
                self._settle.start()

    def _fetch_spectrogram(self) -> None:
        self._session.engine.cancel("spectrogram")
        if not self._shown or not (plot := self._drawn()):
            return
        path, seen, columns = self._shown.path, plot.seen, round(plot.width() * plot.devicePixelRatioF())
        channel = self._shown.channel
        self._pictured = plot.waveform, seen
        if not self._actions[Command.SPECTROGRAM].isChecked():
            plot.show_spectrogram(None, seen)
            return

        def work(_: Library, __: Control) -> NDArray[np.uint8]:
            from vocalorg.audio.spectrogram import spectrogram

            return spectrogram(path, seen.start, seen.end, columns=columns, channel=channel)

        def done(image: NDArray[np.uint8]) -> None:
            if self._shown and (self._shown.path, self._shown.channel) == (path, channel):
                plot.show_spectrogram(image, seen)

        self._session.run(Lane.SPECTROGRAMS, work, done, key="spectrogram")

    def _seek(self, time: float) -> None:
        self._playback.select(None)
        self._playback.seek(time)

    def _point(self, time: float) -> None:
        """Follow a click in the overview: move the view if it is zoomed in, and otherwise the playhead."""
        if (plot := self._drawn()) and plot.waveform and plot.seen.length < plot.waveform.duration * 0.999:
            plot.look_at(Span(time - plot.seen.length / 2, time + plot.seen.length / 2))
        else:
            self._seek(time)

    def _zoom(self, factor: float) -> None:
        if plot := self._drawn():
            time, seen = self._playback.time, plot.seen
            plot.zoom(factor, time if seen.start <= time <= seen.end else (seen.start + seen.end) / 2)

    def _switch(self) -> None:
        self._playback.singing_only = self._actions[Command.SINGING_ONLY].isChecked()
        self._playback.loop = self._actions[Command.LOOP].isChecked()
        self._playback.replan()

    def _play_announcement(self) -> None:
        if self._shown and (spoken := self._shown.announcement(self._playback.time)):
            self._playback.play_span(spoken)
        else:
            self._session.said.emit("No speech was found before this part")
