from PySide6.QtCore import QUrl

from vocalorg.gui.actions import Command


def test_help_opens_the_manual_and_its_links_lead_to_other_pages(start, tmp_path):
    user = start(tmp_path / "empty")
    user.menu(Command.MANUAL)
    manual = user.dialog
    assert manual.text.toPlainText().startswith("A first collection")
    assert manual.text.verticalScrollBar().value() == 0

    manual.text.anchorClicked.emit(QUrl("window.md#keys"))

    assert manual.pages.current.name == "window.md"
    assert manual.text.cursorForPosition(manual.text.viewport().rect().center()).position() > 2000
