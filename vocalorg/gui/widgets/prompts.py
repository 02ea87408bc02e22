"""Dialogs that ask the person something. None blocks: each calls back once it is answered."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMenu, QPushButton, QWidget

from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.widgets.basics import STRETCH, Label, LayoutItem, button, column, row
from vocalorg.gui.widgets.fields import TextField


class Dialog(QDialog):
    """The base of every dialog. It belongs to the window of its parent, and is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def arrange(
        self, *items: LayoutItem, buttons: Sequence[LayoutItem], grow: LayoutItem = None, width: int = 440
    ) -> None:
        """Lay items out in a column above a row of buttons."""
        self.setLayout(column(*items, 6, row(STRETCH, *buttons), margins=18, spacing=10, grow=grow))
        self.setMinimumWidth(width)
        self.resize(width, max(self.heightForWidth(width), self.minimumSizeHint().height()))

    def choice(self, text: str, then: Callable[[], object]) -> QPushButton:
        """Return a button that closes the dialog and then calls `then`."""

        def chosen() -> None:
            if self.isVisible():  # Enter may reach it both from a field and as the default button
                self.accept()
                then()

        return button(text, chosen)


def ask(
    parent: QWidget, title: str, text: str, *choices: tuple[str, Callable[[], object]], leave: str = "Cancel"
) -> QDialog:
    """Ask a question with a button for each choice.

    Enter presses `leave`, so that nothing is lost by habit.
    """
    dialog = Dialog(parent, "vocalorg")
    way_out, body = button(leave, dialog.reject), Label(text, wrap=True)
    body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    buttons = [*(dialog.choice(*choice) for choice in choices), way_out]
    dialog.arrange(Label(title, "title", wrap=True), body, buttons=buttons)
    way_out.setDefault(True)
    way_out.setFocus()
    dialog.open()
    return dialog


def ask_text(
    parent: QWidget, question: str, field: TextField, verb: str, then: Callable[[str], object], text: str = ""
) -> None:
    """Ask for a line of text, starting from `text`, and pass the answer to `then`."""
    dialog = Dialog(parent, verb)
    go = button(verb, field.submit)

    def submitted(answer: str) -> None:
        dialog.accept()
        then(answer)

    field.submitted.connect(submitted)
    field.textChanged.connect(lambda typed: go.setEnabled(field.allow_empty or bool(typed.strip())))
    go.setEnabled(field.allow_empty)
    field.setText(text)
    field.selectAll()
    dialog.arrange(Label(question, wrap=True), field, buttons=[button("Cancel", dialog.reject), go])
    go.setDefault(True)
    dialog.open()


def choose_files(parent: QWidget, title: str, then: Callable[[list[Path]], object], kinds: str = "") -> None:
    dialog = _file_dialog(parent, title, QFileDialog.FileMode.ExistingFiles, then)
    dialog.setNameFilters([kinds, "All files (*)"] if kinds else [])
    dialog.open()


def choose_file(parent: QWidget, title: str, then: Callable[[Path], object], kinds: str) -> None:
    dialog = _file_dialog(parent, title, QFileDialog.FileMode.ExistingFile, lambda paths: then(paths[0]))
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, QFileDialog.FileMode.Directory, lambda paths: then(paths[0]))
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_target(parent: QWidget, title: str, name: str, then: Callable[[Path], object]) -> None:
    """`name` is the proposed one, and its extension is added to a name without any."""
    dialog = _file_dialog(parent, title, QFileDialog.FileMode.AnyFile, lambda paths: then(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    # The export itself asks, since it knows whether the file is its own or holds somebody's work.
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, then: Callable[[list[Path]], object]
) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    dialog.accepted.connect(lambda: then([*map(Path, dialog.selectedFiles())]))
    return dialog


def pop_up(parent: QWidget, actions: Actions, items: Sequence[Command | None], at: QPoint) -> None:
    """Show a context menu of those commands that apply now."""
    actions.refresh()
    menu = actions.fill(QMenu(parent), items, only_enabled=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if not menu.isEmpty():
        menu.popup(at)
