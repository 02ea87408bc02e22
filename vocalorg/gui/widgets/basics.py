"""Labels, buttons and layouts. Text given to any of these is shown as it is, never as markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from vocalorg.gui import theme
from vocalorg.gui.theme import Tone

W = TypeVar("W", bound=QWidget)
STRETCH = None
LayoutItem = QWidget | QLayout | int | None
"""In a layout, a number is that much space."""
Margins = int | tuple[int, int, int, int]


def plain_tooltip(text: str) -> str:
    """Return a tooltip that shows the text literally, since Qt would otherwise guess whether it is markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def accessible(widget: W, name: str) -> W:
    """Give a widget the name that a screen reader speaks."""
    widget.setAccessibleName(name)
    return widget


def slider(name: str, lowest: int, highest: int) -> QSlider:
    made = accessible(QSlider(Qt.Orientation.Horizontal), name)
    made.setRange(lowest, highest)
    made.setPageStep(max((highest - lowest) // 10, 1))
    return made


def escape_mnemonics(text: str) -> str:
    """Double each ampersand, which would otherwise mark a shortcut in a menu or on a button."""
    return text.replace("&", "&&")


class Label(QLabel):
    """A label that shows plain text. `role` selects its style in the style sheet."""

    def __init__(self, text: str = "", role: str = "", *, wrap: bool = False, centred: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)  # one long word must not widen the window
        if centred:
            self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setText(text)


class ElidedLabel(Label):
    """A one-line label that shortens its end, or its middle, when there is no room for all of it."""

    def __init__(self, text: str = "", role: str = "", *, middle: bool = False) -> None:
        super().__init__(text, role)
        self._elide = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(plain_tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), self._elide, self.width())
            painter.drawText(self.rect(), self.alignment(), shown)


class IconWidget(QWidget):
    """An icon of a fixed size whose colour follows the theme."""

    def __init__(self, name: str, tone: Tone = Tone.MUTED, size: int = 18) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.show_icon(name, tone)

    def show_icon(self, name: str, tone: Tone) -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.icon(self._name, self._tone).paint(painter, QRect(0, 0, self.width(), self.height()))


def button(text: str, clicked: Callable[[], object], *, icon: str = "", role: str = "") -> QPushButton:
    """Return a push button that calls `clicked`. `role` selects its style in the style sheet."""
    made = QPushButton(escape_mnemonics(text), autoDefault=False)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keyboard in the list
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if icon:
        made.setIconSize(QSize(22, 16))  # the extra width parts it from the text
        theme.set_icon(made, icon, Tone.ON_ACCENT if role == "primary" else Tone.TEXT)
    made.clicked.connect(lambda: clicked())
    return made


def tool(icon: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    """Return an icon button that calls `clicked`, with `name` as its tooltip and accessible name."""
    made = QToolButton()
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.setIconSize(QSize(16, 16))
    theme.set_icon(made, icon, Tone.MUTED)
    made.clicked.connect(lambda: clicked())
    return made


def row(*items: LayoutItem, margins: Margins = 0, spacing: int = 6, grow: LayoutItem = None) -> QBoxLayout:
    """Lay items out from left to right. The item given as `grow` takes the spare room."""
    return _filled(QHBoxLayout(), items, margins, spacing, grow)


def column(*items: LayoutItem, margins: Margins = 0, spacing: int = 6, grow: LayoutItem = None) -> QBoxLayout:
    """Lay items out from top to bottom. The item given as `grow` takes the spare room."""
    return _filled(QVBoxLayout(), items, margins, spacing, grow)


def _filled(
    layout: QBoxLayout, items: tuple[LayoutItem, ...], margins: Margins, spacing: int, grow: LayoutItem
) -> QBoxLayout:
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item, item is grow)
        else:
            layout.addWidget(item, item is grow)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    """Wrap a layout in a widget. `role` selects its style in the style sheet."""
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def splitter(name: str, *panes: tuple[QWidget, int, int], vertical: bool = False) -> QSplitter:
    """Return a splitter of (widget, first size, stretch) panes. Its sizes are saved under `name`."""
    made = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    made.setObjectName(name)
    made.setHandleWidth(1)
    made.setChildrenCollapsible(False)
    for n, (pane, _, stretch) in enumerate(panes):
        made.addWidget(pane)
        made.setStretchFactor(n, stretch)
    made.setSizes([size for _, size, _ in panes])
    return made


class Banner(QFrame):
    """A message on a tinted background, with buttons that act on it. It is hidden while it has no text."""

    def __init__(
        self, icon: str, *buttons: QWidget, warning: bool = False, below: bool = False, flush: bool = False
    ) -> None:
        """`below` puts the buttons under the text, and `flush` squares the corners."""
        super().__init__()
        self.setProperty("role", "warning" if warning else "note")
        self.setProperty("flush", flush)
        self.label = Label(wrap=True)
        glyph = IconWidget(icon, Tone.WARNING if warning else Tone.ACCENT)
        if below:
            said = row(glyph, self.label, grow=self.label, spacing=8)
            self.setLayout(
                column(said, row(20, *buttons, STRETCH, spacing=2), margins=(8, 6, 8, 4), spacing=0)
            )
        else:
            self.setLayout(row(glyph, self.label, *buttons, grow=self.label, margins=(8, 5, 6, 5), spacing=8))
        self.hide()

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))


class EmptyState(QFrame):
    """The icon, title and advice that stand in for a view which has nothing to show."""

    def __init__(self, icon: str, title: str, advice: str, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "paper")
        self.title, self.advice = Label(title, "title", centred=True), Label(advice, "muted", centred=True)
        glyph = row(STRETCH, IconWidget(icon, Tone.ACCENT, 56), STRETCH)
        choices = row(STRETCH, *buttons, STRETCH, spacing=8)
        self.setLayout(column(STRETCH, glyph, self.title, self.advice, 8, choices, STRETCH, spacing=8))


class TabPage(QWidget):
    """The view of one tab.

    It signals when it is shown or hidden, so that it is updated only while visible.
    """

    shown = Signal()
    hidden = Signal()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.shown.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.hidden.emit()
