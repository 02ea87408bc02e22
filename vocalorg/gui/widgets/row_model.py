"""The item model of every list. It works out a cell only when that cell is on screen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from vocalorg.arrays import IntArray, positions
from vocalorg.gui.widgets.basics import plain_tooltip
from vocalorg.gui.widgets.cells import Cell

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


@dataclass(frozen=True)
class Column(Generic[T]):
    """A column of a list: its title, and the function that makes its cell from a row's item."""

    title: str
    cell: Callable[[T], Cell]
    width: int = 0
    """The width in pixels, or 0 to take the room that is left."""
    right: bool = False


def steady_order(shown: IntArray, wanted: IntArray) -> IntArray:
    """Return indices into `wanted` that keep the keys of `shown` in their order, and put new keys last."""
    if np.array_equal(shown, wanted[: len(shown)]):
        return np.arange(len(wanted))
    kept = positions(shown, wanted)
    kept = kept[kept >= 0]
    new = np.ones(len(wanted), bool)
    new[kept] = False
    return np.r_[kept, np.flatnonzero(new)]


class RowModel(QAbstractTableModel, Generic[T]):
    """The model of a `Table`. Row n shows `items[order[n]]`, and `keys[n]` identifies it across updates."""

    def __init__(self, columns: Sequence[Column[T]], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = columns
        self.items: Sequence[T] = ()
        self.order: IntArray = np.zeros(0, int)
        self.keys: IntArray = np.zeros(0, int)

    def replace(self, items: Sequence[T], order: IntArray, keys: IntArray) -> bool:
        """Replace all the rows, and return whether the earlier rows have kept their places."""
        before = len(self.keys)
        steady = np.array_equal(self.keys, keys[:before])
        if not steady:
            self.beginResetModel()
        elif len(keys) > before:
            self.beginInsertRows(ROOT, before, len(keys) - 1)
        self.items, self.order, self.keys = items, order, keys
        if not steady:
            self.endResetModel()
        elif len(keys) > before:
            self.endInsertRows()
        return steady

    def item(self, row: int) -> T:
        return self.items[self.order[row]]

    def cell(self, index: Index) -> Cell:
        return self.columns[index.column()].cell(self.item(index.row()))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.cell(index).text
        if role == Role.AccessibleTextRole:
            return self.cell(index).spoken
        if role == Role.ToolTipRole:
            cell = self.cell(index)
            return plain_tooltip(cell.tip or cell.spoken)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignRight if self.columns[section].right else Qt.AlignmentFlag.AlignLeft
            return side | Qt.AlignmentFlag.AlignVCenter
        return self.columns[section].title if role == Role.DisplayRole else None


_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled
