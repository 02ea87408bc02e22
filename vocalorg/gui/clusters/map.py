"""The map of all parts: hover to read, click to hear, drag to pan, and Shift-drag to lasso."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.gui import theme
from vocalorg.gui.clusters.map_dots import MapDots
from vocalorg.gui.clusters.map_layout import MapLayout
from vocalorg.gui.widgets.basics import plain_tooltip
from vocalorg.library import Cluster, Part

REACH = 9
"""Pixels within which the mouse is on a dot."""
LASSO_STEP = 6
LASSO_CORNERS = 48


class VoiceMap(pg.GraphicsView):
    """The interactive map of voices, which reports the parts that are clicked or lassoed."""

    clicked = Signal(object)
    lassoed = Signal(object)
    menu_wanted = Signal(object)

    def __init__(self, title: Callable[[Cluster], str], describe: Callable[[Part], str]) -> None:
        self._fitted = self._ready = False
        super().__init__(background=theme.current().base)
        self.setAccessibleName("Map of voices")
        self.setAccessibleDescription("The list of clusters and its members give the same as this picture.")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.lasso_mode = False
        self._describe = describe
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, lockAspect=True, invertY=True)
        self._box.disableAutoRange()
        self.setCentralItem(self._box)
        self.dots = MapDots(self._box, title)
        self._last: QPointF | None = None
        self._dragged = False
        self._ready = self._fitted = True

    def show_layout(self, map_layout: MapLayout) -> None:
        self.dots.map_layout, self.dots.hovered = map_layout, None
        self.show_chosen((), ())
        if self._fitted:
            self.fit()

    def show_chosen(self, clusters: Collection[int], parts: Sequence[Part]) -> None:
        """Highlight the clusters that have these numbers, and these parts."""
        if map_layout := self.dots.map_layout:
            self.dots.chosen_clusters = [n for n, c in enumerate(map_layout.clusters) if c.number in clusters]
            self.dots.chosen_parts = np.isin(map_layout.keys, [part.id.packed for part in parts])
            self.dots.update()

    def colour_by_singer(self, wanted: bool) -> None:
        self.dots.by_singer = wanted
        self.dots.update()

    def fit(self) -> None:
        if map_layout := self.dots.map_layout:
            low, high = map_layout.places.min(axis=0) - 3, map_layout.places.max(axis=0) + 3
            self._box.setRange(QRectF(QPointF(*low), QPointF(*high)), padding=0.04)
        self._fitted = True

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._fitted:
            self.fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange and self._ready:
            self.setBackground(theme.current().base)
        super().changeEvent(event)

    def _row_at(self, point: QPointF) -> int | None:
        if not self.dots.map_layout:
            return None
        gaps = self.dots.pixels(self.dots.map_layout.places) - (point.x(), point.y())
        squares = np.einsum("ij,ij->i", gaps, gaps)
        return int(squares.argmin()) if squares.min() <= REACH**2 else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is not Qt.MouseButton.RightButton:
            self._last, self._dragged = event.position(), False
            lasso = self.lasso_mode or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.dots.lasso = (
                [event.position()] if lasso and event.button() is Qt.MouseButton.LeftButton else []
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._last is None:
            self._hover(self._row_at(point), event)
        elif (point - self._last).manhattanLength() >= (1 if self._dragged else LASSO_STEP):
            if self.dots.lasso:
                self.dots.lasso.append(point)
                self.dots.update()
            else:
                self._box.translateBy((self._last - point) / self.dots.magnification)
                self._fitted = False
            self._last, self._dragged = point, True

    def _hover(self, row: int | None, event: QMouseEvent) -> None:
        if row != self.dots.hovered and self.dots.map_layout:
            self.dots.hovered = row
            self.dots.update()
            text = "" if row is None else self._describe(self.dots.map_layout.parts[row])
            QToolTip.showText(event.globalPosition().toPoint(), plain_tooltip(text), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        map_layout, lasso, pressed = self.dots.map_layout, self.dots.lasso, self._last is not None
        self._last, self.dots.lasso = None, []
        self.dots.update()
        if not map_layout or not pressed:
            return
        if len(lasso) > 2:
            corners = np.array([point.toTuple() for point in lasso[:: len(lasso) // LASSO_CORNERS + 1]])
            rows = np.flatnonzero(_inside(self.dots.pixels(map_layout.places), corners))
            self.lassoed.emit([map_layout.parts[row] for row in rows.tolist()])
        elif not self._dragged and (row := self._row_at(event.position())) is not None:
            self.clicked.emit(map_layout.parts[row])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._row_at(event.position()) is None:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = 0.8 ** (event.angleDelta().y() / 120)
        if factor > 1 or self.dots.magnification < 40:
            self._box.scaleBy((factor, factor), center=self._box.mapSceneToView(event.position()))
            self._fitted = False

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())


def _inside(points: FloatArray, corners: FloatArray) -> BoolArray:
    """Return which points lie inside a polygon, by the even-odd rule."""
    xs, ys = np.ascontiguousarray(points.T)
    inside = np.zeros(len(points), bool)
    for (x1, y1), (x2, y2) in zip(corners, np.roll(corners, 1, axis=0)):
        if y1 != y2:
            inside ^= ((y1 > ys) != (y2 > ys)) & (xs < x1 + (ys - y1) * (x2 - x1) / (y2 - y1))
    return inside
