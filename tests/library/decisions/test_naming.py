import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.collection import SINGERS, STRANGER, cluster_of, part_of, paths_of, sung, write
from vocalorg import Library, VocalorgError
from vocalorg.library import Passage, State
from vocalorg.library.decisions import naming
from vocalorg.library.decisions.singers import NameTakenError
from vocalorg.library.model.names import name_key
from vocalorg.library.recognition.results import Reason


def parts(library, paths):
    return [part_of(library, path) for path in paths]


def groups(library, **options):
    return sorted(paths_of(library, cluster.members) for cluster in library.clusters.find(**options).clusters)


@given(st.text(st.characters(categories=["L", "Nd"], max_codepoint=0x12F), min_size=1))
def test_names_match_regardless_of_case_spacing_and_unicode_form(name):
    assert name_key(f" {unicodedata.normalize('NFD', name.upper())}\xa0 x\u200b") == name_key(f"{name} X")


def test_two_spellings_are_one_singer_and_namesakes_are_made_on_purpose(library, collection):
    first, second, third, _ = collection.songs(0)
    library.tag("Máire O’Brien", first)
    library.tag("  MA\u0301IRE  o'brien", second)
    assert library.singers_of(second) == ["Máire O’Brien"]

    library.tag(library.singers.create("Máire O’Brien"), third)

    assert library.singers_of(first) != library.singers_of(third)
    with pytest.raises(VocalorgError, match="Several singers"):
        library.tag("Máire O’Brien", first)


def test_a_name_is_text_whatever_it_holds(library, collection):
    name = "'); DROP TABLE singers; -- <b>%s {0}"
    library.tag(name, collection.instrumental)

    assert library.singers_of(collection.instrumental) == [name]
    with pytest.raises(VocalorgError, match="empty"):
        library.tag(" ", collection.instrumental)


def test_renaming_onto_another_singer_asks_and_merging_keeps_all(library, collection):
    first, second = collection.songs(0)[:2]
    library.tag("Mary Doyle", first)
    library.tag("M. Doyle", second)
    mary, initial = library.snapshot().singers.values()
    library.singers.set_notes(initial, "From the tape box")
    with pytest.raises(NameTakenError):
        library.singers.rename(initial, "mary doyle")

    library.singers.merge(initial, into=mary)

    assert library.singers_of(second) == ["Mary Doyle"]
    assert [singer.notes for singer in library.snapshot().singers.values()] == ["From the tape box"]


def test_each_singer_makes_one_cluster_and_a_stranger_is_left_alone(library, collection):
    stranger = write(collection.folder / "stranger.wav", sung(STRANGER, 100))
    library.add()

    assert groups(library) == [collection.songs(singer) for singer in SINGERS]
    assert paths_of(library, library.clusters.find().alone) == [stranger]
    assert not library.clusters.find(count=2).alone


def test_clusters_keep_their_numbers_as_the_library_grows(library, collection):
    before = [cluster_of(library, collection.songs(singer)[0]).number for singer in SINGERS]
    new = write(collection.folder / "new.wav", sung(2, 100))
    library.add()

    with Library(library.folder) as later:
        assert [cluster_of(later, collection.songs(singer)[0]).number for singer in SINGERS] == before
        assert cluster_of(later, new).number == before[2]


def test_naming_a_cluster_is_one_step_and_overwrites_no_decision(library, collection):
    songs = collection.songs(0)
    cluster = cluster_of(library, songs[0])
    library.tag("Her sister", songs[3])

    assert library.clusters.name(cluster, "Mary Doyle") == 3

    assert [library.singers_of(song) for song in songs] == [["Mary Doyle"]] * 3 + [["Her sister"]]
    assert part_of(library, songs[0]).names[0].state is State.ACCEPTED
    library.history.undo()
    assert [library.singers_of(song) for song in songs] == [[]] * 3 + [["Her sister"]]


def test_a_doubtful_member_is_only_suggested(library, collection):
    stranger = write(collection.folder / "stranger.wav", sung(STRANGER, 100))
    library.add()
    cluster = cluster_of(library, stranger, count=3)

    library.clusters.name(cluster, "Mary Doyle")

    assert paths_of(library, cluster.doubtful) == [stranger]
    assert library.singers_of(stranger) == []


def test_one_name_suggests_the_rest_and_a_no_is_not_asked_again(library, collection):
    named, refused, *rest = collection.songs(0)
    library.tag("Mary Doyle", named)
    review = library.clusters.find().review
    assert paths_of(library, [suggestion.part for suggestion in review]) == [refused, *rest]
    assert library.singers_of(refused) == []

    library.reject(part_of(library, refused), review[0].singer)

    assert paths_of(library, [suggestion.part for suggestion in library.clusters.find().review]) == rest
    assert refused not in paths_of(library, cluster_of(library, named).members)


def test_suggestions_of_several_singers_are_answered_in_one_step(library, collection):
    for singer in (0, 1):
        library.tag(f"Singer {singer}", collection.songs(singer)[0])

    assert library.answer(library.clusters.find().review, yes=True) == 6

    assert [library.singers_of(collection.songs(singer)[3]) for singer in (0, 1)] == [
        ["Singer 0"],
        ["Singer 1"],
    ]
    library.history.undo()
    assert len(library.clusters.find().review) == 6


