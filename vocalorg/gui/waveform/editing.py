"""Corrections made on the waveform."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.waveform.view import WaveformView
from vocalorg.gui.widgets.fields import NameField
from vocalorg.gui.widgets.prompts import ask_text, pop_up
from vocalorg.library import Recording
from vocalorg.library.analysis.part_models import corrections
from vocalorg.timeline import Segment, SegmentKind

if TYPE_CHECKING:
    from vocalorg.gui.waveform.plot import WaveformPlot

MARKS = {
    Command.MARK_SUNG: SegmentKind.VOCAL,
    Command.MARK_UNSUNG: SegmentKind.NON_VOCAL,
    Command.MARK_SPOKEN: SegmentKind.SPEECH,
}
MENU = (
    *(Command.FIND_THIS, Command.NAME_PASSAGE, None, *MARKS, None),
    *(
        Command.ADD_ITEM,
        Command.SPLIT_ITEM,
        Command.JOIN_ITEMS,
        Command.RESET,
        Command.TRANSFER,
        None,
        Command.ANNOUNCEMENT,
        Command.SAVE_EXCERPT,
        Command.IMPORT_LABELS,
    ),
)


class WaveformEditing(QObject):
    """Turns the commands and drags on the waveform into corrections of segments and parts."""

    def __init__(self, view: WaveformView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._session, self._actions, self._playback = view, session, actions, playback
        view.plot_made.connect(self._connect)
        for command, kind in MARKS.items():
            actions.bind(command, partial(self._mark_selection, kind), lambda: playback.passage)
        actions.bind(Command.NAME_PASSAGE, self._name, lambda: playback.passage)
        actions.bind(
            Command.RESET, self._reset, lambda: self._recording and corrections(self._recording.decisions)
        )

    def _connect(self, plot: "WaveformPlot") -> None:
        plot.remarked.connect(self._mark)
        plot.menu_wanted.connect(lambda at: pop_up(plot, self._actions, MENU, at))

    @property
    def _recording(self) -> Recording | None:
        return self._playback.audio.recording if self._playback.audio else None

    def _mark(self, segment: Segment) -> None:
        if self._playback.audio and (passage := self._playback.audio.passage(segment)):
            self._session.decide(lambda library: library.corrections.mark(passage, segment.kind))
        self._playback.select(None)

    def _mark_selection(self, kind: SegmentKind) -> None:
        if passage := self._playback.passage:
            self._mark(Segment(passage.start, passage.end, kind))

    def _name(self) -> None:
        if not (passage := self._playback.passage):
            return

        def name(typed: str) -> None:
            self._session.decide(lambda library: library.corrections.name_passage(passage, typed))
            self._playback.select(None)

        ask_text(
            self._view,
            f"Who sings at {words.span(passage)}?",
            NameField(self._session.names, self._session.names_spelled),
            "Name",
            name,
        )

    def _reset(self) -> None:
        if recording := self._recording:
            self._session.decide(lambda library: library.corrections.reset(recording.id))
