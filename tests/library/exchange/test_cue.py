import shutil

import pylibcue
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.collection import sung, write
from tests.library.exchange.helpers import decisions, take, verdicts
from tests.library.exchange.logs import log_rows, problems
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.exchange.formats.cue_syntax import cue_seconds, cue_time, field_lines, parse_cue
from vocalorg.library.exchange.importing.stated_logs import stated_log

SHEET = """REM GENRE Folk
PERFORMER "Máire Ní Dhúill"
TITLE "Tape 12"
FILE "side.flac" WAVE
  TRACK 01 AUDIO
    TITLE "Siúil a Rún"
    INDEX 00 00:00:00
    INDEX 01 00:05:00
  TRACK 02 AUDIO
    TITLE "The "Wild" Rover"
    PERFORMER "Tom Lenihan"
    INDEX 00 00:25:00
    INDEX 01 00:27:30
    INDEX 02 00:30:00
  TRACK 03 AUDIO
    PERFORMER "Unknown Artist"
    PREGAP 00:02:00
    INDEX 01 00:49:00
"""
EXPECTED = [
    (5, 25, "song", "Siúil a Rún", "", ["Máire Ní Dhúill"]),
    (27.4, 49, "song", 'The "Wild" Rover', "", ["Tom Lenihan"]),
    (49, 71, "song", "", "", []),
]


def cue(folder, text=SHEET, name="side.cue", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def test_libcue_reads_an_export(logged, out):
    exchange.export(logged, out / "log.cue")

    tracks = list(pylibcue.parse_file(out / "log.cue"))

    assert {track.filename for track in tracks} == {"side.flac"}
    assert [track.start for track in tracks] == [(0, 0, 0), (0, 3, 39), (0, 5, 0), (0, 27, 1), (0, 49, 0)]
    assert tracks[2].length == (0, 19, 39)
    assert tracks[2].cdtext.title == "The 'Wild' Rover / <b>100%41</b> & Ó Súilleabháin's item [2]"
    assert [track.cdtext.performer for track in tracks[2:]] == [
        "Mary Doyle",
        "Simon & Garfunkel; title",
        None,
    ]


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("", "", "utf-8-sig"),
        ("\n", "\r\n", "cp1252"),
        ("\n", "\r", "utf-16"),
        ("side.flac", "side.wav", "utf-8"),
        ('"side.flac" WAVE', "SIDE.FLAC wave", "utf-8"),
        ("side.flac", r"C:\Rips\side.wav", "utf-8"),
        ("side.flac", "CDImage.ape", "utf-8"),
        ("    INDEX ", "\tindex\t", "utf-8"),
        ('"Siúil a Rún"', "Siúil a Rún", "utf-8"),
        ("00:27:30", "0:27.4", "utf-8"),
        ("    PREGAP", '    REM PERFORMER "Bob"\n    PREGAP', "utf-8"),
    ],
)
def test_a_cue_sheet_reads_the_same_however_it_was_saved(fresh, side, old, new, encoding):
    done = take(fresh, cue(side.parent, SHEET.replace(old, new), encoding=encoding))

    assert problems(done) == []
    assert log_rows(fresh, side) == EXPECTED


def test_a_sheet_in_another_code_page_waits_for_its_encoding(fresh, side):
    text = 'FILE "side.wav" WAVE\nTRACK 1 AUDIO\nTITLE "Ой да не вечер"\nPERFORMER "Ян"\nINDEX 01 00:05:00\n'
    path = cue(side.parent, text, encoding="cp1251")

    assert verdicts(take(fresh, path)) == ["ambiguous"]
    take(fresh, path, encoding="cp1251")

    assert log_rows(fresh, side) == [(5, 71, "song", "Ой да не вечер", "", ["Ян"])]


def test_several_files_may_have_a_tracks_gap_in_the_one_before(library, collection):
    first, second = collection.all_songs[:2]
    text = (
        f'FILE "{first.stem}.wav" WAVE\nTRACK 01 AUDIO\nTITLE "One"\nINDEX 01 00:00:00\n'
        'TRACK 02 AUDIO\nTITLE "Two"\nPERFORMER "Bob"\nINDEX 00 00:18:00\n'
        f'FILE "{second.stem}.wav" WAVE\nINDEX 01 00:00:00\n'
        'FILE "lost.wav" WAVE\nTRACK 03 AUDIO\nINDEX 01 00:00:00\n'
    )

    done = take(library, cue(first.parent, text, "album.cue"))

    assert [row.file for row in done.problems] == ["lost.wav"]
    assert log_rows(library, first) == [(0, 18, "song", "One", "", [])]
    assert log_rows(library, second) == [(0, 20, "song", "Two", "", ["Bob"])]


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [("side.flac", "another tape.wav", "ambiguous"), ("00:49:00", "12:00:00", "unmatched")],
)
def test_a_sheet_that_seems_to_be_about_other_audio_is_not_imported(fresh, side, old, new, verdict):
    path = cue(side.parent, SHEET.replace(old, new))

    assert set(verdicts(take(fresh, path))) == {verdict}
    assert decisions(fresh) == {}
    assert stated_log(fresh.snapshot(), fresh.snapshot().recording_at(side)) is None

    take(fresh, path, recording=fresh.snapshot().recording_at(side))
    assert log_rows(fresh, side)[0] == EXPECTED[0]


