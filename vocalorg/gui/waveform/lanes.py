"""The log's items above the waveform and the segments below it, as one graphic however many there are."""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from vocalorg.gui import theme, words
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.cells import Cell, paint_cell
from vocalorg.gui.widgets.waveform_strip import DrawableWaveform, kind_colour
from vocalorg.library import Item, ItemKind
from vocalorg.timeline import KINDS, SegmentKind, Span, reached_by

ITEMS_HEIGHT = 22
SEGMENTS_HEIGHT = 16
INSETS = {SegmentKind.VOCAL: 0, SegmentKind.SPEECH: 2, SegmentKind.NON_VOCAL: 7}
"""The pixels left free above and below a segment. Height tells the kinds apart where no word fits."""
NARROWEST = 8
"""At most one item is painted in this many pixels."""
TINTS = {
    ItemKind.SONG: SegmentKind.VOCAL,
    ItemKind.SPEECH: SegmentKind.SPEECH,
    ItemKind.OTHER: SegmentKind.NON_VOCAL,
}
"""The kind of segment whose colour an item has if it is no part."""


class Lanes(pg.GraphicsObject):
    """The single graphics item that paints the log's items above the waveform and the segments below it."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__()
        self._box = box
        self.waveform: DrawableWaveform | None = None
        self.items: Sequence[Item] = ()
        self.label: Callable[[Item], Cell] = lambda _: Cell()
        self.chosen: Item | None = None
        # It is drawn in pixels, so that its words keep their shape at any zoom.
        self.setParentItem(box)
        box.sigResized.connect(lambda: self.prepareGeometryChange())

    def boundingRect(self) -> QRectF:
        return self._box.rect()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.waveform:
            seen = Span(*self._box.viewRange()[0])
            self._paint_segments(painter, self.waveform, seen)
            self._paint_items(painter, seen)
            if self.chosen:
                self._paint_choice(painter, seen, self.chosen)

    def _paint_segments(self, painter: QPainter, waveform: DrawableWaveform, seen: Span) -> None:
        width, top = int(self._box.width()), self._box.height() - SEGMENTS_HEIGHT
        times = seen.start + (np.arange(width) + 0.5) * seen.length / width
        kinds = waveform.kinds_at(times)
        edges = np.flatnonzero(np.diff(kinds, prepend=-1, append=-1))
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.save()
        painter.setFont(font)
        painter.setPen(theme.colour(Tone.ON_ACCENT))
        for number, kind in enumerate(KINDS):
            is_quiet, inset = kind is SegmentKind.NON_VOCAL, INSETS[kind]
            colour = theme.faded(kind_colour(kind), 0.5) if is_quiet else kind_colour(kind)
            for left, right in np.c_[edges[:-1], edges[1:]][kinds[edges[:-1]] == number].tolist():
                area = QRectF(left, top + inset, right - left, SEGMENTS_HEIGHT - 2 * inset)
                painter.fillRect(area, colour)
                if right - left > 52 and not is_quiet:
                    room = area.adjusted(6, -inset, 0, inset)
                    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, words.KINDS[kind])
        painter.restore()

    def _paint_items(self, painter: QPainter, seen: Span) -> None:
        width, font, painted_to = self._box.width(), painter.font(), -inf
        for item in self.items[reached_by(seen, self.items)]:
            left, right = ((time - seen.start) / seen.length * width for time in (item.start, item.end))
            if right < painted_to + NARROWEST:
                continue  # where items are crowded, one stands for its neighbours
            painted_to, cell = right, self.label(item)
            area = QRectF(max(left, 0), 1, max(min(right, width) - max(left, 0) - 2, 1), ITEMS_HEIGHT - 2)
            tint = theme.voice_colour(cell.dot or 0) if item.part else kind_colour(TINTS[item.kind])
            painter.fillRect(area, theme.faded(tint, 0.2))
            painter.fillRect(QRectF(left, 1, min(3, area.width()), area.height()), tint)
            if item.start > 0 and area.width() > NARROWEST:
                painter.fillRect(QRectF(left, 1, 1, self._box.height()), QColor(theme.current().muted))
            if area.width() > 110:
                paint_cell(painter, area.toRect(), cell, font, right=False)
            elif area.width() > 32:
                brief = Cell(item.title or (cell.text if cell.icon else str(cell.dot or "")), cell.tone)
                paint_cell(painter, area.toRect().adjusted(0, 0, 6, 0), brief, font, right=False)

    def _paint_choice(self, painter: QPainter, seen: Span, item: Item) -> None:
        width, accent = self._box.width(), theme.colour(Tone.ACCENT)
        left, right = ((time - seen.start) / seen.length * width for time in (item.start, item.end))
        left, right = max(left, -4), min(max(right, left + 2), width + 4)
        if left < right:
            painter.fillRect(QRectF(left, 0, right - left, self._box.height()), theme.faded(accent, 0.12))
            painter.setPen(QPen(accent, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(left, 1, right - left - 1, ITEMS_HEIGHT - 2))
