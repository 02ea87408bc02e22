import numpy as np
import pytest
import soundfile

from tests.audio.sounds import at_rate, decode, encode, likeness, sparse_wav, tone, write
from tests.systems import needs_any_name
from vocalorg.audio.excerpts import read_passage, write_excerpt
from vocalorg.audio.spectrogram import BANDS, spectrogram
from vocalorg.demo.synthesis import song
from vocalorg.errors import VocalorgError

SONG = song(3, 1, seconds=16)
WRITERS = {
    "a.wav": lambda path: write(path, at_rate(SONG, 44_100), 44_100),
    "big-endian.wav": lambda path: write(path, SONG, endian="BIG"),
    "a.flac": lambda path: write(path, SONG),
    "a.ogg": lambda path: write(path, SONG),
    "a.opus": lambda path: encode(path, SONG, 16_000, "libopus"),
    "a.m4a": lambda path: encode(path, SONG, 16_000, "aac"),
    "a.aac": lambda path: encode(path, SONG, 16_000, "aac"),
    "a.wv": lambda path: encode(path, SONG, 16_000, "wavpack"),
    "constant.mp3": lambda path: encode(path, at_rate(SONG, 44_100), 44_100, "libmp3lame", bit_rate=64_000),
    "variable.mp3": lambda path: write(path, at_rate(SONG, 44_100), 44_100, bitrate_mode="VARIABLE"),
    "a.mp2": lambda path: encode(path, at_rate(SONG, 48_000), 48_000, "mp2"),
}


def passage(path, start, end):
    return read_passage(path, start, end, rate=16_000, channels=1)[:, 0]


@pytest.mark.parametrize("name", WRITERS)
def test_a_passage_is_what_analysis_heard_at_that_time(tmp_path, name):
    path = WRITERS[name](tmp_path / name)
    whole, _ = decode(path)

    for start in 14.5, 0, 0.3, 1.2, 7.77:
        found = passage(path, start, start + 1)
        assert len(found) == pytest.approx(16_000, abs=1)
        assert likeness(found, whole[round(start * 16_000) :]) > 0.99
    assert len(passage(path, 15, 99)) == pytest.approx(len(whole) - 15 * 16_000, abs=2)
    assert not len(passage(path, 50, 51))


@pytest.mark.parametrize("name", ["constant.mp3", "variable.mp3", "a.ogg", "a.opus"])
def test_passages_of_joined_files_keep_to_the_timeline(tmp_path, name):
    joined = tmp_path / f"joined {name}"
    joined.write_bytes(b"".join(WRITERS[name](tmp_path / name).read_bytes() for _ in range(2)))
    whole, audio = decode(joined)

    assert audio.duration == pytest.approx(32, abs=0.1)
    for start in 29, 5, 20, 29:
        assert likeness(passage(joined, start, start + 1), whole[start * 16_000 :]) > 0.99


def test_hour_five_of_a_wav_over_4_gb_is_reached_without_reading_the_rest(tmp_path, disk):
    tape = sparse_wav(tmp_path / "tape.wav", 64_000, 2, 5 * 3600, ending=at_rate(SONG, 64_000))

    assert tape.stat().st_size > 2**32
    assert likeness(passage(tape, 5 * 3600 - 2, 5 * 3600), SONG[-32_000:]) > 0.99
    assert disk.bytes_read < 10e6


@pytest.mark.parametrize(("name", "searches"), [("constant.mp3", 0), ("variable.mp3", 1)])
def test_a_long_mp3_is_searched_at_most_once(tmp_path, disk, name, searches):
    path = tmp_path / name
    if searches:
        path.write_bytes(WRITERS[name](path).read_bytes() * 100)
    else:
        bare = {"write_xing": "0", "id3v2_version": "0"}
        path.write_bytes(
            encode(path, SONG, 16_000, "libmp3lame", bit_rate=64_000, options=bare).read_bytes() * 100
        )

    for start in 1500, 1400, 1450:
        assert passage(path, start, start + 4).any()
    assert disk.bytes_read < (searches + 0.3) * path.stat().st_size


@pytest.mark.parametrize(
    "name", ["excerpt.wav", "excerpt.flac", "Věra.wav", pytest.param("caf\udce9.wav", marks=needs_any_name)]
)
def test_an_excerpt_has_the_very_samples_of_its_source(tmp_path, name):
    samples = np.random.default_rng(0).integers(-(2**23), 2**23, (48_000 * 8, 3), np.int32) << 8
    source = write(tmp_path / "source.wav", samples, 48_000, subtype="PCM_24")

    write_excerpt(source, 2.5, 7, tmp_path / name)

    with open(tmp_path / name, "rb") as file:
        written, rate = soundfile.read(file, dtype="int32")
    assert rate == 48_000
    assert np.array_equal(written, samples[120_000:336_000])


@pytest.mark.parametrize("name", ["excerpt.wav", "excerpt.flac"])
def test_an_excerpt_beyond_full_scale_is_turned_down_and_not_clipped(tmp_path, name):
    loud = np.r_[tone(10, level=0.5), tone(1, level=4)]

    write_excerpt(write(tmp_path / "take.wav", loud, subtype="FLOAT"), 0, 11, tmp_path / name)

    assert np.abs(soundfile.read(tmp_path / name)[0] - loud * 0.98 / 4).max() < 1e-4


def test_an_excerpt_never_overwrites_and_a_failure_leaves_nothing(tmp_path):
    source = write(tmp_path / "source.wav", np.tile(tone(1)[:, None], 10))
    before = source.read_bytes()

    with pytest.raises(VocalorgError, match=r"source\.wav: it exists already"):
        write_excerpt(source, 0, 1, source)
    with pytest.raises(VocalorgError, match="no sound at 0:05"):
        write_excerpt(source, 5, 6, tmp_path / "late.wav")
    with pytest.raises(VocalorgError, match="cannot be written"):
        write_excerpt(source, 0, 1, tmp_path / "too many channels.flac")
    assert list(tmp_path.iterdir()) == [source]
    assert source.read_bytes() == before


def test_a_spectrogram_shows_pitch_upwards_and_time_across(tmp_path):
    path = write(tmp_path / "steps.wav", np.r_[tone(2, hertz=300), tone(2, hertz=3000)])

    image = spectrogram(path, -2, 6, columns=80)

    assert (image.shape, image.dtype) == ((BANDS, 80), np.uint8)
    assert image[:, 22:38].argmax(axis=0).max() < 20 < 80 < image[:, 42:58].argmax(axis=0).min()
    assert not image[:, :19].any()
    assert not image[:, 62:].any()
    assert spectrogram(path, 1, 1.01, columns=500).max(axis=0).min() > 200


def test_the_spectrogram_of_six_hours_reads_a_small_part_of_them(tmp_path, disk):
    tape = sparse_wav(tmp_path / "tape.wav", 48_000, 2, 6 * 3600, ending=tone(200, rate=48_000))

    image = spectrogram(tape, 0, 6 * 3600, columns=900)

    assert image[:, -1].max() > 240
    assert not image[:, :880].any()
    assert disk.bytes_read < 0.05 * tape.stat().st_size
