"""The list that every view uses. Nothing that it does takes longer for having more rows."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QMimeData, QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from vocalorg.arrays import IntArray
from vocalorg.gui import theme
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.cells import paint_cell
from vocalorg.gui.widgets.row_model import Column, RowModel, steady_order

T = TypeVar("T")
Select = QItemSelectionModel.SelectionFlag
SCATTERED = 400
"""The most separate ranges of selected rows that survive sorting. Qt's time is quadratic in their number."""


class DraggedRows(QMimeData):
    """The items of rows that are being dragged to another view of this window."""

    FORMAT = "application/x-vocalorg-rows"

    def __init__(self, items: Sequence[Any]) -> None:
        super().__init__()
        self.items = items
        self.setData(self.FORMAT, b"")


class Table(QTableView, Generic[T]):
    """A list of items with one or more columns, which keeps its selection when its rows are replaced."""

    selection_changed = Signal()
    """A person changed the selection, or came back to it."""
    opened = Signal()
    menu_wanted = Signal(object)
    sort_wanted = Signal()
    dropped = Signal(object, object)
    """Emitted with the item of the row that was dropped on, and the items that were dropped."""

    def __init__(
        self,
        name: str,
        columns: Sequence[Column[T]],
        *,
        lines: int = 1,
        several: bool = True,
        role: str = "",
        empty: str = "",
    ) -> None:
        super().__init__()
        self.rows = RowModel(columns, self)
        self.empty = empty
        self.takes: Callable[[T, Sequence[Any]], bool] = lambda row, dragged: False
        self.selectable: Callable[[T], bool] = lambda item: True
        self._quiet = False
        self._target = -1
        self._vacated: int | None = None
        """Where the cursor's row was before it left the list. The arrow keys go on from there."""
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setProperty("role", role)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(
            self.SelectionMode.ExtendedSelection if several else self.SelectionMode.SingleSelection
        )
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() * lines + 10)
        header = self.horizontalHeader()
        header.setVisible(any(column.title for column in columns))
        header.setSectionsClickable(False)
        header.setMinimumSectionSize(28)
        # A header asks of every selected cell whether it is selected, unless it has a selection of its own.
        for each in (header, self.verticalHeader()):
            each.setSelectionModel(QItemSelectionModel(self.rows, self))
        for n, column in enumerate(columns):
            if column.width:
                header.resizeSection(n, round(column.width * max(1, self.fontMetrics().height() / 17)))
            else:
                header.setSectionResizeMode(n, QHeaderView.ResizeMode.Stretch)
        self.doubleClicked.connect(lambda: self.opened.emit())

    def allow_sorting(self, column: int = -1) -> None:
        header = self.horizontalHeader()
        header.setSortIndicator(column, Qt.SortOrder.AscendingOrder)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(lambda: self.sort_wanted.emit())

    @property
    def sorting(self) -> tuple[int, bool]:
        """The column that is sorted by, or -1 for none, and whether the order is descending."""
        header = self.horizontalHeader()
        return header.sortIndicatorSection(), header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder

    def show_rows(
        self,
        items: Sequence[T],
        keys: IntArray | Sequence[int] | None = None,
        *,
        order: IntArray | None = None,
        steady: bool = False,
    ) -> None:
        """Show `items`, or those in `order`. If `steady`, the rows already shown keep their places."""
        order = np.arange(len(items)) if order is None else order
        wanted = order if keys is None else np.asarray(keys, np.int64)[order]
        if steady:
            places = steady_order(self.rows.keys, wanted)
            order, wanted = order[places], wanted[places]
        chosen, row = self.rows.keys[self._selected_rows()], self.currentIndex().row()
        current, scrolled = self.rows.keys[max(row, 0) : row + 1], self.verticalScrollBar().value()
        place, self._vacated = self._vacated, None
        if place is None and row >= 0 and not np.isin(current, wanted).any():
            place = row
        if steady and place is not None:
            self._vacated = int(np.isin(self.rows.keys[:place], wanted).sum())
        self._quiet = True
        if not self.rows.replace(items, order, wanted):
            self.select(chosen, current=current, quietly=True)
            if steady:
                self.updateGeometries()
                self.verticalScrollBar().setValue(scrolled)
            elif not self.count_selected:
                self.scrollToTop()
        self._quiet = False
        self.viewport().update()

    def hand_over_row(self, key: int, *, to: int) -> None:
        """At the next steady `show_rows`, give this row's place and selection to the key `to`."""
        keys = self.rows.keys
        self.rows.keys = np.where(keys == key, to, np.where(keys == to, key, keys))

    def __len__(self) -> int:
        return len(self.rows.order)

    def __bool__(self) -> bool:
        return True

    @property
    def selected(self) -> list[T]:
        items = self.rows.items
        return [items[n] for n in self.rows.order[self._selected_rows()].tolist()]

    @property
    def count_selected(self) -> int:
        return sum(map(len, self._spans()))

    @property
    def current(self) -> T | None:
        """The selected row that has the cursor, or else the first selected."""
        row, spans = self.currentIndex().row(), self._spans()
        if not spans:
            return None
        return self.rows.item(row if any(row in span for span in spans) else spans[0].start)

    def _spans(self) -> list[range]:
        return [range(span.top(), span.bottom() + 1) for span in self.selectionModel().selection().toList()]

    def _selected_rows(self) -> IntArray:
        chosen = np.zeros(len(self), bool)
        for span in self._spans():
            chosen[span.start : span.stop] = True
        return np.flatnonzero(chosen)

    def select(
        self, keys: IntArray | Sequence[int], *, current: IntArray | None = None, quietly: bool = False
    ) -> None:
        """Select the rows with these keys. Unless `quietly`, emit `selection_changed`."""
        found = np.isin(self.rows.keys, keys)
        edges = np.flatnonzero(np.diff(found, prepend=False, append=False)).reshape(-1, 2)
        selection, last = QItemSelection(), self.rows.columnCount() - 1
        for first, end in edges.tolist() if len(edges) <= SCATTERED else ():
            selection.select(self.rows.index(first, 0), self.rows.index(end - 1, last))
        cursor = np.flatnonzero(found if current is None else np.isin(self.rows.keys, current))
        was, self._quiet = self._quiet, True
        if len(cursor):
            self.selectionModel().setCurrentIndex(self.rows.index(int(cursor[0]), 0), Select.NoUpdate)
        self.selectionModel().select(selection, Select.ClearAndSelect)
        self._quiet = was
        if not quietly:
            self.selection_changed.emit()

    def select_row(self, row: int, *, quietly: bool = False) -> None:
        row = max(min(row, len(self) - 1), 0)
        self.select(self.rows.keys[row : row + 1], quietly=quietly)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        if self.selectionModel().hasSelection():
            self._vacated = None
        self.viewport().update()
        if not self._quiet:
            self.selection_changed.emit()

    def selectedIndexes(self) -> list[QModelIndex]:
        """Return at most one index.

        Qt calls this at every mouse move, only to learn whether a drag can start.
        """
        return [self.currentIndex()] if self.selectionModel().hasSelection() else []

    def keyboardSearch(self, search: str) -> None:
        """Do nothing, because letters are shortcuts in this window."""

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        ends = {self.CursorAction.MoveHome: 0, self.CursorAction.MoveEnd: len(self) - 1}
        row = ends[action] if action in ends else super().moveCursor(action, modifiers).row()
        if self._vacated is not None and action not in ends:
            row = self._vacated - 1 if action is self.CursorAction.MoveUp else self._vacated
            row = max(min(row, len(self) - 1), 0)
        step = -1 if action is self.CursorAction.MoveUp else 1
        while 0 <= row < len(self) and not self.selectable(self.rows.item(row)):
            row += step
        return self.rows.index(row, 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if not index.isValid() or self.selectable(self.rows.item(index.row())):
            again = self.selectionModel().isSelected(index)
            super().mousePressEvent(event)
            if again:
                self.selection_changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.selectionModel().hasSelection():
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.viewport().update()
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            if not self.selectionModel().hasSelection():
                self.select_row(self.currentIndex().row(), quietly=True)
            self.selection_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.selectionModel().hasSelection():
            self.menu_wanted.emit(event.globalPos())

    def startDrag(self, actions: Qt.DropAction) -> None:
        drag = QDrag(self)
        drag.setMimeData(DraggedRows(self.selected))
        drag.setPixmap(theme.icon("music-box-multiple", Tone.ACCENT).pixmap(28))
        drag.exec(Qt.DropAction.CopyAction)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.mimeData(), DraggedRows))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls near the edges
        self._aim(self._row_taking(event))
        event.setAccepted(self._target >= 0)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._aim(-1)

    def dropEvent(self, event: QDropEvent) -> None:
        row, dragged = self._row_taking(event), event.mimeData()
        self.dragLeaveEvent(QDragLeaveEvent())
        if row >= 0 and isinstance(dragged, DraggedRows):
            event.accept()
            self.dropped.emit(self.rows.item(row), dragged.items)

    def _row_taking(self, event: QDropEvent) -> int:
        row, dragged = self.rowAt(int(event.position().y())), event.mimeData()
        fits = (
            row >= 0 and isinstance(dragged, DraggedRows) and self.takes(self.rows.item(row), dragged.items)
        )
        return row if fits else -1

    def _aim(self, row: int) -> None:
        self._target = row
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        # Qt's own painting calls the model a dozen times a cell, and each call waits for the GIL.
        with QPainter(self.viewport()) as painter:
            if not len(self):
                painter.setPen(theme.colour(Tone.MUTED))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(16, 0, -16, 0), flags, self.empty)
                return
            first, last = self.rowAt(event.rect().top()), self.rowAt(event.rect().bottom())
            spans = self._spans()
            for row in range(first, last + 1 if last >= 0 else len(self)) if first >= 0 else ():
                self._paint_row(painter, row, any(row in span for span in spans))

    def _paint_row(self, painter: QPainter, row: int, selected: bool) -> None:
        area = QRect(0, self.rowViewportPosition(row), self.viewport().width(), self.rowHeight(row))
        if selected or row == self._target:
            # Grey says that keys now apply to something else. A sidebar's choice holds all the same.
            live = self.hasFocus() or self.property("role") == "side" or row == self._target
            painter.fillRect(area, QColor(theme.current().selected if live else theme.current().hover))
        if row == self._target or (self.hasFocus() and row == self.currentIndex().row()):
            painter.fillRect(0, area.top(), 3, area.height(), theme.colour(Tone.ACCENT))
        item, font = self.rows.item(row), self.font()
        for n, column in enumerate(self.rows.columns):
            if width := self.columnWidth(n):
                place = QRect(self.columnViewportPosition(n), area.top(), width, area.height())
                paint_cell(painter, place, column.cell(item), font, right=column.right)

    def currentChanged(self, current: Any, previous: Any) -> None:
        super().currentChanged(current, previous)
        self.viewport().update()
