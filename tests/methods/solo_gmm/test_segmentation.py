import tracemalloc
from itertools import pairwise, repeat

import numpy as np
import pytest

from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo.synthesis import backing
from vocalorg.methods.solo_gmm import evidence, segmenter
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.timeline import SegmentKind, Span, spans_of, total_length

TIMES = np.arange(12 * SAMPLE_RATE) / SAMPLE_RATE
TONE = np.sin(2 * np.pi * 440 * TIMES)
HISS = np.random.default_rng(0).normal(size=len(TIMES))
UNSUNG = {
    "silence": 0 * TIMES,
    "tone": TONE,
    "beeps": TONE * (TIMES % 1 < 0.5),
    "sweep": np.sin(2 * np.pi * (100 + 50 * TIMES) * TIMES),
    "buzz": TIMES * 120 % 1,
    "hiss": HISS,
    "rumble": np.cumsum(HISS) / 100,
    "hiss after silence": HISS * (TIMES > 6),
    "a few samples": TONE[:5],
    "nothing": TONE[:0],
}


def seconds_sung(analysis, within=None):
    return total_length(spans_of(analysis.segments, SegmentKind.VOCAL, within))


@pytest.mark.parametrize("name", UNSUNG)
def test_nobody_sings_in_silence_tones_or_hiss(solo_gmm, name):
    analysis = solo_gmm.analyse([UNSUNG[name].astype(np.float32)])

    assert [(s.start, s.end, s.kind) for s in analysis.segments] == [
        (0, len(UNSUNG[name]) / SAMPLE_RATE, SegmentKind.NON_VOCAL)
    ]


def test_singing_is_found_between_instrumental_passages(solo_gmm, songs):
    analysis = solo_gmm.analyse([backing(1, 10), songs[0], backing(2, 10)])

    assert seconds_sung(analysis, Span(13, 30)) > 14
    assert seconds_sung(analysis, Span(0, 12)) + seconds_sung(analysis, Span(31, 40)) < 1
    assert all(first.end == second.start for first, second in pairwise(analysis.segments))
    assert analysis.segments[-1].end == 40


@pytest.mark.parametrize("gain", [1e-3, 8])
def test_gain_changes_neither_segments_nor_voice(solo_gmm, scores_of, voice_of, songs, voices, gain):
    scaled = songs[0] * np.float32(gain)

    assert solo_gmm.analyse([scaled]).segments == solo_gmm.analyse([songs[0]]).segments
    scores = scores_of([voice_of(scaled), voices[0]], voices, [[1], [4]])
    np.testing.assert_allclose(scores[0], scores[1], atol=0.03)


def test_the_size_of_blocks_changes_nothing(solo_gmm, songs):
    whole, cut = solo_gmm.analyse([songs[0]]), solo_gmm.analyse(np.array_split(songs[0], 701))

    assert cut.segments == whole.segments
    np.testing.assert_allclose(
        *(evidence.frames_in(a.evidence, [Span(0, 20)])[0] for a in (cut, whole)), atol=0.08
    )


def test_a_long_tape_streams_and_keeps_its_time(solo_gmm, songs, monkeypatch):
    monkeypatch.setattr(evidence, "CHUNK", 3000)

    def analysed(count):
        tracemalloc.start()
        analysis = solo_gmm.analyse(repeat(songs[0], count))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return analysis, peak

    (_, short), (tape, long) = analysed(9), analysed(36)

    assert long < 1.2 * short
    assert seconds_sung(tape, Span(700.5, 702.5)) == 0
    assert seconds_sung(tape, Span(703, 720)) > 14
    first, last = (evidence.frames_in(tape.evidence, [Span(t, t + 5)])[0] for t in (5, 705))
    np.testing.assert_allclose(last, first, atol=0.08)


def test_equation_2_decides_each_segment_by_its_mean():
    ratios = np.array([5, -1, -1, 1, 1, -3, 0.1])

    assert segmenter.decide(ratios, np.array([0, 3, 6])).tolist() == [1, 1, 1, 0, 0, 0, 1]


def test_short_segments_of_one_sound_are_merged():
    lengths = np.array([4, 2, 3]) * segmenter.SHORTEST
    features = np.repeat(np.array([[0, 0], [5, 5], [0, 0]], np.float32), lengths, axis=0)

    assert segmenter.homogeneous_segments(features).tolist() == [0, lengths[0], lengths[:2].sum()]


def test_adaptation_moves_a_doubtful_passage_to_the_kind_that_it_resembles(monkeypatch):
    vocal, non_vocal = (Mixture.of(np.ones(1), np.array([[x, 0]]), np.ones((1, 2))) for x in (1, -1))
    finder = segmenter.Segmenter(None, None, vocal, non_vocal)
    sounds = np.repeat([[1, 3], [-1, -3], [-0.3, 3]], [600, 600, 60], axis=0)
    features = (sounds + np.resize([[1, 0], [-1, 0]], sounds.shape)).astype(np.float32)

    adapted = finder.recognise(features)
    monkeypatch.setattr(segmenter, "MOST_ADAPTATIONS", 0)

    assert adapted.tolist() == (sounds[:, 1] > 0).tolist()
    assert not finder.recognise(features)[-60:].any()
