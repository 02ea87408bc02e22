"""Any ordinary file gives its sound, and anything else a plain reason."""

import csv
import os
import struct

import av
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.audio.sounds import at_rate, chunk, decode, encode, likeness, tone, wav, wav_header, write
from vocalorg.audio.decoding import identify_content
from vocalorg.audio.files import is_audio_name, is_housekeeping
from vocalorg.demo.synthesis import song
from vocalorg.errors import UnreadableAudioError

SONG = song(0, 1, seconds=4)
CD = np.tile(at_rate(SONG, 44_100)[:, None], 2)
STUDIO = at_rate(SONG, 48_000)


def dsf(path):
    """One bit at 64 times the rate of a CD, by first-order noise shaping."""
    density = np.repeat(CD[:, 0].astype(float), 64) / 2 + 0.5
    data = np.packbits(np.diff(np.floor(np.cumsum(density)), prepend=0) > 0, bitorder="little").tobytes()
    data += b"\x69" * (-len(data) % 4096)
    form = struct.pack("<4sQ6IQ2I", b"fmt ", 52, 1, 0, 1, 1, 2_822_400, 1, len(density), 4096, 0)
    head = struct.pack("<4s3Q", b"DSD ", 28, 92 + len(data), 0)
    path.write_bytes(head + form + struct.pack("<4sQ", b"data", 12 + len(data)) + data)
    return path


def video(path, codec):
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg2video", rate=25, width=32, height=32)
        sound = container.add_stream(codec, rate=48_000, layout="mono")
        for number, samples in enumerate(np.split(STUDIO, 100)):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate, frame.pts = 48_000, number * len(samples)
            container.mux(sound.encode(frame))
            container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
        container.mux([*sound.encode(None), *picture.encode(None)])
    return path


WRITERS = {
    "8-bit.wav": lambda path: write(path, SONG, subtype="PCM_U8"),
    "16-bit.WAV": lambda path: write(path, CD, 44_100),
    "24-bit.wav": lambda path: write(path, at_rate(SONG, 192_000), 192_000, subtype="PCM_24"),
    "32-bit.wav": lambda path: write(path, CD, 44_100, subtype="PCM_32"),
    "float.wav": lambda path: write(path, CD, 44_100, subtype="FLOAT"),
    "double.wav": lambda path: write(path, SONG, subtype="DOUBLE"),
    "mu-law.wav": lambda path: write(path, at_rate(SONG, 8000), 8000, subtype="ULAW"),
    "adpcm.wav": lambda path: write(path, CD, 44_100, subtype="IMA_ADPCM"),
    "24 tracks.wav": lambda path: write(path, np.tile(SONG[:, None], 24), format="WAVEX", subtype="PCM_24"),
    "big-endian.wav": lambda path: write(path, CD, 44_100, endian="BIG"),
    "a.rf64": lambda path: write(path, CD, 44_100),
    "a.w64": lambda path: write(path, CD, 44_100),
    "a.aiff": lambda path: write(path, CD, 44_100, subtype="PCM_24"),
    "a.caf": lambda path: write(path, CD, 44_100),
    "a.Flac": lambda path: write(path, np.tile(STUDIO[:, None], 6), 48_000, subtype="PCM_24"),
    "a.MP3": lambda path: write(path, CD, 44_100),
    "a.ogg": lambda path: write(path, CD, 44_100),
    "a.opus": lambda path: encode(path, STUDIO, 48_000, "libopus"),
    "a.aac": lambda path: encode(path, SONG, 16_000, "aac"),
    "aac.m4a": lambda path: encode(path, SONG, 16_000, "aac"),
    "alac.m4a": lambda path: encode(path, CD, 44_100, "alac"),
    "a.wma": lambda path: encode(path, CD, 44_100, "wmav2", bit_rate=128_000),
    "a.wv": lambda path: encode(path, CD, 44_100, "wavpack"),
    "a.dsf": dsf,
    "a.mov": lambda path: video(path, "pcm_s16be"),
    "a.mkv": lambda path: video(path, "ac3"),
    "a.mpg": lambda path: video(path, "mp2"),
    "a.mts": lambda path: video(path, "ac3"),
    "flac in disguise.mp3": lambda path: write(path, SONG, format="FLAC"),
    "mp3 in disguise.wav": lambda path: write(path, SONG, format="MP3"),
}


