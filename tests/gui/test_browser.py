import shutil

import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QLabel

from tests.collection import part_of, sung, write
from vocalorg.gui.actions import Command

SINGER, STATE, STATUS = 1, 2, 6


@pytest.fixture
def table(user):
    return user.window.browser.table


def names(paths):
    return sorted(path.name for path in paths)


def test_a_partly_named_tape_is_unnamed_and_an_unheard_name_is_listed(library, collection, start):
    tape, unheard, heard, _ = collection.songs(0)
    part = part_of(library, tape)
    library.corrections.split(part, (part.start + part.end) / 2)
    library.name(library.snapshot().recording_at(tape).parts[0], "Alto")
    library.name(part_of(library, unheard), "Alto", heard=False)
    library.tag("Alto", heard)
    user = start(library.folder)
    browser = user.window.browser

    user.select(browser.sidebar, "Unnamed")
    assert [song.name in user.cells(browser.table) for song in (tape, unheard, heard)] == [True, False, False]
    user.select(browser.sidebar, "Unheard")
    assert user.cells(browser.table) == [unheard.name]


def test_a_dropped_folder_is_listed_at_once_and_analysis_can_be_paused_and_resumed(
    start, collection, tmp_path
):
    user = start(tmp_path / "new")
    window = user.window
    assert "Drop a folder" in user.reads()

    with user.busy_cores():
        assert user.drop_files(collection.folder, across=0.9, settle=False) is Qt.DropAction.CopyAction
        user.wait(lambda: len(window.browser.table) == 14 and window.adding.running)
        user.click("Pause analysis")
    listed = user.cells(window.browser.table)
    assert set(user.cells(window.browser.table, STATUS)) == {"Waiting"}
    assert "Paused, with 14 files waiting" in user.reads()

    user.click("Resume analysis")

    assert user.cells(window.browser.table) == listed
    assert sorted(user.cells(window.browser.table, STATUS)) == ["Analysed"] * 12 + ["No vocals", "Unreadable"]
    assert "3 clusters" in user.reads()


def test_cancelled_analysis_waits_until_it_is_resumed(user, table, collection):
    with user.busy_cores():
        user.drop_files(collection.clip(0), settle=False)
        user.wait(lambda: len(table) == 15 and user.window.adding.running)
        user.click("Cancel analysis", settle=False)
    user.settle()
    assert user.cells(table, STATUS)[-1] == "Waiting"

    user.click("Resume analysis")

    assert user.cells(table, STATUS)[-1] == "Analysed"


def test_a_folder_of_photographs_is_explained_and_not_kept(user, collection, tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.jpg").write_bytes(b"\xff\xd8")

    user.drop_files(tmp_path / "photos")

    assert "There is no audio in “photos”, only 1 other file." in user.reads()
    assert "photos" not in user.cells(user.window.browser.sidebar)
    user.drop_files(collection.folder)
    assert "There is no audio" not in user.reads()


def test_filters_and_search_narrow_the_list(named, user, table, collection):
    sidebar = user.window.browser.sidebar
    for sidebar_row, expected in {
        "No vocals": [collection.instrumental],
        "Problems": [collection.broken],
        "Alto": collection.songs(0)[:2],
        "Suggested": collection.songs(0)[2:] + collection.songs(1)[2:],
        "Unnamed": collection.songs(0)[2:] + collection.songs(1)[2:] + collection.songs(2),
    }.items():
        user.select(sidebar, sidebar_row)
        assert sorted(user.cells(table)) == names(expected)

    user.select(sidebar, "share")
    user.select(sidebar, "box 2")
    assert sorted(user.cells(table)) == names(collection.all_songs[6:])
    user.select(sidebar, "share")
    assert "box 2" not in user.cells(sidebar)
    user.press("Ctrl+F")
    user.type("BASS 05", enter=False)

    assert user.cells(table) == ["song 05.flac"]
    assert not user.window.playback.playing, "a space in a text field is only a space"
    user.press("Escape")
    assert len(table) == 14


def test_rows_sort_on_request_and_then_stay_put_while_they_are_named(user, table, library, collection):
    user.sort_by(table, "Title")
    user.sort_by(table, "Title")
    assert user.cells(table)[:2] == ["song 12.flac", "song 11.flac"]
    for column in table.rows.columns[::-1][:-1]:
        user.sort_by(table, column.title)
        assert len(table) == 14
    before = user.cells(table)

    user.select(table, "song 07.flac", "song 10.flac")
    user.press("F2")
    user.type("Alto")

    assert user.cells(table) == before
    assert library.singers_of(collection.songs(0)[3]) == ["Alto"]
    user.sort_by(table, "Singer")
    user.sort_by(table, "Singer")
    assert user.cells(table, SINGER)[:5] == ["Alto", "Alto", "Alto?", "Alto?", ""]
    assert user.cells(table, STATE)[1:3] == ["Unheard", "Suggested"]
    assert table.count_selected == 2


def test_a_name_typed_in_another_spelling_goes_to_the_same_singer(named, user, table, library):
    user.select(table, "song 07.flac")
    user.press("F2")
    user.type(" aLTO ")

    assert sorted(singer.name for singer in library.snapshot().singers.values()) == ["Alto", "Bass"]
    assert user.cells(table, SINGER).count("Alto") == 3


def test_a_part_takes_a_second_name_and_the_inspector_withdraws_one(named, user, table, library, collection):
    song = collection.songs(0)[0]
    user.select(table, song.name)
    user.press("Shift+F2")
    user.type("Bass")
    assert sorted(library.singers_of(song)) == ["Alto", "Bass"]
    assert "Name 1 part “Bass”" in user.reads(user.window.inspector)

    user.click("Withdraw this decision")
    assert len(library.singers_of(song)) == 1
    user.press("Ctrl+Z", "Ctrl+Z")
    assert library.singers_of(song) == ["Alto"]


def test_suggestions_are_answered_in_bulk_as_one_step(named, user, table, library, collection):
    user.select(user.window.browser.sidebar, "Suggested")
    user.select(table, 0)
    user.press("Ctrl+A", "Y")

    assert library.singers_of(collection.songs(1)[3]) == ["Bass"]
    assert len(table) == 0
    user.press("Ctrl+Z")
    assert len(table) == 4


def test_the_context_menu_shows_a_file_in_the_file_manager(user, table, collection):
    user.select(table, "song 07.flac")
    at = user.spot(table, "song 07.flac")
    QApplication.sendEvent(table.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))

    assert QApplication.activePopupWidget()

    with user.links() as opened:
        user.menu(Command.REVEAL)

    assert opened == [(collection.folder / "box 2").as_posix()]


