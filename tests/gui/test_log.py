import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.user import LEFT, PLAIN
from vocalorg.gui.log.table import LogColumn

SONG = "song 01.flac"


@pytest.fixture
def table(user):
    """The log of a song of 20 s, split at 10 s, with the keyboard on its first item."""
    user.select(user.window.browser.table, SONG)
    user.press("T", "Ctrl+Right", "B", "Up")
    return user.window.waveform.log


def rows(user):
    table = user.window.waveform.log
    return list(zip(*(user.cells(table, column) for column in LogColumn)))


def spans(user):
    return [(item.start, item.end) for item in user.window.waveform.log.rows.items]


def lane(user, time):
    plot = user.window.waveform.plot
    return plot.x_of(time), plot.fontMetrics().height() + 15


def test_typing_goes_on_from_cell_to_cell_and_then_to_the_next_item(user, table, library, collection):
    user.press("Return")
    user.type("Mary Doyle; Tom Walsh")
    user.type("The Lark")
    user.type("announced at ", enter=False)
    user.press("Ctrl+T", "Return")

    assert rows(user)[0] == (
        "0:00.0",
        "0:10.0",
        "Song",
        "Mary Doyle, Tom Walsh",
        "The Lark",
        "announced at 0:00.0",
    )
    assert (table.current.start, user.window.playback.time, table.field) == (10, 10, None)
    assert library.singers_of(collection.songs(0)[0]) == ["Mary Doyle", "Tom Walsh"]
    user.press("Ctrl+Z")
    assert rows(user)[0][4:] == ("The Lark", "")


def test_known_names_are_completed_and_half_a_name_is_never_stored(named, user, table):
    user.press("E")
    user.type("Ba;Al")
    assert rows(user)[0][3] == "Alto, Bass"

    user.press("Shift+Backtab")
    user.type("Bas", enter=False)
    QApplication.activePopupWidget().hide()
    user.select(table, 1)
    assert rows(user)[0][3] == "Alto, Bass"


def test_escape_drops_what_was_typed_and_turning_elsewhere_keeps_it(user, table, library, collection):
    user.press("Return", "Tab")
    user.type("Wrong", enter=False)
    user.press("Escape", "Return", "Tab")
    user.type("Right", enter=False)
    user.select(user.window.browser.table, "song 02.flac")

    recording = library.snapshot().recording_at(collection.songs(0)[0])
    assert [item.title for item in library.log.items(recording)] == ["Right", ""]
    assert [row[4] for row in rows(user)] == [""]


def test_edges_are_set_at_the_playhead(user, table):
    user.press("Right", "Shift+Right", "I", "Shift+O", "Alt+Right", "Left", "O")

    assert spans(user) == [(1.1, 14), (14, 20)]
    assert table.current.start == 1.1
    assert [part.start for part in user.session.selected] == [1.1]


def test_a_time_is_typed_and_one_that_is_no_time_stays_to_be_mended(user, table):
    user.press("Return", "Shift+Backtab")
    user.type("soon")
    assert "is not a time" in user.reads() and table.field.text() == "soon"

    user.press("Ctrl+A")
    user.type("0:12,5")
    assert spans(user) == [(0, 12.5), (12.5, 20)]


def test_a_click_in_the_lane_chooses_the_row_and_its_edge_can_be_dragged(user, table):
    plot = user.window.waveform.plot
    plain = plot.grab().toImage()
    user.drag(plot.viewport(), lane(user, 15))
    assert table.current.start == 10 and plot.grab().toImage() != plain

    user.drag(plot.viewport(), lane(user, 10), lane(user, 9), lane(user, 7))

    assert spans(user)[1][0] == spans(user)[0][1] == pytest.approx(7, abs=0.05)


def test_items_change_kind_and_are_joined_removed_and_added(user, table):
    user.press("3", "Alt+Down", "2")
    assert [row[2] for row in rows(user)] == ["Speech", "Other"]
    assert not user.session.selected  # or naming would apply to the whole recording

    user.press("Alt+Up", "J")
    assert spans(user) == [(0, 20)]
    user.press("Shift+Del")
    assert spans(user) == []
    user.press("Alt+Right", "D")
    assert rows(user) == [("0:05.0", "0:20.0", "Song", "", "", "")]
    assert table.current


def test_a_double_click_opens_the_cell_or_the_list_of_kinds(user, table):
    def open_cell(column):
        place = table.visualRect(table.rows.index(0, column)).center()
        QTest.mouseClick(table.viewport(), LEFT, PLAIN, place)
        QTest.mouseDClick(table.viewport(), LEFT, PLAIN, place)

    open_cell(LogColumn.NOTE)
    user.type("faint")
    open_cell(LogColumn.KIND)
    user.press("Down", "Down", "Return")

    assert rows(user)[0][2:] == ("Speech", "", "", "faint")


def test_a_search_finds_a_title_and_opens_the_recording_at_its_item(user, table):
    user.press("Down", "Return", "Return")
    user.type("Roisin Dubh")
    user.select(user.window.browser.table, "song 02.flac")

    user.press("Ctrl+F")
    user.type("roisin")

    assert user.cells(user.window.browser.table) == [SONG]
    assert (table.current.title, user.window.playback.time) == ("Roisin Dubh", 10)
