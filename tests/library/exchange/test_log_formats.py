"""What holds for every format that carries a log."""

import pytest

from tests.collection import sung, write
from tests.half_track import half_track
from tests.library.exchange.helpers import decisions, take, tree, verdicts, whole
from tests.library.exchange.logs import LOGGED, log_rows, problems
from vocalorg.errors import VocalorgError
from vocalorg.library import Passage, exchange
from vocalorg.library.exchange import Scope
from vocalorg.library.exchange.importing.times import SLACK

STANDARDS = ["log.cue", "log.TextGrid", "log.xml"]
SHEETS = ["log.csv", "log.xlsx"]


@pytest.mark.parametrize("name", [*STANDARDS, *SHEETS, "log.json"])
def test_a_log_is_the_same_in_a_fresh_library(logged, fresh, side, out, name):
    exchange.export(logged, out / name)

    done = take(fresh, out / name)

    assert problems(done) == []
    # A sheet rounds its times, so one that is within `SLACK` of a part's comes back as the part's.
    slack = SLACK if name in SHEETS else 0
    for got, wanted in zip(*(log_rows(one, side, drafts=True) for one in (fresh, logged)), strict=True):
        assert (got[:2], got[2:]) == (pytest.approx(wanted[:2], abs=slack), wanted[2:])
    assert [row[2:] for row in log_rows(fresh, side)] == [row[2:] for row in LOGGED]
    for either in (logged, fresh):
        assert set(verdicts(take(either, out / name))) == {"unchanged"}


@pytest.mark.parametrize("name", STANDARDS)
def test_namesakes_and_unnamed_voices_stay_apart(logged, fresh, side, out, name):
    items = logged.log.items(logged.snapshot().recording_at(side))
    with logged.history.edit() as edit:
        singers = [edit.new_singer("Mary Doyle"), edit.new_singer(None)]
        edit.label = "Add singers"
    logged.log.set_singers(items[4], singers)
    exchange.export(logged, out / name)

    take(fresh, out / name)

    snapshot = fresh.snapshot()
    items = fresh.log.items(snapshot.recording_at(side))
    assert {snapshot.singers[key].name for key in items[4].singers} == {"Mary Doyle", None}
    assert [snapshot.singers[key].name for key in items[2].singers] == ["Mary Doyle"]
    assert not set(items[2].singers) & set(items[4].singers)


@pytest.mark.parametrize("name", STANDARDS)
def test_suggestions_go_out_only_on_request_and_never_come_back(library, other, collection, out, name):
    first, second, third, unnamed = collection.songs(0)
    library.tag("Ann Example", first, second, third)
    chosen = [whole(library, unnamed)]

    exchange.export(library, out / name, scope=Scope(chosen, suggestions=True))

    assert "Ann Example" in (out / name).read_text()
    assert set(verdicts(take(other, out / name))) == {"skipped"}
    assert decisions(other) == {}
    if name.endswith(".cue"):
        with pytest.raises(VocalorgError, match="Nothing has been logged"):
            exchange.export(library, out / name, scope=Scope(chosen))
    else:
        assert "Left out 1 item" in exchange.export(library, out / name, scope=Scope(chosen)).summary
        assert "Ann Example" not in (out / name).read_text()


@pytest.mark.parametrize(
    ("format", "target", "files"),
    [
        ("cue", "all.cue", ["all.cue"]),
        ("cue", "logs", ["logs/song 01.cue", "logs/song 02.cue"]),
        ("textgrid", "logs", ["logs/song 01.TextGrid", "logs/song 02.TextGrid"]),
        ("pbcore", "all.xml", ["all.xml"]),
    ],
)
def test_many_recordings_go_out_at_once(library, other, collection, out, format, target, files):
    songs = collection.all_songs[:2]
    for song, singer in zip(songs, ["Ann", "Bob"]):
        library.tag(singer, song)

    exchange.export(library, out / target, format)

    assert tree(out) == files
    for file in files:
        assert set(verdicts(take(library, out / file))) == {"unchanged"}
        take(other, out / file)
    assert [log_rows(other, song) for song in songs] == [log_rows(library, song) for song in songs]


@pytest.mark.parametrize("name", STANDARDS)
def test_a_log_is_not_given_to_other_audio_of_the_same_name(logged, library, collection, out, name):
    library.add(write(collection.folder / "side.flac", sung(1, 0), sung(2, 0), sung(0, 0), sung(1, 1)))
    exchange.export(logged, out / name)

    if name.endswith(".TextGrid"):
        with pytest.raises(VocalorgError, match="Say which recording"):
            take(library, out / name)
    else:
        assert set(verdicts(take(library, out / name))) == {"unmatched"}
    assert decisions(library) == {}


@pytest.mark.parametrize("name", STANDARDS)
def test_an_import_leaves_a_persons_items_unless_told_to_replace_them(logged, fresh, side, out, name):
    fresh.log.add(Passage(8, 20, whole(fresh, side).recording), title="Mine", singers=["Ann"])
    exchange.export(logged, out / name)

    take(fresh, out / name)
    assert log_rows(fresh, side)[2] == (8, 20, "song", "Mine", "", ["Ann"])

    take(fresh, out / name, replace=True)
    assert log_rows(fresh, side) == log_rows(logged, side)


def test_each_channel_of_a_half_track_tape_keeps_its_own_log(library, other, collection, out):
    def rows(either):
        items = either.log.items(either.snapshot().recording_at(tape))
        return [(item.programme, row) for item, row in zip(items, log_rows(either, tape, drafts=True))]

    tape = half_track(collection.folder / "tape.flac")
    for either in (library, other):
        either.add(tape)
    key = whole(library, tape).recording
    library.log.add(Passage(0, 28, key, programme=1), title="Left", singers=["Ann"])
    library.log.add(Passage(1, 30, key, programme=2), title="Right", note="Faint", singers=["Bea"])

    for name in STANDARDS:
        exchange.export(library, out / name)
        assert problems(take(other, out / name)) == []
        assert rows(other) == rows(library)
        other.history.undo()

    (out / "tape.cue").write_text('FILE "tape.flac" WAVE\nTRACK 01 AUDIO\nPERFORMER Ann\nINDEX 01 00:00:00')
    assert verdicts(take(other, out / "tape.cue")) == ["ambiguous"]


def test_one_singers_items_can_be_exported(logged, fresh, side, out):
    exchange.export(logged, out / "log.cue", scope=Scope(singer=logged.snapshot().known_singer("Mary Doyle")))

    take(fresh, out / "log.cue")

    assert log_rows(fresh, side) == [LOGGED[2]]
