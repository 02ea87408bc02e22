"""The list of keyboard shortcuts and the About dialog."""

from importlib import metadata

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QScrollArea, QWidget

from vocalorg.gui.actions import Actions
from vocalorg.gui.menus import MENUS
from vocalorg.gui.widgets.basics import STRETCH, Label, LayoutItem, accessible, button, column, frame, row
from vocalorg.gui.widgets.prompts import Dialog, ask

MOUSE = {
    "Select a passage": "Drag on the waveform",
    "Move an edge": "Drag it",
    "Zoom": "Wheel",
    "Lasso on the map": "Shift-drag",
}
COLUMNS = (
    ("&File", "&Edit", "&Help"),
    ("&View", "&Play", "&Review"),
    ("P&assage", "&Log"),
    ("&Cluster", "&Singer"),
)


class ShortcutsDialog(Dialog):
    """A list of every keyboard shortcut, grouped by menu."""

    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, "Keyboard shortcuts")
        native = QKeySequence.SequenceFormat.NativeText
        groups = {
            title: {
                command.text.rstrip("…"): actions[command].shortcut().toString(native)
                for command in items
                if command and command.keys
            }
            for title, items in MENUS.items()
        }
        listed = [[item for title in titles for item in _group(title, groups[title])] for titles in COLUMNS]
        listed[3] += _group("Mouse", MOUSE)
        sheet = frame(row(*(column(*items, STRETCH, spacing=2) for items in listed), spacing=30, margins=4))
        scroll = accessible(QScrollArea(widgetResizable=True), "Shortcuts")
        scroll.setWidget(sheet)
        self.arrange(scroll, buttons=[button("Close", self.reject)], grow=scroll)
        self.resize(sheet.sizeHint().width() + 56, min(sheet.sizeHint().height() + 96, 680))


def _group(title: str, keys: dict[str, str]) -> list[LayoutItem]:
    lines = [row(Label(text), STRETCH, Label(key, "strong"), spacing=16) for text, key in keys.items()]
    return [Label(title.replace("&", ""), "heading"), *lines, 10]


def show_about(parent: QWidget) -> None:
    ask(
        parent,
        f"vocalorg {metadata.version('vocalorg')}",
        "Organises unlabelled music by who is singing. Nothing leaves this computer, and your recordings "
        "are never changed.\n\nFree software under the MIT licence. It uses Qt and FFmpeg under their own "
        "licences, and the Material Design Icons.",
        leave="Close",
    )
