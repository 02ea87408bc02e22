"""Keeps the waveform on what is being heard, and carries out the transport's actions."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer

from vocalorg.engine import Lane
from vocalorg.gui import theme, words
from vocalorg.gui.actions import Actions, Do
from vocalorg.gui.listening import Listening
from vocalorg.gui.session import Session
from vocalorg.gui.track import Track
from vocalorg.gui.waveform.view import WaveformView
from vocalorg.gui.widgets.cells import Cell
from vocalorg.library import Control, Library, Location, Part, Probe
from vocalorg.timeline import Span, clock

if TYPE_CHECKING:
    from vocalorg.gui.waveform.plot import WaveformPlot

SETTLE_MS = 120
"""A spectrogram is decoded only once zooming has paused this long."""


class WaveformController(QObject):
    def __init__(self, view: WaveformView, session: Session, actions: Actions, listening: Listening) -> None:
        super().__init__(view)
        self._view, self._session, self._actions, self._listening = view, session, actions, listening
        self._shown: Track | None = None
        self._last_time = 0.0
        self._pictured: object = None
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self._fetch_spectrogram)
        view.plot_made.connect(self._connect)
        view.overview.pointed.connect(self._point)
        listening.loaded.connect(self._show_track)
        listening.moved.connect(self._show_time)
        listening.changed.connect(self._show_state)
        session.changed.connect(self._show_parts)

        actions.bind(Do.PLAY, listening.toggle, lambda: listening.ready)
        actions.bind(Do.NEXT, lambda: listening.step(1), self._drawn)
        actions.bind(Do.PREVIOUS, lambda: listening.step(-1), self._drawn)
        actions.bind(Do.ANNOUNCEMENT, self._play_announcement, self._drawn)
        actions.bind(Do.SINGING_ONLY, self._switch)
        actions.bind(Do.LOOP, self._switch)
        actions.bind(Do.SPECTROGRAM, self._fetch_spectrogram)
        actions.bind(Do.ZOOM_IN, lambda: self._zoom(2), self._drawn)
        actions.bind(Do.ZOOM_OUT, lambda: self._zoom(0.5), self._drawn)
        actions.bind(Do.ZOOM_ALL, lambda: self._zoom(1e-6), self._drawn)
        self._show_track()
        self._show_state()

    def _drawn(self) -> "WaveformPlot | None":
        return self._view.plot if self._shown and self._shown.outline else None

    def _connect(self, plot: "WaveformPlot") -> None:
        plot.clicked.connect(self._seek)
        plot.part_clicked.connect(lambda part: self._session.pick([part]))
        plot.selected.connect(self._listening.select)
        plot.panned.connect(self._panned)

    def _show_track(self) -> None:
        before, track = self._shown, self._listening.track
        self._shown = track
        self._view.title.setText(words.title(track.recording, track.path) if track else "")
        if not track:
            self._view.show_message("Choose a recording to see it here, and press Space to hear it.")
        elif not track.outline:
            problem = track.pick.problem if isinstance(track.pick, Location | Probe) else None
            state = "is not in the library" if isinstance(track.pick, Probe) else "has not been analysed yet"
            self._view.show_message(
                words.sentence(problem or f"This file {state}. Space plays it all the same.")
            )
        else:
            plot = self._view.show_plot()
            plot.editable = track.recording is not None
            if not before or before.outline is not track.outline:
                same = bool(before and before.outline and before.path == track.path)
                plot.show_outline(track.outline, keep_view=same)
            self._show_parts()
        self._show_time()

    def _show_parts(self) -> None:
        if self._shown and (plot := self._drawn()):
            plot.show_parts([(part, self._label(part)) for part in self._shown.parts])

    def _label(self, part: Part) -> Cell:
        snapshot, grouping = self._session.snapshot, self._session.grouping
        if not part.recording:
            return Cell(f"Voice {part.voice_number + 1} of this file", theme.Tone.MUTED)
        cluster = grouping.cluster_of.get(part.id) if grouping else None
        number, who = cluster.number if cluster else 0, words.who(snapshot, grouping, part)
        hint = f"Cluster {number}" if number else ""
        return replace(who, dot=number, hint=hint) if who.text else Cell(hint or "Unnamed voice", dot=number)

    def _show_time(self) -> None:
        time, before, self._last_time = self._listening.time, self._last_time, self._listening.time
        outline = self._shown.outline if self._shown else None
        self._view.clock.setText(f"{clock(int(time))} / {clock(outline.duration)}" if outline else "")
        self._view.overview.show_playhead(time)
        if plot := self._drawn():
            plot.show_playhead(time)
            seen = plot.seen
            # Turn the page with the playhead, unless the person has looked away from it.
            followed = seen.start <= before <= seen.end or abs(time - before) > 1
            if followed and not seen.start <= time <= seen.end:
                plot.look_at(Span(time - seen.length * 0.05, time + seen.length * 0.95))

    def _show_state(self) -> None:
        theme.set_icon(self._actions[Do.PLAY], "pause" if self._listening.playing else "play")
        selection = self._listening.selection
        self._view.selection_tools.setVisible(bool(selection and self._shown and self._shown.recording))
        if plot := self._drawn():
            plot.show_selection(selection)

    def _panned(self) -> None:
        if plot := self._drawn():
            self._view.overview.show_outline(plot.outline, plot.seen)
            wanted = self._actions[Do.SPECTROGRAM].isChecked()
            if wanted and self._pictured != (plot.outline, plot.seen):
                self._settle.start()

    def _fetch_spectrogram(self) -> None:
        self._session.engine.cancel("spectrogram")
        if not self._shown or not (plot := self._drawn()):
            return
        path, seen, columns = self._shown.path, plot.seen, round(plot.width() * plot.devicePixelRatioF())
        self._pictured = plot.outline, seen
        if not self._actions[Do.SPECTROGRAM].isChecked():
            plot.show_spectrogram(None, seen)
            return

        def work(_: Library, __: Control) -> NDArray[np.uint8]:
            from vocalorg.audio.spectrogram import spectrogram

            return spectrogram(path, seen.start, seen.end, columns=columns)

        def done(image: NDArray[np.uint8]) -> None:
            if self._shown and self._shown.path == path:
                plot.show_spectrogram(image, seen)

        self._session.run(Lane.SPECTROGRAMS, work, done, key="spectrogram")

    def _seek(self, time: float) -> None:
        self._listening.select(None)
        self._listening.seek(time)

    def _point(self, time: float) -> None:
        """In the overview: move the view if it is zoomed in, and otherwise the playhead."""
        if (plot := self._drawn()) and plot.outline and plot.seen.length < plot.outline.duration * 0.999:
            plot.look_at(Span(time - plot.seen.length / 2, time + plot.seen.length / 2))
        else:
            self._seek(time)

    def _zoom(self, factor: float) -> None:
        if plot := self._drawn():
            time, seen = self._listening.time, plot.seen
            plot.zoom(factor, time if seen.start <= time <= seen.end else (seen.start + seen.end) / 2)

    def _switch(self) -> None:
        self._listening.singing_only = self._actions[Do.SINGING_ONLY].isChecked()
        self._listening.loop = self._actions[Do.LOOP].isChecked()
        self._listening.replan()

    def _play_announcement(self) -> None:
        if self._shown and (spoken := self._shown.announcement(self._listening.time)):
            self._listening.play_span(spoken)
        else:
            self._session.said.emit("No speech was found before this part")
