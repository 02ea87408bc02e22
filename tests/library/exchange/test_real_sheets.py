"""Catalogues as archives keep them: workbooks, their own headings, shelf marks and several names."""

import zipfile
from datetime import time, timedelta

import pytest
import soundfile as sf
from openpyxl import Workbook, load_workbook

from tests.library.exchange.helpers import (
    edited,
    halved,
    renamed,
    rows_of,
    sheet,
    spans,
    take,
    verdicts,
    whole,
)
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange

HALVES = [(0, 10, ["Ann"]), (10, 20, ["Bo"])]


@pytest.fixture
def tape(library, collection):
    halved(library, collection.all_songs[0])
    return collection.all_songs[0]


def roles(preview):
    return {column.heading: column.role for column in preview.source.layout.columns}


@pytest.mark.parametrize(
    ("headings", "first", "second"),
    [
        ("Begin Time (s),End Time (s)", (0, 10), (10, 20)),
        ("Begin Time - msec,End Time - msec", (0, 10000), (10000, 20000)),
        ("From,To", ("0:00", "0:10"), ("0:10", "0:20")),
        ("Start,Duration", (0, 10), (10, 10)),
        ("StartTime", ("0:00",), ("0:10",)),
        ("Time", ("0:00 - 0:10",), ("0:10–0:20",)),
    ],
)
def test_times_are_read_under_the_headings_that_people_use(library, tape, out, headings, first, second):
    rows = (tape, "Bo", *second), (tape, "Ann", *first)

    done = take(library, sheet(out / "log.csv", *rows, header=f"File,Singer,{headings}"))

    assert (spans(library, tape), done.source.layout.remarks) == (HALVES, [])


@pytest.mark.parametrize("heading", ["Counter", "Start (samples)", ""])
def test_rows_wait_while_a_column_that_looks_like_times_has_no_role(library, tape, out, heading):
    path = sheet(
        out / "log.csv", (tape, "Ann", "0:00"), (tape, "Bo", "0:10"), header=f"File,Singer,{heading}"
    )
    heading = heading or "column 3"

    held = exchange.preview(library, path)
    ignored = exchange.preview(library, path, columns={"ignore": heading})
    take(library, path, columns={"start": heading})

    assert (verdicts(held), verdicts(ignored)) == (["ambiguous"] * 2, ["new"] * 2)
    assert held.source.layout.remarks == [f"“{heading}” looks like times, but is not read."]
    assert spans(library, tape) == HALVES


def test_a_place_or_a_year_is_no_time_and_an_unread_name_is_pointed_out(library, tape, out):
    path = sheet(out / "a.csv", (tape, "Ann", "Mayo", 1961, "Bo"), header="File,Singer,From,To,Informant")

    preview = exchange.preview(library, path)

    assert (verdicts(preview), list(roles(preview).values())[2:]) == (["new"], [None] * 3)
    assert preview.source.layout.remarks == ["“Informant” may hold singers' names, but is not read."]


def test_unknown_headings_are_offered_and_can_be_given_roles(library, tape, out):
    path = sheet(
        out / "a.csv", ("Item", "Voice", "Place"), (tape.name, "Ann", "Mayo"), header="The catalogue"
    )

    with pytest.raises(exchange.ColumnsNeededError) as refusal:
        exchange.preview(library, path)
    with pytest.raises(VocalorgError, match="no column called “Itme”"):
        exchange.preview(library, path, columns={"file": "Itme", "singer": "Voice"})
    take(library, path, columns={"file": "item", "singer": "Voice"})

    assert [column.heading for column in refusal.value.layout.columns] == ["Item", "Voice", "Place"]
    assert library.singers_of(tape) == ["Ann"]


@pytest.mark.parametrize(("heading", "box"), [("Box", "{}"), ("Box", "BOX{}"), ("Path", r"Z:\share\box {}")])
def test_a_column_of_folders_chooses_between_namesakes(library, collection, out, heading, box):
    first, lone = collection.all_songs[:2]
    second = renamed(library, collection.all_songs[6], first.name)
    rows = (box.format(2), first.name, "Ann"), (box.format(3), lone.name, "Bo")

    done = take(library, sheet(out / "a.csv", *rows, header=f"{heading},File,Singer"))

    assert verdicts(done) == ["new", "unmatched"]
    assert [library.singers_of(song) for song in (first, second, lone)] == [[], ["Ann"], []]


def test_a_shelf_mark_finds_its_recording_by_file_name_or_identifier(library, collection, out):
    names = ["CSA_T011_A.flac", "csa-t012-a.flac", "T1_11.flac", "T2.flac"]
    songs = [renamed(library, song, name) for song, name in zip(collection.all_songs, names)]
    sf.write(songs[0].with_suffix(".mp3"), *sf.read(songs[0]))
    library.add()
    for song, identifier in zip(collection.all_songs[6:], ["CSA T013/A", "T2"]):
        library.corrections.set_identifier(whole(library, song).recording, identifier)
    marks = ["CSA/T011/A", "csa-t012-a.flac", "csa.t013.a", "T11/1", "T2"]

    done = take(library, sheet(out / "a.csv", *[(mark, "Ann") for mark in marks], header="Shelf mark,Singer"))

    assert verdicts(done) == ["new", "new", "new", "unmatched", "ambiguous"]
    assert library.singers_of(songs[0].with_suffix(".mp3")) == ["Ann"]


