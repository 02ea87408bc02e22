"""What one read of a file promises: its identity and tags, all or nothing, in bounded memory."""

import builtins
import errno
import gc
import os
import struct
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile

from tests.audio.sounds import chunk, decode, encode, sparse_wav, wav, write
from tests.systems import needs_links
from vocalorg.audio.decoding import AudioFile, identify_content
from vocalorg.audio.files import stamp
from vocalorg.audio.fingerprint import Fingerprinter
from vocalorg.audio.peaks import PeakMeter
from vocalorg.audio.tags import Tags
from vocalorg.demo.synthesis import song
from vocalorg.errors import ReadError, UnreadableAudioError

SONG = song(0, 1, seconds=2)
CODECS = {
    "a.wav": "pcm_s16le", "a.aiff": "pcm_s16be", "a.flac": "flac", "a.mp3": "libmp3lame", "a.m4a": "aac",
    "a.opus": "libopus", "a.wv": "wavpack",
}  # fmt: skip


@pytest.fixture(scope="module", params=["a.wav", "a.aiff", "a.flac", "a.mp3", "big-endian.wav"])
def large(request, tmp_path_factory):
    """A megabyte or two."""
    path = tmp_path_factory.mktemp("large") / request.param
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 600_000)
    write(path, noise, 48_000, **({"endian": "BIG"} if "endian" in path.name else {}))
    return path.name, path.read_bytes() * (10 if path.suffix == ".mp3" else 1)


@pytest.fixture
def recording(large, tmp_path):
    (tmp_path / large[0]).write_bytes(large[1])
    return tmp_path / large[0]


def content_hash(path):
    return decode(path)[1].identity.content_hash


@pytest.mark.parametrize("name", CODECS)
def test_tags_are_read_and_do_not_affect_the_hash(tmp_path, name):
    path, codec = tmp_path / name, CODECS[name]
    untagged = content_hash(encode(path, SONG, 16_000, codec))
    other_sound = content_hash(encode(path, SONG[::-1], 16_000, codec))

    _, audio = decode(encode(path, SONG, 16_000, codec, tags={"title": "Siúil a\nRún", "comment": "x" * 500}))

    assert audio.identity.content_hash == untagged != other_sound
    assert (audio.identity.tags.title, audio.identity.tags.description) == ("Siúil a Rún", "x" * 500)
    assert identify_content(path) == audio.identity
    assert audio.identity.stamp == stamp(path)


def ape_tag(artist):
    item = struct.pack("<II", len(artist), 0) + b"Artist\0" + artist
    return item + struct.pack("<8s4I8x", b"APETAGEX", 2000, len(item) + 32, 1, 0)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.wav"])
@pytest.mark.parametrize(
    "tag", [b"TAG" + bytes(30) + b"Se\xe1n".ljust(95, b"\0"), ape_tag("Seán".encode())], ids=["ID3v1", "APE"]
)
def test_a_tag_added_at_the_end_does_not_affect_the_hash(tmp_path, name, tag):
    path = write(tmp_path / name, SONG)
    before = content_hash(path)
    path.write_bytes(path.read_bytes() + tag)

    _, audio = decode(path)

    assert (audio.identity.content_hash, audio.identity.tags.artist, audio.duration) == (before, "Seán", 2)


def test_a_broadcast_wav_gives_its_description_and_reference(tmp_path):
    bext = b"Reel 4, side A".ljust(256 + 32, b"\0") + b"SSS-1954-04".ljust(314, b"\0")
    info = chunk(b"LIST", b"INFO" + chunk(b"IART", b"Mary\0") + chunk(b"IPRD", b"Ballads\0"))
    (tmp_path / "a.bwf").write_bytes(wav(SONG, before=chunk(b"bext", bext), after=info))

    _, audio = decode(tmp_path / "a.bwf")

    assert audio.identity.tags == Tags("", "Mary", "Ballads", "Reel 4, side A", "SSS-1954-04")
    assert (audio.duration, audio.identity.content_hash) == (2, content_hash_of_plain_wav(tmp_path))


def content_hash_of_plain_wav(folder, rate=16_000):
    (folder / "plain.wav").write_bytes(wav(SONG, rate=rate))
    return content_hash(folder / "plain.wav")


def test_a_tag_in_latin_1_keeps_its_accents(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav(SONG, after=chunk(b"LIST", b"INFO" + chunk(b"IART", b"Se\xe1n\0"))))

    assert decode(tmp_path / "a.wav")[1].identity.tags.artist == "Seán"


