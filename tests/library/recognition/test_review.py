import random

import pytest

from tests.collection import STRANGER, cluster_of, part_of, paths_of, sung, write
from vocalorg import Library, VocalorgError
from vocalorg.library import Only, SpotCheck, State, Topic, exchange
from vocalorg.library.decisions import naming
from vocalorg.library.recognition.results import Reason


def asked(library, only=Only.ALL):
    return [paths_of(library, [question.part])[0] for question in library.review.queue(only)]


def about(library, path, only=Only.ALL):
    return library.review.queue(only)[asked(library, only).index(path)]


def states(library, path):
    return [name.state for name in part_of(library, path).names]


def name_unheard(library, singer, paths):
    library.name([part_of(library, path) for path in paths], singer, heard=False)


@pytest.fixture
def stranger(library, collection):
    path = write(collection.folder / "a stranger.wav", sung(STRANGER, 100))
    library.add()
    return path


@pytest.fixture
def misnamed(library, collection):
    """All songs have unheard names. The one that is returned has the wrong name."""
    odd, *rest = collection.songs(1)
    name_unheard(library, "Alto", [*collection.songs(0), odd])
    name_unheard(library, "Bass", rest)
    name_unheard(library, "Tenor", collection.songs(2))
    return odd


def test_with_nobody_named_every_part_is_asked_about_and_a_lone_voice_last(library, collection):
    lone, *others = collection.songs(0)
    library.forget([*map(library.snapshot().recording_at, others)])

    queue = library.review.queue()

    assert len(queue) == len(library.snapshot().parts) == queue.remaining.unnamed
    assert {(question.text, question.candidates) for question in queue} == {("Who is this?", ())}
    assert asked(library)[-1] == lone
    assert queue[0].settles > 1 > queue[-1].settles


def test_one_answer_for_each_singer_comes_before_any_second(library, collection):
    singer_of = {song: singer for singer in range(3) for song in collection.songs(singer)}
    library.tag("Singer 0", collection.songs(0)[-1])

    for _ in range(2):
        library.review.name(library.review.queue()[0], f"Singer {singer_of[asked(library)[0]]}")

    guesses = [question.text for question in library.review.queue()]
    assert guesses == [f"Is this Singer {singer_of[path]}?" for path in asked(library)]
    assert library.review.queue().remaining.wrong_guesses < 2


def test_a_wrong_unheard_name_comes_first_and_is_counted(library, misnamed):
    queue = library.review.queue()

    assert asked(library)[0] == misnamed
    assert (queue[0].text, queue[0].candidates[0].singer.name) == ("Is this Alto?", "Bass")
    assert queue.remaining.wrong_names == pytest.approx(1, abs=0.6)

    library.review.name(queue[0], "Bass")

    left = library.review.queue().remaining
    assert (left.heard, left.unheard, left.unnamed) == (1, 11, 0) and left.wrong_names < 0.6


def test_an_imported_name_is_doubted_less_than_a_clusters_but_is_still_asked_about(library, misnamed):
    before = about(library, misnamed).guess.score
    with library.history.edit() as edit:
        naming.name(edit, [part_of(library, misnamed)], edit.singer("Alto"), State.IMPORTED)

    assert asked(library)[0] == misnamed and about(library, misnamed).guess.score > 10 * before


def test_review_and_identify_agree(library, collection):
    for singer in (0, 1):
        library.tag(f"Singer {singer}", collection.songs(singer)[0])
    library.review.queue()
    library.tag("Singer 0", collection.songs(0)[1])

    for question in library.review.queue():
        expected = library.search.identify(question.part).candidates
        assert [c.singer for c in question.candidates] == [c.singer for c in expected]
        assert [c.score for c in question.candidates] == pytest.approx([c.score for c in expected], abs=1e-4)


def test_a_named_clusters_doubtful_member_is_asked_about(library, stranger):
    cluster = cluster_of(library, stranger, count=3)
    library.clusters.name(cluster, "Mary Doyle")

    assert paths_of(library, cluster.doubtful) == [stranger]
    assert about(library, stranger, Only.UNNAMED).guess.singer.name == "Mary Doyle"


def test_a_yes_confirms_an_unheard_name_and_both_of_a_duet(library, collection):
    song = collection.songs(0)[0]
    for singer in ("Alto", "Bass"):
        library.name(part_of(library, song), singer, heard=False, also=True)
    assert about(library, song).text == "Is this Alto and Bass?"

    library.review.confirm(about(library, song))

    assert states(library, song) == [State.CONFIRMED] * 2 and song not in asked(library)


def test_of_several_answers_only_the_heard_are_confirmed_in_one_step(library, collection):
    first, heard, other, _ = collection.songs(0)
    library.tag("Alto", first)
    both = [about(library, heard), about(library, other)]

    assert library.review.confirm(both, heard=[both[0].part.id]) == 2

    assert (states(library, heard), states(library, other)) == ([State.CONFIRMED], [State.ACCEPTED])
    library.history.undo()
    assert states(library, heard) == states(library, other) == []


def test_a_rejected_singer_is_not_offered_again(library, collection):
    first, second, *_ = collection.songs(0)
    library.tag("Alto", first)

    library.review.reject(about(library, second))

    assert (about(library, second).text, about(library, second).candidates) == ("Who is this?", ())


def test_a_skip_lasts_travels_in_a_dump_and_can_be_undone(library, tmp_path):
    first = asked(library)[0]
    library.review.skip(library.review.queue()[0])
    exchange.export(library, tmp_path / "dump.json")

    with Library(library.folder) as reopened:
        assert first not in asked(reopened) and asked(reopened, Only.SKIPPED) == [first]
        assert reopened.review.queue().remaining.skipped == 1
    assert '"skip"' in (tmp_path / "dump.json").read_text("utf-8")
    assert library.history.undo() == "Skip 1 part"
    assert asked(library)[0] == first


