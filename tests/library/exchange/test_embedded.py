import struct

import pytest
import soundfile as sf

from tests.audio.sounds import encode
from tests.collection import sung, write
from tests.library.exchange.helpers import take
from tests.library.exchange.logs import log_rows, problems
from vocalorg.audio import SAMPLE_RATE
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.exchange.importing.stated_logs import stated_log


def chunk(name, data):
    return struct.pack("<4sI", name, len(data)) + data + bytes(len(data) % 2)


def mark(path, markers):
    """Add markers to a WAV file. Each is a start, a length that is 0 for a moment, and a label."""
    points = texts = b""
    for key, (start, length, label) in enumerate(markers, 1):
        points += struct.pack("<II4s8xI", key, 0, b"data", round(start * SAMPLE_RATE))
        texts += chunk(b"labl", struct.pack("<I", key) + label.encode() + b"\0")
        if length:
            texts += chunk(b"ltxt", struct.pack("<II12x", key, round(length * SAMPLE_RATE)))
    data = path.read_bytes() + chunk(b"cue ", struct.pack("<I", len(markers)) + points)
    data += chunk(b"LIST", b"adtl" + texts)
    path.write_bytes(data[:4] + struct.pack("<I", len(data) - 8) + data[8:])
    return path


def test_markers_and_regions_become_the_log(fresh, side):
    markers = [(0, 0, "Tone"), (5, 20, "Siúil a Rún"), (12, 0, "Dropout"), (27, 0, "Two"), (71, 0, "End")]
    wave = mark(write(side.parent / "marked.wav", sf.read(side)[0]), markers)
    fresh.add(wave)
    assert stated_log(fresh.snapshot(), fresh.snapshot().recording_at(wave)) == wave

    assert problems(take(fresh, wave)) == []

    assert log_rows(fresh, wave) == [
        (0, 5, "other", "Tone", "", []),
        (5, 25, "song", "Siúil a Rún", "0:12 Dropout", []),
        (27, 71, "song", "Two", "1:11 End", []),
    ]


def test_an_embedded_cue_sheet_is_about_its_own_file_whatever_it_names(fresh, side):
    sheet = 'PERFORMER "Éamonn"\nFILE "side.flac" WAVE\nTRACK 01 AUDIO\nTITLE "One"\nINDEX 01 00:02:00\n'
    album = encode(side.parent / "album.flac", sung(1, 1), SAMPLE_RATE, "flac", tags={"CUESHEET": sheet})
    fresh.add(album)

    take(fresh, album)

    assert log_rows(fresh, album) == [(2, 20, "song", "One", "", ["Éamonn"])]
    assert log_rows(fresh, side) == []


def test_an_embedded_cue_sheet_may_be_in_an_old_code_page(fresh, side):
    sheet = 'TRACK 01 AUDIO\nTITLE "XXXXXXXXX"\nINDEX 01 00:00:00\n'
    album = encode(side.parent / "old.flac", sung(1, 1, 4.0), SAMPLE_RATE, "flac", tags={"CUESHEET": sheet})
    album.write_bytes(album.read_bytes().replace(b"XXXXXXXXX", "Лучинушка".encode("cp1251")))
    fresh.add(album)

    assert [verdict for verdict, _ in problems(take(fresh, album))] == ["ambiguous"]
    take(fresh, album, encoding="cp1251")

    assert log_rows(fresh, album)[0][3] == "Лучинушка"


def test_a_file_with_nothing_in_it_points_to_the_sheet_beside_it(fresh, side):
    side.with_suffix(".cue").write_text('FILE "side.wav" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n')

    with pytest.raises(VocalorgError, match=r"holds no markers and no cue sheet. Import .*side.cue"):
        exchange.preview(fresh, side)


def test_the_markers_of_a_file_that_was_replaced_are_not_given_to_the_old_recording(fresh, side):
    wave = write(side.parent / "take.wav", sung(1, 1, 4.0))
    fresh.add(wave)
    mark(write(wave, sung(2, 1, 5.0)), [(1, 0, "One")])

    with pytest.raises(VocalorgError, match="now holds other audio"):
        exchange.preview(fresh, wave)