def test_a_performance_is_listed_once_until_a_person_says_otherwise(user, table, library, collection):
    user.drop_files(write(collection.folder / "quieter.wav", sung(0, 0) * 0.5))
    assert len(table) == 14
    assert "quieter.wav" in user.cells(table)
    user.select(user.window.browser.sidebar, "share")
    user.sort_by(table, "Title")
    assert user.cells(table)[2:5] == ["quieter.wav", "song 01.flac", "song 02.flac"]
    user.sort_by(table, "Title")
    assert user.cells(table)[-4:-2] == ["song 01.flac", "quieter.wav"]
    user.select(user.window.browser.sidebar, "Copies")
    user.select(table, "quieter.wav")

    user.click("This is not a copy")

    assert not library.snapshot().copies
    assert len(table) == 15


def test_removing_a_folder_while_it_plays_stops_the_sound_and_keeps_the_names(
    named, user, table, device, collection
):
    user.select(user.window.browser.sidebar, "share")
    user.select(table, "song 01.flac")
    user.press("Space")
    assert len(device.listen(0.1))

    user.menu(Command.REMOVE_FOLDER)
    user.click("Remove")

    assert not user.window.playback.playing
    assert "Drop a folder" in user.reads()
    user.drop_files(collection.folder)
    assert user.cells(table, SINGER).count("Alto") == 2


def test_forgetting_a_recording_asks_first(named, user, table, library, collection):
    user.select(table, "song 01.flac")
    user.menu(Command.FORGET_RECORDINGS)
    user.press("Return")
    assert len(table) == 14

    user.menu(Command.FORGET_RECORDINGS)
    user.click("Forget for good")

    assert "song 01.flac" not in user.cells(table)
    assert library.snapshot().recording_at(collection.songs(0)[0]) is None


def test_an_absent_file_shows_as_offline_after_a_rescan(user, table, collection):
    shutil.rmtree(collection.folder / "box 2")

    user.press("F5")
    user.click("7 problems")

    assert sorted(user.cells(table, STATUS)) == ["Offline"] * 6 + ["Unreadable"]


def test_a_name_given_by_a_command_appears_unasked(user, table, library, collection):
    library.name(part_of(library, collection.songs(2)[0]), "Tenor")

    user.wait(lambda: "Tenor" in user.cells(table, SINGER))


def test_a_name_that_looks_like_markup_is_shown_as_typed(user, table):
    name = "<b>A&B</b> <img src=x>"
    user.select(table, "song 01.flac")
    user.press("F2")
    user.type(name)
    row = user.cells(table).index("song 01.flac")

    assert "&lt;b&gt;A&amp;B" in table.rows.index(row, SINGER).data(Qt.ItemDataRole.ToolTipRole)
    assert "A&&B" in user.window.commands[Command.UNDO].text()
    user.press("Ctrl+2", "Ctrl+3", "Ctrl+4")
    user.menu(Command.FORGET_SINGER)
    showing = [label for label in user.window.findChildren(QLabel) if name in label.text()]
    assert len(showing) > 4
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    assert not any(name in label.toolTip() for label in showing)


def test_a_file_that_is_cut_short_is_listed_and_counted_as_a_problem(start, collection, tmp_path):
    path = tmp_path / "cut.wav"
    soundfile.write(path, *soundfile.read(collection.songs(0)[0]))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    user = start(tmp_path / "small")
    user.drop_files(path)
    user.wait(lambda: user.window.status.problems.isVisible())

    user.click("1 problem")
    user.select(user.window.browser.table, "cut.wav")

    assert "cut short" in user.reads()