def aligned(heard):
    """Without the delay that some codecs add and do not declare."""
    size = 2 * len(SONG)
    return heard[np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(SONG, size).conj())[:2000].argmax() :]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_sound(tmp_path, name):
    path = WRITERS[name](tmp_path / name)

    heard, audio = decode(path)

    assert is_audio_name(name)
    assert audio.duration == pytest.approx(4, abs=0.1)
    assert len(heard) == pytest.approx(audio.duration * 16_000, abs=2)
    assert max(likeness(aligned(heard), SONG), likeness(heard, SONG[round(2048 / 44_100 * 16_000) :])) > 0.95
    assert heard.std() == pytest.approx(SONG.std(), rel=0.1)
    assert identify_content(path).content_hash == audio.identity.content_hash


def test_public_sample_files_give_their_duration_or_a_reason(shared):
    with open(shared / "formats" / "expected.csv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table))

    assert rows
    for row in rows:
        path, seconds = shared / "formats" / row["path"], float(row["seconds"])
        assert is_audio_name(path), path
        if seconds:
            # Readers differ by a frame over an encoder's delay and a last frame that is cut short.
            assert decode(path)[1].duration == pytest.approx(seconds, abs=0.027), path
        else:
            with pytest.raises(UnreadableAudioError, match="; "):
                decode(path)


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.wav", b"", "file is empty"),
        ("a.wav", wav_header(44_100, 2, 0), "no sound"),
        ("a.wav", wav(b"", after=chunk(b"LIST", b"INFO")), "no sound"),
        ("a.wav", wav(b"\1\2" * 100, rate=1), "impossible sample rate"),
        ("a.mp3", b"<html>Not found</html>" * 100, "not in an audio format"),
        ("a.afc", np.random.default_rng(0).bytes(100_000), "damaged"),
        ("a.flac", bytes(100_000), "damaged|no sound"),
        ("a.mp3", b"#EXTM3U\n#EXTINF:1,\nother.wav\n", "playlist"),
        ("a.mid", b"MThd\0\0\0\6\0\1\0\1\0\x60", "render it as WAV"),
    ],
    ids=range(9),
)
def test_what_holds_no_sound_gets_a_reason(tmp_path, name, data, reason):
    (tmp_path / name).write_bytes(data)

    with pytest.raises(UnreadableAudioError, match=reason):
        decode(tmp_path / name)


@pytest.mark.parametrize("name", ["Café.wav", "Cafe\u0301.wav", "caf\udce9.wav", "http:b.wav", "a%d.wav"])
def test_any_name_will_do(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    try:
        (tmp_path / name).write_bytes(wav(SONG))
    except (OSError, UnicodeError):
        pytest.skip("this file system does not allow the name")

    assert decode(name)[1].duration == 4


def test_housekeeping_files_are_told_from_recordings():
    assert all(map(is_housekeeping, ["._Song.wav", "@eaDir", "$RECYCLE.BIN"]))
    assert not any(map(is_housekeeping, ["...Baby.mp3", "@home", "_01.wav"]))
    assert not any(map(is_audio_name, ["cover.jpg", "wav", "Song.wav.md5"]))


RUMBLE = tone(4, hertz=12, level=0.3)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (SONG, -SONG),
        (SONG, 0 * SONG),
        (0 * SONG, SONG),
        (SONG + RUMBLE, SONG - RUMBLE),
        (SONG + 0.3, SONG - 0.3),
    ],
    ids=["opposite polarity", "left only", "right only", "opposed rumble", "opposed offsets"],
)
def test_the_singer_survives_any_wiring_of_two_channels(tmp_path, left, right):
    heard, _ = decode(write(tmp_path / "a.wav", np.stack([left, right], axis=1), subtype="FLOAT"))

    assert np.abs(heard - SONG).max() < 1e-4


def test_a_wide_stereo_backing_does_not_turn_a_channel_over(tmp_path):
    wide = np.random.default_rng(0).multivariate_normal([0, 0], [[1, -0.3], [-0.3, 1]], len(SONG)) / 10

    heard, _ = decode(write(tmp_path / "a.wav", np.r_[wide, wide, wide + SONG[:, None] / 4]))

    assert likeness(heard[-len(SONG) :] - wide.mean(axis=1), SONG) > 0.99