def test_an_accepted_part_unlike_its_singer_trains_nothing_and_goes_to_review(library, collection):
    odd = collection.songs(1)[0]
    with library.history.edit() as edit:
        naming.name(
            edit, parts(library, [*collection.songs(0), odd]), edit.singer("Mary Doyle"), State.ACCEPTED
        )

    (question,) = library.clusters.find().review

    assert (question.part.id, question.reason) == (part_of(library, odd).id, Reason.ATYPICAL)
    assert [len(rows) for rows in library.voices().members.values()] == [4]


@pytest.mark.parametrize("options", [{}, {"grain": 5}, {"count": 2}])
def test_a_merge_of_unnamed_clusters_outlasts_clustering_again(library, collection, options):
    library.clusters.merge([cluster_of(library, collection.songs(singer)[0]) for singer in (0, 1)])

    assert sorted(collection.songs(0) + collection.songs(1)) in groups(library, **options)


def test_splitting_moving_and_taking_out_outlast_clustering_again(library, collection):
    first, second, third = (collection.songs(singer) for singer in SINGERS)
    library.clusters.split(cluster_of(library, first[0]), parts(library, first[2:]))
    library.clusters.move(
        parts(library, second[:1]), to=cluster_of(library, first[0]), out_of=cluster_of(library, second[0])
    )
    library.clusters.take_out(cluster_of(library, third[0]), parts(library, third[:1]))

    assert groups(library) == sorted([sorted([*first[:2], second[0]]), first[2:], second[1:], third[1:]])

    library.clusters.name(cluster_of(library, first[0]), "Mary Doyle")
    assert library.singers_of(second[0]) == ["Mary Doyle"]


def test_a_count_that_the_names_forbid_is_refused(library, collection):
    for singer in SINGERS:
        library.tag(f"Singer {singer}", collection.songs(singer)[0])

    with pytest.raises(VocalorgError, match="need 3 clusters"):
        library.clusters.find(count=2)


def test_a_part_with_two_names_trains_neither(library, collection):
    song = collection.songs(0)[0]
    library.tag("Mary Doyle", song)
    library.tag("Tom Walsh", song, also=True)

    assert library.singers_of(song) == ["Mary Doyle", "Tom Walsh"]
    assert not library.voices().members


@pytest.mark.parametrize("seed", range(3))
def test_any_work_can_be_undone_and_redone_and_a_fresh_reader_sees_the_same(library, seed):
    def state(library):
        snapshot = library.snapshot()
        return dict(snapshot.recordings), dict(snapshot.singers)

    rng, states = random.Random(seed), [state(library)]
    for _ in range(25):
        clusters, singers = library.clusters.find().clusters, list(library.snapshot().singers.values())
        some, name = rng.sample(library.snapshot().parts, 2), f"Singer {rng.randrange(4)}"
        one, other = rng.choice(clusters), rng.choice(clusters)
        actions = [
            (library.name, some, name),
            (library.unname, some),
            (library.clusters.name, one, name),
            (library.clusters.merge, [one, other]),
            (library.clusters.split, one, one.members[:1]),
            (library.clusters.take_out, one, one.members[-1:]),
            *[(library.reject, some, singer) for singer in singers[:1]],
        ]
        action, *arguments = rng.choice(actions)
        count = len(library.history.actions())
        try:
            action(*arguments)
        except VocalorgError:
            assert state(library) == states[-1]
        if len(library.history.actions()) > count:
            states.append(state(library))

    with Library(library.folder) as fresh:
        assert state(fresh) == states[-1]
    for expected in states[-2::-1]:
        library.history.undo()
        assert state(library) == expected
    for expected in states[1:]:
        library.history.redo()
        assert state(library) == expected


def test_taking_one_member_out_does_not_pass_a_later_name_to_the_doubtful(library, collection):
    stranger = write(collection.folder / "stranger.wav", sung(STRANGER, 100))
    library.add()
    cluster = cluster_of(library, stranger, count=3)
    assert paths_of(library, cluster.doubtful) == [stranger]

    library.clusters.take_out(cluster, cluster.members[1:2])
    library.clusters.name(library.clusters.find().cluster_of[cluster.members[0].id], "Mary Doyle")

    assert library.snapshot().labels(library.snapshot().part(cluster.members[0].id)) == ["Mary Doyle"]
    assert library.singers_of(stranger) == []


@pytest.mark.parametrize("kept", ["Mary Doyle", "M. Doyle"])
def test_merging_two_spellings_keeps_the_surer_word_on_each_part(library, collection, kept):
    refused, accepted = collection.songs(0)[:2]
    library.tag("Mary Doyle", refused, accepted)
    other, part = library.singers.create("M. Doyle"), part_of(library, refused)
    library.reject(Passage(part.start + 2, part.end, part.recording), other)  # as an earlier method drew it
    with library.history.edit() as edit:
        naming.name(edit, [part_of(library, accepted)], other, State.ACCEPTED, also=True)
    source, target = sorted(library.snapshot().singers.values(), key=lambda singer: singer.name == kept)

    library.singers.merge(source, into=target)

    for part in parts(library, [refused, accepted]):
        assert [(name.singer, name.state) for name in part.names] == [(target.id, State.CONFIRMED)]
