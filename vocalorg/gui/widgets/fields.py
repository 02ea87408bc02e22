"""Fields in which a person types a line of text or a singer's name."""

import re
from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit, QStyledItemDelegate

from vocalorg.gui.words import folded
from vocalorg.library.model.names import name_key


class TextField(QLineEdit):
    """A one-line text field that emits `submitted` when Enter is pressed on some text."""

    submitted = Signal(str)
    focus_lost = Signal()

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.allow_empty = False
        """Whether Enter submits the field even when it has no text."""

    def submit(self) -> None:
        """Do what Enter does. A button beside the field calls this."""
        if self.allow_empty or self.text().strip():
            self.submitted.emit(self.text())
        else:
            self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.accept()
            self.submit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_lost.emit()


class NameField(TextField):
    """A field for a singer's name, with a list of the known names that match what is typed.

    The list ignores case, accents and word order, and its last row makes a new singer. Enter takes the
    highlighted row. If the text is the start of several names, no row is highlighted and Enter waits for a
    choice, so that half a name never becomes a singer by accident.
    """

    def __init__(
        self,
        names: Callable[[], list[str]],
        spelled: Callable[[str], list[str]] = lambda _: [],
        *,
        allow_new: bool = True,
    ) -> None:
        """`spelled` gives the names of the singers who have a text as one of their other spellings."""
        super().__init__("Singer's name")
        self._names, self._spelled, self._allow_new = names, spelled, allow_new
        self._choices: list[str] = []
        """The name that each row of the list stands for."""
        self._clicked_name = ""
        self._model = QStringListModel(self)
        self._completer = QCompleter(self._model, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self)
        self.popup.setObjectName("names")
        self.popup.setItemDelegate(
            QStyledItemDelegate(self.popup)
        )  # the completer's own ignores style sheets
        self.popup.clicked.connect(self._take_clicked_row)
        self.textEdited.connect(self._show_choices)

    @property
    def popup(self) -> QAbstractItemView:
        """The list of choices under the field."""
        popup = self._completer.popup()
        assert popup is not None
        return popup

    def submit(self) -> None:
        typed = self._name_typed()
        if self.popup.isVisible():
            if (row := self.popup.currentIndex().row()) < 0:
                return
            self.popup.hide()
            self._put_name(self._choices[row])
        elif typed != self._clicked_name and self._is_start_of_name(typed):
            self._show_choices()  # the list was dismissed, so nobody has said which name is meant
            return
        self._clicked_name = ""
        super().submit()

    def _name_typed(self) -> str:
        return self.text()

    def _put_name(self, name: str) -> None:
        self.setText(name)

    def _is_start_of_name(self, typed: str) -> bool:
        return bool(self._completions(typed)) and not self._same_names(typed)

    def _same_names(self, typed: str) -> list[str]:
        key = name_key(typed)
        return [name for name in self._names() if name_key(name) == key] or self._spelled(typed)

    def _completions(self, typed: str) -> list[str]:
        """Return the names in which every typed word is the start of a word."""
        starts = [f" {word}" for word in _words(typed)]
        spaced = {name: " " + " ".join(_words(name)) for name in self._names()} if starts else {}
        return [name for name, text in spaced.items() if all(start in text for start in starts)]

    def _show_choices(self) -> None:
        typed, self._clicked_name = self._name_typed().strip(), ""
        if not typed:
            self.popup.hide()
            return
        same, completions, words = self._same_names(typed), self._completions(typed), _words(typed)
        containing = [name for name in self._names() if all(word in folded(name) for word in words)]
        self._choices = list(dict.fromkeys([*same, *completions, *containing]))
        labels = list(self._choices)
        highlighted = 0 if same or len(completions) == 1 else None
        if self._allow_new and not same:
            if not completions:
                highlighted = len(labels)
            self._choices.append(typed)
            labels.append(f"New singer “{typed}”")
        self._model.setStringList(labels)
        if not labels:
            self.popup.hide()
            return
        self._completer.complete()
        self.popup.setCurrentIndex(
            QModelIndex() if highlighted is None else self.popup.model().index(highlighted, 0)
        )

    def _take_clicked_row(self, index: QModelIndex) -> None:
        self._clicked_name = self._choices[index.row()]
        self._put_name(self._clicked_name)


class NamesField(NameField):
    """A field for several names with semicolons between them. Its list is for the last of them."""

    @property
    def is_unfinished(self) -> bool:
        """Whether the last name is only the start of a known one, so that nobody has said what it means."""
        return self._is_start_of_name(self._name_typed())

    def _name_typed(self) -> str:
        return self.text().rpartition(";")[2].strip()

    def _put_name(self, name: str) -> None:
        self.setText("; ".join([*names_in_text(self.text().rpartition(";")[0]), name]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # A semicolon ends a name as Enter does, and so takes the highlighted row or waits for a choice.
        if event.text() == ";" and self.popup.isVisible():
            if (row := self.popup.currentIndex().row()) < 0:
                return
            self._put_name(self._choices[row])
        super().keyPressEvent(event)


def names_in_text(text: str) -> list[str]:
    """Return the names in the text of a `NamesField`."""
    return [name.strip() for name in text.split(";") if name.strip()]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,.-]+", folded(text))
