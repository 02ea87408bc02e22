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
    """Tooltips guess whether they hold markup, so give them markup that spells out the text."""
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
    """For a menu or a button, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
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
    """One line that gives up its middle or its end when there is no room."""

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
    made = QToolButton()
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.setIconSize(QSize(16, 16))
    theme.set_icon(made, icon, Tone.MUTED)
    made.clicked.connect(lambda: clicked())
    return made


def row(*items: LayoutItem, margins: Margins = 0, spacing: int = 6, grow: LayoutItem = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing, grow)


def column(*items: LayoutItem, margins: Margins = 0, spacing: int = 6, grow: LayoutItem = None) -> QBoxLayout:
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
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def splitter(name: str, *panes: tuple[QWidget, int, int], vertical: bool = False) -> QSplitter:
    """Each pane comes with its first size and its share of further room. `name` is how it is remembered."""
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
    """A sentence on a tinted ground, with what can be done about it. It is hidden while it says nothing."""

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
    """What stands in for a view with nothing to show, and says what to do."""

    def __init__(self, icon: str, title: str, advice: str, *buttons: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "paper")
        self.title, self.advice = Label(title, "title", centred=True), Label(advice, "muted", centred=True)
        glyph = row(STRETCH, IconWidget(icon, Tone.ACCENT, 56), STRETCH)
        choices = row(STRETCH, *buttons, STRETCH, spacing=8)
        self.setLayout(column(STRETCH, glyph, self.title, self.advice, 8, choices, STRETCH, spacing=8))


class TabPage(QWidget):
    """A tab's view. It is brought up to date only while it can be seen."""

    shown = Signal()
    hidden = Signal()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.shown.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.hidden.emit()
