"""A small picture of a whole recording: the overview, and the waveform of a query or a suggestion."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.gui import theme
from vocalorg.gui.theme import Tone
from vocalorg.library.recognition.probing import Waveform
from vocalorg.timeline import KINDS, SegmentKind, Span


def kind_colour(kind: SegmentKind) -> QColor:
    now = theme.current()
    return QColor({SegmentKind.VOCAL: now.accent, SegmentKind.SPEECH: now.warning}.get(kind, now.faint))


class DrawableWaveform:
    """A waveform with its segments as arrays, ready to draw.

    It reads every segment, so make it on a worker.
    """

    def __init__(self, waveform: Waveform) -> None:
        self.segments, self.peaks = waveform.segments, waveform.peaks
        self.programme, self.channel = waveform.programme, waveform.channel
        self.duration = self.segments[-1].end
        self.edges = np.array([0.0, *(segment.end for segment in self.segments)])
        self._kinds = np.array([KINDS.index(segment.kind) for segment in self.segments])
        _, lows, highs = self.peaks.view(0, self.duration, 512)
        self._scale = 1 / max(highs.max(initial=0), -lows.min(initial=0), 1e-3)

    def columns(self, span: Span, count: int) -> tuple[FloatArray, FloatArray, FloatArray, IntArray]:
        """Return the time, the lowest and highest value (-1 to 1) and the segment kind of `count` pixel
        columns.
        """
        times = span.start + (np.arange(count) + 0.5) * span.length / count
        known, lows, highs = self.peaks.view(span.start, span.end, count)
        if len(known):
            lows, highs = (np.interp(times, known, values) * self._scale for values in (lows, highs))
        else:
            lows = highs = np.zeros(count)
        return times, lows, highs, self.kinds_at(times)

    def kinds_at(self, times: FloatArray) -> IntArray:
        return self._kinds[np.searchsorted(self.edges[1:-1], times, side="right")]


class WaveformStrip(QWidget):
    """A small picture of a whole recording, which reports the time that is clicked or dragged over."""

    pointed = Signal(float)
    """A time that was clicked or dragged over."""

    def __init__(self, name: str, height: int, opacity: float = 1.0) -> None:
        super().__init__()
        self._opacity = opacity
        self.setAccessibleName(name)
        self.setFixedHeight(height)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.waveform: DrawableWaveform | None = None
        self._span: Span | None = None
        self._playhead: float | None = None
        self._picture: tuple[object, QPixmap] | None = None

    def show_waveform(self, waveform: DrawableWaveform | None, span: Span | None = None) -> None:
        """Show a waveform, dimming what lies outside `span`."""
        self.waveform, self._span = waveform, span
        self.update()

    def show_playhead(self, time: float | None) -> None:
        if time != self._playhead:
            self._playhead = time
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.waveform:
            self.pointed.emit(min(max(event.position().x() / self.width(), 0), 1) * self.waveform.duration)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.waveform:
            return
        per_second, height = self.width() / self.waveform.duration, self.height()
        with QPainter(self) as painter:
            painter.setOpacity(self._opacity)
            painter.drawPixmap(0, 0, self._drawn(self.waveform))
            painter.setOpacity(1)
            if self._span and self._span.length < self.waveform.duration * 0.999:
                left, right = self._span.start * per_second, self._span.end * per_second
                veil = theme.faded(theme.current().base, 0.65)
                painter.fillRect(QRectF(0, 0, left, height), veil)
                painter.fillRect(QRectF(right, 0, self.width() - right, height), veil)
                painter.setPen(theme.colour(Tone.MUTED))
                painter.drawRect(QRectF(left, 0, max(right - left - 1, 1), height - 1))
            if self._playhead is not None:
                painter.fillRect(QRectF(self._playhead * per_second, 0, 1, height), theme.colour(Tone.TEXT))

    def _drawn(self, waveform: DrawableWaveform) -> QPixmap:
        ratio = self.devicePixelRatioF()
        inputs = (waveform, self.size(), ratio, theme.current())
        if not self._picture or self._picture[0] != inputs:
            picture = QPixmap(self.size() * ratio)
            picture.fill(Qt.GlobalColor.transparent)
            _, lows, highs, kinds = waveform.columns(Span(0, waveform.duration), picture.width())
            tops, bottoms = (((1 - 0.9 * ends) * picture.height() / 2).tolist() for ends in (highs, lows))
            with QPainter(picture) as painter:
                for number, kind in enumerate(KINDS):
                    painter.setPen(kind_colour(kind))
                    xs = np.flatnonzero(kinds == number).tolist()
                    painter.drawLines([QLineF(x, tops[x], x, bottoms[x]) for x in xs])
            picture.setDevicePixelRatio(ratio)
            self._picture = inputs, picture
        return self._picture[1]
