import pytest

from tests.collection import part_of, paths_of


@pytest.fixture
def queue(named, user):
    user.press("Ctrl+3")
    return user.window.review.queue


def test_the_queue_is_worked_by_keyboard_alone(queue, user, library):
    assert user.window.top.tabs.tabText(2) == "Review (4)"
    asked = [queue.rows.item(row) for row in range(4)]
    yes, no, skipped, other = (paths_of(library, [each.part])[0] for each in asked)
    assert f"Is this {asked[0].singer.label}?" in user.reads()

    user.press("Y", "N", "S", settle=False)
    user.press("F2")
    user.type("Tenor")

    assert library.singers_of(yes) == [asked[0].singer.label]
    assert [said.singer for said in part_of(library, no).rejections] == [asked[1].singer.id]
    assert library.singers_of(other) == ["Tenor"]
    assert library.singers_of(skipped) == [] and skipped.name in user.cells(queue)


def test_an_undone_answer_is_asked_again(queue, user, library):
    first = queue.current
    user.press("Y")
    assert len(queue) == 3

    user.press("Ctrl+Z")

    assert queue.current.part.id == first.part.id and len(queue) == 4
    assert library.singers_of(*paths_of(library, [first.part])) == []


def test_compare_plays_a_known_recording_and_then_the_candidate(queue, user, device, library):
    playback, asked = user.window.playback, queue.current

    user.press("C")

    assert library.singers_of(playback.audio.path) == [asked.singer.label]
    device.listen(5.2)
    user.wait(lambda: playback.audio.item == asked.part)


def test_playing_goes_on_with_the_next_question(queue, user, device):
    user.press("Space", "Y")

    assert user.window.playback.audio.item == queue.current.part
    assert len(device.listen(0.1))


def test_reviewing_goes_on_once_a_query_is_closed(queue, user, library, collection):
    asked = queue.current
    user.click("Find a voice")
    user.choose(collection.clip(2))

    user.click("Close the query")

    assert queue.hasFocus() and user.window.playback.audio.item == asked.part
    user.press("Y")
    assert library.singers_of(*paths_of(library, [asked.part])) == [asked.singer.label]


def test_an_empty_queue_says_what_to_do(user):
    user.press("Ctrl+3")

    assert "Name a cluster first" in user.reads()


def test_an_empty_queue_is_not_called_finished_while_files_wait(queue, user, collection):
    user.press(*"YYYY")
    assert "Nothing left to review" in user.reads()

    with user.busy_cores():
        user.drop_files(collection.clip(2), settle=False)

        user.wait(lambda: "This leaves out 1 file not analysed yet." in user.reads())
        assert "Nothing left" not in user.reads()
