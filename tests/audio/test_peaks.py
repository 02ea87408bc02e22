import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.audio.sounds import tone
from vocalorg.audio.fingerprint import Fingerprinter
from vocalorg.audio.peaks import LEVEL_SECONDS, PEAKS_PER_LEVEL, PEAKS_PER_SECOND, PeakMeter, Peaks
from vocalorg.demo.synthesis import song

SONG = song(2, 1, seconds=3)


def measured(*blocks, meter=PeakMeter):
    meter = meter()
    for block in blocks:
        meter.feed(block)
    return meter.result()


@pytest.mark.parametrize("meter", [PeakMeter, Fingerprinter])
@given(cuts=st.lists(st.integers(0, len(SONG)), max_size=5))
def test_the_size_of_blocks_makes_no_difference(meter, cuts):
    whole, pieced = measured(SONG, meter=meter), measured(*np.split(SONG, sorted(cuts)), meter=meter)

    for name, array in whole.items():
        assert array.shape == pieced[name].shape
        assert np.abs(array.astype(int) - pieced[name]).max() <= 1


@pytest.mark.parametrize("level", [0.9, 0.003])
def test_the_outline_follows_loud_and_quiet_transfers(level):
    peaks = Peaks(measured(np.zeros(16_000), tone(1, level=level)))

    times, lows, highs = peaks.view(-5, 99, 20)

    assert times == pytest.approx(np.arange(0.05, 2, 0.1))
    assert highs == pytest.approx(np.repeat([0, level], 10), rel=0.1)
    assert lows == pytest.approx(-highs)


def test_the_level_of_a_passage_leaves_out_its_pauses():
    peaks = Peaks(measured(tone(1), np.zeros(32_000), tone(1)))

    assert peaks.level(0, 4) == pytest.approx(0.5 / np.sqrt(2), rel=0.03)
    assert peaks.level(1.2, 2.8) == peaks.level(9, 10) == 0
    assert len(peaks.decibels) == round(4 / LEVEL_SECONDS)
    assert peaks.decibels[[5, 20]] == pytest.approx([-9, -100], abs=0.3)


@pytest.fixture(scope="module")
def six_hours():
    """Silence, with one click at 5 hours."""
    highs = np.zeros(6 * 3600 * PEAKS_PER_SECOND, np.int8)
    highs[5 * 3600 * PEAKS_PER_SECOND] = 127
    return Peaks(
        {"lows": -highs, "highs": highs, "levels": np.zeros(len(highs) // PEAKS_PER_LEVEL, np.uint8)}
    )


@given(before=st.floats(0.01, 18_000), after=st.floats(0.02, 4000), columns=st.integers(1, 3000))
def test_one_click_in_six_hours_shows_in_its_place_at_every_zoom(six_hours, before, after, columns):
    times, _, highs = six_hours.view(18_000 - before, 18_000 + after, columns)

    assert len(times) <= columns
    assert highs.sum() == 1
    assert times[highs.argmax()] == pytest.approx(
        18_000, abs=(before + after) / columns + 1 / PEAKS_PER_SECOND
    )
