"""Edits of the log, made in its table, on the waveform and by key."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from vocalorg.engine import Lane
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.log.cells import exact_time
from vocalorg.gui.log.controller import LogController
from vocalorg.gui.log.table import LogColumn
from vocalorg.gui.playback import Playback
from vocalorg.gui.session import Session
from vocalorg.gui.waveform.view import WaveformView
from vocalorg.gui.widgets.fields import names_in_text
from vocalorg.gui.widgets.prompts import pop_up
from vocalorg.library import Item, ItemKind, Library, Passage
from vocalorg.timeline import Span

if TYPE_CHECKING:
    from vocalorg.gui.waveform.plot import WaveformPlot

KIND_COMMANDS = {
    Command.MARK_SUNG: ItemKind.SONG,
    Command.MARK_UNSUNG: ItemKind.OTHER,
    Command.MARK_SPOKEN: ItemKind.SPEECH,
}
MENU = (
    *(Command.EDIT_ITEM, Command.YES, Command.NO, Command.FIND_THIS, None, *KIND_COMMANDS, None),
    *(Command.SET_START, Command.SET_END, Command.SPLIT_ITEM, Command.JOIN_ITEMS, None, Command.REMOVE_ITEM),
)


class LogEditing(QObject):
    """Turns what a person types, drags and asks for into edits of the loaded recording's log."""

    def __init__(
        self, view: WaveformView, session: Session, actions: Actions, playback: Playback, log: LogController
    ) -> None:
        super().__init__(view)
        self._table, self._session, self._playback, self._log = view.log, session, playback, log
        table = view.log
        table.store = self._store
        table.focus_changed.connect(self._prepare)
        table.kind_chosen.connect(self._set_kind)
        table.menu_wanted.connect(lambda at: pop_up(table, actions, MENU, at))
        view.plot_made.connect(self._connect)

        def in_log() -> object:
            return table.active and not playback.selection and log.chosen

        for command, kind in KIND_COMMANDS.items():
            actions.bind(command, partial(self._set_kind, kind), in_log)
        edit_singers = partial(table.edit_cell, LogColumn.SINGERS)
        actions.bind(Command.NAME, edit_singers, in_log)
        actions.bind(Command.EDIT_ITEM, edit_singers, lambda: log.chosen)
        actions.bind(Command.SET_START, lambda: self._set_edge(LogColumn.START), lambda: log.chosen)
        actions.bind(Command.SET_END, lambda: self._set_edge(LogColumn.END), lambda: log.chosen)
        actions.bind(Command.ADD_ITEM, self._add, lambda: log.recording)
        actions.bind(Command.REMOVE_ITEM, self._remove, lambda: log.chosen)
        actions.bind(Command.SPLIT_ITEM, self._split, lambda: log.items)
        actions.bind(Command.JOIN_ITEMS, self._join, lambda: len(self._to_join()) > 1)
        actions.bind(Command.TYPE_TIME, self._type_time, lambda: table.active)

    def _connect(self, plot: "WaveformPlot") -> None:
        plot.edge_dragged.connect(self._move)

    def _prepare(self) -> None:
        """Get ready for the first edit as soon as a person turns to the log."""
        if self._table.hasFocus() and (recording := self._log.recording):
            self._session.run(Lane.DECISIONS, lambda library, _: library.log.prepare(recording))

    def _edit(self, work: Callable[[Library], object], *, then_choose: Span | None = None) -> None:
        choices_made = self._log.choices_made

        def done(_: object) -> None:
            # The person may have gone on to another item while the edit was being stored.
            if then_choose and self._log.choices_made == choices_made:
                self._log.choose(then_choose)

        self._session.decide(work, done)

    def _store(self, item: Item, column: LogColumn, text: str) -> bool:
        if column is LogColumn.SINGERS:
            self._edit(lambda library: library.log.set_singers(item, names_in_text(text)))
        elif column is LogColumn.TITLE:
            self._edit(lambda library: library.log.describe(item, title=text))
        elif column is LogColumn.NOTE:
            self._edit(lambda library: library.log.describe(item, note=text))
        else:
            from vocalorg.library.exchange.importing.times import seconds  # its package loads every format

            try:
                self._move_edge(item, column, seconds(text.strip(), decimal_comma=True))
            except ValueError as error:
                self._session.warned.emit(str(error))
                return False
        return True

    def _set_edge(self, edge: LogColumn) -> None:
        if item := self._log.chosen:
            self._move_edge(item, edge, self._playback.time)

    def _move_edge(self, item: Item, edge: LogColumn, time: float) -> None:
        self._move(item, Span(time, item.end) if edge is LogColumn.START else Span(item.start, time))

    def _move(self, item: Item, to: Span) -> None:
        # The edge that stays is not given, since an edit that is still queued may be moving it.
        start, end = None if to.start == item.start else to.start, None if to.end == item.end else to.end
        self._edit(lambda library: library.log.move(item, start=start, end=end), then_choose=to)

    def _set_kind(self, kind: ItemKind) -> None:
        if item := self._log.chosen:
            self._edit(lambda library: library.log.set_kind(item, kind))

    def _add(self) -> None:
        """Add the selection as an item, or else what lies between the playhead and the next edge."""
        if (recording := self._log.recording) is None:
            return
        time, near = self._playback.time, self._log.at_playhead()
        end = recording.duration if near is None else near.start if time < near.start else near.end
        programme = self._playback.audio.programme if self._playback.audio else 0
        passage = self._playback.passage or Passage(time, end, recording.id, programme=programme)
        self._playback.select(None)
        self._table.setFocus()
        self._edit(lambda library: library.log.add(passage), then_choose=passage)

    def _remove(self) -> None:
        if item := self._log.chosen:
            self._edit(lambda library: library.log.remove(item))

    def _split(self) -> None:
        time, item = self._playback.time, self._log.at_playhead()
        if item and item.start < time:
            self._edit(lambda library: library.log.split(item, time), then_choose=Span(time, item.end))
        else:
            self._session.said.emit("Put the playhead inside the item that is to be split")

    def _to_join(self) -> list[Item]:
        """Return the items in the selected passage, or the selected rows, or the chosen item and the next."""
        if selection := self._playback.selection:
            return [*filter(selection.overlap, self._log.items)]
        if self._table.count_selected == 1 and self._table.active:
            row = self._table.currentIndex().row()
            return self._log.items[row : row + 2]
        return self._table.selected

    def _join(self) -> None:
        items = self._to_join()
        self._playback.select(None)
        self._edit(lambda library: library.log.join(items), then_choose=items[0])

    def _type_time(self) -> None:
        if field := self._table.field:
            field.insert(exact_time(self._playback.time))
