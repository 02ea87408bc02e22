"""Two people work on one collection, and exchange dumps."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.collection import part_of
from tests.library.decisions.test_copies import copy_of
from tests.library.exchange.helpers import decisions, halved, passage, said_in, spans, take, whole
from vocalorg import Library
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.decisions import edit
from vocalorg.library.model.log import ItemKind
from vocalorg.timeline import SegmentKind


@pytest.fixture
def send(out):
    """Merge one library into another, settling every conflict for `side` if one is given."""

    def send(source, target, side=None):
        exchange.export(source, out / "sent.json", overwrite=True)
        seen = exchange.preview(target, out / "sent.json")
        return exchange.apply(target, seen, choices={row.key: side for row in seen.rows if row.key and side})

    return send


@pytest.fixture
def songs(collection):
    return collection.all_songs


@pytest.fixture
def tape(library, other, collection, send):
    """A recording that both libraries have in three parts with one voice."""
    path = collection.tape(0, 0, 0)
    for each in (library, other):
        each.add(path)
    for start in (20.5, 44.5):
        library.log.add(passage(library, path, start, start + 3), kind=ItemKind.SPEECH)
    send(library, other)
    assert [part.voice_number for part in library.snapshot().recording_at(path).parts] == [0, 0, 0]
    return path


@pytest.fixture
def shared_name(library, other, songs, send):
    """Both libraries have Mary, accepted unheard, on the first two songs."""
    library.name([whole(library, song) for song in songs[:2]], "Mary", heard=False)
    send(library, other)


def singer(library, name):
    return library.snapshot().known_singer(name)


def item(library, path):
    return library.log.items(library.snapshot().recording_at(path))[0]


def states(library, path):
    return [name.value for name in part_of(library, path).names]


CHANGES = {
    "confirm": lambda it, song: it.tag("Mary", song),
    "rename a part": lambda it, song: it.tag("Ann", song),
    "clear": lambda it, song: it.unname(whole(it, song)),
    "reject": lambda it, song: it.reject(whole(it, song), singer(it, "Mary")),
    "rename a singer": lambda it, song: it.singers.rename(singer(it, "Mary"), "Máire"),
    "merge": lambda it, song: it.singers.merge(singer(it, "Mary"), into=it.singers.create("Molly")),
    "notes": lambda it, song: it.singers.set_notes(singer(it, "Mary"), "From Clare"),
    "spellings": lambda it, song: it.singers.set_spellings(singer(it, "Mary"), ["May"]),
    "authority": lambda it, song: it.singers.set_authority(singer(it, "Mary"), "viaf:1"),
    "log": lambda it, song: it.log.describe(item(it, song), title="The Lark", note="Faint"),
}


def test_what_one_side_does_and_undoes_comes_across_whatever_the_clocks_say(
    library, other, songs, send, shared_name, out, monkeypatch
):
    monkeypatch.setattr(edit, "now", lambda: "1999-01-01T00:00:00+00:00")
    exchange.export(library, out / "stale.json")
    before = said_in(library)
    for name, change in CHANGES.items():
        change(other, songs[0])
        changed = said_in(other)
        assert (send(library, other).problems, said_in(other)) == ((), changed), name
        assert (send(other, library).problems, said_in(library)) == ((), changed), name
        assert not exchange.preview(library, out / "stale.json").has_news, name

        other.history.undo_back_to(other.history.actions()[1 if name == "merge" else 0])

        assert (send(other, library).problems, said_in(library)) == ((), before), name


def test_a_change_that_was_undone_before_anybody_saw_it_is_no_conflict(
    library, other, songs, send, shared_name
):
    library.tag("Ann", songs[0])
    library.history.undo()
    other.unname(whole(other, songs[0]))

    assert (send(other, library).problems, library.singers_of(songs[0])) == ((), [])


@pytest.mark.parametrize("side", ["library", "file"])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (CHANGES["rename a part"], lambda it, song: it.tag("Bea", song)),
        (CHANGES["confirm"], CHANGES["clear"]),
        (CHANGES["reject"], CHANGES["confirm"]),
        (CHANGES["rename a singer"], lambda it, song: it.singers.rename(singer(it, "Mary"), "May")),
        (CHANGES["merge"], CHANGES["notes"]),
        (CHANGES["log"], lambda it, song: it.log.describe(item(it, song), title="The Wren")),
    ],
)
def test_what_both_changed_is_one_conflict_and_the_choice_travels(
    library, other, songs, send, shared_name, ours, theirs, side
):
    ours(library, songs[0])
    theirs(other, songs[0])

    (conflict,) = send(other, library).problems
    assert "(colleague, 20" in conflict.says and "(tester, 20" in conflict.detail
    assert conflict.passage.recording == whole(library, songs[0]).recording
    assert send(other, library).problems == (conflict,)
    chosen = (library if side == "library" else other).singers_of(songs[0])

    send(other, library, side)

    assert (send(other, library).problems, send(library, other).problems) == ((), ())
    assert (said_in(library), library.singers_of(songs[0])) == (said_in(other), chosen)


def test_opposite_choices_are_asked_again_and_lose_neither_name(library, other, songs, send, out):
    library.tag("Ann", songs[0])
    other.tag("Bea", songs[0])
    exchange.export(library, out / "ours.json")
    send(other, library, "library")
    seen = exchange.preview(other, out / "ours.json")
    exchange.apply(other, seen, choices={seen.rows[0].key: "library"})

    assert [row.verdict for row in send(other, library).problems] == ["conflict"]
    assert (library.singers_of(songs[0]), other.singers_of(songs[0])) == (["Ann"], ["Bea"])


def test_a_choice_for_a_conflict_that_is_not_there_imports_nothing(library, other, songs, out):
    other.tag("Bea", songs[0])
    exchange.export(other, out / "theirs.json")

    with pytest.raises(VocalorgError, match="no conflict “abc”"):
        exchange.apply(library, exchange.preview(library, out / "theirs.json"), choices={"abc": "file"})
    assert decisions(library) == {}


def test_two_people_who_type_one_name_mean_one_singer_and_the_surer_word_holds(library, other, songs, send):
    library.name(whole(library, songs[0]), "Mary Doyle", heard=False)
    other.tag("Doyle, Mary", songs[0], songs[1])

    assert send(other, library).problems == ()
    other.singers.set_notes(singer(other, "Mary Doyle"), "From Clare")

    assert (send(other, library).problems, send(library, other).problems) == ((), ())
    assert [(s.name, s.notes) for s in library.snapshot().singers.values()] == [("Mary Doyle", "From Clare")]
    assert (states(library, songs[0]), said_in(library)) == (["confirmed"], said_in(other))


def test_each_may_change_another_part_under_one_name_for_the_whole_tape(library, other, tape, send):
    library.tag("Mary", tape)
    send(library, other)
    library.name(library.snapshot().recording_at(tape).parts[0], "Ann")
    other.unname(other.snapshot().recording_at(tape).parts[1])

    assert (send(other, library).problems, send(library, other).problems) == ((), ())
    assert [names for *_, names in spans(library, tape)] == [["Ann"], [], ["Mary"]]
    assert said_in(library) == said_in(other)


def test_a_whole_tapes_name_that_loses_one_part_keeps_the_others(library, other, tape, send):
    library.name(library.snapshot().recording_at(tape).parts[1], "Ann")
    other.tag("Mary", tape)

    send(other, library, "library")

    assert [names for *_, names in spans(library, tape)] == [["Mary"], ["Ann"], ["Mary"]]
    assert (send(library, other).problems, said_in(other)) == ((), said_in(library))


def test_a_name_given_meanwhile_follows_a_merge_of_singers_and_its_undoing(
    library, other, songs, send, shared_name
):
    CHANGES["merge"](library, None)
    other.tag("Mary", songs[2])

    assert (send(library, other).problems, other.singers_of(songs[2])) == ((), ["Molly"])
    library.history.undo()
    assert (send(library, other).problems, other.singers_of(songs[2])) == ((), ["Mary"])


def test_naming_a_voice_confirms_no_part_that_a_colleague_gave_it(library, other, songs, send):
    library.clusters.move([part_of(library, songs[0])], to=None)
    send(library, other)
    other.name(part_of(other, songs[1]), *other.snapshot().singers.values())
    library.singers.rename(*library.snapshot().singers.values(), "Mary")

    send(other, library)

    assert (library.singers_of(songs[1]), states(library, songs[1])) == (["Mary"], ["accepted"])


def test_undoing_an_import_withdraws_nothing_from_the_colleague(library, other, songs, send, shared_name):
    other.tag("Bea", songs[0])
    before, hers = said_in(library), said_in(other)
    send(other, library)

    library.history.undo()

    assert (said_in(library), send(library, other).has_news) == (before, False)
    send(other, library)
    assert said_in(library) == hers


def test_a_forgotten_singer_comes_back_only_when_asked_for(library, other, songs, send, shared_name, out):
    other.log.describe(item(other, songs[3]), note="Learnt from Mary.")
    other.tag("Mary", songs[2])
    library.forget(singer(library, "Mary"))
    exchange.export(other, out / "theirs.json")

    done = take(library, out / "theirs.json", replace=True)

    assert [row.verdict for row in done.problems] == ["forgotten"]
    assert b"Mary" not in (library.folder / "catalogue.sqlite").read_bytes()
    assert (send(library, other).problems, other.singers_of(songs[0])) == ((), ["Mary"])
    assert item(other, songs[3]).note == "Learnt from Mary."
    send(other, library, "file")
    assert [library.singers_of(song) for song in songs[:3]] == [["Mary"]] * 3


def test_a_forgotten_recording_is_held_back(library, other, songs, send, shared_name):
    recording = library.snapshot().recording_at(songs[0])
    library.forget([recording])

    assert [row.verdict for row in send(other, library).problems] == ["forgotten"]
    assert recording.content_hash not in library.snapshot().recordings_by_hash


def test_names_on_two_copies_conflict_and_an_overruled_one_survives_a_rebuild(
    library, other, collection, songs, send, out
):
    copy = copy_of(songs[0], collection.folder / "copy.flac", before=3)
    for each in (library, other):
        each.add(copy)
    library.tag("Ann", songs[0])
    other.tag("Bea", copy)
    assert [row.verdict for row in send(other, library).problems] == ["conflict"]
    library.tag("Cy", copy)

    with Library(out / "rebuilt") as rebuilt:
        send(library, rebuilt)
        rebuilt.add(songs[0], copy)
        assert rebuilt.singers_of(songs[0]) == ["Cy"]
        rebuilt.corrections.not_a_copy(whole(rebuilt, copy).recording)
        assert (rebuilt.singers_of(songs[0]), rebuilt.singers_of(copy)) == (["Ann"], ["Cy"])


def test_marks_keep_their_order_when_a_conflict_is_settled_later(library, other, songs, send):
    halved(library, songs[0])
    send(library, other)
    library.corrections.mark(passage(library, songs[0], 1, 3), SegmentKind.NON_VOCAL)
    other.corrections.mark(passage(other, songs[0], 2, 8), SegmentKind.SPEECH)
    other.corrections.mark(passage(other, songs[0], 5, 7), SegmentKind.VOCAL)

    send(other, library)
    send(other, library, "file")

    assert decisions(library) == decisions(other)


def test_a_later_mark_on_a_copy_lies_on_top_though_its_clock_is_behind(
    library, collection, songs, monkeypatch
):
    copy = copy_of(songs[0], collection.folder / "copy.flac")
    library.add(copy)
    library.corrections.mark(passage(library, songs[0], 2, 5), SegmentKind.SPEECH)
    monkeypatch.setattr(edit, "now", lambda: "1999-01-01T00:00:00+00:00")

    library.corrections.mark(passage(library, copy, 2, 5), SegmentKind.VOCAL)

    assert [d.value for d in library.snapshot().recording_at(songs[0]).decisions] == ["speech", "vocal"]


def as_version_1(path):
    """Keep only the fields that a dump had before it could be merged."""
    data = json.loads(path.read_text("utf-8"))
    fields = ("kind", "start", "end", "value", "singer", "who", "when")
    recordings = [
        {key: it[key] for key in ("content_hash", "duration", "path")}
        | {"decisions": [{key: said[key] for key in fields} for said in it["decisions"]]}
        for it in data["recordings"]
    ]
    old = {"format": data["format"], "version": 1, "singers": data["singers"], "recordings": recordings}
    path.write_text(json.dumps(old))
    return path


def test_a_dump_without_ids_is_recognised_and_a_programs_change_is_a_conflict(
    library, shared_name, songs, out
):
    exchange.export(library, path := out / "all.json")
    assert json.loads(path.read_text())["version"] == 1

    assert not take(library, as_version_1(path)).has_news
    path.write_text(path.read_text().replace('"Mary"', '"May"'))
    assert [row.verdict for row in take(library, path).problems] == ["conflict"]
    take(library, path, replace=True)
    assert library.singers_of(songs[0]) == ["May"]


def test_libraries_that_shared_a_version_1_dump_agree_on_its_decisions(send, out):
    (out / "old").mkdir()
    with closing(sqlite3.connect(out / "old" / "catalogue.sqlite")) as db:
        db.executescript((Path(__file__).parents[1] / "storage" / "formats" / "1.sql").read_text("utf-8"))
    with Library(out / "old") as old, Library(out / "new") as new:
        exchange.export(old, out / "first.json")
        take(new, as_version_1(out / "first.json"))
        old.unname(next(iter(old.snapshot().recordings.values())).whole)
        old.history.undo()
        old.history.undo()  # an action of format 1
        before = decisions(new)

        assert not take(old, out / "first.json").has_news
        assert (send(old, new).problems, decisions(new)) == ((), decisions(old))
        assert decisions(new) != before
