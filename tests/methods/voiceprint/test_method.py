"""The shipped networks, on synthetic audio. Accuracy on real voices is for the benchmarks."""

import itertools
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo import synthesis
from vocalorg.methods.voiceprint import make_encoder
from vocalorg.methods.voiceprint.voices import built_in_vectors
from vocalorg.timeline import SegmentKind, Span, spans_of, total_length

METHOD = make_encoder()
SINGERS = range(len(synthesis.SINGERS))
TIMES = np.arange(10 * SAMPLE_RATE) / SAMPLE_RATE
HISS = np.random.default_rng(0).normal(0, 0.05, len(TIMES))


def analyse(samples):
    return METHOD.analyse([np.asarray(samples, np.float32)])


def sung(analysis):
    return spans_of(analysis.segments, SegmentKind.VOCAL)


def voice_of(analysis, spans=None):
    voice = METHOD.voice(analysis.evidence, sung=sung(analysis) if spans is None else spans, unsung=[])
    return voice and built_in_vectors([voice])[0]


@pytest.fixture(scope="module")
def songs():
    """Two for each singer. The first songs all have the same backing."""
    return [[synthesis.song(singer, 0, backing_seed=7), synthesis.song(singer, 1)] for singer in SINGERS]


@pytest.fixture(scope="module")
def analyses(songs):
    return [[analyse(song) for song in pair] for pair in songs]


@pytest.fixture(scope="module")
def voices(analyses):
    return np.array([[voice_of(analysis) for analysis in pair] for pair in analyses])


def test_singing_is_found_after_the_introduction(analyses):
    for analysis in itertools.chain(*analyses):
        assert total_length(sung(analysis)) > 10
        assert sung(analysis)[0].start > synthesis.INTRO - 0.6


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: 0 * TIMES, id="silence"),
        pytest.param(lambda: HISS, id="hiss"),
        pytest.param(lambda: 0.5 + 0 * TIMES, id="offset"),
        pytest.param(lambda: np.sin(2 * np.pi * 1000 * TIMES), id="line-up tone"),
        pytest.param(lambda: np.sin(2 * np.pi * 440 * TIMES) * (TIMES % 1 < 0.5) + HISS / 10, id="beeps"),
        pytest.param(lambda: np.sign(np.sin(2 * np.pi * 50 * TIMES)), id="mains buzz"),
        pytest.param(lambda: np.sin(2 * np.pi * 100 * 1.5**TIMES), id="sweep"),
        pytest.param(lambda: synthesis.backing(7), id="instrumental"),
    ],
)
def test_no_voice_is_heard_in(make):
    assert [segment.kind for segment in analyse(make()).segments] == [SegmentKind.NON_VOCAL]


def test_each_song_is_nearest_to_its_singers_other_and_not_to_those_with_its_backing(voices):
    cosines = voices[:, 0] @ voices[:, 1].T

    assert cosines.argmax(axis=1).tolist() == list(SINGERS)
    assert np.triu(voices[:, 0] @ voices[:, 0].T, 1).max() < 0.33 < cosines.diagonal().min()


@pytest.mark.parametrize("decibels", [-70, 30])
def test_loudness_changes_nothing(songs, analyses, voices, decibels):
    analysis = analyse(songs[0][0] * 10 ** (decibels / 20))

    assert total_length(sung(analysis)) == pytest.approx(total_length(sung(analyses[0][0])), abs=0.2)
    assert voice_of(analysis) @ voices[0, 0] > 0.999


def test_a_song_has_the_same_voice_alone_and_across_two_chunks_of_a_tape(songs, voices):
    tape = np.concatenate([*songs[1], songs[0][0], songs[2][0]])

    analysis = METHOD.analyse(np.array_split(tape, 37))

    within = spans_of(analysis.segments, SegmentKind.VOCAL, Span(40, 60))
    assert voice_of(analysis, within) @ voices[0, 0] > 0.97


def test_windows_show_where_the_singer_changes(songs, voices):
    first, second = (songs[singer][1][5 * SAMPLE_RATE : 17 * SAMPLE_RATE] for singer in (0, 3))

    windows = METHOD.windows(analyse(np.r_[first, second]).evidence)

    lean = windows.weights * (windows.vectors @ (voices[0, 0] - voices[3, 0]))
    assert windows.times[np.cumsum(lean - lean.mean()).argmax()] == pytest.approx(12, abs=2)


def test_a_stretch_that_a_person_marks_as_sung_has_a_voice(analyses):
    voice = voice_of(analyses[0][0], [Span(0, 2)])

    assert np.linalg.norm(voice) == pytest.approx(1)


@pytest.mark.parametrize("spans", [[], [Span(5, 5.2)], [Span(100, 110)]])
def test_too_little_has_no_voice(analyses, spans):
    assert voice_of(analyses[0][0], spans) is None


@pytest.mark.parametrize("length", [0, 1, 319, 5000, 15_361])
def test_the_shortest_recordings_are_covered(length):
    analysis = analyse(HISS[:length])

    assert (analysis.segments[0].start, analysis.segments[-1].end) == (0, length / SAMPLE_RATE)
    assert np.isfinite(METHOD.windows(analysis.evidence).vectors).all()


def test_threads_agree(songs, analyses):
    with ThreadPoolExecutor(3) as pool:
        again = list(pool.map(analyse, [pair[0] for pair in songs]))

    for analysis, (before, _) in zip(again, analyses):
        np.testing.assert_array_equal(analysis.evidence["vectors"], before.evidence["vectors"])


def test_a_long_recording_is_not_held_and_leaves_little(songs):
    def peak_and_kept(minutes):
        tracemalloc.start()
        evidence = METHOD.analyse(songs[0][0].copy() for _ in range(3 * minutes)).evidence
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak, sum(array.nbytes for array in evidence.values())

    (short, kept), (long, _) = peak_and_kept(4), peak_and_kept(12)

    assert kept < 110_000
    assert long - short < 2_000_000
