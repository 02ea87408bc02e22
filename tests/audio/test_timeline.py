"""Joined Ogg files, videos and free-format MP3s are heard whole, and at the times that a player shows."""

import numpy as np
import pytest
import soundfile

from tests.audio.sounds import at_rate, decode, encode, joined, likeness, video, write
from vocalorg.audio.decoding import identify_content
from vocalorg.audio.excerpts import read_passage, write_excerpt
from vocalorg.demo.synthesis import song

FIRST, SECOND = song(0, 1, seconds=4), song(3, 2, seconds=4)
SILENCE = np.zeros_like(FIRST)
LINKS = {
    "the same": lambda path: write(path, SECOND),
    "quality": lambda path: write(path, SECOND, compression_level=0.1),
    "rate": lambda path: write(path, at_rate(SECOND, 22_050), 22_050),
    "channels": lambda path: write(path, np.tile(SECOND[:, None], 2)),
    "opus": lambda path: encode(path, SECOND, 16_000, "libopus"),
    "flac": lambda path: encode(path, SECOND, 16_000, "flac"),
}


def passage(path, start, end):
    return read_passage(path, start, end, rate=16_000, channels=1)[:, 0]


@pytest.mark.parametrize("difference", LINKS)
def test_every_link_of_a_joined_ogg_is_on_one_timeline(tmp_path, difference):
    first, second = write(tmp_path / "1.ogg", FIRST), LINKS[difference](tmp_path / "2.ogg")
    path = joined(tmp_path / "all.ogg", first, second, first)
    expected = np.r_[FIRST, SECOND, FIRST]

    for start in 10.5, 3.5, 6:
        assert likeness(passage(path, start, start + 1), expected[round(start * 16_000) :]) > 0.9
    heard, audio = decode(path)
    write_excerpt(path, 3, 9, tmp_path / "excerpt.wav")

    assert audio.duration == pytest.approx(12, abs=0.001)
    assert likeness(heard, expected) > 0.95
    assert likeness(decode(tmp_path / "excerpt.wav")[0], expected[48_000:144_000]) > 0.95
    assert soundfile.info(tmp_path / "excerpt.wav").duration == pytest.approx(6, abs=0.001)
    assert identify_content(path) == audio.identity


@pytest.mark.parametrize("link", ["the same", "quality", "flac"])
def test_seeking_in_ogg_is_exact_to_the_sample(tmp_path, link):
    path = LINKS[link](tmp_path / "a.ogg")
    whole, _ = decode(path)

    for start in np.arange(1.25, 4, 0.25):
        assert np.allclose(passage(path, start, 9), whole[round(start * 16_000) :], atol=1e-4), start


def test_joined_files_that_share_their_first_link_are_different_recordings(tmp_path):
    first = write(tmp_path / "1.ogg", FIRST)
    endings = [
        encode(tmp_path / f"{n}.opus", sound, 16_000, "libopus") for n, sound in enumerate([FIRST, SECOND])
    ]
    files = [first, *(joined(ending.with_suffix(".oga"), first, ending) for ending in endings)]

    assert len({identify_content(path).content_hash for path in files}) == 3


def test_a_link_that_is_cut_short_or_empty_loses_none_of_the_others(tmp_path):
    first, last = write(tmp_path / "1.ogg", np.tile(FIRST, 3)), LINKS["rate"](tmp_path / "2.ogg")
    data, path = first.read_bytes(), tmp_path / "all.ogg"
    path.write_bytes(data[:100] + data[: len(data) * 2 // 3] + last.read_bytes())

    heard, audio = decode(path)

    assert likeness(heard, FIRST) > 0.95
    assert likeness(heard[-len(SECOND) :], SECOND) > 0.95
    assert likeness(passage(path, audio.duration - 1, 99), SECOND[-16_000:]) > 0.95


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize(
    ("tracks", "default"),
    [((FIRST, SECOND), 1), ((SECOND, FIRST), 0), ((SILENCE, SECOND), 1), ((SILENCE, SECOND), 0)],
    ids=["second is default", "first is default", "first is silent", "default is silent"],
)
def test_a_video_is_heard_on_its_default_track_unless_that_is_silent(tmp_path, name, tracks, default):
    path = video(tmp_path / name, *tracks, default=default, codec="flac")

    assert likeness(decode(path)[0], SECOND) > 0.99
    assert likeness(passage(path, 2, 3), SECOND[32_000:]) > 0.99


@pytest.mark.parametrize("name", ["a.mov", "a.mkv"])
def test_sound_that_starts_after_the_picture_keeps_the_videos_time(tmp_path, name):
    path = video(tmp_path / name, FIRST, delay=3, codec="pcm_s16le")
    prompt = video(tmp_path / f"prompt {name}", FIRST, codec="pcm_s16le")
    expected = np.r_[np.zeros(48_000), FIRST]

    heard, audio = decode(path)

    assert audio.duration == pytest.approx(7, abs=0.001)
    assert likeness(heard, expected) > 0.99
    for start in 2.5, 6:
        assert likeness(passage(path, start, start + 1), expected[round(start * 16_000) :]) > 0.99
    assert audio.identity.content_hash != identify_content(prompt).content_hash


def test_a_free_format_mp3_is_read_like_any_other(tmp_path):
    bare = {"write_xing": "0", "id3v2_version": "0"}
    sound = at_rate(np.r_[FIRST, SECOND], 48_000)
    plain = encode(tmp_path / "plain.mp3", sound, 48_000, "libmp3lame", bit_rate=64_000, options=bare)
    frames = np.frombuffer(plain.read_bytes(), np.uint8).reshape(-1, 192).copy()
    frames[:, 2] &= 0x0F  # The code for the bit rate.
    free, tagged = tmp_path / "free.mp3", tmp_path / "tagged.mp3"
    free.write_bytes(frames.tobytes())
    tagged.write_bytes(b"ID3\3\0\0\0\0\0\x0fTPE1\0\0\0\5\0\0\0Mary" + frames.tobytes())
    expected, _ = decode(plain)

    heard, audio = decode(tagged)

    assert len(heard) == len(expected)
    assert np.abs(heard - expected).max() < 1e-3
    assert np.abs(passage(free, 5, 6) - expected[80_000:96_000])[200:-200].max() < 1e-3
    assert audio.identity.content_hash == identify_content(free).content_hash
    assert audio.identity.tags.artist == "Mary"
