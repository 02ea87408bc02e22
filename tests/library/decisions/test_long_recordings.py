import pytest

from tests.collection import cluster_of, part_of, paths_of, sung, write
from vocalorg import VocalorgError
from vocalorg.library import Passage
from vocalorg.library.recognition.results import Reason
from vocalorg.timeline import SegmentKind


@pytest.fixture
def tape(library, collection):
    path = collection.tape(0, 1, 0)
    library.add()
    return path


def parts(library, path):
    return library.snapshot().recording_at(path).parts


def labels(library, path):
    return [library.snapshot().labels(part) for part in parts(library, path)]


def strays(library, path):
    return library.snapshot().recording_at(path).unplaced


def test_a_tapes_parts_join_their_singers_clusters(library, collection, tape):
    grouping = library.clusters.find()

    found = [grouping.cluster_of[part.id].number for part in parts(library, tape)]

    assert found == [cluster_of(library, collection.songs(singer)[0]).number for singer in (0, 1, 0)]
    assert [round(part.start / 34) for part in parts(library, tape)] == [0, 1, 2]
    assert all(part.start + 2 < part.sample < part.end for part in parts(library, tape))


def test_with_solo_gmm_pauses_make_the_parts(collection, library):
    path = collection.tape(0, 1, 0)

    library.use_method("solo-gmm")

    assert [round(part.start / 34) for part in library.recordings_of([path])[0].parts] == [0, 1, 2]


def test_a_long_query_has_a_voice_for_each_singer_and_verification_says_where(library, collection, tape):
    library.tag("Tom Walsh", *collection.songs(1))
    probe = library.search.probe(tape)

    scores = library.search.verify(tom := library.snapshot().known_singer("Tom Walsh"), probe.parts)

    assert [score >= library.search.threshold(tom) for score in scores] == [False, True, False]
    found = [
        paths_of(library, [m.part for m in library.search.query(voice, top=4)]) for voice in probe.voices
    ]
    assert found == [collection.songs(0), collection.songs(1)]


def test_a_name_for_a_whole_tape_spreads_to_no_voice_and_goes_to_review(library, collection, tape):
    library.tag("Tom Walsh", *collection.songs(1), tape)

    (question,) = library.clusters.find().review

    assert library.singers_of(tape) == ["Tom Walsh"]
    assert labels(library, tape) == [[], [], []]
    assert (question.reason, question.part.id) == (Reason.SOMEWHERE, parts(library, tape)[1].id)


def test_the_parts_of_one_recording_count_once_in_a_profile(library, collection, tape):
    library.name([*parts(library, tape)[::2], part_of(library, collection.songs(0)[0])], "Mary Doyle")

    (rows,) = library.voices().members.values()

    assert sorted(library.voices().names_of({0: rows}).weights[rows]) == [0.5, 0.5, 1]


def test_joined_parts_keep_both_names_and_undo_parts_them_again(library, tape):
    first, second, _ = parts(library, tape)
    library.name(first, "Mary Doyle")
    library.name(second, "Tom Walsh")

    library.corrections.join(parts(library, tape)[:2])

    assert labels(library, tape) == [["Mary Doyle", "Tom Walsh"], []]
    library.history.undo()
    assert labels(library, tape) == [["Mary Doyle"], ["Tom Walsh"], []]


def test_both_halves_of_a_named_song_keep_its_name_and_rejections(library, collection):
    song = collection.songs(0)[0]
    library.tag("Mary Doyle", song)
    library.reject(part_of(library, song), library.singers.create("Tom Walsh"))
    with pytest.raises(VocalorgError, match="s of singing"):
        library.corrections.split(part_of(library, song), 1)

    library.corrections.split(part_of(library, song), 11)

    assert (labels(library, song), strays(library, song)) == ([["Mary Doyle"], ["Mary Doyle"]], ())
    assert [len(part.rejections) for part in parts(library, song)] == [1, 1]
    library.corrections.reset(parts(library, song)[0].recording)
    assert (labels(library, song), strays(library, song)) == ([["Mary Doyle"]], ())


def test_a_song_in_three_named_pieces_is_named_again_when_its_parts_are_reset(library, collection):
    song = write(collection.folder / "long.flac", sung(0, 200, 30.0))
    library.tag("Mary Doyle", song)
    library.corrections.split(parts(library, song)[0], 11)
    library.corrections.split(parts(library, song)[1], 20)
    assert labels(library, song) == 3 * [["Mary Doyle"]]

    library.corrections.reset(parts(library, song)[0].recording)

    assert (labels(library, song), strays(library, song)) == ([["Mary Doyle"]], ())


@pytest.mark.parametrize(("start", "end"), [(0.5, 12), (8, 19.5), (1, 19)])
def test_naming_a_passage_leaves_no_name_on_a_rest_that_is_too_short_to_be_a_part(
    library, collection, start, end
):
    song = collection.songs(0)[0]
    library.tag("Mary Doyle", song)

    library.corrections.name_passage(Passage(start, end, part_of(library, song).recording), "Tom Walsh")

    assert strays(library, song) == ()
    assert labels(library, song) == [
        ["Tom Walsh" if part.start == start else "Mary Doyle"] for part in parts(library, song)
    ]


def test_naming_a_passage_leaves_the_rest_its_name(library, collection):
    song = collection.songs(0)[0]
    library.tag("Mary Doyle", song)

    library.corrections.name_passage(Passage(12, 20, part_of(library, song).recording), "Tom Walsh")

    assert labels(library, song) == [["Mary Doyle"], ["Tom Walsh"]]


def test_the_voice_follows_a_correction_without_the_file(library, collection, tape):
    recording = parts(library, tape)[0].recording
    library.corrections.join(parts(library, tape))
    tape.unlink()

    for start in (0, 66):
        library.corrections.mark(Passage(start, start + 36, recording), SegmentKind.NON_VOCAL)

    assert cluster_of(library, tape).number == cluster_of(library, collection.songs(1)[0]).number


def test_of_a_name_and_a_rejection_of_a_whole_tape_the_later_stands(library, collection, tape):
    library.tag("Ann", collection.songs(0)[0])
    ann, whole = library.snapshot().known_singer("Ann"), library.snapshot().recording_at(tape).whole
    library.reject(whole, ann)

    library.tag(ann, tape)
    assert library.singers_of(tape) == ["Ann"]
    assert not any(part.rejections for part in parts(library, tape))

    library.reject(parts(library, tape), ann)
    assert library.reject(whole, ann) == 1
    assert library.singers_of(tape) == []


def test_naming_a_tape_that_awaits_analysis_does_not_erase_the_names_of_its_parts(library, collection, tape):
    library.name(parts(library, tape)[1], "Bob")
    library.tag("Bob", collection.songs(0)[0])
    library.use_method("solo-gmm")
    tape_now, song_now = map(library.snapshot().recording_at, (tape, collection.songs(0)[0]))

    with pytest.raises(VocalorgError, match="waiting to be analysed"):
        library.name(tape_now.whole, "Ann")
    library.name(song_now.whole, "Ann")

    assert [library.singers_of(r.path) for r in (tape_now, song_now)] == [["Bob"], ["Ann"]]
