import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import resample_poly

from vocalorg.methods.solo_gmm.parts import PartVoice
from vocalorg.timeline import Span


def profiles_of(method, voices, groups):
    return np.array([method.profile(voices[group], weights=np.ones(len(group))) for group in groups])


def test_named_singers_are_identified(solo_gmm, voices):
    profiles = profiles_of(solo_gmm, voices, [[3 * n, 3 * n + 1] for n in range(6)])

    scores = solo_gmm.score(voices[2::3], profiles)

    assert scores.argmax(axis=1).tolist() == list(range(6))
    assert scores.max(axis=1).min() > solo_gmm.thresholds.naming


def test_copies_of_a_performance_count_once_in_a_profile(solo_gmm, voices):
    with_copy = solo_gmm.profile(voices[[0, 0, 1]], weights=np.array([0.5, 0.5, 1]))

    np.testing.assert_allclose(with_copy, profiles_of(solo_gmm, voices, [[0, 1]])[0], atol=1e-4)


@pytest.mark.parametrize("narrowing", [1, 3])
def test_one_named_song_verifies_its_singer_even_among_narrow_band_transfers(
    solo_gmm, voice_of, songs, narrowing
):
    voices = np.array([voice_of(resample_poly(resample_poly(s, 1, narrowing), narrowing, 1)) for s in songs])
    same = np.repeat(np.eye(6, dtype=bool), 2, axis=0)

    scores = solo_gmm.score(
        np.delete(voices, np.s_[::3], axis=0), profiles_of(solo_gmm, voices, np.c_[0:18:3])
    )

    # One synthesiser makes all six, so they are more alike than people: test_real_songs holds the thresholds.
    assert (scores[same] > solo_gmm.thresholds.score.possible).mean() > 0.8
    assert np.median(scores[~same]) < solo_gmm.thresholds.naming


def test_a_corrected_span_is_modelled_from_the_evidence_alone(solo_gmm, songs, voices):
    evidence = solo_gmm.analyse([songs[3], songs[6]]).evidence
    profiles = profiles_of(solo_gmm, voices, [[4, 5], [7, 8]])

    halves = [solo_gmm.voice(evidence, sung=[Span(t + 3, t + 20)], unsung=[Span(t, t + 3)]) for t in (0, 20)]

    assert solo_gmm.score(np.array(halves), profiles).argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("sung", [[], [Span(5, 5.2)], [Span(21, 25)], [Span(90, 99)]])
def test_too_little_singing_or_silence_makes_no_voice(solo_gmm, songs, sung):
    evidence = solo_gmm.analyse([songs[0], np.zeros(80_000, np.float32)]).evidence

    assert solo_gmm.voice(evidence, sung=sung, unsung=[Span(0, 3)]) is None


def test_a_short_passage_without_accompaniment_has_a_row_like_any_other(solo_gmm, songs, voices):
    row = solo_gmm.voice(solo_gmm.analyse([songs[0]]).evidence, sung=[Span(5, 8)], unsung=[])

    assert (row.shape, row.dtype) == (voices[0].shape, np.float32)
    assert np.isfinite(row).all()
    assert row.nbytes <= 50_000
    assert PartVoice.from_row(row).to_row().tobytes() == row.tobytes()


def test_loading_the_method_imports_nothing_heavy():
    program = (
        "import sys; from vocalorg.methods import load_method; method = load_method('solo-gmm');"
        "method.version, method.thresholds;"
        "print({'numba', 'scipy', 'sklearn', 'librosa'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
