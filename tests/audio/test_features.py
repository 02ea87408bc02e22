from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import ShortTimeFFT

from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.features import band_power, mel_filters, with_context

SIZE, HOP = 512, 160
WINDOW = np.hanning(SIZE + 1)[:-1]
EVERY_BIN = np.eye(SIZE // 2 + 1, dtype=np.float32)


def power_of(blocks, filters=EVERY_BIN):
    pieces = band_power(blocks, window=WINDOW, hop=HOP, filters=filters)
    return np.concatenate([np.zeros((0, filters.shape[1]), np.float32), *pieces])


def noise(length):
    return np.random.default_rng(length).standard_normal(length, np.float32)


@given(st.integers(0, 6000), st.lists(st.integers(0, 6000), max_size=8))
def test_the_size_of_the_blocks_changes_nothing(length, cuts):
    whole = power_of([noise(length)])

    assert len(whole) == -(-length // HOP)
    np.testing.assert_allclose(power_of(np.split(noise(length), sorted(cuts))), whole, rtol=1e-3, atol=1e-3)


def test_a_click_is_loudest_in_the_frame_that_holds_it():
    samples = np.zeros(20 * HOP, np.float32)
    samples[7 * HOP + HOP // 2] = 1

    levels = power_of([samples]).sum(axis=1)

    assert levels.argmax() == 7
    assert levels[6] == pytest.approx(levels[8])


def test_power_agrees_with_scipys_transform():
    samples = noise(SAMPLE_RATE)
    bands = np.random.default_rng(0).random((len(EVERY_BIN), 5), np.float32)

    ours = power_of([samples], bands)

    theirs = ShortTimeFFT(WINDOW, HOP, SAMPLE_RATE).spectrogram(
        samples, p0=0, p1=len(ours), k_offset=HOP // 2
    )
    np.testing.assert_allclose(ours, theirs.T @ bands, rtol=1e-3)


@given(st.integers(0, 200), st.lists(st.integers(0, 200), max_size=8), st.integers(1, 40), st.integers(0, 50))
def test_chunks_cover_a_stream_once_and_carry_their_neighbours(length, cuts, step, context):
    covered = []
    for chunk, own in with_context(np.split(np.arange(length), sorted(cuts)), step=step, context=context):
        first, last = chunk[own][[0, -1]]
        assert chunk.tolist() == list(range(max(0, first - context), min(length, last + context + 1)))
        assert len(chunk) <= step + 2 * context
        covered += chunk[own].tolist()

    assert covered == list(range(length))


def test_the_mel_filters_are_those_that_librosa_made_for_the_shipped_networks():
    shipped = np.load(files("vocalorg.methods.voiceprint") / "weights" / "mel-filters.npy")

    np.testing.assert_allclose(mel_filters(size=1024, bands=128, lowest=50), shipped, atol=1e-8)
