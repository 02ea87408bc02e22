"""Lists of artists, and artists in old code pages."""

import io
import struct

import numpy as np
import pytest
import soundfile as sf

from vocalorg.audio.artists import artist_in_encoding
from vocalorg.audio.sound import open_sound


def silence(kind):
    stream = io.BytesIO()
    sf.write(stream, np.zeros(8000), 16_000, format=kind)
    return stream.getvalue()


def mp3(*frames, trailer=b""):
    body = b"".join(name + struct.pack(">IH", len(text), 0) + text for name, text in frames)
    trailer = trailer and b"TAG" + bytes(30) + trailer.ljust(95, b"\0")
    return b"ID3\4\0\0" + struct.pack(">I", len(body)) + body + silence("MP3") + trailer


def wav(artist):
    info = b"INFOIART" + struct.pack("<I", 32) + artist.ljust(32, b"\0")
    body = silence("WAV")[8:] + b"LIST" + struct.pack("<I", len(info)) + info
    return b"RIFF" + struct.pack("<I", len(body)) + body


def artist_of(path, data):
    path.write_bytes(data)
    with open_sound(path) as sound:
        return sound.tags.artist


@pytest.mark.parametrize(
    ("data", "artist"),
    [
        (mp3((b"TPE1", b"\3Ann\0Bo")), "Ann; Bo"),
        (mp3((b"TPE1", b"\3Ann feat. Bo"), (b"TXXX", b"\3ARTISTS\0Ann\0Bo")), "Ann; Bo"),
        (mp3((b"TPE1", b"\3Ann\0Bo"), (b"TXXX", b"\3ARTISTS\0Ann\0Bo")), "Ann; Bo"),
        (mp3((b"TPE1", b"\3Ann Reel"), trailer=b"A. Reel"), "Ann Reel"),
    ],
    ids=["list", "credit", "both", "older tag"],
)
def test_every_artist_of_a_list_is_read(tmp_path, data, artist):
    assert artist_of(tmp_path / "a.mp3", data) == artist


@pytest.mark.parametrize(
    ("name", "data", "recoded"),
    [
        ("a.mp3", mp3((b"TPE1", b"\0" + "Šťastná\0Dvořák".encode("cp1250"))), "Šťastná; Dvořák"),
        ("a.wav", wav("Šťastná".encode("cp1250")), "Šťastná"),
        ("a.mp3", mp3((b"TPE1", b"\3" + "Bjørk".encode())), None),
        ("a.wav", wav("Bjørk".encode()), None),
    ],
    ids=["id3", "wav", "unicode id3", "unicode wav"],
)
def test_a_code_page_applies_only_to_text_that_is_not_unicode(tmp_path, name, data, recoded):
    assert artist_in_encoding(tmp_path / name, artist_of(tmp_path / name, data), "cp1250") == recoded
