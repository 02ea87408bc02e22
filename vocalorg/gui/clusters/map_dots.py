"""Painting the dots, discs and labels of the map of voices."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from vocalorg.arrays import BoolArray, FloatArray, IntArray
from vocalorg.gui import theme
from vocalorg.gui.clusters.map_layout import MapLayout
from vocalorg.gui.theme import Tone
from vocalorg.library import Cluster

ROUND_DOTS = 1200
"""With more in view, dots are written straight into an image: 50,000 round ones take half a second."""
LABELS = 40
RINGS = 300
SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)])


class MapDots(pg.GraphicsObject):
    """The single graphics item that paints the whole map.

    It works in pixels, and paints only what is in view.
    """

    def __init__(self, box: pg.ViewBox, title: Callable[[Cluster], str]) -> None:
        super().__init__()
        self._box, self._title = box, title
        self.map_layout: MapLayout | None = None
        self.by_singer = False
        self.chosen_clusters: list[int] = []
        self.chosen_parts: BoolArray = np.zeros(0, bool)
        self.hovered: int | None = None
        self.lasso: list[QPointF] = []
        self.setParentItem(box)
        box.sigResized.connect(lambda: self.prepareGeometryChange())
        box.sigRangeChanged.connect(lambda: self.update())

    def boundingRect(self) -> QRectF:
        return self._box.rect()

    @property
    def magnification(self) -> float:
        """The number of pixels to one unit of the map."""
        return self._box.width() / self._box.viewRect().width()

    def pixels(self, places: FloatArray) -> FloatArray:
        """Convert positions on the map to pixels in the view."""
        seen = self._box.viewRect()
        return (places - (seen.left(), seen.top())) * self.magnification

    def _in_view(self, pixels: FloatArray, margin: float | FloatArray) -> IntArray:
        xs, ys = pixels.T
        inside = (xs > -margin) & (xs < self._box.width() + margin)
        return np.flatnonzero(inside & (ys > -margin) & (ys < self._box.height() + margin))

    def paint(self, painter: QPainter, *_: object) -> None:
        if not (map_layout := self.map_layout):
            return
        pixels, size = self.pixels(map_layout.places), min(max(self.magnification * 1.35, 2), 14)
        seen = self._in_view(pixels, size)
        numbers = (map_layout.singers if self.by_singer else map_layout.grouping.numbers)[seen]
        shades = np.where(numbers > 0, (numbers - 1) % len(theme.current().voices) + 1, 0)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        centres, radii = self.pixels(map_layout.centres), map_layout.radii * self.magnification
        painter.setPen(Qt.PenStyle.NoPen)
        for n in self._in_view(centres, radii)[:RINGS].tolist() if len(seen) <= ROUND_DOTS else ():
            painter.setBrush(
                theme.faded(theme.voice_colour(0 if self.by_singer else map_layout.clusters[n].number), 0.14)
            )
            painter.drawEllipse(QPointF(*centres[n]), radii[n] + 1, radii[n] + 1)
        painter.setPen(QPen(theme.colour(Tone.TEXT), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for n in self.chosen_clusters[:RINGS]:
            painter.drawEllipse(QPointF(*centres[n]), radii[n] + 2, radii[n] + 2)
        if len(seen) > ROUND_DOTS:
            self._paint_as_image(
                painter, pixels[seen], np.where(self.chosen_parts[seen], -1, shades), min(size, 4)
            )
        else:
            for shade in np.unique(shades).tolist():
                painter.setPen(QPen(theme.voice_colour(shade), size, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(pg.functions.arrayToQPolygonF(*pixels[seen[shades == shade]].T))
        painter.setPen(QPen(theme.colour(Tone.TEXT), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        hovered = [] if self.hovered is None else [self.hovered]
        for n in [*seen[self.chosen_parts[seen]][:RINGS], *hovered]:
            painter.drawEllipse(QPointF(*pixels[n]), size / 2 + 1, size / 2 + 1)
        self._label(painter, map_layout, centres, radii, pixels[seen[:: len(seen) // ROUND_DOTS + 1]])
        if self.lasso:
            painter.setPen(QPen(theme.colour(Tone.TEXT), 1, Qt.PenStyle.DashLine))
            painter.setBrush(theme.faded(theme.colour(Tone.TEXT), 0.06))
            painter.drawPolygon(QPolygonF(self.lasso))

    def _paint_as_image(self, painter: QPainter, pixels: FloatArray, shades: IntArray, size: float) -> None:
        """Paint many dots quickly by writing them into an image. A shade of -1 marks a selected part."""
        ratio = painter.device().devicePixelRatioF()
        side, width, height = (max(int(v * ratio), 1) for v in (size, self._box.width(), self._box.height()))
        colours = [*map(theme.voice_colour, range(len(theme.current().voices) + 1)), theme.colour(Tone.TEXT)]
        xs, ys = (pixels * ratio - side / 2).astype(int).T
        inside = (xs >= 0) & (xs <= width - side) & (ys >= 0) & (ys <= height - side)
        corners = (ys * width + xs)[inside]
        values = np.array([colour.rgba() for colour in colours], np.uint32)[shades[inside]]
        canvas = np.zeros(width * height, np.uint32)
        for offset in (np.arange(side)[:, None] * width + np.arange(side)).ravel():
            canvas[corners + offset] = values
        image = QImage(canvas.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QRectF(0, 0, width / ratio, height / ratio), image)

    def _label(
        self,
        painter: QPainter,
        map_layout: MapLayout,
        centres: FloatArray,
        radii: FloatArray,
        dots: FloatArray,
    ) -> None:
        """Label the selected clusters and then the largest, each where it hides the fewest dots."""
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        metrics, placed = painter.fontMetrics(), list[QRectF]()
        seen = self._in_view(centres, radii)
        for n in dict.fromkeys([*self.chosen_clusters[:LABELS], *seen[radii[seen] > 5][:LABELS].tolist()]):
            text = metrics.elidedText(self._title(map_layout.clusters[n]), Qt.TextElideMode.ElideRight, 130)
            half = np.array([metrics.horizontalAdvance(text) + 4, metrics.height() - 2]) / 2
            middles = centres[n] + SIDES * (radii[n] + half + 1)
            hidden = (np.abs(dots[:, None] - middles) < half + 3).all(axis=2).sum(axis=0)
            areas = [
                QRectF(*(middles[side] - half), *(2 * half)) for side in np.argsort(hidden, kind="stable")
            ]
            free = (
                a for a in areas if self.boundingRect().contains(a) and not any(map(a.intersects, placed))
            )
            if area := next(free, None):
                placed.append(area)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.faded(QColor(theme.current().base), 0.7))
                painter.drawRoundedRect(area, 3, 3)
                painter.setPen(theme.colour(Tone.MUTED if text.isdigit() else Tone.TEXT))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
