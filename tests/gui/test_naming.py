"""A name lands only where the person meant it, and is confirmed only for a part that they confirmed."""

import pytest

from tests.collection import part_of
from vocalorg.gui.actions import Command
from vocalorg.library import State

HEARD, UNHEARD = State.CONFIRMED, State.ACCEPTED


def names(library, songs):
    snapshot = library.snapshot()
    return [
        [(snapshot.singers[name.singer].name, name.state) for name in part_of(library, song).names]
        for song in songs
    ]


def cluster_row(user, library, song):
    cluster = user.session.grouping.cluster_of[part_of(library, song).id]
    return user.window.clusters.list.rows.keys.tolist().index(cluster.number)


def show_cluster(user, library, song):
    user.press("Ctrl+2")
    user.select(user.window.clusters.list, cluster_row(user, library, song))
    return user.window.clusters


def test_renaming_a_cluster_confirms_nothing_and_keeps_confirmed_names(named, user, library, collection):
    songs = collection.songs(0)
    view = show_cluster(user, library, songs[0])
    user.press("F2")
    user.type("Alto")
    assert names(library, songs) == [[("Alto", HEARD)]] * 2 + [[("Alto", UNHEARD)]] * 2
    icons = {view.members.rows.cell(view.members.rows.index(row, 1)).icon for row in range(4)}
    assert icons == {"check-circle", "ear-hearing-off"}

    user.press("F2")
    user.type("Mezzo")

    assert names(library, songs) == [[("Alto", HEARD)]] * 2 + [[("Mezzo", UNHEARD)]] * 2


@pytest.mark.parametrize("key", ["F2", "Y"])
def test_several_rows_named_at_once_are_unheard_but_one_is_confirmed(named, user, library, collection, key):
    songs, table = collection.songs(0), user.window.browser.table
    for selected in (songs[1:], songs[3:]):
        user.select(table, *(song.name for song in selected))
        user.press(key if len(selected) > 1 else "F2")
        if user.dialog:
            user.type("Alto")

    assert names(library, songs) == [[("Alto", state)] for state in (HEARD, HEARD, UNHEARD, HEARD)]


@pytest.mark.parametrize(("count", "state"), [(1, HEARD), (2, UNHEARD)])
def test_dragging_to_a_named_cluster_confirms_only_a_single_part(
    named, user, library, collection, count, state
):
    songs = collection.songs(2)[:count]
    view = show_cluster(user, library, songs[0])
    user.select(view.members, *(song.name for song in songs))

    target = user.spot(view.list, cluster_row(user, library, collection.songs(0)[0]))
    user.drop_rows(view.members, view.list.viewport(), target)

    assert names(library, songs) == [[("Alto", state)]] * count


def test_members_that_are_split_off_and_named_as_a_cluster_are_unheard(user, library, collection):
    songs = collection.songs(0)[:2]
    view = show_cluster(user, library, songs[0])
    user.select(view.members, *(song.name for song in songs))
    user.press("X")
    show_cluster(user, library, songs[0])
    user.press("F2")
    user.type("Alto")

    assert names(library, songs) == [[("Alto", UNHEARD)]] * 2


def test_a_different_voice_is_joined_only_after_a_question_and_the_cursor_keeps_its_place(user, library):
    user.press("Ctrl+2")
    view = user.window.clusters
    user.press("F2")
    user.type("Alto")
    user.press("Down")
    second = view.cluster
    user.press("Down")
    third = view.cluster
    user.press("F2")
    user.type("Alto")
    assert "does not sound like Alto" in user.reads()
    assert not library.snapshot().part(third.members[0].id).names
    user.click("Join them")

    assert user.cells(view.list) == [f"Cluster {second.number}", "Alto"] and view.title.text() == "Alto"
    user.press("Up")
    assert view.cluster.number == second.number

    user.press("Ctrl+Z")
    assert user.session.grouping.cluster_of[third.members[0].id].number == third.number


def test_a_cluster_stays_while_its_name_is_being_typed(user, library, collection):
    songs = collection.songs(2)
    view = show_cluster(user, library, songs[0])
    user.press("F2")
    user.type("Te", enter=False)
    library.tag("Somebody", songs[0])
    user.wait(lambda: user.session.grouping.snapshot.singers)
    user.type("nor", enter=False)

    assert view.name.isVisible() and view.name.text() == "Tenor"


def test_down_goes_on_from_a_row_that_naming_took_out_of_the_list(user):
    browser = user.window.browser
    user.select(browser.sidebar, "Unnamed")
    following = user.cells(browser.table)[5]
    user.select(browser.table, 4)
    user.press("F2")
    user.type("Alto")
    assert not user.session.selected

    user.press("Down")

    assert user.cells(browser.table)[browser.table.currentIndex().row()] == following


@pytest.mark.parametrize(
    ("typed", "keys", "stored"),
    [
        ("Brit", ["Return"], ["Britney Spears"]),
        ("Brit", ["Down", "Return"], ["Brit"]),
        ("Brit", ["Escape", "Return"], []),
        ("ney", ["Return"], ["ney"]),
        ("smith, zoe", ["Return"], ["Zoë Smith"]),
        ("S", ["Return"], []),
        ("S", ["Down", "Down", "Return"], ["Zoë Smith"]),
    ],
)
def test_part_of_a_name_becomes_a_singer_only_on_purpose(start, library, collection, typed, keys, stored):
    library.tag("Britney Spears", collection.songs(0)[0])
    library.tag("Zoë Smith", collection.songs(1)[0])
    user, song = start(library.folder), collection.songs(2)[0]
    user.select(user.window.browser.table, song.name)
    user.press("F2")
    user.type(typed, enter=False)
    choices = user.popup_rows()
    user.press(*keys)

    assert choices[-1] == f"New singer “{typed}”"
    assert library.singers_of(song) == stored


def test_the_person_is_asked_their_name_once(user, start, library):
    assert "What is your name?" in user.reads()
    user.window.person_prompt.field.setFocus()
    user.type("The curator")
    user.select(user.window.browser.table, "song 01.flac")
    user.press("F2")
    user.type("Alto")

    assert [step.who for step in library.history.actions()] == ["The curator"]
    assert "What is your name?" not in start(library.folder).reads()


def test_undo_in_history_goes_back_to_the_selected_step(named, user, library, collection):
    library.tag("Tenor", collection.songs(2)[0])
    user.menu(Command.HISTORY)
    user.select(user.dialog.steps, 1)
    user.click("Undo this and 1 later step…")
    user.click("Undo them")

    assert [singer.name for singer in library.snapshot().singers.values()] == ["Alto"]


@pytest.mark.parametrize("route", ["cluster", "rename", "merge"])
def test_naming_an_unnamed_singer_confirms_none_of_their_parts(named, start, library, collection, route):
    song = collection.songs(2)[0]
    library.clusters.move([part_of(library, song)], to=None)
    (voice,) = [singer for singer in library.snapshot().singers.values() if not singer.name]
    library.tag(voice, song)
    user = start(library.folder)
    if route == "cluster":
        show_cluster(user, library, song)
    else:
        user.press("Ctrl+4")
        user.select(user.window.singers.list, voice.label)
    user.menu(Command.MERGE_SINGERS if route == "merge" else Command.NAME)
    name = "Alto" if route == "merge" else "Tenor"
    user.type(name)

    assert names(library, [song, collection.songs(0)[0]]) == [[(name, UNHEARD)], [("Alto", HEARD)]]
