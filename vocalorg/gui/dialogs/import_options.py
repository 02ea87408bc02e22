"""The controls of the import preview with which a person says how a file is to be read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QScrollArea, QWidget

from vocalorg.gui.widgets.basics import ElidedLabel, Label, accessible, button, column, row
from vocalorg.library.exchange import NameQuestion, Role, SheetLayout
from vocalorg.library.exchange.importing.columns import REPEATABLE

ROLE_TITLES = {
    Role.IGNORE: "Not read",
    Role.FILE: "File",
    Role.FOLDER: "Folder",
    Role.IDENTIFIER: "Shelf mark",
    Role.SINGER: "Singer",
    Role.START: "Start",
    Role.END: "End",
    Role.DURATION: "Duration",
    Role.TIMES: "Start–end",
    Role.CHANNEL: "Channel",
    Role.KIND: "Kind of item",
    Role.TITLE: "Title",
    Role.NOTE: "Note",
    Role.CONTENT_HASH: "Content hash",
    Role.SINGER_ID: "Singer id",
    Role.STATE: "State",
    Role.WHO: "Decided by",
    Role.WHEN: "Decided on",
}
ENCODINGS = {
    "Unicode or Western European": None,
    "Central European (cp1250)": "cp1250",
    "Cyrillic (cp1251)": "cp1251",
    "Greek (cp1253)": "cp1253",
    "Turkish (cp1254)": "cp1254",
    "Hebrew (cp1255)": "cp1255",
    "Arabic (cp1256)": "cp1256",
    "Baltic (cp1257)": "cp1257",
    "Thai (cp874)": "cp874",
    "Japanese (cp932)": "cp932",
    "Simplified Chinese (gb18030)": "gb18030",
    "Traditional Chinese (cp950)": "cp950",
    "Korean (cp949)": "cp949",
    "Old Macintosh (mac-roman)": "mac-roman",
}
COLUMNS_IN_A_ROW = 6
ROWS_SHOWN = 2
"""How many rows of column choices are visible without scrolling."""


@dataclass(frozen=True)
class ImportOptions:
    """What a person has said so far about how to read a file. The fields are those of `exchange.preview`."""

    encoding: str | None = None
    columns: Mapping[str, list[str]] = field(default_factory=dict)
    sheet: str | None = None
    answers: Mapping[str, str] = field(default_factory=dict)


class ColumnChooser(QScrollArea):
    """Shows each column of a sheet with its role, which a person can change."""

    changed = Signal(object)
    """Emitted with the headings for each role, as `exchange.preview` takes them."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.boxes: dict[str, QComboBox] = {}
        self._roles: dict[str, Role | None] = {}

    def show_layout(self, layout: SheetLayout) -> None:
        self._roles = {each.heading: each.role for each in layout.columns}
        if list(self._roles) != list(self.boxes):
            self._make_boxes()
        for each in layout.columns:
            box = self.boxes[each.heading]
            role = each.role if each.role in ROLE_TITLES else Role.IGNORE
            # A column that needs a decision shows no choice, so that "Not read" can be chosen for it too.
            box.setCurrentIndex(-1 if each.may_hold_times else list(ROLE_TITLES).index(role))

    def _make_boxes(self) -> None:
        self.boxes, grid, body = {}, QGridLayout(), QWidget()
        grid.setContentsMargins(0, 0, 0, 0)
        for place, heading in enumerate(self._roles):
            box = accessible(QComboBox(placeholderText="Choose…"), f"Role of the column {heading}")
            box.addItems(list(ROLE_TITLES.values()))
            box.setMaxVisibleItems(len(ROLE_TITLES))
            box.activated.connect(lambda index, heading=heading: self._choose(heading, [*ROLE_TITLES][index]))
            self.boxes[heading] = box
            cell = column(ElidedLabel(heading, "strong"), box, spacing=2)
            grid.addLayout(cell, *divmod(place, COLUMNS_IN_A_ROW))
        for place in range(COLUMNS_IN_A_ROW):
            grid.setColumnStretch(place, 1)
        body.setLayout(grid)
        self.setWidget(body)
        self.setFixedHeight(
            body.sizeHint().height() * min(grid.rowCount(), ROWS_SHOWN) // grid.rowCount() + 2
        )

    def _choose(self, heading: str, role: Role) -> None:
        headings: dict[str, list[str]] = defaultdict(list)
        for other, held in self._roles.items():
            if other != heading and held and (held is not role or role in REPEATABLE):
                headings[held].append(other)
        headings[role].append(heading)
        self.changed.emit(dict(headings))


class NameQuestionBar(QFrame):
    """Asks what a name that was held back means. It is hidden while there is no such name."""

    answered = Signal(str, str)
    """Emitted with the name as it is written, and with what it means."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "note")
        self._written = ""
        self._prompt = Label(wrap=True)
        self.answer = accessible(QComboBox(editable=True), "The singers who are meant")
        self.answer.setCompleter(None)  # type: ignore[arg-type]
        self.answer.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        use = button("Use this", self.submit)
        nobody = button("Nobody", lambda: self.answered.emit(self._written, ""))
        choices = row(self.answer, use, nobody, grow=self.answer)
        self.setLayout(column(self._prompt, choices, margins=(10, 8, 10, 8)))
        self.hide()

    def ask(self, question: NameQuestion | None) -> None:
        self.setVisible(question is not None)
        if question:
            self._written = question.written
            self._prompt.setText(
                f"Who is meant by “{question.written}”? Put a semicolon between two singers."
            )
            self.answer.clear()
            self.answer.addItems(list(question.choices))

    def submit(self) -> None:
        self.answered.emit(self._written, self.answer.currentText())
