"""A person at the window: mouse, keyboard and dropped files, and patience until the work is done."""

import threading
import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QPointF, Qt, QUrl, Slot
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLabel, QLineEdit, QMenu

from vocalorg.gui.preferences import Preferences
from vocalorg.gui.widgets.table import DraggedRows
from vocalorg.gui.window import MainWindow

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
COPY_OR_MOVE = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
PATIENCE = 120


class User:
    def __init__(self, folder, size=(1366, 730)):
        self.window = MainWindow(Preferences())
        self.session = self.window.session
        self.window.libraries.open(folder)
        self.window.showNormal()
        self.window.resize(*size)
        self.settle()

    def leave(self):
        self.window.close()
        self.window.deleteLater()
        self._breathe()

    def _breathe(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def wait(self, until):
        deadline = time.monotonic() + PATIENCE
        self._breathe()
        while not until():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.002)
            self._breathe()

    def settle(self):
        """Until no work is left, but for analysis that is paused."""
        self.wait(lambda: self.session.engine.unfinished <= self.window.adding.paused)
        front = self.dialog or self.window
        if QApplication.activeWindow() is not front and front.isVisible():
            front.activateWindow()  # there is no window manager to do it
            self.wait(front.isActiveWindow)

    @contextmanager
    def busy_cores(self):
        """Hold analysis back, so that what happens during it does not depend on the machine's speed."""
        release, engine = threading.Event(), self.session.engine
        for _ in range(engine.cores):
            engine.analysis.submit(release.wait, PATIENCE)
        try:
            yield
        finally:
            release.set()

    @contextmanager
    def links(self):
        """Collects what would have gone to the file manager."""
        opened = []

        class Desktop(QObject):
            @Slot(QUrl)
            def open(self, link):
                opened.append(link.toLocalFile())

        desktop = Desktop()
        QDesktopServices.setUrlHandler("file", desktop, "open")
        try:
            yield opened
        finally:
            QDesktopServices.unsetUrlHandler("file")

    @property
    def dialog(self):
        return next((d for d in reversed(self.window.findChildren(QDialog)) if d.isVisible()), None)

    def reads(self, within=None):
        """All the labels that can be seen."""
        labels = (within or self.dialog or self.window).findChildren(QLabel)
        return "\n".join(label.text() for label in labels if label.isVisible())

    def press(self, *keys, settle=True):
        for key in keys:
            combination = QKeySequence(key)[0]
            target = QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
            QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
            if settle:
                self.settle()

    def type(self, text, *, enter=True):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self._breathe()  # a list of names may have opened
        if enter:
            self.press("Return")
        self.settle()

    def click(self, text, within=None, *, settle=True):
        """The visible button with this text or accessible name."""
        buttons = (within or self.dialog or self.window).findChildren(QAbstractButton)
        (found, *_) = [b for b in buttons if b.isVisible() and text in (b.text(), b.accessibleName())]
        assert found.isEnabled()
        QTest.mouseClick(found, LEFT, pos=QPoint(10, found.height() // 2))
        if settle:
            self.settle()

    def menu(self, command):
        """In the context menu if one is open, and otherwise in the menu bar."""
        action, menu = self.window.commands[command], QApplication.activePopupWidget()
        if menu is None:
            menu = next(m for m in self.window.menuBar().findChildren(QMenu) if action in m.actions())
            menu.popup(self.window.pos())
        assert action.isEnabled()
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.settle()

    def choose(self, path):
        """In the file dialog that is open."""
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def cells(self, table, column=0):
        return [table.rows.index(row, column).data() for row in range(len(table))]

    def popup_rows(self):
        """The choices in the list that is open under a name field."""
        model = QApplication.activePopupWidget().model()
        return [model.index(row, 0).data() for row in range(model.rowCount())]

    def spot(self, table, row):
        """`row` is a number, or the text of a first cell."""
        index = table.rows.index(self.cells(table).index(row) if isinstance(row, str) else row, 0)
        table.scrollTo(index)
        return table.visualRect(index).center()

    def select(self, table, *rows):
        for n, row in enumerate(rows):
            QTest.mouseClick(table.viewport(), LEFT, CTRL if n else PLAIN, self.spot(table, row))
            self.settle()

    def sort_by(self, table, title):
        header, n = table.horizontalHeader(), [column.title for column in table.rows.columns].index(title)
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(n) + 14, 8))
        self.settle()

    def point(self, x, y):
        return QPoint(round(x), round(y))

    def drag(self, widget, *points, modifier=PLAIN):
        points = [self.point(*point) for point in points]
        QTest.mousePress(widget, LEFT, modifier, points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, LEFT, modifier, points[-1])
        self.settle()

    def drop_files(self, *paths, across=0.3, settle=True, release=True, offered=COPY_OR_MOVE):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        event = self._drop(
            self.window, QPoint(round(self.window.width() * across), 300), data, release, offered
        )
        if settle:
            self.settle()
        return event

    def drop_rows(self, source, target, at=None):
        """Qt's drag loop needs a real screen, so this begins where that loop delivers."""
        self._drop(target, at or target.rect().center(), DraggedRows(source.selected), True)
        self.settle()

    def _drop(self, widget, point, data, release, offered=COPY_OR_MOVE):
        kinds = (QDragEnterEvent, QDragMoveEvent)
        try:
            events = [kind(QPointF(point), offered, data, LEFT, PLAIN) for kind in kinds]
        except TypeError:  # older versions of PySide6 take only a QPoint, which newer ones deprecate
            events = [kind(point, offered, data, LEFT, PLAIN) for kind in kinds]
        if release:
            events.append(QDropEvent(QPointF(point), offered, data, LEFT, PLAIN))
        for event in events:
            QApplication.sendEvent(widget, event)
        return events[-1].dropAction() if events[-1].isAccepted() else Qt.DropAction.IgnoreAction
