import json

import pytest

from tests.collection import part_of
from tests.library.exchange.helpers import decisions, halved, passage, spans, take, verdicts, whole
from vocalorg import Library
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.timeline import SegmentKind


@pytest.fixture
def dump(library, collection, out):
    songs = collection.all_songs
    mary, namesake = library.singers.create("Mary"), library.singers.create("Mary")
    library.singers.set_notes(library.singers.create("Nobody yet"), "Ask her niece.\n")
    library.name(halved(library, songs[0])[1], mary)
    library.tag(namesake, songs[1], collection.instrumental)
    library.reject(whole(library, songs[2]), mary)
    library.clusters.move([part_of(library, songs[3])], to=None)
    library.corrections.set_identifier(whole(library, songs[3]).recording, "T/4")
    for kind in (SegmentKind.SPEECH, SegmentKind.VOCAL, SegmentKind.SPEECH):
        library.corrections.mark(passage(library, songs[4], 2, 5), kind)
    exchange.export(library, out / "all.json")
    return out / "all.json"


def test_a_dump_restores_into_an_empty_library_before_the_moved_audio_is_added(
    library, collection, dump, tmp_path
):
    collection.move_to("new share")
    with Library(tmp_path / "empty") as empty:
        done = take(empty, dump)
        assert (done.problems, decisions(empty)) == ((), decisions(library))
        assert set(empty.snapshot().singers.values()) == set(library.snapshot().singers.values())

        empty.add(collection.all_songs[0])

        assert spans(empty, collection.all_songs[0]) == [(0, 10, []), (10, 20, ["Mary (#1)"])]


def test_restoring_is_one_step_and_twice_changes_nothing(library, other, dump):
    take(other, dump)
    before = other.snapshot()

    assert set(verdicts(take(other, dump, replace=True))) == {"unchanged"}
    assert (other.snapshot(), decisions(other)) == (before, decisions(library))
    other.history.undo()
    assert (decisions(other), other.snapshot().singers) == ({}, {})


def test_a_dump_holds_the_names_of_a_folder_that_was_removed(library, other, dump):
    library.remove_folder(next(iter(library.snapshot().folders)))
    exchange.export(library, dump)

    take(other, dump)

    assert len(decisions(other)) == 6


def test_an_old_dump_does_not_undo_later_work(library, collection, dump):
    library.tag("Ann", collection.all_songs[1])
    singer = library.snapshot().singer_called("Nobody yet")
    library.singers.rename(singer, "Nora")
    library.singers.set_notes(singer, "Her niece says Nora.")
    before = decisions(library), library.snapshot().singers

    done = take(library, dump)

    assert (done.problems, done.counts["skipped"]) == ((), 1)
    assert (decisions(library), library.snapshot().singers) == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.update(version=3, recordings=None), "newer vocalorg"),
        (lambda data: data.pop("format"), "not a dump"),
        (lambda data: data.update(singers=[]), "not in its list"),
        (lambda data: data["recordings"][0].update(content_hash="../../x"), "content_hash"),
        (lambda data: data["recordings"][0]["decisions"][0].update(value="loud"), "loud"),
        (lambda data: data["recordings"][0]["decisions"][0].update(start="0"), "start"),
    ],
)
def test_a_bad_dump_is_refused_whole(library, dump, damage, message):
    data = json.loads(dump.read_text())
    damage(data)
    dump.write_text(json.dumps(data))

    with pytest.raises(VocalorgError, match=message):
        exchange.preview(library, dump)


def test_a_truncated_dump_is_called_damaged(library, dump):
    dump.write_bytes(dump.read_bytes()[:-200])

    with pytest.raises(VocalorgError, match="damaged"):
        exchange.preview(library, dump)
