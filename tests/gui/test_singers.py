import pytest

from vocalorg.gui.actions import Command


@pytest.fixture
def view(named, user):
    user.press("Ctrl+4")
    return user.window.singers


def labels(library):
    return sorted(singer.label for singer in library.snapshot().singers.values())


def test_a_singer_shows_their_recordings_time_and_likeness(view, user, collection):
    user.select(view.list, "Bass")

    assert "2 recordings · 40 s" in user.reads()
    assert user.cells(view.sung_items) == [song.name for song in collection.songs(1)[:2]]
    assert user.cells(view.alike) == ["Alto"]


def test_other_spellings_and_an_authority_link_are_stored(view, user, library):
    user.select(view.list, "Bass")
    for field, text in [(view.spellings, "Basso; bass"), (view.authority, "https://viaf.org/viaf/1")]:
        field.setFocus()
        user.type(text)
    user.select(view.list, "Alto")

    singer = library.snapshot().singer_called("basso")
    assert (singer.name, singer.spellings, singer.authority) == (
        "Bass",
        ("Basso",),
        "https://viaf.org/viaf/1",
    )
    assert (view.spellings.text(), view.authority.text()) == ("", "")
    user.press("Ctrl+1")
    user.select(user.window.browser.table, "song 03.flac")
    user.press("F2")
    user.type("basso", enter=False)
    assert user.popup_rows() == ["Bass"]
    user.press("Return")


@pytest.mark.parametrize(
    ("choice", "left"), [("Merge them", ["Bass"]), ("Keep both", ["Bass (#1)", "Bass (#2)"])]
)
def test_renaming_to_a_name_in_use_asks_whether_they_are_one_person(view, user, library, choice, left):
    user.press("F2")
    user.type("Bass")
    user.click(choice)

    assert labels(library) == sorted(user.cells(view.list)) == left


def test_singers_are_merged(view, user, library):
    user.click("Merge…")
    user.type("Bass")

    assert labels(library) == ["Bass"]
    assert len(view.sung_items) == 4


def test_notes_are_kept_when_another_singer_is_chosen_and_when_the_window_closes(view, user, library):
    for singer in ("Alto", "Bass"):
        user.select(view.list, singer)
        view.notes.setFocus()
        user.type(f"About {singer}", enter=False)

    user.window.close()

    assert [singer.notes for singer in library.snapshot().singers.values()] == ["About Alto", "About Bass"]


def test_a_singer_is_forgotten_after_asking(view, user, library):
    user.menu(Command.FORGET_SINGER)
    assert "Forget “Alto”?" in user.reads()
    user.click("Forget for good")

    assert labels(library) == user.cells(view.list) == ["Bass"]
