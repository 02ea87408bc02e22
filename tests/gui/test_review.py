import pytest

from tests.collection import part_of, paths_of
from vocalorg.gui.actions import Command
from vocalorg.library import State
from vocalorg.timeline import Span


@pytest.fixture
def view(named, user):
    user.press("Ctrl+3")
    return user.window.review


def path(library, part):
    return paths_of(library, [part])[0]


def states(library, part):
    return [name.state for name in library.snapshot().part(part.id).names]


def test_a_collection_is_finished_by_keyboard_from_nobody_named(user, library, collection):
    truth = {song: f"Singer {singer}" for singer in range(3) for song in collection.songs(singer)}
    user.press("Ctrl+3")
    view = user.window.review
    assert "Who is this?" in user.reads() and user.window.top.tabs.tabText(2) == "Review (12)"

    for _ in range(3):
        singer = truth[path(library, view.queue.current)]
        user.press("4")
        user.type(singer)
    assert "3 heard, 0 unheard, 9 unnamed" in user.reads()
    user.press("Y", "1", "Ctrl+A", "Y")

    assert {song: library.singers_of(song) for song in truth} == {song: [truth[song]] for song in truth}
    assert "5 heard, 7 unheard, 0 unnamed" in user.reads()
    user.press(*"YYYYYYY")
    assert "Nothing left to review" in user.reads() and not user.window.playback.playing


def test_each_question_plays_at_its_clearest_singing(view, user, device):
    playback = user.window.playback
    for _ in range(2):
        assert playback.audio.item == view.queue.current and playback.playing
        assert playback.time == pytest.approx(view.queue.current.sample, abs=0.1) and len(device.listen(0.1))
        user.press("Space", "S")


def test_the_other_answers_take_one_key_each(view, user, library):
    first = view.queue.current
    second_choice = view.candidates[1].title.text()
    user.press("2")
    assert library.singers_of(path(library, first)) == [second_choice]

    user.press("End")
    refused = view.queue.current
    user.press("N")
    assert view.queue.current.id == refused.id and library.snapshot().part(refused.id).rejections
    assert "Who is this?" in user.reads() and not user.window.commands[Command.YES].isEnabled()

    user.press("5")
    assert library.snapshot().part(refused.id) is None

    nameless = view.queue.current
    user.press("4", "Return")
    assert library.singers_of(path(library, nameless)) == ["Voice 3"]


def test_a_key_that_comes_before_the_next_question_answers_nothing(view, user):
    user.press("S", "S", settle=False)
    user.settle()

    assert "(1 skipped)" in user.reads()


def test_an_undone_answer_is_asked_again(view, user, library):
    user.press("Down", "Down")
    third = view.queue.current
    user.press("S")
    assert third not in view.questions.parts

    user.press("Ctrl+Z")

    assert view.queue.current.id == third.id and len(view.queue) == 8


def test_of_several_rows_only_those_that_were_played_are_confirmed(view, user, library, device):
    played = view.queue.current
    device.listen(1.5)
    user.wait(lambda: user.window.playback.time > played.sample + 1)
    user.press("Shift+Down")
    other = view.queue.current

    user.press("1")

    assert (states(library, played), states(library, other)) == ([State.CONFIRMED], [State.ACCEPTED])


@pytest.mark.parametrize(("key", "place"), [("C", 0), ("Alt+2", 1)])
def test_compare_plays_a_singers_sample_and_then_the_part(view, user, device, library, key, place):
    playback, asked = user.window.playback, view.queue.current

    user.press(key)

    assert library.singers_of(playback.audio.path) == [view.candidates[place].title.text()]
    device.listen(5.2)
    user.wait(lambda: playback.audio.item == asked)


def test_digits_mark_a_selected_passage_and_name_nobody(view, user, library):
    part = view.queue.current
    user.window.playback.select(Span(part.sample, part.sample + 1))

    user.press("2")

    assert library.snapshot().undo_label.startswith("Mark") and not library.singers_of(path(library, part))


def test_filters_and_a_spot_check(named, library, collection, start):
    library.name([part_of(library, song) for song in collection.songs(0)[2:]], "Alto", heard=False)
    user = start(library.folder)
    view = user.window.review
    user.press("Ctrl+3")
    lengths = []
    for _ in range(3):
        user.press("U")
        lengths.append(len(view.queue))
    assert lengths == [2, 6, 1]

    user.menu(Command.SPOT_CHECK)
    user.press("Y", "2")

    assert "1 of 2 names wrong, or 50% (95% interval: 1% to 99%)" in user.reads()


def test_reviewing_goes_on_once_a_query_is_closed(view, user, library, collection):
    asked = view.queue.current
    user.click("Find a voice")
    user.choose(collection.clip(2))

    user.click("Close the query")

    assert view.queue.hasFocus() and user.window.playback.audio.item == asked
    user.press("1")
    assert states(library, asked) == [State.CONFIRMED]


def test_an_empty_queue_is_not_called_finished_while_files_wait(view, user, collection):
    user.press("Ctrl+A", "S")
    assert "Nothing left to review" in user.reads()

    with user.busy_cores():
        user.drop_files(collection.clip(2), settle=False)

        user.wait(lambda: "This leaves out 1 file not analysed yet." in user.reads())
        assert "Nothing left" not in user.reads()
