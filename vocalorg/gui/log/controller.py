"""Keeps the log's table and the waveform's lane on the loaded recording, and on the same chosen item."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.log.cells import lane_label
from vocalorg.gui.playback import Playback
from vocalorg.gui.selection import Selectable
from vocalorg.gui.session import Session
from vocalorg.gui.waveform.view import WaveformView
from vocalorg.library import Item, ItemKind, Part, Passage, Recording
from vocalorg.library.model.log import log_of, speech_in
from vocalorg.timeline import Span, reached_by

if TYPE_CHECKING:
    from vocalorg.gui.waveform.plot import WaveformPlot

JUMP_SECONDS = 5.0


class LogController(QObject):
    """Shows the loaded recording's items, and moves the choice and the playhead among them."""

    entered = Signal()
    """A person has asked for the log, so it should have room."""

    def __init__(self, view: WaveformView, session: Session, actions: Actions, playback: Playback) -> None:
        super().__init__(view)
        self._view, self._table, self._session, self._playback = view, view.log, session, playback
        self.items: list[Item] = []
        self.recording: Recording | None = None
        self.choices_made = 0
        """How often a person has chosen an item or other audio."""
        self._waveform: object = None
        self._programme = 0
        self._speech: list[Passage] = []
        self._subject: Selectable | None = None
        """What the loaded audio stood for when the table last followed it."""
        self._published: Selectable | None = None
        self._sought: list[str] = []
        playback.loaded.connect(self._refresh)
        session.changed.connect(self._refresh)
        session.closing.connect(self._table.leave_field)
        view.plot_made.connect(self._connect)
        self._table.selection_changed.connect(self._follow_table)
        self._table.nudged.connect(self._seek_by)
        self._table.focus_changed.connect(actions.refresh)

        actions.bind(Command.GO_TO_LOG, self._enter, lambda: self.recording)
        actions.bind(Command.NEXT_ITEM, partial(self._step, 1), lambda: self.items)
        actions.bind(Command.PREVIOUS_ITEM, partial(self._step, -1), lambda: self.items)
        actions.bind(Command.GO_TO_START, partial(self._go_to_edge, "start"), lambda: self.chosen)
        actions.bind(Command.GO_TO_END, partial(self._go_to_edge, "end"), lambda: self.chosen)
        actions.bind(Command.BACK, partial(self._seek_by, -JUMP_SECONDS), lambda: playback.audio)
        actions.bind(Command.FORWARD, partial(self._seek_by, JUMP_SECONDS), lambda: playback.audio)
        self._refresh()

    @property
    def chosen(self) -> Item | None:
        """The item that commands apply to."""
        return self._table.current

    def at_playhead(self) -> Item | None:
        """Return the item that holds the playhead, or else the next one."""
        place = self._place_at(self._playback.time)
        return self.items[place] if place < len(self.items) else None

    def choose(self, span: Span) -> None:
        """Choose the item that has most of a span, and leave the playhead where it is."""
        self._highlight(span)
        self._publish()

    def search(self, text: str) -> None:
        """Note what is being searched for, so that a recording opens at the item that was found."""
        self._sought = words.folded(text).split()
        self._show_search_hit()

    def _connect(self, plot: "WaveformPlot") -> None:
        plot.item_clicked.connect(self._take_click)

    def _refresh(self) -> None:
        audio = self._playback.audio
        loaded = audio.recording if audio else None
        # The snapshot shows an edit before the waveform has been loaded again.
        recording = self._session.snapshot.recordings.get(loaded.id) if loaded else None
        waveform = audio.waveform if audio else None
        programme = audio.programme if audio else 0
        is_other = not (recording and self.recording and recording.id == self.recording.id)
        is_other, self._programme = is_other or programme != self._programme, programme
        if is_other or (audio and audio.item is not self._subject):
            self._table.leave_field()
        if waveform is not self._waveform or is_other:
            speech = speech_in(recording, waveform.segments, programme) if recording and waveform else []
        else:
            speech = self._speech
        if is_other or recording is not self.recording or speech != self._speech:
            items = log_of(recording, speech) if recording else []
            self._show_items(
                [item for item in items if item.programme == programme], keep_choice=not is_other
            )
        self.recording, self._waveform, self._speech = recording, waveform, speech
        self._table.empty = "Nothing is logged. Press D to add an item at the playhead." if recording else ""
        if audio and audio.item is not self._subject:
            self._subject = audio.item
            self.choices_made += 1
            self._highlight(audio.item if isinstance(audio.item, Part) else None)
            self._show_search_hit()
        elif self._published is not None and self._session.focus is self._published:
            self._publish()
        self._show_lane()

    def _show_items(self, items: list[Item], *, keep_choice: bool) -> None:
        chosen, scrolled = self.chosen, self._table.verticalScrollBar().value()
        same_places = keep_choice and [i.start for i in items] == [i.start for i in self.items]
        self.items = items
        self._table.show_rows(items, steady=keep_choice)
        if keep_choice and not same_places:
            self._table.verticalScrollBar().setValue(scrolled)
            self._highlight(chosen, or_next=True)
        elif not keep_choice:
            self._highlight(None)

    def _show_lane(self) -> None:
        audio, items = self._playback.audio, self.items
        if plot := self._view.plot:
            if audio and not audio.recording:
                items = [Item(part.start, part.end, 0, ItemKind.SONG, part) for part in audio.parts]
            plot.show_items(items, partial(lane_label, self._session), self.chosen)

    def _place_at(self, time: float) -> int:
        return reached_by(Span(time, time), self.items).start

    def _highlight(self, span: Span | None, *, or_next: bool = False) -> None:
        """Select the row that has most of a span, or none, without acting on it."""
        rows = range(len(self.items))[reached_by(span, self.items)] if span else range(0)
        if span and rows:
            self._table.select_row(max(rows, key=lambda row: self.items[row].overlap(span)), quietly=True)
        elif span and or_next:
            self._table.select_row(self._place_at(span.start), quietly=True)
        else:
            self._table.select([], quietly=True)
        if self.chosen:
            self._table.scrollTo(self._table.currentIndex())
        self._table.updateEditorGeometries()
        self._show_lane()

    def _show_search_hit(self) -> None:
        if not self._sought or isinstance(self._subject, Part) or self._table.active:
            return
        texts = {item: words.folded(f"{item.title} {item.note}") for item in self.items if item.texts}
        found = {item: sum(word in text for word in self._sought) for item, text in texts.items()}
        if any(found.values()):
            best = max(found, key=found.__getitem__)
            self._highlight(best)
            if not self._playback.playing:
                self._playback.seek(best.start)

    def _publish(self) -> None:
        """Make the chosen items' parts what the window's other commands apply to."""
        item = self.chosen
        if item is None or self.recording is None:
            return
        subject, parts = item.part or self.recording, [row.part for row in self._table.selected if row.part]
        if subject is not self._session.focus or parts != list(self._session.selected):
            self._subject = self._published = subject
            self._playback.stand_for(subject)
            self._session.select(parts, subject)

    def _follow_table(self) -> None:
        self.choices_made += 1
        self._table.leave_field()
        self._publish()
        self._show_lane()
        if (item := self.chosen) and not item.start <= self._playback.time < item.end:
            self._seek(item.start)

    def _take_click(self, item: Item) -> None:
        self._table.leave_field()
        self._highlight(item)
        self._table.setFocus()
        self._follow_table()

    def _enter(self) -> None:
        self.entered.emit()
        self._table.setFocus()
        if item := self.chosen or self.at_playhead() or next(reversed(self.items), None):
            self.choose(item)

    def _step(self, direction: int) -> None:
        row = self._table.currentIndex().row() + direction
        self._table.leave_field()
        self._table.select_row(row if self.chosen else self._place_at(self._playback.time))
        self._table.scrollTo(self._table.currentIndex())

    def _go_to_edge(self, edge: str) -> None:
        self._seek(getattr(self.chosen, edge))

    def _seek_by(self, seconds: float) -> None:
        self._seek(self._playback.time + seconds)

    def _seek(self, time: float) -> None:
        if (audio := self._playback.audio) and audio.waveform:
            time = min(time, audio.waveform.duration)
        if self._playback.selection:
            self._playback.select(None)
        self._playback.seek(max(time, 0.0))
