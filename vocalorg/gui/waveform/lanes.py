"""The parts above the waveform and the segments below it, as one item however many there are."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from vocalorg.gui import theme, words
from vocalorg.gui.theme import Tone
from vocalorg.gui.widgets.cells import Cell, paint_cell
from vocalorg.gui.widgets.waveform_strip import DrawableWaveform, kind_colour
from vocalorg.library import Part
from vocalorg.timeline import KINDS, SegmentKind, Span

PARTS_HEIGHT = 22
SEGMENTS_HEIGHT = 16


class Lanes(pg.GraphicsObject):
    """The single graphics item that paints the parts above the waveform and the segments below it."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__()
        self._box = box
        self.waveform: DrawableWaveform | None = None
        self.parts: Sequence[tuple[Part, Cell]] = ()
        # It is drawn in pixels, so that its words keep their shape at any zoom.
        self.setParentItem(box)
        box.sigResized.connect(lambda: self.prepareGeometryChange())

    def boundingRect(self) -> QRectF:
        return self._box.rect()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.waveform:
            seen = Span(*self._box.viewRange()[0])
            self._paint_segments(painter, self.waveform, seen)
            self._paint_parts(painter, seen)

    def _paint_segments(self, painter: QPainter, waveform: DrawableWaveform, seen: Span) -> None:
        width, top = int(self._box.width()), self._box.height() - SEGMENTS_HEIGHT
        times = seen.start + (np.arange(width) + 0.5) * seen.length / width
        kinds = waveform.kinds_at(times)
        edges = np.flatnonzero(np.diff(kinds, prepend=-1, append=-1)).tolist()
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.save()
        painter.setFont(font)
        for left, right in pairwise(edges):
            kind = KINDS[kinds[left]]
            area = QRectF(left, top, right - left, SEGMENTS_HEIGHT)
            # Height tells the kinds apart where there is no room for a word.
            if kind is SegmentKind.NON_VOCAL:
                painter.fillRect(area.adjusted(0, 7, 0, -7), theme.faded(kind_colour(kind), 0.5))
                continue
            painter.fillRect(
                area if kind is SegmentKind.VOCAL else area.adjusted(0, 2, 0, -2), kind_colour(kind)
            )
            if area.width() > 52:
                painter.setPen(theme.colour(Tone.ON_ACCENT))
                painter.drawText(area.adjusted(6, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, words.KINDS[kind])
        painter.restore()

    def _paint_parts(self, painter: QPainter, seen: Span) -> None:
        width, font = self._box.width(), painter.font()
        for part, cell in self.parts:
            left, right = ((time - seen.start) / seen.length * width for time in (part.start, part.end))
            if right < 0 or left > width:
                continue
            area = QRectF(max(left, 0), 1, max(min(right, width) - max(left, 0) - 2, 1), PARTS_HEIGHT - 2)
            tint = theme.voice_colour(cell.dot or 0)
            painter.fillRect(area, theme.faded(tint, 0.2))
            painter.fillRect(QRectF(left, 1, 3, area.height()), tint)
            if part.start > 0:
                painter.fillRect(QRectF(left, 1, 1, self._box.height()), QColor(theme.current().muted))
            if area.width() > 110:
                paint_cell(painter, area.toRect(), cell, font, right=False)
            elif area.width() > 32:
                brief = Cell(cell.text if cell.icon else str(cell.dot or ""), cell.tone)
                paint_cell(painter, area.toRect().adjusted(0, 0, 6, 0), brief, font, right=False)
