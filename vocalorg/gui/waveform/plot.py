"""The zoomable waveform. It turns the mouse into times, and leaves what they mean to its controller."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QWheelEvent

from vocalorg.gui import theme
from vocalorg.gui.theme import Tone
from vocalorg.gui.waveform.lanes import ITEMS_HEIGHT, SEGMENTS_HEIGHT, Lanes
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.waveform_strip import DrawableWaveform, kind_colour
from vocalorg.library import Item
from vocalorg.timeline import KINDS, Segment, Span, clock, reached_by

CLOSEST = 2.0
"""Seconds across the view, at which the stored peaks are several pixels apart."""
GRIP = 4
"""Pixels within which a boundary is caught, and beyond which a click becomes a drag."""
STEPS = (0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400)
SHADES = ("#0b0c14", "#3b1b6b", "#9c2e7f", "#ee6a4e", "#fdf3b8")


class _Edge(NamedTuple):
    """The start or the end of an item."""

    item: Item
    time: float
    other: float
    """The time of the item's other edge."""


class TimeAxis(pg.AxisItem):
    """An axis that marks round times as minutes and seconds."""

    def tickSpacing(self, first: float, last: float, size: float) -> list[tuple[float, int]]:
        return [(next((s for s in STEPS if s * size >= 80 * (last - first)), STEPS[-1]), 0)]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        tenths = [round(value * 10) for value in values]
        return [clock(n // 10) + (f".{n % 10}" if spacing < 1 else "") for n in tenths]


class WaveformPlot(pg.GraphicsView):
    """The zoomable waveform or spectrogram, which reports clicks and drags as times and spans."""

    clicked = Signal(float)
    item_clicked = Signal(object)
    edge_dragged = Signal(object, object)
    """Emitted with an item and the span that it should now have."""
    selected = Signal(object)
    remarked = Signal(object)
    """The segment that a dragged boundary swept over, with the kind that it should now have."""
    menu_wanted = Signal(object)
    panned = Signal()

    def __init__(self) -> None:
        self.waveform: DrawableWaveform | None = None
        super().__init__()
        self.setAccessibleName("Waveform")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.editable = False
        self._press: tuple[float, _Edge | int | None] | None = None
        self._box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._box.disableAutoRange()
        self._axis = TimeAxis("top", linkView=self._box, maxTickLength=4)
        self._axis.setHeight(self.fontMetrics().height() + 5)
        self._axis.setStyle(tickTextOffset=0)
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addItem(self._axis, 0, 0)
        grid.addItem(self._box, 1, 0)
        self.setCentralItem(grid)

        self._picture = pg.ImageItem(axisOrder="row-major")
        self._picture.setLookupTable(pg.ColorMap(None, SHADES).getLookupTable(nPts=256))
        self._curves = [pg.PlotCurveItem(connect="pairs", skipFiniteCheck=True) for _ in KINDS]
        self._selection = pg.LinearRegionItem(movable=False)
        self._playhead = pg.InfiniteLine()
        for depth, item in enumerate([self._picture, *self._curves, self._selection, self._playhead]):
            item.setZValue(depth)
            self._box.addItem(item, ignoreBounds=True)
        self._selection.hide()
        self._lanes = Lanes(self._box)
        self._lanes.setZValue(-200)
        self._box.sigResized.connect(self._redraw)
        self._recolour()

    @property
    def seen(self) -> Span:
        """The span of time that is in view."""
        return Span(*self._box.viewRange()[0])

    def show_waveform(self, waveform: DrawableWaveform, *, keep_view: bool) -> None:
        self.waveform = self._lanes.waveform = waveform
        if not keep_view:
            self._picture.clear()
        self.look_at(self.seen if keep_view else Span(0, waveform.duration))

    def show_items(self, items: Sequence[Item], label: Callable[[Item], Cell], chosen: Item | None) -> None:
        """Show a log's items above the waveform. `label` is called only for those that are painted."""
        self._lanes.items, self._lanes.label, self._lanes.chosen = items, label, chosen
        self._lanes.update()

    def show_playhead(self, time: float) -> None:
        self._playhead.setPos(time)

    def show_selection(self, span: Span | None) -> None:
        self._selection.setVisible(span is not None)
        if span:
            self._selection.setRegion((span.start, span.end))

    def show_spectrogram(self, image: NDArray[np.uint8] | None, span: Span) -> None:
        """Show a spectrogram of a span in place of the waveform, or the waveform again if `image` is None."""
        if image is None:
            self._picture.clear()
        else:
            self._picture.setImage(image, levels=(0, 255))
            self._picture.setRect(QRectF(span.start, -1, span.length, 2))
        self._redraw()

    def look_at(self, span: Span) -> None:
        if self.waveform:
            length = min(max(span.length, CLOSEST), self.waveform.duration)
            start = min(max(span.start, 0), self.waveform.duration - length)
            self._box.setXRange(start, start + length, padding=0)
            self._redraw()

    def zoom(self, factor: float, around: float) -> None:
        seen = self.seen
        factor = min(factor, max(seen.length / CLOSEST, 1))
        self.look_at(Span(around - (around - seen.start) / factor, around + (seen.end - around) / factor))

    def _redraw(self) -> None:
        if not self.waveform or self._box.width() < 1:
            return
        half = max(self._box.height() - ITEMS_HEIGHT - SEGMENTS_HEIGHT - 4, 2) / 2
        self._box.setYRange(-1 - (SEGMENTS_HEIGHT + 2) / half, 1 + (ITEMS_HEIGHT + 2) / half, padding=0)
        count = round(self._box.width() * self.devicePixelRatioF())
        times, lows, highs, kinds = self.waveform.columns(self.seen, count)
        ends = np.c_[np.minimum(lows, -0.5 / half), np.maximum(highs, 0.5 / half)].clip(-1, 1)
        for number, curve in enumerate(self._curves):
            own = (kinds == number) & (self._picture.image is None)
            curve.setData(times[own].repeat(2), ends[own].ravel())
        self._lanes.update()
        self.panned.emit()

    def _recolour(self) -> None:
        self.setBackground(theme.current().base)
        self._axis.setPen(theme.current().line)
        self._axis.setTickPen(theme.current().faint)
        self._axis.setTextPen(theme.current().muted)
        for kind, curve in zip(KINDS, self._curves):
            curve.setPen(kind_colour(kind), width=1)
        self._playhead.setPen(theme.colour(Tone.BAD), width=1.5 * self.devicePixelRatioF())
        self._selection.setBrush(theme.faded(theme.colour(Tone.TEXT), 0.13))
        for line in self._selection.lines:
            line.setPen(theme.colour(Tone.TEXT))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange and self.waveform:
            self._recolour()
        super().changeEvent(event)

    def x_of(self, time: float) -> float:
        return (time - self.seen.start) / self.seen.length * self._box.width()

    def _time_at(self, x: float) -> float:
        return self.seen.start + min(max(x / self._box.width(), 0), 1) * self.seen.length

    def _boundary_at(self, event: QMouseEvent) -> int | None:
        """Return the index of the segment that starts under the mouse.

        Crowded ones count only in their lane.
        """
        if not self.waveform or not self.editable or len(self.waveform.segments) < 2:
            return None
        x, edges = event.position().x(), self.waveform.edges
        n = 1 + int(np.abs(edges[1:-1] - self._time_at(x)).argmin())
        roomy = self.x_of(edges[n + 1]) - self.x_of(edges[n - 1]) > 10 * GRIP
        in_lane = event.position().y() > self.height() - SEGMENTS_HEIGHT
        on_wave = event.position().y() > self._axis.height() + ITEMS_HEIGHT
        return n if abs(self.x_of(edges[n]) - x) <= GRIP and (in_lane or (roomy and on_wave)) else None

    def _in_items_lane(self, event: QMouseEvent) -> bool:
        return 0 <= event.position().y() - self._axis.height() < ITEMS_HEIGHT

    def _item_at(self, event: QMouseEvent) -> Item | None:
        time, items = self._time_at(event.position().x()), self._lanes.items
        found = (item for item in items if item.start <= time <= item.end)
        return next(found, None) if self._in_items_lane(event) else None

    def _edge_at(self, event: QMouseEvent) -> _Edge | None:
        """Return the item's edge that is under the mouse. Of two that meet, the chosen item's comes first."""
        if not self.editable or not self._in_items_lane(event):
            return None
        x, items = event.position().x(), self._lanes.items
        near = items[reached_by(Span(self._time_at(x - GRIP), self._time_at(x + GRIP)), items)]
        edges = [
            _Edge(item, time, other)
            for item in near
            for time, other in [(item.start, item.end), (item.end, item.start)]
            if abs(self.x_of(time) - x) <= GRIP
        ]

        def rank(edge: _Edge) -> tuple[bool, float, bool]:
            is_beside = not edge.item.start <= self._time_at(x) <= edge.item.end
            return edge.item is not self._lanes.chosen, round(abs(self.x_of(edge.time) - x)), is_beside

        return min(edges, key=rank, default=None)

    def _swept(self, x: float) -> Span | None:
        if not self._press or not self.waveform or abs(x - self._press[0]) < GRIP:
            return None
        origin, boundary = self._press
        if boundary is None:
            return Span(*sorted((self._time_at(origin), self._time_at(x))))
        if isinstance(boundary, _Edge):
            time, other = self._time_at(x), boundary.other
            return Span(min(time, other), other) if boundary.time < other else Span(other, max(time, other))
        before, after = self.waveform.segments[boundary - 1 : boundary + 1]
        time = self._time_at(x)
        if time > after.start:
            return Segment(after.start, time, before.kind)
        return Segment(time, after.start, after.kind)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._press = event.position().x(), self._edge_at(event) or self._boundary_at(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press:
            self.show_selection(self._swept(event.position().x()))
        else:
            caught = self._edge_at(event) or self._boundary_at(event)
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor if caught else Qt.CursorShape.IBeamCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._press:
            return
        swept, caught, self._press = self._swept(event.position().x()), self._press[1], None
        if swept is None and self.editable and (item := self._item_at(event)):
            self.item_clicked.emit(item)
        elif swept and isinstance(caught, _Edge):
            self.show_selection(None)
            self.edge_dragged.emit(caught.item, swept)
        elif swept is None or swept.length <= 0:
            self.clicked.emit(self._time_at(event.position().x()))
        else:
            (self.remarked if isinstance(swept, Segment) else self.selected).emit(swept)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Select the item or the segment under the mouse."""
        time = self._time_at(event.position().x())
        spans: Sequence[Span] = self.waveform.segments if self.waveform else ()
        if found := self._item_at(event) or next(
            (span for span in spans if span.start <= time <= span.end), None
        ):
            self.selected.emit(Span(found.start, found.end))

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, up, seen = event.angleDelta().x(), event.angleDelta().y(), self.seen
        if abs(across) > abs(up) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            shift = -(across or up) / 1200 * seen.length
            self.look_at(Span(seen.start + shift, seen.end + shift))
        else:
            self.zoom(1.3 ** (up / 120), self._time_at(event.position().x()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_wanted.emit(event.globalPos())
