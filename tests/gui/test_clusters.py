import numpy as np
import pytest
from PySide6.QtTest import QTest

from tests.collection import cluster_of, part_of, paths_of
from tests.gui.user import SHIFT
from vocalorg.gui import theme


@pytest.fixture
def view(user):
    user.press("Ctrl+2")
    return user.window.clusters


def row_of(view, library, path):
    key = part_of(library, path).id
    return next(
        n for n in range(len(view.list)) if key in [part.id for part in view.list.rows.item(n).members]
    )


def dots_of(view, library, paths):
    map_layout = view.map.dots.map_layout
    keys = [part_of(library, path).id.packed for path in paths]
    return view.map.dots.pixels(map_layout.places[np.isin(map_layout.keys, keys)])


def test_one_key_plays_clear_singing_from_several_members(user, view, device):
    members, heard = view.cluster.members, []
    user.press("H")
    for _ in members:
        playback = user.window.playback
        user.wait(lambda now=playback: now.audio.item not in heard)
        heard.append(playback.audio.item)
        assert playback.audio.item.sample <= playback.time and playback.time > 1
        device.listen(5.2 if len(heard) < len(members) else 0.1)

    assert heard == list(members)


def test_naming_a_cluster_names_its_members_and_the_list_stays_put(user, view, library, collection):
    row = row_of(view, library, collection.songs(1)[0])
    user.select(view.list, row)
    user.press("F2")
    user.type("Bass")

    assert [library.singers_of(song) for song in collection.songs(1)] == [["Bass"]] * 4
    assert user.cells(view.list)[row] == view.title.text() == "Bass"
    user.press("Ctrl+Z")
    assert view.title.text().startswith("Cluster")
    user.press("Ctrl+Shift+Z")
    assert view.title.text() == "Bass"


def test_merged_clusters_stay_merged_at_any_grain(user, view, library, collection):
    user.select(view.list, *(row_of(view, library, collection.songs(n)[0]) for n in (0, 1)))
    user.press("M")
    user.press(*"]]]]]")

    merged = cluster_of(library, collection.songs(0)[0], grain=5)
    assert paths_of(library, merged.members) == sorted(collection.songs(0) + collection.songs(1))
    assert user.session.grouping.grain == 5
    assert len(view.members) == 8


def test_members_are_split_off_and_taken_out(user, view, library):
    first, second, third, fourth = paths_of(library, view.cluster.members)
    user.select(view.members, fourth.name)
    user.press("Delete")
    assert sorted(user.cells(view.members)) == [first.name, second.name, third.name]

    user.select(view.members, first.name, second.name)
    user.press("X")

    assert {first, second} <= set(paths_of(library, cluster_of(library, first).members))
    assert paths_of(library, cluster_of(library, third).members) == [third]


def test_a_member_is_moved_by_dropping_it_on_another_cluster(user, view, library, collection):
    song, other = collection.songs(0)[0], collection.songs(2)[0]
    user.select(view.list, row_of(view, library, song))
    user.select(view.members, song.name)

    user.drop_rows(view.members, view.list.viewport(), user.spot(view.list, row_of(view, library, other)))

    assert song in paths_of(library, cluster_of(library, other).members)
    assert user.cells(view.members) and song.name not in user.cells(view.members)
    assert paths_of(library, cluster_of(library, collection.songs(0)[1]).members) == collection.songs(0)[1:]


def test_the_map_describes_a_dot_and_plays_it_when_clicked(user, view, device, library, collection):
    song = collection.songs(2)[1]
    (dot,) = dots_of(view, library, [song])
    QTest.mouseMove(view.map.viewport(), user.point(*dot))
    assert view.map.dots.map_layout.parts[view.map.dots.hovered].id == part_of(library, song).id

    user.drag(view.map.viewport(), dot)

    assert user.window.playback.audio.path == str(song)
    assert len(device.listen(0.1))
    assert paths_of(library, view.members.selected) == [song]


def test_a_lasso_chooses_parts_of_several_clusters(user, view):
    right, bottom = view.map.width() - 1, view.map.height() - 1

    user.drag(view.map.viewport(), (1, 1), (right, 1), (right, bottom), (1, bottom), modifier=SHIFT)

    assert view.title.text() == "Chosen on the map"
    assert len(user.session.selected) == 12


def test_a_lasso_around_one_cluster_opens_it(user, view, library, collection):
    dots = dots_of(view, library, collection.songs(2))
    (left, top), (right, bottom) = dots.min(axis=0) - 4, dots.max(axis=0) + 4
    user.click("Draw around parts to choose them  (or hold Shift)")

    user.drag(view.map.viewport(), (left, top), (right, top), (right, bottom), (left, bottom))

    assert (
        paths_of(library, view.members.selected)
        == paths_of(library, view.cluster.members)
        == collection.songs(2)
    )


@pytest.mark.parametrize(("answer", "together"), [("Merge", True), ("Keep apart", False)])
def test_a_proposal_that_two_clusters_are_one_singer_is_answered(
    monkeypatch, start, library, answer, together
):
    # Synthetic singers are never close enough for a hint.
    monkeypatch.setattr("vocalorg.library.recognition.answers.POSSIBLE", 0.0)
    user = start(library.folder)
    user.press("Ctrl+2")
    view = user.window.clusters
    one, other = paths_of(library, [view.cluster.members[0], view.proposed[view.cluster.number].members[0]])
    assert "Possibly the same singer as Cluster" in user.reads()

    user.click(answer, view.proposal)

    assert (other in paths_of(library, cluster_of(library, one).members)) is together
    assert cluster_of(library, one).singer is not None


def test_a_cluster_from_one_folder_says_so(user, view, library, collection):
    assert "may be the tape" not in user.reads()
    user.select(view.list, row_of(view, library, collection.songs(0)[0]))
    user.select(view.members, *(song.name for song in collection.songs(0)[:2]))
    user.press("X")

    user.select(view.list, row_of(view, library, collection.songs(0)[0]))

    assert "All from the folder “box 1”" in user.reads()


def test_the_curve_behind_the_count_is_shown(user, view):
    user.click("Why this many clusters?")

    counts, _ = user.dialog.plot.listDataItems()[0].getData()
    assert counts.tolist() == user.session.grouping.curve.counts.tolist()


def test_a_library_of_one_song_shows_it_outside_any_cluster(start, collection, tmp_path):
    user = start(tmp_path / "small")
    user.drop_files(collection.songs(0)[0])

    user.press("Ctrl+2")

    view = user.window.clusters
    assert user.cells(view.list) == ["Not in a cluster"] and user.cells(view.members) == ["song 01.flac"]
    assert view.map.grab().toImage().pixelColor(view.map.rect().center()) == theme.voice_colour(0)


def test_clustering_again_leaves_the_waveform_and_its_selection_alone(user, view, library, collection):
    shown, plot = user.window.playback.audio.path, user.window.waveform.plot
    user.drag(plot.viewport(), (plot.x_of(8), 80), (plot.x_of(9), 80), (plot.x_of(10), 80))

    library.tag("Tenor", *collection.songs(2))
    user.wait(
        lambda: "Tenor" in user.cells(view.list) and user.session.grouping.snapshot is user.session.snapshot
    )
    user.settle()

    assert user.window.playback.audio.path == shown and user.window.playback.selection