def test_the_file_that_a_sheet_names_is_not_taken_for_its_namesake(fresh, side, out):
    write(side.with_suffix(".wav"), sung(1, 1))
    named = cue(side.parent, SHEET.replace("side.flac", "side.wav"))
    either = cue(side.parent, SHEET.replace("side.flac", "side.ape"), "either.cue")

    assert set(verdicts(take(fresh, named))) == {"unmatched"}
    assert set(verdicts(take(fresh, either))) == {"ambiguous"}
    assert decisions(fresh) == {}


def test_a_sheet_that_is_kept_elsewhere_finds_its_only_namesake(fresh, side, out):
    path = cue(out, SHEET.replace("side.flac", "side.wav"))
    assert problems(exchange.preview(fresh, path)) == []

    fresh.add(write(side.parent / "box 2" / "side.flac", sung(1, 1)))

    assert set(verdicts(exchange.preview(fresh, path))) == {"ambiguous"}


def test_a_doubtful_performer_is_a_question_and_the_title_is_still_taken(fresh, side):
    path = cue(side.parent, SHEET.replace("Tom Lenihan", "Tom & Ann"))

    assert [question.written for question in take(fresh, path).questions] == ["Tom & Ann"]
    take(fresh, path, answers={"Tom & Ann": "Tom; Ann"})

    assert log_rows(fresh, side)[1][3:] == ('The "Wild" Rover', "", ["Ann", "Tom"])


def test_what_was_typed_over_in_an_export_wins_over_its_remarks(logged, fresh, side, out):
    exchange.export(logged, path := out / "log.cue")
    text = path.read_text("utf-8-sig").replace("Simon & Garfunkel; title", "Bob")
    cue(out, text.replace("TITLE \"The 'Wild'", 'TITLE "The Tame'), path.name)

    take(fresh, path)

    assert log_rows(fresh, side)[2][3].startswith("The Tame Rover")
    assert log_rows(fresh, side)[3][5] == ["Bob"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("00:27:30", "00:27:80", "line 13: “00:27:80” is not a time"),
        ("00:49:00", "00:09:00", "line 18: 00:09:00 is earlier"),
        ("    INDEX 01 00:49:00\n", "", "line 15: this track has no start"),
        ("TRACK 02", "TRAK 02", "line 10: this track already has a TITLE"),
        (SHEET, "Dear Sir,", "not a cue sheet"),
    ],
)
def test_a_fault_is_refused_with_its_line(old, new, message):
    with pytest.raises(VocalorgError, match=message):
        parse_cue(SHEET.replace(old, new), "side.cue")


def test_a_sheet_beside_a_recording_is_offered_until_it_has_a_log(fresh, side, out):
    def offered():
        return stated_log(fresh.snapshot(), fresh.snapshot().recording_at(side))

    cue(side.parent, SHEET.replace("side.flac", "other.flac"), "another.cue")
    assert offered() is None
    path = shutil.move(cue(out, name="Tape 12.CUE"), side.parent / "Tape 12.CUE")
    assert offered() == path

    take(fresh, path)

    assert offered() is None


@given(st.text(st.characters(codec="utf-8")).map(lambda text: f"a{text}z"))
def test_any_title_comes_back_from_a_cue_sheet(title):
    lines = ["TRACK 01 AUDIO", *field_lines("TITLE", title), "INDEX 01 00:00:00"]

    assert all(line.count('"') in (0, 2) and len(line.splitlines()) == 1 for line in lines)
    assert parse_cue("\n".join(lines), "").files[0].tracks[0].fields.last("TITLE") == title


@given(st.floats(0, 86_400))
def test_a_time_comes_back_within_half_a_frame(time):
    assert cue_seconds(cue_time(time)) == pytest.approx(time, abs=1 / 149)