def test_tags_in_windows_1252_lose_no_letter(tmp_path):
    name = "Šárka O’Neill".encode("cp1252")
    frame = b"TPE1" + (len(name) + 1).to_bytes(4) + bytes(3) + name
    mp3 = write(tmp_path / "plain.mp3", SONG).read_bytes()
    files = {
        "info.wav": wav(SONG, after=chunk(b"LIST", b"INFO" + chunk(b"IART", name + b"\0"))),
        "id3v1.mp3": mp3 + b"TAG" + bytes(30) + name.ljust(95, b"\0"),
        "id3v2.mp3": b"ID3\3\0\0" + len(frame).to_bytes(4) + frame + mp3,
        "ape.mp3": mp3 + ape_tag(name),
    }

    for file, data in files.items():
        (tmp_path / file).write_bytes(data)
        assert identify_content(tmp_path / file).tags.artist == "Šárka O’Neill", file


def test_the_same_samples_at_another_rate_are_another_recording(tmp_path):
    assert content_hash_of_plain_wav(tmp_path, 16_000) != content_hash_of_plain_wav(tmp_path, 22_050)


def test_a_file_is_read_once(recording, disk):
    decode(recording)

    assert disk.bytes_read == pytest.approx(recording.stat().st_size, rel=0.05)


@pytest.mark.parametrize("read", [decode, identify_content])
@pytest.mark.parametrize("share", [0, 0.2, 0.8])
def test_a_share_that_drops_out_gives_no_result(recording, disk, read, share):
    disk.fails_after = share * recording.stat().st_size

    with pytest.raises(ReadError, match="check the disk or share"):
        read(recording)


@pytest.mark.parametrize(
    "change",
    [
        lambda path: os.truncate(path, 1000),
        lambda path: os.utime(path, (1, 1)),
        lambda path: os.truncate(path, 5_000_000),
    ],
    ids=["cut", "rewritten", "grown"],
)
def test_a_file_that_changes_while_it_is_read_gives_no_result(recording, change):
    with pytest.raises(ReadError, match="changed while"), AudioFile(recording) as audio:
        change(recording)
        list(audio.blocks())


def test_what_cannot_be_opened_gets_a_reason(tmp_path, monkeypatch):
    with pytest.raises(ReadError, match="not there"):
        decode(tmp_path / "gone.wav")
    with pytest.raises(UnreadableAudioError, match="a folder"):
        decode(tmp_path)

    def refuse(*_, **__):  # File modes would not stop an administrator.
        raise PermissionError(errno.EACCES, "Permission denied")

    path = write(tmp_path / "a.wav", SONG)
    with pytest.raises(ReadError, match="no permission"), monkeypatch.context() as patch:
        patch.setattr(builtins, "open", refuse)
        decode(path)


@needs_links
def test_a_link_to_itself_gets_a_reason(tmp_path):
    (tmp_path / "loop.wav").symlink_to("loop.wav")

    with pytest.raises(ReadError, match="leads back to itself"):
        decode(tmp_path / "loop.wav")


def test_more_than_a_day_is_refused_before_it_is_read(tmp_path, disk):
    path = sparse_wav(tmp_path / "a.wav", 48_000, 2, 25 * 3600, ending=SONG)

    with pytest.raises(UnreadableAudioError, match="limit of 24 hours; split it"):
        AudioFile(path)
    assert disk.bytes_read < 2e6


def test_a_header_that_only_claims_more_than_a_day_is_not_believed(tmp_path):
    data = bytearray(write(tmp_path / "a.flac", SONG).read_bytes())
    data[22:26] = (16_000 * 3600 * 30).to_bytes(4, "big")
    (tmp_path / "a.flac").write_bytes(data)

    assert decode(tmp_path / "a.flac")[1].duration == 2


def test_memory_does_not_hold_a_long_recording(tmp_path):
    path = sparse_wav(tmp_path / "a.wav", 16_000, 2, 3600, ending=SONG)
    meter, fingerprinter, shares = PeakMeter(), Fingerprinter(), []
    Fingerprinter().feed(SONG)  # Imports are not counted.
    tracemalloc.start()
    try:
        with AudioFile(path) as audio:
            for block in audio.blocks():
                meter.feed(block)
                fingerprinter.feed(block)
                shares.append(audio.progress)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak < 12e6
    assert audio.duration == 3600
    assert shares == pytest.approx(np.linspace(0, 1, len(shares)), abs=0.01)
    kept = [*meter.result().values(), *fingerprinter.result().values()]
    assert sum(array.nbytes for array in kept) * 240 / 3600 < 70_000


def test_decoding_leaves_the_interpreter_sound(tmp_path):
    """A decoder that drops references to None aborts Python 3.11 at some later, unrelated moment."""
    soundfile.write(path := tmp_path / "long.flac", np.random.default_rng(0).random(60 * 16000) / 4, 16000)
    gc.collect()
    gc.disable()
    try:
        before = sys.getrefcount(None)
        with AudioFile(path) as audio:
            assert sum(map(len, audio.blocks())) == 60 * 16000
        assert sys.getrefcount(None) > before - 100
    finally:
        gc.enable()
