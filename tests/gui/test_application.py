import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
)

from vocalorg import Library, gui
from vocalorg.gui import theme
from vocalorg.gui.actions import Command
from vocalorg.gui.menus import MENUS
from vocalorg.gui.review.view import CHOOSE
from vocalorg.gui.single_instance import SingleInstance
from vocalorg.gui.window import MainWindow
from vocalorg.library import Status


def test_closing_in_mid_analysis_loses_no_name_and_the_next_start_finishes(start, user, library, collection):
    clips = [collection.clip(0), collection.clip(1)]
    user.select(user.window.browser.table, "song 01.flac")
    with user.busy_cores():
        user.drop_files(*clips, settle=False)
        user.wait(lambda: user.window.adding.running)
        user.click("Pause analysis")
    user.press("F2")
    user.type("Alto", enter=False)
    user.press("Return", settle=False)

    user.window.close()

    assert library.singers_of(collection.songs(0)[0]) == ["Alto"]
    assert library.snapshot().statuses[Status.PENDING] == 2
    start(library.folder)
    assert library.snapshot().statuses[Status.PENDING] == 0


def test_the_layout_is_remembered(start, user, library):
    user.sort_by(user.window.browser.table, "Title")
    user.window.browser.sidebar.parentWidget().parentWidget().moveSplitter(260, 1)
    user.window.close()

    again = start(library.folder)

    assert again.window.browser.sidebar.width() == 260
    assert again.cells(again.window.browser.table)[0] == "broken.mp3"


def test_a_new_library_starts_empty_and_the_last_is_among_the_recent(named, user, library, tmp_path):
    user.press("Ctrl+N")
    user.choose(tmp_path / "second")
    assert "Drop a folder" in user.reads() and not user.window.commands[Command.UNDO].isEnabled()

    recent = user.window.libraries.recent
    recent.aboutToShow.emit()
    assert [action.text() for action in recent.actions()] == [str(tmp_path / "second"), str(library.folder)]
    recent.actions()[1].trigger()
    user.settle()

    assert user.cells(user.window.browser.table, 1).count("Alto") == 2


def test_opening_a_folder_that_is_no_library_writes_nothing_and_keeps_the_open_one(user, collection):
    before = sorted(collection.folder.iterdir())

    user.press("Ctrl+O")
    user.choose(collection.folder)

    assert "There is no library at" in user.reads()
    assert sorted(collection.folder.iterdir()) == before
    assert len(user.window.browser.table) == 14


def test_a_damaged_catalogue_is_kept_and_the_latest_backup_offered(start, named, library):
    library.close()
    (library.folder / "catalogue.sqlite").write_bytes(b"damaged" * 999)
    user = start(library.folder)

    user.click("Return to the backup")

    assert user.cells(user.window.browser.table, 1).count("Alto") == 2
    assert len(list(library.folder.glob("catalogue-replaced-*"))) == 1


def test_the_demo_says_that_it_is_synthetic_and_finds_its_singers(start, tmp_path):
    user = start(tmp_path / "own")

    user.click("Try a demo collection")

    assert "synthetic" in user.reads()
    assert [len(cluster.members) for cluster in user.session.grouping.clusters] == [5] * 6
    user.click("Who sings the demo clip?")
    assert len(user.window.query.results) == 30
    user.click("Leave the demo")
    assert "Drop a folder" in user.reads()


def test_a_second_start_hands_its_folder_to_the_first_window(user, library, collection):
    first, handed = SingleInstance(), []
    first.called.connect(handed.append)
    assert first.claim(library.folder)
    command = [sys.executable, "-m", "vocalorg", "--library", library.folder, collection.folder]

    with subprocess.Popen(command, cwd=Path(gui.__file__).parents[2], env=os.environ) as second:
        try:
            user.wait(lambda: handed and second.poll() is not None)
        finally:
            second.kill()

    assert (second.returncode, handed) == (0, [[collection.folder]])
    first.claim(None)


@pytest.mark.qt_no_exception_capture
def test_the_program_adds_its_folders_and_shows_and_logs_an_unexpected_error(qapp, collection, data_folder):
    clip, seen, raised = collection.clip(0), [], []

    def step():
        (window,) = [w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible()]
        if dialog := QApplication.activeModalWidget():
            seen.append(dialog.findChildren(type(window.status.total))[1].text())
            timer.stop()
            QApplication.exit()
        elif window.session.snapshot.statuses[Status.ANALYSED] and not raised:
            raised.append(True)
            raise KeyError("<i>surprise</i>")

    timer = QTimer(interval=20)
    timer.timeout.connect(step)
    timer.start()
    watchdog = QTimer(interval=120_000)
    watchdog.timeout.connect(QApplication.exit)
    watchdog.start()

    assert gui.run([clip.parent]) == 0

    watchdog.stop()
    assert "<i>surprise</i>" in seen[0]
    assert "Traceback" in (data_folder / "window.log").read_text("utf-8")
    with Library() as library:
        assert library.snapshot().recording_at(clip).parts


def test_every_view_fits_a_small_screen_and_every_control_has_a_name(named, user, collection):
    user.drop_files(collection.clip(0), across=0.9)
    user.press("Ctrl+2", "Ctrl+3", "Ctrl+4")
    needed = user.window.minimumSizeHint()
    assert needed.width() <= 1280 and needed.height() <= 680

    kinds = (QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit)
    controls = [control for kind in kinds for control in user.window.centralWidget().findChildren(kind)]
    nameless = [
        control
        for control in controls
        if not (control.accessibleName() or (isinstance(control, QAbstractButton) and control.text()))
        and not isinstance(control, QScrollBar | QHeaderView)
        and control.window() is user.window
        and not isinstance(control.parentWidget(), kinds)  # Qt's own, inside a field or a table
    ]
    assert len(controls) > 50 and not nameless


def test_every_action_is_in_a_menu_and_every_key_is_unique_and_documented(user):
    assert Counter(command for items in MENUS.values() for command in items if command) == Counter(Command)
    # Review's digits give way to those that mark a passage while one is selected.
    commands = [command for command in Command if command not in CHOOSE]
    keys = [key.toString() for command in commands for key in user.window.commands[command].shortcuts()]
    assert len(keys) == len(set(keys))

    user.press("F1")

    manual = (Path(__file__).parents[2] / "docs" / "window.md").read_text("utf-8")
    for command in Command:
        if command.keys:
            assert command.text.rstrip("…") in user.reads()
        if command.keys and isinstance(command.keys, str):
            assert QKeySequence(command.keys.split()[0]).toString() in re.findall("`(.+?)`", manual)


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
def test_text_has_enough_contrast(colours):
    def luminance(name):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for tone in theme.Tone:
        ground = colours.accent if tone is theme.Tone.ON_ACCENT else colours.base
        darker, lighter = sorted(map(luminance, (getattr(colours, tone), ground)))
        assert lighter / darker >= 4.5


def test_a_drag_that_offers_only_a_move_is_refused(start, collection, tmp_path):
    user = start(tmp_path / "empty")

    action = user.drop_files(collection.folder, offered=Qt.DropAction.MoveAction)

    assert action is Qt.DropAction.IgnoreAction and not user.session.snapshot.entries
