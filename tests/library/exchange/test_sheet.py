import os
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.collection import part_of, sung, write
from tests.library.exchange.helpers import (
    copy_as,
    decisions,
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
from vocalorg.errors import CancelledError, VocalorgError
from vocalorg.library import Control, State, exchange
from vocalorg.library.decisions import naming
from vocalorg.library.exchange import Scope


def test_a_sheet_has_a_row_for_each_part_and_singer(library, collection, out):
    duet, tape = collection.all_songs[:2]
    library.tag("Ann", duet)
    library.tag("Bob", duet, also=True)
    library.name(halved(library, tape)[1], "Ann")
    library.corrections.set_identifier(whole(library, duet).recording, "T/12")

    exchange.export(library, out / "names.csv")

    rows = rows_of(out / "names.csv")
    assert [(row["path"], row["singer"], row["state"], row["who"]) for row in rows[:4]] == [
        (str(duet), "Ann", "confirmed", "tester"),
        (str(duet), "Bob", "confirmed", "tester"),
        (str(tape), "", "", ""),
        (str(tape), "Ann", "confirmed", "tester"),
    ]
    assert (rows[0]["identifier"], rows[3]["start"], rows[3]["end"]) == ("T/12", "10.0", "20.0")
    assert rows[0]["singer_id"] == rows[3]["singer_id"] != rows[1]["singer_id"]
    assert (out / "names.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_awkward_names_stay_text_and_come_back_unchanged(library, other, collection, out):
    names = [
        "=1+1",
        "Ann;=1+1;",
        "-M-",
        "@home",
        "'=x",
        "'Til Tuesday",
        '"Big", Joe',
        "007",
        "#1",
        "Bjørk 美空",
        "Unknown",
    ]
    for name, song in zip(names, collection.all_songs):
        library.tag(name, song)
    exchange.export(library, out / "names.csv")

    take(other, out / "names.csv")

    assert not any(
        cell.startswith(tuple("=+-@")) for row in rows_of(out / "names.csv") for cell in row.values()
    )
    assert [other.singers_of(song) for song in collection.all_songs[: len(names)]] == [
        [name] for name in names
    ]


def test_states_namesakes_and_unnamed_voices_reach_another_library(library, other, collection, out):
    songs = collection.all_songs
    first, second = library.singers.create("Mary"), library.singers.create("Mary")
    library.tag(first, songs[0], collection.instrumental)
    library.tag(second, songs[1])
    library.reject(whole(library, songs[2]), first)
    library.clusters.move([part_of(library, songs[3])], to=None)
    library.corrections.set_identifier(whole(library, songs[0]).recording, "00123")
    with library.history.edit() as edit:
        naming.name(edit, [whole(library, songs[4])], first, State.ACCEPTED)
    exchange.export(library, out / "a.csv")

    take(other, out / "a.csv")

    exchange.export(other, out / "b.csv")
    assert rows_of(out / "b.csv") == rows_of(out / "a.csv")
    for either in (library, other):
        before = either.snapshot()
        assert not take(either, out / "a.csv").problems
        assert either.snapshot() is before


def test_suggestions_leave_only_on_request_and_never_return_as_names(library, other, collection, out):
    library.tag("Ann", *collection.songs(0)[:3])
    exchange.export(library, out / "plain.csv")
    exchange.export(library, out / "all.csv", scope=Scope(suggestions=True))

    take(other, out / "all.csv")

    assert {row["state"] for row in rows_of(out / "plain.csv")} == {"", "confirmed"}
    assert "suggested" in {row["state"] for row in rows_of(out / "all.csv")}
    assert len(decisions(other)) == 3


def test_a_preview_changes_nothing_and_an_import_is_one_undo_step(library, collection, out):
    path = sheet(out / "own.csv", *[(song.name, "Ann") for song in collection.songs(0)])
    before = library.snapshot()

    seen = exchange.preview(library, path)

    assert (seen.summary, seen.new_singers, library.snapshot()) == ("4 new.", ("Ann",), before)
    exchange.apply(library, seen)
    assert part_of(library, collection.songs(0)[0]).names[0].state is State.IMPORTED
    assert take(library, path).summary == "4 already in the library."
    assert library.history.undo() == "Import own.csv"
    assert (decisions(library), library.snapshot().singers) == ({}, {})


def test_a_cancelled_import_leaves_nothing(library, collection, out):
    seen = exchange.preview(library, sheet(out / "own.csv", (collection.all_songs[0], "Ann")))
    control = Control(lambda progress: progress.current == "Importing" and control.cancel())

    with pytest.raises(CancelledError):
        exchange.apply(library, seen, control=control)

    assert (decisions(library), library.snapshot().singers) == ({}, {})


def test_conflicts_are_listed_and_replaced_only_on_request(library, collection, out):
    named, refused, *_ = collection.all_songs
    library.tag("Ann", named)
    library.reject(whole(library, refused), library.snapshot().singer_called("Ann"))
    before = decisions(library)
    path = sheet(out / "own.csv", (named, "Bob"), (refused, "ANN"))

    kept = take(library, path)

    assert verdicts(kept) == ["conflict", "conflict"]
    assert kept.rows[0].detail.startswith("The library has Ann (tester, ")
    assert (decisions(library), kept.new_singers) == (before, ())
    assert verdicts(take(library, path, replace=True)) == ["replaced", "replaced"]
    assert (library.singers_of(named), library.singers_of(refused)) == (["Bob"], ["Ann"])
    library.history.undo()
    assert decisions(library) == before


def test_a_name_given_after_the_preview_is_not_replaced(library, collection, out):
    song = collection.all_songs[0]
    seen = exchange.preview(library, sheet(out / "own.csv", (song, "Bob")))
    library.tag("Ann", song)

    assert verdicts(exchange.apply(library, seen, replace=True)) == ["conflict"]
    assert library.singers_of(song) == ["Ann"]


def test_a_whole_tape_row_contradicts_no_part_and_a_timed_row_only_its_own(library, collection, out):
    tape = collection.all_songs[0]
    library.name(halved(library, tape), "Ann")
    rows = (tape, "Ann", "", ""), (tape, "Cat", "", ""), (tape, "Bob", "0:10", "0:20")

    done = take(library, sheet(out / "own.csv", *rows[1:], header="file,singer,start,end"), replace=True)

    assert verdicts(done) == ["new", "replaced"]
    assert spans(library, tape) == [(0, 10, ["Ann"]), (10, 20, ["Bob"])]
    assert (
        verdicts(take(library, sheet(out / "own.csv", *rows, header="file,singer,start,end")))
        == ["unchanged"] * 3
    )


def test_a_name_typed_over_another_in_our_sheet_is_not_taken_for_the_old_singer(
    library, other, collection, out
):
    first, second, *_ = collection.all_songs
    library.tag("Ann", first, second)
    exchange.export(library, out / "names.csv")
    edited(out / "names.csv", lambda rows: (rows[0].update(singer="Bob"), rows[2].update(singer="Cat")))

    for either in (library, other):
        take(either, out / "names.csv", replace=True)
        assert [either.singers_of(song) for song in collection.all_songs[:3]] == [["Bob"], ["Ann"], ["Cat"]]
    assert [part_of(other, song).names[0].who for song in (first, second)] == ["colleague", "tester"]


def test_a_file_is_found_however_a_person_writes_it(library, collection, out):
    songs = collection.all_songs
    songs[6] = renamed(library, songs[6], unicodedata.normalize("NFD", "Róisín.flac"))
    library.corrections.set_identifier(whole(library, songs[7]).recording, "CC 17")
    files = [songs[0], "SONG 02.FLAC", "song 03", r"box 1\song 04.flac", r"Z:\Tapes\Share\box 1\song 05.flac"]
    files += ["../share/box 1/song 06.flac", "Róisín.flac"]
    rows = [(file, "", f"S{n}") for n, file in enumerate(files)] + [("", "cc 17", "S7")]

    take(library, sheet(out / "own.csv", *rows, header="File name,Shelfmark,Performer"))

    assert [library.singers_of(song) for song in songs[:8]] == [[f"S{n}"] for n in range(8)]


def test_doubtful_rows_are_listed_and_never_guessed(library, collection, out):
    songs = collection.all_songs
    renamed(library, songs[6], songs[0].name)
    library.singers.create("Mary"), library.singers.create("Mary")
    rows = [
        ("ambiguous", songs[0].name, "Ann"),
        ("ambiguous", songs[1].name, "Mary"),
        ("ambiguous", r"Y:\box 1\song 03.flac", "Ann"),
        ("ambiguous", r"Z:\box 1\song 03.flac", "Bob"),
        ("unmatched", "box 9/song 04.flac", "Ann"),
        ("unmatched", r"Z:\another archive\box 1\song 04.flac", "Ann"),
        ("ambiguous", write(out / "song 05.flac", sung(0, 0)).name, "Ann"),
        ("unmatched", collection.broken, "Ann"),
        ("invalid", songs[1].name, "Doyle", "", "", "", "", "", "Mary"),
        ("invalid", songs[1].name, "Ann", "0:05", "3:00"),
        ("invalid", songs[1].name, "Ann", "soon", ""),
        ("invalid", songs[1].name, "Ann", "", "", "maybe"),
        ("invalid", "", "Ann"),
        ("ambiguous", songs[5].name, "Ann", "", "", "rejected"),
        ("ambiguous", songs[5].name, "ann"),
        ("skipped", songs[1].name, "Unknown"),
        ("skipped", songs[1].name, ""),
    ]

    done = take(
        library, sheet(out / "own.csv", *[row[1:] for row in rows], header="file,singer,start,end,state")
    )

    assert verdicts(done) == [row[0] for row in rows]
    assert all(row.detail for row in done.rows)
    assert decisions(library) == {}


def test_a_row_whose_folder_or_identifier_points_elsewhere_names_nothing(library, collection, out):
    songs = collection.all_songs
    for song, identifier in zip(songs[2:], ["T/3", "T/4"]):
        library.corrections.set_identifier(whole(library, song).recording, identifier)
    rows = [
        ("box 3", songs[0].name, "", "Ann"),
        ("box 1", songs[1].name, "", "Bob"),
        ("", songs[2].name, "T/4", "Cat"),
    ]

    done = take(library, sheet(out / "own.csv", *rows, header="Folder,File,Identifier,Singer"))

    assert verdicts(done) == ["unmatched", "new", "ambiguous"]
    assert [library.singers_of(song) for song in songs[:4]] == [[], ["Bob"], [], []]


def test_a_sheet_beside_its_own_audio_of_the_same_size_names_no_other(library, collection, out):
    added = write(collection.folder / "reel.wav", sung(0, 0)[:16000])
    library.add(added)
    write(out / "reel.wav", sung(1, 0)[:16000])

    done = take(library, sheet(out / "own.csv", ("reel.wav", "Ann"), ("REEL", "Bob")))

    assert (verdicts(done), decisions(library)) == (["ambiguous", "ambiguous"], {})


def test_identical_files_under_one_name_are_not_ambiguous(library, collection, out):
    song = collection.all_songs[0]
    twin = copy_as(library, song, collection.folder / "again" / song.name)

    take(library, sheet(out / "own.csv", (song.name, "Ann")))

    exchange.export(library, out / "names.csv")
    assert {row["path"] for row in rows_of(out / "names.csv") if row["singer"]} == {str(song), str(twin)}


def test_rows_follow_the_audio_and_not_the_path(library, other, collection, out):
    moved, overwritten, *_ = collection.all_songs
    library.tag("Ann", moved, overwritten)
    exchange.export(library, out / "names.csv")
    write(overwritten, sung(1, 100))

    moved = renamed(other, moved, "elsewhere.flac")
    take(other, out / "names.csv")

    assert (other.singers_of(moved), other.singers_of(overwritten)) == (["Ann"], [])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
def test_paths_with_line_breaks_and_foreign_bytes_survive(library, other, collection, out):
    song = renamed(library, collection.all_songs[0], os.fsdecode(b'caf\xe9 "1",\n=2.flac'))
    library.tag("Ann", song)
    other.add()
    exchange.export(library, out / "names.csv")

    take(other, edited(out / "names.csv", lambda rows: [row.pop("content_hash") for row in rows]))

    assert other.singers_of(song) == ["Ann"]


def test_a_persons_own_state_and_when_columns_are_not_ours(library, collection, out):
    song = collection.all_songs[0]

    take(
        library,
        sheet(out / "own.csv", (song, "Ann", "Kentucky", "1937-10-01"), header="file,singer,state,when"),
    )

    (name,) = part_of(library, song).names
    assert (name.state, name.when[:4] > "2000") == (State.IMPORTED, True)


def test_a_row_conflicts_with_a_narrower_decision_that_overruled_its_like(library, collection, out):
    tape, header = collection.all_songs[0], "file,singer,start,end,state"
    halved(library, tape)
    take(
        library, sheet(out / "a.csv", (tape, "Ann", "", "", "rejected"), (tape, "Ann", 0, 10), header=header)
    )

    done = take(library, sheet(out / "b.csv", (tape, "Ann", 0, 10, "rejected"), header=header))

    assert (verdicts(done), spans(library, tape)[0]) == (["conflict"], (0, 10, ["Ann"]))


ROWS = st.tuples(
    st.integers(0, 1),
    st.sampled_from(["Ann", "Bob", "Cat"]),
    st.sampled_from([("", ""), (0, 10), (10, 20), (2, 18), (3, 6), (0, 14)]),
    st.sampled_from(["imported", "rejected"]),
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ROWS, max_size=4), st.lists(ROWS, max_size=4), st.booleans())
def test_any_import_keeps_earlier_decisions_and_settles_at_once(
    library, collection, out, first, second, replace
):
    def written(rows):
        cells = [(collection.all_songs[song], name, *span, state) for song, name, span, state in rows]
        return sheet(out / "own.csv", *cells, header="file,singer,start,end,state")

    while library.history.undo():
        pass
    halved(library, collection.all_songs[0])
    take(library, written(first))
    before = decisions(library)

    take(library, written(second), replace=replace)

    after = decisions(library)
    assert replace or all(set(before[key]) <= set(after[key]) for key in before)
    take(library, written(second), replace=replace)
    assert decisions(library) == after


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "no header row"),
        ("a.csv", b"song 01.flac,Ann\n", "no column for the file and none for the singer"),
        ("a.csv", b"file,File,singer\n", "two columns"),
        ("a.csv", b"PK\x03\x04\x00\x00\x81\x00", "not text"),
        ("a.xlsx", b"PK", "cannot be read as a workbook"),
        ("absent.csv", None, "Cannot read"),
    ],
)
def test_what_is_no_sheet_gets_a_plain_reason(library, out, name, content, message):
    if content is not None:
        (out / name).write_bytes(content)

    with pytest.raises(VocalorgError, match=message):
        exchange.preview(library, out / name)


def test_a_short_sheet_in_utf_8_is_not_taken_for_windows_1252(library, collection, out):
    song = renamed(library, collection.all_songs[0], "reel 5.flac")

    take(library, sheet(out / "names.csv", ["reel 5", "Ü Ä"]))

    assert library.singers_of(song) == ["Ü Ä"]


def test_names_that_were_rubbed_out_of_our_sheet_are_not_imported(library, collection, out):
    kept, *wrong = collection.songs(0)
    library.tag("Ann", kept, *wrong)
    exchange.export(library, out / "names.csv")
    library.unname([whole(library, song) for song in wrong])

    def rub_out(rows):
        for row in rows:
            if row["path"] != str(kept):
                row["singer"] = ""

    take(library, edited(out / "names.csv", rub_out))

    assert [library.singers_of(song) for song in (kept, *wrong)] == [["Ann"], [], [], []]
