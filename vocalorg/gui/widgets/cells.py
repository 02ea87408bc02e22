"""What one cell of a list says, and how it is drawn."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from vocalorg.gui import theme
from vocalorg.gui.theme import Tone

PAD = 8
INDENT = 12
ICON = 16
BAR = 34
Align = Qt.AlignmentFlag


@dataclass(frozen=True, slots=True)
class Cell:
    """The text, icons and colours of one cell of a list."""

    text: str = ""
    tone: Tone = Tone.TEXT
    """The colour of the text. Text in the tone of a suggestion is also set in italics."""
    icon: str = ""
    icon_tone: Tone = Tone.MUTED
    dot: int | None = None
    """The number of a cluster, whose colour is shown."""
    hint: str = ""
    """Fainter text that follows the main text if there is room."""
    below: str = ""
    count: str = ""
    """Text at the right edge, which is never shortened."""
    badge: str = ""
    """An icon at the right edge."""
    badge_tone: Tone = Tone.MUTED
    bar: float | None = None
    heading: bool = False
    depth: int = 0
    tip: str = ""

    @property
    def spoken(self) -> str:
        """All the text of the cell, for screen readers and tooltips."""
        return ", ".join(filter(None, (self.text, self.hint, self.below, self.count)))


def paint_cell(painter: QPainter, area: QRect, cell: Cell, font: QFont, *, right: bool) -> None:
    area = area.adjusted(PAD + cell.depth * INDENT, 0, -PAD, 0)
    middle = area.top() + area.height() / 2
    painter.setFont(font)
    if cell.badge:
        area.setRight(area.right() - ICON - 4)
        _icon(painter, area.right() + 4, middle, cell.badge, cell.badge_tone)
    if cell.icon:
        _icon(painter, area.left(), middle, cell.icon, cell.icon_tone)
        area.setLeft(area.left() + ICON + 6)
    elif cell.dot is not None:
        _blob(painter, QRectF(area.left() + 1, middle - 5, 10, 10), theme.voice_colour(cell.dot))
        area.setLeft(area.left() + 18)
    if cell.bar is not None:
        _blob(painter, QRectF(area.left(), middle - 2, BAR, 4), theme.faded(theme.current().faint, 0.4))
        filled = QRectF(area.left(), middle - 2, BAR * min(max(cell.bar, 0), 1), 4)
        _blob(painter, filled, theme.colour(Tone.WARNING if cell.tone is Tone.WARNING else Tone.ACCENT))
        area.setLeft(area.left() + BAR + 6)
    if cell.count:
        area.setRight(area.right() - _write(painter, area, cell.count, Tone.MUTED, right=True) - PAD)
    if cell.below:
        line = painter.fontMetrics().height()
        _write(painter, QRect(area.left(), round(middle), area.width(), line), cell.below, Tone.MUTED)
        area = QRect(area.left(), round(middle) - line, area.width(), line)
    if cell.heading or cell.tone is Tone.SUGGESTED:
        styled = QFont(font)
        styled.setItalic(not cell.heading)
        if cell.heading:
            styled.setWeight(QFont.Weight.DemiBold)
            styled.setPointSizeF(font.pointSizeF() * 0.9)
            area.setTop(area.top() + 6)
        painter.setFont(styled)
    used = _write(painter, area, cell.text, Tone.MUTED if cell.heading else cell.tone, right=right)
    if cell.hint and area.width() - used > 40:
        painter.setFont(font)
        _write(painter, area.adjusted(used + PAD, 0, 0, 0), cell.hint, Tone.MUTED)


def _icon(painter: QPainter, left: int, middle: float, name: str, tone: Tone) -> None:
    pixmap = theme.glyph(name, getattr(theme.current(), tone), ICON, painter.device().devicePixelRatioF())
    painter.drawPixmap(left, round(middle - ICON / 2), pixmap)


def _blob(painter: QPainter, shape: QRectF, fill: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(shape, shape.height() / 2, shape.height() / 2)


def _write(painter: QPainter, area: QRect, text: str, tone: Tone, *, right: bool = False) -> int:
    """Draw text, shortened to fit the area, and return the width that it took."""
    if not text:
        return 0
    metrics = painter.fontMetrics()
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.setPen(theme.colour(tone))
    side = Align.AlignRight if right else Align.AlignLeft
    painter.drawText(area, side | Align.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
    return metrics.horizontalAdvance(shown)
