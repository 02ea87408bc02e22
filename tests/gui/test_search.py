import pytest

from tests.collection import paths_of


@pytest.mark.parametrize("tab", ["Ctrl+1", "Ctrl+2"])
def test_enter_selects_the_one_file_that_a_search_finds(user, library, collection, tab):
    song = collection.songs(2)[1]
    user.press(tab, "Ctrl+F")
    user.type(song.name)
    user.press("F2")
    user.type("Tenor")

    assert paths_of(library, [part for part in library.snapshot().parts if part.names]) == [song]


def test_the_singer_who_remains_after_a_merge_is_shown_whatever_the_search(named, user):
    view = user.window.singers
    user.press("Ctrl+4", "Ctrl+F")
    user.type("Alto")
    user.click("Merge…")
    user.type("Ba")

    assert view.title.text() == "Bass" and len(view.sung_items) == 4
