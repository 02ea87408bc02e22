import numpy as np
import pytest

from tests.audio.sounds import at_rate
from tests.collection import sung
from vocalorg.audio.channel_survey import Surveyor
from vocalorg.audio.readers.chunks import Chunk
from vocalorg.audio.transfer import speed_called
from vocalorg.errors import VocalorgError


def survey(left, right, *, rate=16_000, size=100_000):
    samples, surveyor = np.stack([left, right]), Surveyor()
    for first in range(0, len(left), size):
        surveyor.feed(Chunk(first / rate, rate, samples[:, first : first + size]))
    return surveyor.result()


@pytest.mark.parametrize(("text", "speed"), [("104%", 1.04), ("+4", 1.04), ("−2,5 %", 0.975), ("Half", 0.5)])
def test_a_speed_is_read_as_people_write_it(text, speed):
    assert speed_called(text) == speed


@pytest.mark.parametrize("text", ["", "fast", "4%", "2", "nan", "+nan", "-90%", "1000%"])
def test_a_speed_that_is_unclear_or_absurd_is_refused(text):
    with pytest.raises(VocalorgError, match="speed"):
        speed_called(text)


def test_two_songs_are_unrelated_however_the_chunks_fall():
    left, right = (at_rate(np.r_[sung(singer, 0), sung(singer, 1)], 44_100) for singer in (0, 1))
    right = np.roll(right, 700_000)

    small, exact = (survey(left, right, rate=44_100, size=size) for size in (9_999, 441_000))

    assert small.is_unrelated and small.contents.shape == (2, 20)
    np.testing.assert_array_equal(small.agreements, exact.agreements)


def test_a_song_through_two_different_rooms_is_in_step():
    from scipy.signal import fftconvolve

    song = sung(0, 0)
    rooms = np.random.default_rng(0).normal(0, 0.02, (2, 8000)) * np.exp(-np.linspace(0, 5, 8000))

    found = survey(*(fftconvolve(song, room)[: len(song)].astype(np.float32) for room in rooms))

    assert len(found.agreements) and not found.is_unrelated