def test_several_names_and_singer_columns_make_a_duet_and_a_doubt_waits(library, collection, out):
    songs = collection.all_songs
    rows = [(songs[0], "Mary Doyle; Bo", ""), (songs[1], "Doyle, Mary", "Cy"), (songs[2], "Bo & Cy", "")]
    path = sheet(out / "a.csv", *rows, header="File,Singer 1,Singer 2")

    (question,) = exchange.preview(library, path).questions
    take(library, path, answers={question.written: question.choices[0]})

    names = [["Mary Doyle", "Bo"], ["Mary Doyle", "Cy"], ["Bo", "Cy"]]
    assert [library.singers_of(song) for song in songs[:3]] == names


def test_half_a_name_or_a_remark_on_the_singer_is_not_taken_for_a_singer(library, tape, out):
    halves = sheet(out / "a.csv", (tape, "Mary", "Doyle"), header="File,Singer (first name),Singer (surname)")
    with pytest.raises(exchange.ColumnsNeededError):
        exchange.preview(library, halves)

    take(library, sheet(out / "b.csv", (tape, "old", "Ann"), header="File,Singer (age),Singer"))

    assert library.singers_of(tape) == ["Ann"]


def test_rows_that_disagree_about_two_copies_wait_unless_one_was_typed_over(library, collection, out):
    master = collection.all_songs[0]
    copy = master.with_name("song 01 for the web.mp3")
    sf.write(copy, *sf.read(master))
    library.add()

    assert verdicts(take(library, sheet(out / "a.csv", (master, "Ann"), (copy, "Bo")))) == ["ambiguous"] * 2
    library.tag("Ann", master)
    exchange.export(library, out / "ours.csv")
    edited(out / "ours.csv", lambda rows: rows[0].update(singer="Bo"))
    for _ in range(2):
        take(library, out / "ours.csv", replace=True)
        assert (library.singers_of(master), library.singers_of(copy)) == (["Bo"], ["Bo"])


def test_our_workbook_keeps_text_as_text_and_comes_back(library, other, collection, out):
    names = ["=1+1", "007", "DEC-12", "Ann; Bo", "_x0041_", "http://example.org"]
    for name, song in zip(names, collection.all_songs):
        library.tag(name, song)
    exchange.export(library, out / "names.xlsx")
    exchange.export(library, out / "a.csv")

    done = take(other, out / "names.xlsx")

    exchange.export(other, out / "b.csv")
    rows = rows_of(out / "a.csv")
    assert (rows_of(out / "b.csv"), done.source.layout.remarks) == (rows, [])
    assert rows[0]["relative_path"] == "box 1/song 01.flac" and rows[0]["times"].endswith("–0:20")
    cell = load_workbook(out / "names.xlsx").active["F2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    ("shown_as", "ten_seconds"),
    [("h:mm", time(0, 10)), ("h:mm:ss", time(0, 0, 10)), ("[mm]:ss", timedelta(seconds=10)), ("0.0", 10)],
)
def test_a_workbook_is_read_as_it_looks(library, tape, out, shown_as, ten_seconds):
    workbook = Workbook()
    workbook.active.append(["About this catalogue"])
    log = workbook.create_sheet("Log")
    for row in [["Box 1"], [], ["File", "Singer", "Start"], [tape.name, "Ann", 0], [None, "Bo", ten_seconds]]:
        log.append(row)
    log.merge_cells("A4:A5")
    log["C5"].number_format = shown_as
    workbook.save(out / "a.xlsx")

    done = take(library, out / "a.xlsx")

    assert (spans(library, tape), [row.line for row in done.rows]) == (HALVES, [4, 5])
    assert done.source.layout.remarks == ["Only the sheet “Log” is read, and not “Sheet”."]
    with pytest.raises(exchange.ColumnsNeededError):
        exchange.preview(library, out / "a.xlsx", sheet="sheet")


def test_a_failed_formula_is_not_taken_for_an_empty_cell(library, tape, out):
    workbook = Workbook()
    for row in [["File", "Singer", "Start"], [tape.name, "Ann", "#REF!"], [tape.name, "#VALUE!", 10]]:
        workbook.active.append(row)
    workbook.save(out / "a.xlsx")

    assert verdicts(exchange.preview(library, out / "a.xlsx")) == ["invalid", "skipped"]


def test_an_opendocument_sheet_is_read(library, tape, out):
    def text(value):
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    def clock(seconds):
        return f'<table:table-cell office:value-type="time" office:time-value="PT00H00M{seconds:02}S"/>'

    rows = [text("File") + text("Singer") + text("From")]
    rows += [text(tape.name) + text(name) + clock(start) for name, start in [("Ann", 0), ("Bo", 10)]]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(out / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<x><table:table table:name="Log">{body}</table:table></x>')

    take(library, out / "a.ods")

    assert spans(library, tape) == HALVES
