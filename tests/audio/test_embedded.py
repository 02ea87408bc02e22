import struct

import numpy as np
import pytest

from tests.audio.sounds import encode, tone, write
from vocalorg.audio.decoding import identify_content
from vocalorg.audio.details import Details, Marker
from vocalorg.audio.embedded import read_embedded

SHEET = 'FILE "side.wav" WAVE\n  TRACK 01 AUDIO\n    TITLE "Éamonn"\n    INDEX 01 00:00:00\n'


def chunk(name, data):
    return struct.pack("<4sI", name, len(data)) + data + bytes(len(data) % 2)


def with_chunks(path, extra):
    data = write(path, tone(1)).read_bytes() + extra
    path.write_bytes(data[:4] + struct.pack("<I", len(data) - 8) + data[8:])
    return path


def marker_chunks():
    points = [struct.pack("<II4s8xI", key, 0, b"data", first) for key, first in [(7, 8000), (3, 1600)]]
    texts = [
        chunk(b"labl", struct.pack("<I", 3) + "Sé’s\0".encode("cp1252")),
        chunk(b"ltxt", struct.pack("<II12x", 7, 4000) + b"Reel"),
        chunk(b"note", struct.pack("<I", 7) + "Мария\0".encode()),
    ]
    return chunk(b"cue ", struct.pack("<I", 2) + b"".join(points)) + chunk(b"LIST", b"adtl" + b"".join(texts))


def test_a_wav_gives_its_markers_and_regions_in_order(tmp_path):
    embedded = read_embedded(with_chunks(tmp_path / "a.wav", marker_chunks()))

    assert embedded.markers == (
        Marker(start=0.1, label="Sé’s"),
        Marker(start=0.5, end=0.75, label="Reel", note="Мария"),
    )
    assert embedded.details == Details(
        format="WAV", codec="pcm_s16le", rate=16000, depth=16, channels=1, has_markers=True
    )


def test_damaged_markers_never_keep_a_file_from_being_read(tmp_path):
    random, whole = np.random.default_rng(0), marker_chunks()
    for _ in range(40):
        damaged = bytearray(whole[: random.integers(10, len(whole))])
        damaged[random.integers(8, len(damaged))] = random.integers(256)
        assert read_embedded(with_chunks(tmp_path / "a.wav", bytes(damaged))).details.rate == 16000


def test_a_cue_sheet_is_found_in_a_flac_tag_and_in_an_ape_tag(tmp_path):
    flac = encode(tmp_path / "a.flac", tone(1), 16000, "flac", tags={"CUESHEET": SHEET})
    wavpack = encode(tmp_path / "a.wv", tone(1), 16000, "wavpack", tags={"Cuesheet": SHEET})

    for path in flac, wavpack:
        assert read_embedded(path).cue_sheet == SHEET.encode()
        assert identify_content(path).details.has_markers


def test_a_field_recorder_s_broadcast_header_is_read(shared):
    embedded = read_embedded(shared / "formats/wi_STE-000.wav")

    assert Details.from_json(embedded.details.to_json()) == Details(
        format="BWF",
        codec="pcm_s16le",
        rate=48000,
        depth=16,
        channels=2,
        originator="ZOOM Handy Recorder H4n",
        originated="2023-11-05 17:54:35",
        time_reference=(17 * 3600 + 54 * 60 + 35) * 48000,
        coding_history="A=PCM,F=48000,W=16,M=stereo,T=ZOOM Handy Recorder H4n",
        has_markers=True,
    )
    assert [marker.label for marker in embedded.markers] == ["01", "02", "03"]


def test_a_flac_cue_sheet_block_gives_a_region_for_each_track(shared):
    markers = read_embedded(shared / "formats/mg_silence-44-s.flac").markers

    assert [(marker.start, marker.label) for marker in markers] == [(0, ""), (1, ""), (2, "")]


def test_a_flac_track_starts_after_its_pregap(tmp_path):
    def track(first, number, *indexes):
        table = b"".join(struct.pack(">QB3x", *index) for index in indexes)
        return struct.pack(">QB26xB", first, number, len(indexes)) + table

    block = bytes(395) + b"\3" + track(0, 1, (0, 1)) + track(4000, 2, (0, 0), (4000, 1)) + track(16000, 255)
    data = write(tmp_path / "a.flac", tone(1)).read_bytes()
    (tmp_path / "a.flac").write_bytes(data[:42] + b"\5" + len(block).to_bytes(3, "big") + block + data[42:])

    assert read_embedded(tmp_path / "a.flac").markers == (Marker(start=0, end=0.25), Marker(start=0.5, end=1))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fl_22_12_bit_per_sample.flac", ("FLAC", 44100, 12, 2)),
        ("sp_1234Hz-le-1ch-10S-20bit-extra.wav", ("WAV", 1234, 20, 1)),
        ("sp_44100Hz-2ch-32bit-float-be.wav", ("WAV", 44100, 32, 2)),
        ("tt_vbr44stereo.mp3", ("MP3", 44100, None, 2)),
    ],
)
def test_the_depth_is_that_of_the_stored_samples(shared, name, expected):
    details = read_embedded(shared / "formats" / name).details

    assert (details.format, details.rate, details.depth, details.channels) == expected
