"""Scoring against the library, on made-up voices in collections of awkward shapes."""

import numpy as np
import pytest

from tests.voices import MODEL_ID, made_up, space_of, vectors_of
from vocalorg.arrays import unit
from vocalorg.matching import neighbours
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.scorer import Names, Scorer
from vocalorg.matching.space import TemporaryMemos
from vocalorg.matching.whitening import fit_whitening
from vocalorg.methods.voiceprint.voices import built_in_vectors, pack

EARS = pytest.mark.parametrize("speaker_likeness", [None, 0.5], ids=["built-in", "with a speaker model"])


def labels_of(space, **options):
    scorer = Scorer(space, Names({}, np.ones(len(space.points.voices))))
    return scorer.cluster(Constraints.none(len(space.points.voices)), **options).labels


@EARS
@pytest.mark.parametrize(
    "counts",
    [[12], [1] * 10, [2], [1, 1], [1], [300, 3, 2, *[1] * 100]],
    ids=["one singer", "ten strangers", "a pair", "two strangers", "one file", "one prolific singer"],
)
def test_each_singer_gets_one_cluster(counts, speaker_likeness):
    space = space_of(made_up(counts, likeness=0.5, speaker_likeness=speaker_likeness), model_id=MODEL_ID)

    labels, singers = labels_of(space), np.repeat(np.arange(len(counts)), counts)

    assert ((labels[:, None] == labels) == (singers[:, None] == singers)).all()


@EARS
def test_a_clip_from_outside_is_known_as_a_prolific_singers(speaker_likeness):
    clip, *voices = made_up([301, *[1] * 100], likeness=0.45, speaker_likeness=speaker_likeness)
    space = space_of(voices, model_id=MODEL_ID)
    scorer = Scorer(space, Names({1: range(5), 2: [350]}, np.ones(len(voices))))

    assert scorer.chances(space.place([clip], np.array([20.0])), [1])[0, 0] > 0.93


def test_singers_who_share_a_microphone_stay_apart():
    microphone = vectors_of([12], likeness=0.99, seed=5)
    voices = [
        *map(pack, unit(0.8 * microphone + vectors_of([6, 6], likeness=0.6))),
        *made_up([1] * 60, seed=2),
    ]

    labels = labels_of(space_of(voices))

    assert len(set(labels[:6])) == len(set(labels[6:12])) == 1 and labels[0] != labels[6]


def test_a_voice_that_is_close_to_everybody_does_not_come_first():
    vectors = vectors_of([2, *[1] * 40], likeness=0.25)
    hub = unit(vectors[0] + vectors[2:9].sum(axis=0))
    space = space_of([*map(pack, [*vectors, hub])])
    assert (
        space.points.vectors[-1] @ space.points.vectors[0] > space.points.vectors[1] @ space.points.vectors[0]
    )

    scores = space.rank(space.points.take([0]), barred=[0], feedback=False)

    assert scores[1] > scores[-1]


def test_a_search_finds_a_singers_unusual_recording_through_the_usual_ones():
    space = space_of(made_up([8, *[1] * 40], likeness=0.35))
    query = space.points.take([0])

    plain, smoothed = (space.rank(query, barred=[0], feedback=on) for on in (False, True))

    assert smoothed[1:8].min() - smoothed[8:].max() > plain[1:8].min() - plain[8:].max() + 0.1


def test_whitening_plays_down_what_varies_within_songs():
    vectors = vectors_of([2] * 20, dimensions=16)
    rng = np.random.default_rng(0)
    windows = [vector + np.eye(16)[0] * rng.normal(size=(10, 1)) for vector in vectors]

    whitening = fit_whitening(vectors, np.ones(40), windows, prior_voices=0)

    assert np.abs(whitening.apply(vectors)[:, 0]).mean() < 0.5 * np.abs(vectors[:, 0]).mean()


def test_a_few_new_files_leave_the_old_vectors_as_they_are_and_many_do_not():
    voices, memos, read = made_up([3] * 40), TemporaryMemos(), []
    before = space_of(voices[:100], memos=memos).points

    after = space_of(voices[:105], memos=memos, evidence=read.append).points

    np.testing.assert_array_equal(after.vectors[:100], before.vectors)
    np.testing.assert_array_equal(after.crowding[:100], before.crowding)
    assert not read
    space_of(voices, memos=memos, evidence=read.append)
    assert read


def test_only_new_parts_are_compared_for_clustering_until_the_fit_changes(monkeypatch):
    voices, memos, compared = made_up([3] * 60), TemporaryMemos(), []
    labels_of(space_of(voices[3:103], memos=memos))
    offer = neighbours._offer
    monkeypatch.setattr(
        neighbours, "_offer", lambda block, *rest: compared.append(len(block)) or offer(block, *rest)
    )

    labels_of(space_of(voices[:103], memos=memos))
    labels_of(space_of(voices, memos=memos))

    assert compared == [3, 180]


def test_the_order_of_adding_changes_nothing():
    voices = made_up([3] * 20)

    forwards, backwards = space_of(voices).points, space_of(voices[::-1]).points

    np.testing.assert_allclose(forwards.vectors, backwards.vectors[::-1], atol=1e-5)
    np.testing.assert_allclose(forwards.crowding, backwards.crowding[::-1], atol=1e-5)


def nearest_is_a_fellow(space):
    cosines = space.points.vectors @ space.points.vectors.T - 2 * np.eye(len(space.points.voices))
    return (cosines.argmax(axis=1) // 2 == np.arange(len(cosines)) // 2).mean()


def test_the_speaker_model_is_used_only_while_it_is_installed_and_has_heard_most_parts():
    voices, memos = made_up([2] * 30, likeness=0.02, speaker_likeness=0.7), TemporaryMemos()
    unheard = [*map(pack, built_in_vectors(voices))]

    def found(voices, model_id):
        return nearest_is_a_fellow(space_of(voices, model_id=model_id, memos=memos))

    assert found(voices, MODEL_ID) == 1
    assert (
        found(voices, b"") == found(voices, b"87654321") == found(voices[:20] + unheard[20:], MODEL_ID) < 0.3
    )
    assert found(voices[:50] + unheard[50:], MODEL_ID) >= 50 / 60