def test_the_queue_is_empty_only_when_all_is_heard_or_skipped(library, misnamed):
    library.review.skip(library.review.queue()[:2])
    for _ in range(10):
        library.review.confirm(library.review.queue()[0])

    assert not library.review.queue() and library.review.queue().remaining.heard == 10


def test_no_singing_takes_parts_and_their_unheard_names_away_in_one_step(library, misnamed):
    paths = asked(library)[:2]

    library.review.no_singing(library.review.queue()[:2])

    assert len(asked(library)) == 10 and [*map(library.singers_of, paths)] == [[], []]
    library.history.undo()
    assert asked(library)[:2] == paths


@pytest.fixture
def twins(library, collection):
    """The question that follows when a known singer's song is given to somebody new, who has no name."""
    first, second, third, _ = collection.songs(0)
    library.tag("Alto", first, second)
    library.review.name(about(library, third), None)
    return about(library, third)


def test_a_new_voice_without_a_name_is_offered_for_its_other_parts(library, collection):
    first, second, *_ = collection.songs(0)

    library.review.name(about(library, first), None)

    assert about(library, second).text == "Is this Voice 1?" and first not in asked(library)


def test_two_singers_who_sound_alike_are_merged_by_a_yes(library, collection, twins):
    assert twins.text == "Are Voice 2 and Alto the same singer?"

    library.review.confirm(twins)

    assert library.singers_of(collection.songs(0)[2]) == ["Alto"] and len(library.snapshot().singers) == 1


def test_two_singers_are_not_merged_unheard_nor_asked_about_after_a_no(library, twins):
    library.review.confirm(library.review.queue()[:])
    assert len(library.snapshot().singers) == 2
    library.history.undo()

    library.review.reject(twins)

    assert Topic.SAME_SINGER not in {question.topic for question in library.review.queue()}


def test_singers_who_were_both_heard_and_named_are_left_apart(library, collection):
    library.tag("Alto", *collection.songs(0)[:2])
    library.tag("Her sister", *collection.songs(0)[2:])

    assert set(asked(library)).isdisjoint(collection.songs(0))


def test_filters_narrow_the_queue(library, collection):
    name_unheard(library, "Alto", collection.songs(0)[:3])

    assert set(asked(library, Only.UNHEARD)) == set(collection.songs(0)[:3])
    assert set(asked(library, Only.UNNAMED)) == set(asked(library)) - set(collection.songs(0)[:3])
    leads = asked(library, Only.UNNAMED_CLUSTERS)
    assert [len({*leads} & {*collection.songs(singer)}) for singer in range(3)] == [0, 1, 1]


def test_a_name_that_fits_no_part_is_asked_about_on_the_likeliest(library, stranger):
    recording = library.snapshot().recording_at(stranger)
    library.name(recording.parts[0].between(0, 0.5), "Mary Doyle")

    question = about(library, stranger)

    assert (question.text, question.reason) == ("Is this Mary Doyle?", Reason.SOMEWHERE)


def test_a_spot_check_measures_the_wrong_names_across_a_merge_and_a_restart(library, collection, misnamed):
    assert library.review.spot_check() is None
    assert library.review.start_spot_check(seed=0) == 12
    drawn = asked(library, Only.SPOT_CHECK)
    assert drawn != asked(library)
    library.review.name(about(library, misnamed), "Bass")
    library.review.confirm(about(library, collection.songs(2)[0]))
    library.singers.merge(library.snapshot().known_singer("Tenor"), into=library.singers.create("T. Enor"))

    with Library(library.folder) as reopened:
        assert reopened.review.spot_check() == SpotCheck(drawn=12, checked=2, wrong=1)
        assert asked(reopened, Only.SPOT_CHECK) == [
            p for p in drawn if states(library, p) != [State.CONFIRMED]
        ]


def test_a_spot_check_draws_only_unheard_names(library, collection):
    library.tag("Alto", collection.songs(0)[0])

    with pytest.raises(VocalorgError, match="no unheard names"):
        library.review.start_spot_check()


@pytest.mark.parametrize(("wrong", "interval"), [(0, (0, 0.1157)), (3, (0.0211, 0.2653)), (30, (0.8843, 1))])
def test_the_interval_is_the_exact_one(wrong, interval):
    assert SpotCheck(drawn=30, checked=30, wrong=wrong).interval == pytest.approx(interval, abs=1e-4)


def test_the_queue_after_many_decisions_is_that_of_a_library_opened_afresh(library, misnamed):
    def state(library):
        voices, queue = library.voices(), library.review.queue()
        chances = {q.part.id: [round(c.score, 2) for c in q.candidates] for q in queue}
        return voices.members, voices.atypical, voices.rejections, voices.roster.weights.tolist(), chances

    first = library.snapshot().parts[0]
    library.corrections.split(first, (first.start + first.end) / 2)
    rng, review = random.Random(0), library.review
    steps = [
        lambda asked: review.name(asked, rng.choice(["Alto", "Bass", None])),
        lambda asked: library.name(asked.part, rng.choice(["Alto", "Bass"]), heard=False),
        lambda asked: library.unname(asked.part),
        lambda asked: library.history.undo(),
        lambda asked: library.singers.rename(asked.candidates[-1].singer, f"Singer {rng.random()}"),
        review.reject,
    ]
    for step in steps * 3:
        step(rng.choice(review.queue()))

        with Library(library.folder) as reopened:
            assert state(library) == state(reopened)