def test_polarity_that_changes_along_a_tape_is_followed(tmp_path):
    long = np.tile(SONG, 10)
    tape = np.stack([np.r_[long, long], np.r_[long, -long]], axis=1)

    heard, _ = decode(write(tmp_path / "a.wav", tape))

    assert likeness(heard[: len(long)], long) > 0.99
    assert likeness(heard[-len(long) + 10 * 16_000 :], long[10 * 16_000 :]) > 0.99


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    spoilt = CD.copy()
    spoilt[[100, 50_000, 90_000, 90_001]] = [[np.nan], [np.inf], [-np.inf], [1e30]]

    heard, _ = decode(write(tmp_path / "a.wav", spoilt, 44_100, subtype="FLOAT"))

    assert likeness(heard, SONG) > 0.99


@pytest.mark.parametrize("stated", [0, 2000, 2**32 - 1, 2**31], ids=["none", "early", "unknown", "too many"])
def test_a_wav_whose_sizes_are_wrong_is_read_whole(tmp_path, stated):
    path = tmp_path / "a.wav"
    path.write_bytes(wav_header(16_000, 1, stated) + bytes(32_000) + wav(SONG)[44:])

    heard, audio = decode(path)

    assert audio.duration == 5
    assert likeness(heard[16_000:], SONG) > 0.999


def test_a_compressed_wav_whose_size_is_early_is_read_whole(tmp_path):
    path = write(tmp_path / "a.wav", np.tile(SONG, 20), subtype="ULAW")
    head, samples = path.read_bytes().split(b"data", 1)
    path.write_bytes(head + b"data" + struct.pack("<I", 2000) + samples[4:])

    assert decode(path)[1].duration == 80


def test_a_large_wav_that_was_wiped_is_refused_without_a_search(tmp_path, disk):
    path = tmp_path / "a.wav"
    path.write_bytes(wav(SONG)[:36])
    os.truncate(path, 50_000_000)

    with pytest.raises(UnreadableAudioError, match="damaged"):
        decode(path)
    assert disk.bytes_read < 3e6


def test_joined_mp3s_play_one_after_the_other_without_their_tags(tmp_path):
    picture = np.random.default_rng(0).bytes(1 << 14)
    first = write(tmp_path / "1.mp3", CD, 44_100).read_bytes() + b"TAG" + bytes(125)
    second = b"ID3\3\0\0\0\1\0\0" + picture + write(tmp_path / "2.mp3", SONG).read_bytes()
    (tmp_path / "both.mp3").write_bytes(first + second)

    heard, audio = decode(tmp_path / "both.mp3")

    assert audio.duration == pytest.approx(8, abs=0.25)
    assert likeness(heard, SONG) > 0.95
    assert likeness(aligned(heard[len(SONG) + 1000 :]), SONG) > 0.95


@pytest.mark.parametrize("filler", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "noise"])
@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.ogg", "a.opus", "a.m4a", "a.wv", "a.mka"])
def test_sound_after_a_damaged_stretch_keeps_its_time(tmp_path, name, filler):
    path, long = tmp_path / name, song(1, 2, seconds=12)
    codecs = {
        "a.mp3": "libmp3lame",
        "a.opus": "libopus",
        "a.m4a": "aac",
        "a.wv": "wavpack",
        "a.mka": "flac",
    }
    encode(path, long, 16_000, codecs[name]) if name in codecs else write(path, long)
    whole, data = decode(path)[0], path.read_bytes()
    first, size = len(data) * 2 // 5, len(data) // 10
    path.write_bytes(data[:first] + filler(size) + data[first + size :])

    heard, _ = decode(path)

    assert len(heard) == pytest.approx(len(whole), abs=2)
    assert likeness(heard[:32_000], whole) > 0.99
    assert likeness(heard[-16_000:], whole[-16_000:]) > 0.99


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    return [
        write(folder / name, SONG[:8000])
        for name in ("a.wav", "a.rf64", "a.mp3", "a.flac", "a.ogg", "a.aiff")
    ]


@settings(max_examples=200, suppress_health_check=list(HealthCheck))
@given(
    st.integers(0, 5),
    st.dictionaries(st.integers(0, 99), st.integers(0, 255), max_size=6),
    st.integers(1, 20_000),
)
def test_a_mangled_file_gives_finite_sound_or_a_reason(small_files, kind, changes, length):
    data = bytearray(small_files[kind].read_bytes())
    for place, value in changes.items():
        data[place] = value
    path = small_files[kind].with_stem("mangled")
    path.write_bytes(data[:length])

    try:
        heard, audio = decode(path)
    except UnreadableAudioError as error:
        assert "; " in str(error)
    else:
        assert np.isfinite(heard).all()
        assert len(heard) == pytest.approx(audio.duration * 16_000, abs=2)
