"""Which files are one recording, and which of them are cut short."""

import os
import shutil
import struct

import numpy as np
import pytest

from tests.audio.fixed_files import FIXED_FILES
from tests.audio.sounds import decode, encode, video, wav, wav_header, write
from vocalorg.audio.decoding import identify_content
from vocalorg.demo.synthesis import song
from vocalorg.errors import UnreadableAudioError

SONG = song(0, 1, seconds=4)
WRITERS = {
    **dict.fromkeys(["a.wav", "a.rf64", "a.w64", "a.aiff", "a.caf", "a.au", "a.flac", "a.mp3"], write),
    "big-endian.wav": lambda path, sound: write(path, sound, endian="BIG"),
    "a-law.wav": lambda path, sound: write(path, sound, subtype="ALAW"),
    "adpcm.wav": lambda path, sound: write(path, sound, subtype="MS_ADPCM"),
    "a.m4a": lambda path, sound: encode(path, sound, 16_000, "aac", options={"movflags": "faststart"}),
    "a.wv": lambda path, sound: encode(path, sound, 16_000, "wavpack"),
    "a.tta": lambda path, sound: encode(path, sound, 16_000, "tta"),
    "a.wma": lambda path, sound: encode(path, sound, 16_000, "wmav2", bit_rate=64_000),
    "a.webm": lambda path, sound: encode(path, sound, 16_000, "libopus"),
    "a.avi": lambda path, sound: video(path, sound, codec="libmp3lame"),
}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.wav", "1542262d48b599f0158cff456afbe4df"),
        ("a.aiff", "fb26f4e2fd9f9d58ed0432e03c1cc91a"),
        ("a.mp3", "0032acaf6a429908a1057de60c9a9a49"),
        ("a.flac", "7ce3b876b684e6a531104c5c54c1129f"),
        ("a.ogg", "1cd92d9860df3c7045bc588f5c385660"),
        ("joined.ogg", "61c82424b087eac504421578ffbad900"),
        ("a.m4a", "fd84c4781c19019dbfd44c5e929e5e44"),
    ],
)
def test_content_hashes_are_those_that_catalogues_already_hold(tmp_path, name, expected):
    (tmp_path / name).write_bytes(FIXED_FILES[name]())

    assert identify_content(tmp_path / name).content_hash == expected
    assert decode(tmp_path / name)[1].identity.content_hash == expected


@pytest.mark.parametrize("name", WRITERS)
def test_two_silent_files_are_two_recordings(tmp_path, name):
    one = WRITERS[name](tmp_path / name, np.zeros(16_000, np.float32))
    other = shutil.copy2(one, tmp_path / f"other {name}")

    assert decode(one)[1].identity == identify_content(one)
    assert identify_content(one).content_hash != identify_content(other).content_hash


def test_the_faintest_sound_after_a_long_silence_is_an_identity(tmp_path):
    one = write(tmp_path / "a.wav", np.r_[np.zeros(400_000), 1, 0].astype(np.int16))
    other = shutil.copy2(one, tmp_path / "b.wav")

    assert identify_content(one).content_hash == decode(other)[1].identity.content_hash


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_cut_short_says_so(tmp_path, name):
    path = WRITERS[name](tmp_path / name, np.tile(SONG, 3))
    assert decode(path)[1].identity.warning is None

    os.truncate(path, path.stat().st_size * 2 // 3)

    identity = decode(path)[1].identity
    assert "cut short" in identity.warning
    assert identify_content(path) == identity


def test_the_warning_says_how_much_is_there(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav(SONG)[: len(SONG)])

    assert "about 50% of the length" in identify_content(tmp_path / "a.wav").warning


def test_an_mp4_that_lost_its_index_is_called_cut_short(tmp_path):
    path = encode(tmp_path / "a.m4a", SONG, 16_000, "aac")
    os.truncate(path, path.stat().st_size // 2)

    with pytest.raises(UnreadableAudioError, match="it is cut short"):
        decode(path)


@pytest.mark.parametrize(
    "size", [0, 2**32 - 1, 2**31, 2**31 - 1, 0x7FFF_F000, 0x7FFF_0000, 2 * len(SONG) + 44]
)
def test_a_streamed_wav_with_a_placeholder_size_is_not_called_cut_short(tmp_path, size):
    (tmp_path / "a.wav").write_bytes(wav_header(16_000, 1, size) + wav(SONG)[44:])

    assert identify_content(tmp_path / "a.wav").warning is None


def test_a_flac_of_unstated_length_is_not_called_cut_short(tmp_path):
    data = bytearray(write(tmp_path / "a.flac", SONG).read_bytes())
    struct.pack_into(">I", data, 22, 0)
    (tmp_path / "a.flac").write_bytes(data)

    assert identify_content(tmp_path / "a.flac").warning is None


def test_of_the_public_sample_files_only_those_that_are_cut_short_get_the_warning(shared):
    warned = []
    for path in sorted((shared / "formats").glob("??_*")):
        try:
            if identify_content(path).warning:
                warned.append(path.name)
        except UnreadableAudioError:
            continue

    assert warned == ["sp_44100Hz-le-1ch-4bytes-early-eof.wav", "tt_vbri.mp3"]
