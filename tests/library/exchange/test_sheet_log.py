"""Titles, notes and kinds in sheets and playlists."""

import csv

import pytest

from tests.library.exchange.helpers import take, verdicts
from tests.library.exchange.logs import LOGGED, log_rows, problems
from vocalorg.library import exchange
from vocalorg.library.exchange.importing.times import SLACK


def sheet(path, *rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path


@pytest.mark.parametrize("name", ["log.csv", "log.xlsx"])
def test_a_log_is_the_same_after_a_sheet_has_carried_it(logged, fresh, side, out, name):
    exchange.export(logged, out / name)

    assert problems(take(fresh, out / name)) == []

    for ours, theirs in zip(
        log_rows(logged, side, drafts=True), log_rows(fresh, side, drafts=True), strict=True
    ):
        assert (theirs[:2], theirs[2:]) == (pytest.approx(ours[:2], abs=SLACK), ours[2:])
    for either in (logged, fresh):
        assert set(verdicts(take(either, out / name))) <= {"unchanged", "skipped"}


def test_a_title_that_is_typed_over_in_one_row_of_a_duet_is_a_conflict_to_accept(logged, side, out):
    logged.log.describe(logged.log.items(logged.snapshot().recording_at(side))[3], title="Old title")
    exchange.export(logged, out / "log.csv")
    (out / "log.csv").write_bytes((out / "log.csv").read_bytes().replace(b"Old title", b"New title", 1))

    assert [verdict for verdict, _ in problems(take(logged, out / "log.csv"))] == ["conflict"]
    take(logged, out / "log.csv", replace=True)

    assert log_rows(logged, side)[3] == (*LOGGED[3][:3], "New title", *LOGGED[3][4:])


def test_a_catalogue_with_times_becomes_the_log_and_a_genre_is_no_kind(fresh, side, out):
    take(
        fresh,
        sheet(
            out / "old.csv",
            ["File", "Start", "End", "Singer", "Song title", "Kind", "Comments"],
            [side.name, "0:05", "0:25", "Ann", "The Lark", "ballad", "first voice"],
            [side.name, "0:05", "0:25", "Bob", "The Lark", "ballad", "second voice"],
            [side.name, "0:27", "0:47", "", "Untitled air", "", ""],
        ),
    )

    assert log_rows(fresh, side) == [
        (5, 25, "song", "The Lark", "first voice\nsecond voice", ["Ann", "Bob"]),
        (27, 47, "song", "Untitled air", "", []),
    ]


def test_a_title_without_times_is_for_a_song_but_not_for_a_tape(library, collection, out):
    song, tape = collection.songs(0)[0], collection.tape(0, 1)
    library.add(tape)
    rows = [["file", "singer", "title"], [song, "Ann", "The Lark"], [tape, "Ann", "One of them"]]

    done = take(library, sheet(out / "old.csv", *rows))

    assert log_rows(library, song) == [(0, 20, "song", "The Lark", "", ["Ann"])]
    assert (log_rows(library, tape), library.singers_of(tape)) == ([], ["Ann"])
    assert "Give this one's times" in done.rows[-1].detail


def test_rows_that_overlap_give_their_names_but_no_items(fresh, side, out):
    rows = [
        ["file", "start", "end", "singer", "title"],
        [side, 5, 30, "Ann", "A"],
        [side, 25, 47, "Bob", "B"],
    ]

    done = take(fresh, sheet(out / "old.csv", *rows))

    assert [verdict for verdict, _ in problems(done)] == ["ambiguous"] * 2
    assert sorted(fresh.singers_of(side)) == ["Ann", "Bob"]
    assert not any(row[3] for row in log_rows(fresh, side))


def test_a_playlist_has_each_items_title_and_note(logged, out):
    exchange.export(logged, out / "side.m3u8")

    lines = (out / "side.m3u8").read_text("utf-8").splitlines()

    place = lines.index(f"#EXTINF:20,Mary Doyle - {LOGGED[2][3]}")
    assert lines[place - 1] == "# Note: " + LOGGED[2][4].replace("\n", " ")
    assert lines[place + 1] == "#EXTVLCOPT:start-time=5.00"
