"""Colours and icons, light or dark as the system is."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication

FOLDER = Path(__file__).parent


class Tone(StrEnum):
    """A colour for text and icons, named by the field of `Theme` that holds it."""

    TEXT = "text"
    MUTED = "muted"
    ACCENT = "accent"
    ON_ACCENT = "on_accent"
    GOOD = "good"
    SUGGESTED = "suggested"
    WARNING = "warning"
    BAD = "bad"


@dataclass(frozen=True)
class Theme:
    """The colours of the light or the dark appearance.

    Every tone has a contrast of 4.5 or more against `base`.
    """

    window: str
    base: str
    raised: str
    hover: str
    line: str
    selected: str
    faint: str
    text: str
    muted: str
    accent: str
    on_accent: str
    good: str
    suggested: str
    warning: str
    warning_base: str
    bad: str
    voices: tuple[str, ...]


LIGHT = Theme(
    window="#f3f4f6",
    base="#ffffff",
    raised="#ffffff",
    hover="#e8eaee",
    line="#d8dce2",
    selected="#dce9fb",
    faint="#aab1bb",
    text="#1b2028",
    muted="#5f6875",
    accent="#1f66d0",
    on_accent="#ffffff",
    good="#187a43",
    suggested="#7a48c8",
    warning="#9a5b00",
    warning_base="#fdf3dc",
    bad="#c2322b",
    voices=(
        *("#2f7de1", "#e8772e", "#1fa37a", "#d6458b", "#8a5fd6", "#c9a10e"),
        *("#17a2bf", "#d9483f", "#6ba32a", "#a4693c", "#5560c9", "#c45fcf"),
    ),
)
DARK = Theme(
    window="#22252b",
    base="#191b20",
    raised="#2e323a",
    hover="#343942",
    line="#383d46",
    selected="#243b5e",
    faint="#5d6470",
    text="#e6e9ee",
    muted="#9ba3b0",
    accent="#63a4ff",
    on_accent="#0d1726",
    good="#5fcb8d",
    suggested="#bb9cf5",
    warning="#ecb24e",
    warning_base="#3a301b",
    bad="#ff8178",
    voices=(
        *("#5ba1f7", "#f79552", "#43c79d", "#f073ae", "#ab88ee", "#e3c241"),
        *("#47c3dc", "#f2736a", "#93c754", "#c99468", "#858ff0", "#dd8be6"),
    ),
)

_current = LIGHT


def current() -> Theme:
    return _current


def colour(tone: Tone) -> QColor:
    return QColor(getattr(_current, tone))


def faded(solid: QColor | str, opacity: float) -> QColor:
    result = QColor(solid)
    result.setAlphaF(opacity)
    return result


def voice_colour(number: int) -> QColor:
    """Return the colour of a cluster's or a singer's number, or grey for 0."""
    return QColor(_current.voices[(number - 1) % len(_current.voices)] if number else _current.faint)


def icon(name: str, tone: Tone = Tone.TEXT) -> QIcon:
    return _icon(name, getattr(_current, tone), _current.faint)


@cache
def _icon(name: str, normal: str, disabled: str) -> QIcon:
    return _icon_font().icon(f"mdi6.{name}", color=normal, color_disabled=disabled)


@cache
def _icon_font() -> Any:
    """Load our one font. `qtawesome.icon` loads twelve, and on Windows installs them all for the user."""
    import qtawesome

    folder = Path(qtawesome.__file__).with_name("fonts")
    (font,), (names,) = (folder.glob(f"materialdesignicons6-*.{suffix}") for suffix in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font.name, names.name, str(folder)))


@cache
def glyph(name: str, rgb: str, size: int, ratio: float) -> QPixmap:
    """Return a cached pixmap of an icon, since drawing it from the font for every row would be slow."""
    pixmap = _icon(name, rgb, rgb).pixmap(round(size * ratio))
    pixmap.setDevicePixelRatio(pixmap.width() / size)
    return pixmap


def set_icon(target: QAction | QAbstractButton, name: str, tone: Tone = Tone.TEXT) -> None:
    """Give an action or a button an icon whose colour follows the theme."""
    target.setProperty("glyph", [name, tone.value])
    target.setIcon(icon(name, tone))


def application_icon() -> QIcon:
    return QIcon(str(FOLDER / "icon.svg"))


def apply(choice: str = "system") -> None:
    """Style the whole application. `choice` is "system", "light" or "dark"."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if choice == "dark" or (choice == "system" and system_dark) else LIGHT
    if wanted is _current and app.styleSheet():
        return
    _current = wanted
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(_palette(wanted))
    sheet = (FOLDER / "style.qss").read_text(encoding="utf-8")
    points = app.font().pointSizeF()
    extras = {"title": points * 1.45, "small": points * 0.9, "folder": FOLDER.as_posix()}
    app.setStyleSheet(Template(sheet).substitute(asdict(wanted) | extras))
    for window in app.topLevelWidgets():
        for target in window.findChildren(QObject):
            if isinstance(target, QAction | QAbstractButton) and (drawn := target.property("glyph")):
                target.setIcon(icon(drawn[0], Tone(drawn[1])))


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    texts = (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)
    for roles, value in (
        (texts, theme.text),
        ((role.Base, role.AlternateBase), theme.base),
        ((role.ToolTipBase,), theme.raised),
        ((role.Highlight, role.Link, role.Accent), theme.accent),
        ((role.HighlightedText,), theme.on_accent),
        ((role.PlaceholderText,), theme.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    return palette
