"""The table of a log's items, in whose cells a person types."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from vocalorg.gui.log import cells
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.fields import NamesField, TextField
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table
from vocalorg.library import Item

Key, Modifier = Qt.Key, Qt.KeyboardModifier
NUDGES = {Modifier.NoModifier: 1.0, Modifier.ShiftModifier: 0.1, Modifier.ControlModifier: 10.0}
"""The seconds by which the left and right keys move the playhead."""
NARROWEST_EDITOR = 220
"""The least width, in pixels, of the field for a name, a title or a note."""


class LogColumn(IntEnum):
    """The columns of the log, in the order in which they are shown."""

    START, END, KIND, SINGERS, TITLE, NOTE = range(6)


TYPED_COLUMNS: list[LogColumn] = [column for column in LogColumn if column is not LogColumn.KIND]


class _Editor(NamedTuple):
    """The field that is open over a cell, and the text with which it opened."""

    field: TextField
    item: Item
    column: LogColumn
    before: str


class LogTable(Table[Item]):
    """The items of one recording. It reports what is typed in its cells, and stores nothing itself."""

    kind_chosen = Signal(object)
    """Emitted with the kind that the chosen item should have."""
    nudged = Signal(float)
    """The playhead should move by this many seconds."""
    focus_changed = Signal()
    escaped = Signal()

    def __init__(self, session: Session) -> None:
        self._editor: _Editor | None = None  # Qt asks for its place while the table is being built
        super().__init__(
            "Log",
            [
                Column("Start", lambda item: cells.time_cell(item, item.start), 74, right=True),
                Column("End", lambda item: cells.time_cell(item, item.end), 74, right=True),
                Column("Kind", cells.kind_cell, 86),
                Column("Singers", lambda item: cells.singers_cell(session, item), 144),
                Column("Title", lambda item: Cell(item.title)),
                Column("Note", cells.note_cell),
            ],
        )
        self.store: Callable[[Item, LogColumn, str], bool] = lambda item, column, text: True
        """Takes what was typed in a cell. It returns False if the text cannot be understood."""
        self._session = session
        self.opened.connect(lambda: self.edit_cell(LogColumn.SINGERS))

    @property
    def field(self) -> TextField | None:
        """The field in which a cell is being edited."""
        return self._editor.field if self._editor else None

    @property
    def active(self) -> bool:
        """Whether keys go to the log, or will again once a menu has closed."""
        focused = self.window().focusWidget()
        return focused is not None and (focused is self or self.isAncestorOf(focused))

    def edit_cell(self, column: LogColumn) -> None:
        """Open a field over one cell of the chosen item."""
        if (item := self.current) is None or not self.finish_editing():
            return
        if column is LogColumn.SINGERS:
            field: TextField = NamesField(self._session.names, self._session.names_spelled)
        else:
            field = TextField(self.rows.columns[column].title)
        field.allow_empty = True
        field.setParent(self.viewport())
        field.setProperty("role", "cell")
        field.setText(self._text(item, column))
        field.selectAll()
        field.submitted.connect(lambda: self._go_on(1))
        field.installEventFilter(self)
        self._editor = _Editor(field, item, column, field.text())
        self.scrollTo(self.currentIndex())
        self.updateEditorGeometries()
        field.show()
        field.setFocus()

    def _text(self, item: Item, column: LogColumn) -> str:
        singers = self._session.snapshot.singers
        return {
            LogColumn.START: cells.exact_time(item.start),
            LogColumn.END: cells.exact_time(item.end),
            LogColumn.SINGERS: "; ".join(singers[key].label for key in item.singers if key in singers),
            LogColumn.TITLE: item.title,
            LogColumn.NOTE: item.note,
        }[column]

    def finish_editing(self) -> bool:
        """Store what has been typed, and close the field. Returns False, leaving it open, if that fails."""
        if editor := self._editor:
            text = editor.field.text()
            if text != editor.before and not self.store(editor.item, editor.column, text):
                return False
            self._close_field()
        return True

    def leave_field(self) -> None:
        """Close the field because the person has turned elsewhere, and store its text if that is complete."""
        if (isinstance(self.field, NamesField) and self.field.is_unfinished) or not self.finish_editing():
            self._close_field()

    def _close_field(self) -> None:
        if field := self.field:
            self._editor = None
            if field.hasFocus():
                self.setFocus()
            field.hide()
            field.deleteLater()

    def _go_on(self, step: int) -> None:
        """Store the cell and open the next or the previous one. After the note, choose the next item."""
        editor = self._editor
        if editor and self.finish_editing():
            place = TYPED_COLUMNS.index(editor.column) + step
            if place == len(TYPED_COLUMNS):
                self.select_row(self.currentIndex().row() + 1)
                self.scrollTo(self.currentIndex())
            elif place >= 0:
                self.edit_cell(TYPED_COLUMNS[place])

    def updateEditorGeometries(self) -> None:
        if editor := self._editor:
            area = self.visualRect(self.rows.index(self.currentIndex().row(), editor.column))
            if editor.column >= LogColumn.SINGERS:
                area.setWidth(max(area.width(), NARROWEST_EDITOR))
                area.moveRight(min(area.right(), self.viewport().width() - 1))
            editor.field.setGeometry(area)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        field = self.field
        if field is None or watched is not field:
            return super().eventFilter(watched, event)
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress:
            if event.key() == Key.Key_Escape:
                self._close_field()
            elif event.key() == Key.Key_Tab:
                field.submit()
            elif event.key() == Key.Key_Backtab:
                if not (isinstance(field, NamesField) and field.is_unfinished):
                    self._go_on(-1)
            else:
                # The table would choose another row, and leave the field over the wrong item.
                return event.key() in (Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown)
            return True
        if isinstance(event, QFocusEvent) and event.lostFocus():
            if event.reason() not in (
                Qt.FocusReason.PopupFocusReason,
                Qt.FocusReason.ActiveWindowFocusReason,
            ):
                self.leave_field()
            self.focus_changed.emit()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = {Key.Key_Left: -1, Key.Key_Right: 1}.get(Key(event.key()))
        if self._editor:
            event.accept()  # a key that the field had no use for
        elif direction:
            self.nudged.emit(direction * NUDGES.get(event.modifiers() & ~Modifier.KeypadModifier, 0.0))
        elif event.key() == Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if not index.isValid():
            return
        if index.column() != LogColumn.KIND:
            self.edit_cell(LogColumn(index.column()))
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind, cell in cells.KINDS.items():
            menu.addAction(cell.text, partial(self.kind_chosen.emit, kind))
        menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit()
