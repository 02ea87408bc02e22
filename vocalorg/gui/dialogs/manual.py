"""The manual, read from the Markdown pages that are installed with the program."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QTextBrowser, QWidget

from vocalorg.gui import theme
from vocalorg.gui.widgets.basics import accessible, button, row
from vocalorg.gui.widgets.cells import Cell
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.gui.widgets.row_model import Column
from vocalorg.gui.widgets.table import Table

PACKAGE = Path(__file__).parents[2]
FIRST_PAGES = ("first-collection.md", "finishing.md", "window.md")
PICTURE_WIDTH = 680


def manual_pages() -> list[Path]:
    """Return the pages in reading order: from the installed package, or else from the checkout around it."""
    root = PACKAGE / "manual" if (PACKAGE / "manual").is_dir() else PACKAGE.parent
    docs = (root / "docs").resolve()
    others = sorted(page for page in docs.glob("*.md") if page.name not in FIRST_PAGES)
    return [*(docs / name for name in FIRST_PAGES), *others, docs.parent / "README.md"]


def _heading(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ").replace("`", "")


class ManualDialog(Dialog):
    """The list of the manual's pages beside the selected page. It reads only local files."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual")
        self._paths = manual_pages()
        headings = {page: _heading(page) for page in self._paths}
        self.pages = Table[Path](
            "Pages", [Column("", lambda page: Cell(headings[page]))], several=False, role="boxed"
        )
        self.pages.setFixedWidth(230)
        self.pages.show_rows(self._paths)
        self.text = accessible(QTextBrowser(), "Page of the manual")
        self.text.setOpenLinks(False)
        self.text.anchorClicked.connect(self._follow_link)
        self.pages.selection_changed.connect(self._show_page)
        body = row(self.pages, self.text, spacing=10, grow=self.text)
        self.arrange(body, buttons=[button("Close", self.reject)], grow=body, width=1020)
        self.resize(1020, 660)
        self.pages.select_row(0)

    def _show_page(self) -> None:
        if (page := self.pages.current) is None:
            return
        document = self.text.document()
        markdown = page.read_text(encoding="utf-8")
        document.setMarkdown(markdown)
        document.setDocumentMargin(16)
        ratio = self.devicePixelRatioF()
        for link in re.findall(r"!\[[^]]*]\(([^)]+)\)", markdown):
            picture = QImage(str(page.parent / link)).scaledToWidth(
                round(PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(link), picture)
        self._add_spacing()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)

    def _headings(self) -> Iterator[QTextBlock]:
        block = self.text.document().begin()
        while block.isValid():
            if block.blockFormat().headingLevel():
                yield block
            block = block.next()

    def _add_spacing(self) -> None:
        """Give headings and tables the room that Qt's Markdown reader leaves out."""
        for block in self._headings():
            style = block.blockFormat()
            style.setTopMargin(18)
            style.setBottomMargin(6)
            QTextCursor(block).setBlockFormat(style)
        for table in self.text.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                table_style = table.format()
                table_style.setCellPadding(5)
                table_style.setTopMargin(8)
                table_style.setBottomMargin(8)
                table_style.setBorder(1)
                table_style.setBorderStyle(table_style.BorderStyle.BorderStyle_Solid)
                table_style.setBorderCollapse(True)
                table_style.setBorderBrush(QColor(theme.current().line))
                table.setFormat(table_style)
        self.text.document().markContentsDirty(0, self.text.document().characterCount())

    def _follow_link(self, link: QUrl) -> None:
        """Show the page that a link leads to. A web address goes to the person's own browser."""
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        if link.path() and self.pages.current:
            target = (self.pages.current.parent / link.path()).resolve()
            if target in self._paths:
                self.pages.select_row(self._paths.index(target))
        for block in self._headings():
            if re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-") == link.fragment():
                top = self.text.document().documentLayout().blockBoundingRect(block).top()
                self.text.verticalScrollBar().setValue(round(top))
