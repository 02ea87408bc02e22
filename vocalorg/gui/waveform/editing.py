"""Corrections made on the waveform."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Do
from vocalorg.gui.listening import Listening
from vocalorg.gui.session import Session
from vocalorg.gui.waveform.view import WaveformView
from vocalorg.gui.widgets.prompts import NameField, ask_text, pop_up
from vocalorg.library import Part, Passage, Recording
from vocalorg.library.analysis.file_analysis import corrections
from vocalorg.timeline import Segment, SegmentKind, Span

if TYPE_CHECKING:
    from vocalorg.gui.waveform.plot import WaveformPlot

MARKS = {
    Do.MARK_SUNG: SegmentKind.VOCAL,
    Do.MARK_UNSUNG: SegmentKind.NON_VOCAL,
    Do.MARK_SPOKEN: SegmentKind.SPEECH,
}
MENU = (
    *(Do.FIND_THIS, Do.NAME_PASSAGE, None, *MARKS, None),
    *(Do.SPLIT_PART, Do.JOIN_PARTS, Do.RESET, None, Do.ANNOUNCEMENT, Do.SAVE_EXCERPT, Do.IMPORT_LABELS),
)


class Editing(QObject):
    def __init__(self, view: WaveformView, session: Session, actions: Actions, listening: Listening) -> None:
        super().__init__(view)
        self._view, self._session, self._actions, self._listening = view, session, actions, listening
        view.plot_made.connect(self._connect)
        for do, kind in MARKS.items():
            actions.bind(do, partial(self._mark_selection, kind), lambda: listening.passage)
        actions.bind(Do.NAME_PASSAGE, self._name, lambda: listening.passage)
        actions.bind(Do.SPLIT_PART, self._split, self._part_to_split)
        actions.bind(Do.JOIN_PARTS, self._join, lambda: len(self._selected_parts()) > 1)
        actions.bind(
            Do.RESET, self._reset, lambda: self._recording and corrections(self._recording.decisions)
        )

    def _connect(self, plot: "WaveformPlot") -> None:
        plot.remarked.connect(self._mark)
        plot.menu_wanted.connect(lambda at: pop_up(plot, self._actions, MENU, at))

    @property
    def _recording(self) -> Recording | None:
        return self._listening.track.recording if self._listening.track else None

    def _mark(self, segment: Segment) -> None:
        if self._recording:
            passage = Passage(segment.start, segment.end, self._recording.id)
            self._session.decide(lambda library: library.corrections.mark(passage, segment.kind))
        self._listening.select(None)

    def _mark_selection(self, kind: SegmentKind) -> None:
        if passage := self._listening.passage:
            self._mark(Segment(passage.start, passage.end, kind))

    def _name(self) -> None:
        if not (passage := self._listening.passage):
            return

        def name(typed: str) -> None:
            self._session.decide(lambda library: library.corrections.name_passage(passage, typed))
            self._listening.select(None)

        ask_text(
            self._view, f"Who sings at {words.span(passage)}?", NameField(self._session.names), "Name", name
        )

    def _part_to_split(self) -> Part | None:
        time = self._listening.time
        return (
            next((p for p in self._recording.parts if p.start < time < p.end), None)
            if self._recording
            else None
        )

    def _split(self) -> None:
        if part := self._part_to_split():
            time = self._listening.time
            self._session.decide(lambda library: library.corrections.split(part, time))

    def _selected_parts(self) -> list[Part]:
        selection = self._listening.selection or Span(0, 0)
        return [part for part in self._recording.parts if part.overlap(selection)] if self._recording else []

    def _join(self) -> None:
        parts = self._selected_parts()
        self._session.decide(lambda library: library.corrections.join(parts))
        self._listening.select(None)

    def _reset(self) -> None:
        if recording := self._recording:
            self._session.decide(lambda library: library.corrections.reset(recording.id))
