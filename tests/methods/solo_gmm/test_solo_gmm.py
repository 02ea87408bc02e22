import numpy as np
import pytest
from scipy.signal import resample_poly

from vocalorg.methods.solo_gmm.parts import PartVoice, rows_of
from vocalorg.timeline import Span


def test_named_singers_are_identified(scores_of, voices):
    scores = scores_of(voices[2::3], voices, [[3 * n, 3 * n + 1] for n in range(6)])

    assert scores.argmax(axis=1).tolist() == list(range(6))
    assert scores.max(axis=1).min() > 0.7


def test_parts_of_one_performance_count_once_in_a_singers_model(scores_of, voices):
    twice = scores_of(voices[2:5], voices, [[0, 0, 1]], weights=[0.5, 0.5, 1])

    np.testing.assert_allclose(twice, scores_of(voices[2:5], voices, [[0, 1]]), atol=1e-3)


@pytest.mark.parametrize("narrowing", [1, 3])
def test_one_named_song_verifies_its_singer_even_among_narrow_band_transfers(
    scores_of, voice_of, songs, narrowing
):
    voices = np.array([voice_of(resample_poly(resample_poly(s, 1, narrowing), narrowing, 1)) for s in songs])
    same = np.repeat(np.eye(6, dtype=bool), 2, axis=0)

    scores = scores_of(np.delete(voices, np.s_[::3], axis=0), voices, np.c_[0:18:3])

    # One synthesiser makes all six, so they are more alike than the people of test_real_songs.
    assert (scores[same] > 0.3).mean() > 0.8
    assert np.median(scores[~same]) < 0.7


def test_a_corrected_span_is_modelled_from_the_evidence_alone(solo_gmm, scores_of, songs, voices):
    evidence = solo_gmm.analyse([songs[3], songs[6]]).evidence

    halves = [solo_gmm.voice(evidence, sung=[Span(t + 3, t + 20)], unsung=[Span(t, t + 3)]) for t in (0, 20)]

    assert scores_of(rows_of(halves), voices, [[4, 5], [7, 8]]).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("sung", [[], [Span(5, 5.2)], [Span(21, 25)], [Span(90, 99)]])
def test_too_little_singing_or_silence_makes_no_voice(solo_gmm, songs, sung):
    evidence = solo_gmm.analyse([songs[0], np.zeros(80_000, np.float32)]).evidence

    assert solo_gmm.voice(evidence, sung=sung, unsung=[Span(0, 3)]) is None


def test_a_short_passage_without_accompaniment_has_a_row_like_any_other(solo_gmm, songs, voices):
    (row,) = rows_of([solo_gmm.voice(solo_gmm.analyse([songs[0]]).evidence, sung=[Span(5, 8)], unsung=[])])

    assert (row.shape, row.dtype) == (voices[0].shape, np.float32)
    assert np.isfinite(row).all()
    assert row.nbytes <= 50_000
    assert PartVoice.from_row(row).to_row().tobytes() == row.tobytes()
