"""The two targets that appear while files are dragged over the window."""

from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QDropEvent, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from vocalorg.gui import theme
from vocalorg.gui.theme import Tone

TARGETS = (
    ("folder-plus-outline", "Add to library", "The files stay where they are, and are never changed"),
    ("account-search-outline", "Who is this?", "Look for this voice, without adding the file"),
)
ADDING_SHARE = 0.6
"""The share of the width that adds files. It includes the middle, where most people will drop a folder."""


def _is_to_import(path: Path) -> bool:
    """Return whether a file holds names, and so is meant for import wherever it is dropped."""
    from vocalorg.library.exchange import IMPORT_SUFFIXES

    return path.suffix.lower() in IMPORT_SUFFIXES


class DropTargets(QWidget):
    """An overlay that takes files dragged over the window, to add them, ask about them or import them."""

    to_add = Signal(object)
    to_ask = Signal(object)
    to_import = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.can_ask = False
        """An empty library has no voice to find, and so only one target."""
        self._aim = 0
        self.hide()
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.DragLeave:
            self.hide()
        if not isinstance(event, QDropEvent) or not isinstance(window, QWidget):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        # Accepting a move would let the file manager delete the originals.
        if not event.possibleActions() & Qt.DropAction.CopyAction:
            event.ignore()
            self.hide()
            return True
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._aim = int(self.can_ask and event.position().x() > window.width() * ADDING_SHARE)
        self.setGeometry(window.rect())
        self.raise_()
        self.setVisible(event.type() is not QEvent.Type.Drop)
        self.update()
        if event.type() is QEvent.Type.Drop and len(paths) == 1 and _is_to_import(paths[0]):
            self.to_import.emit(paths[0])
        elif event.type() is QEvent.Type.Drop:
            (self.to_ask if self._aim else self.to_add).emit(paths)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        edges = [0, self.width() * ADDING_SHARE, self.width()] if self.can_ask else [0, self.width()]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.faded(theme.current().window, 0.93))
            for n, (left, right) in enumerate(pairwise(edges)):
                area = QRectF(left, 0, right - left, self.height()).adjusted(14, 20, -14, -20)
                self._paint_target(painter, area, *TARGETS[n], aimed=n == self._aim)

    def _paint_target(
        self, painter: QPainter, area: QRectF, icon: str, title: str, advice: str, *, aimed: bool
    ) -> None:
        tone, middle = Tone.ACCENT if aimed else Tone.MUTED, area.center()
        painter.setPen(QPen(theme.colour(tone), 2, Qt.PenStyle.SolidLine if aimed else Qt.PenStyle.DashLine))
        painter.setBrush(theme.faded(theme.current().selected, 0.9 if aimed else 0))
        painter.drawRoundedRect(area, 14, 14)
        theme.icon(icon, tone).paint(painter, round(middle.x()) - 32, round(middle.y()) - 84, 64, 64)
        large = QFont(self.font())
        large.setPointSizeF(large.pointSizeF() * 2)
        large.setWeight(QFont.Weight.DemiBold)
        for text, font, colour, down in ((title, large, Tone.TEXT, 0), (advice, self.font(), Tone.MUTED, 38)):
            painter.setFont(font)
            painter.setPen(theme.colour(colour))
            painter.drawText(area.translated(0, down), Qt.AlignmentFlag.AlignCenter, text)
