import random
import shutil
from contextlib import suppress
from functools import partial
from itertools import pairwise

import pytest

from tests.collection import silence, sung, write
from vocalorg import Library, VocalorgError
from vocalorg.library import ItemKind, Passage
from vocalorg.library.analysis.part_models import corrected_segments
from vocalorg.library.model.log import log_around, log_of, speech_in
from vocalorg.timeline import Segment, SegmentKind, Span, spans_of


class Tape:
    """One file's log, read afresh at each use."""

    def __init__(self, library, path):
        self.library, self.path = library, path

    @property
    def recording(self):
        return self.library.snapshot().recording_at(self.path)

    @property
    def items(self):
        return self.library.log.items(self.recording)

    @property
    def rows(self):
        labels = self.library.snapshot().singers
        return [
            (item.start, item.end, item.kind, item.title, item.note, [labels[s].label for s in item.singers])
            for item in self.items
        ]

    def passage(self, start, end):
        return Passage(start, end, self.recording.id)

    def heard(self, kind, span):
        segments = corrected_segments(self.library.cached_analysis(self.recording), self.recording.decisions)
        return spans_of(segments, kind, span)


@pytest.fixture
def song(library, collection):
    return Tape(library, collection.songs(0)[0])


@pytest.fixture
def halves(library, song):
    """A song of 20 s, logged as two items."""
    library.log.split(song.items[0], 10)
    for item, title, singer in zip(song.items, ["First", "Second"], ["Mary Doyle", "Tom Walsh"]):
        library.log.describe(item, title=title)
        library.log.set_singers(item, [singer])
    return song


def test_the_machines_parts_and_speech_are_the_first_draft(song):
    (item,) = song.items
    assert (item.part, item.kind, item.decided) == (song.recording.parts[0], ItemKind.SONG, False)

    talk = [Segment(start, end, SegmentKind.SPEECH) for start, end in [(18, 23), (24, 26), (40, 41)]]
    drafts = log_of(song.recording, speech_in(song.recording, talk))

    assert [(draft.start, draft.end, draft.kind) for draft in drafts] == [(0, 20, "song"), (20, 26, "speech")]


def test_a_title_and_a_note_are_one_undo_step(library, song):
    library.log.describe(song.items[0], title=" The  Lark ", note="announced at 0:01\r\nfaint")
    assert song.rows == [(0, 20, "song", "The Lark", "announced at 0:01\nfaint", [])]

    library.history.undo()
    assert not song.recording.decisions


def test_moving_an_edge_moves_the_part_and_cuts_back_the_neighbour(library, halves):
    library.log.move(halves.items[0], end=14)

    assert halves.rows == [
        (0, 14, "song", "First", "", ["Mary Doyle"]),
        (14, 20, "song", "Second", "", ["Tom Walsh"]),
    ]
    assert [(part.start, part.end) for part in halves.recording.parts] == [(0, 14), (14, 20)]
    assert not halves.recording.unplaced


@pytest.mark.parametrize("end", [20, 0, float("nan")])
def test_an_edge_cannot_swallow_a_decided_item_or_pass_the_other_edge(library, halves, end):
    before = halves.rows

    with pytest.raises(VocalorgError):
        library.log.move(halves.items[0], end=end)

    assert halves.rows == before


def test_speech_is_no_part_and_corrects_the_segments_until_it_is_a_song_again(library, halves):
    parts, first = halves.recording.parts, Span(0, 10)

    library.log.set_kind(halves.items[0], ItemKind.SPEECH)
    assert halves.heard(SegmentKind.SPEECH, first) == [first]
    assert [part.start for part in halves.recording.parts] == [10]
    assert halves.rows[0] == (0, 10, "speech", "First", "", ["Mary Doyle"])

    library.log.set_kind(halves.items[0], ItemKind.SONG)
    assert [part.voice for part in halves.recording.parts] == [part.voice for part in parts]


def test_a_song_that_was_taken_for_speech_gets_a_part(library, song):
    library.corrections.mark(song.recording.whole, SegmentKind.SPEECH)
    (draft,) = song.items

    library.log.set_kind(draft, ItemKind.SONG)

    assert draft.kind is ItemKind.SPEECH
    assert song.items[0].part.sung == 20


def test_marking_a_passage_as_sung_takes_it_from_an_item_of_speech(library, song):
    library.log.set_kind(song.items[0], ItemKind.SPEECH)

    library.corrections.mark(song.passage(12, 20), SegmentKind.VOCAL)

    assert [row[:3] for row in song.rows] == [(0, 12, "speech"), (12, 20, "song")]


def test_an_item_exists_where_the_machine_hears_no_singing(library, collection):
    tape = Tape(library, collection.instrumental)

    library.log.add(tape.passage(1, 9), title="Very faint", singers=["Mary Doyle"])
    library.log.move(tape.items[0], start=2)
    library.log.set_singers(tape.items[0], ["Tom Walsh", "Ann Kelly"])

    assert tape.rows == [(2, 9, "song", "Very faint", "", ["Tom Walsh", "Ann Kelly"])]
    assert not tape.recording.parts


def test_joining_keeps_every_title_and_name_and_splitting_gives_the_title_to_the_first(library, halves):
    both = ["Mary Doyle", "Tom Walsh"]
    library.log.join(halves.items)
    assert halves.rows == [(0, 20, "song", "First / Second", "", both)]

    library.log.describe(halves.items[0], title="Both")
    library.log.split(halves.items[0], 6)
    assert halves.rows == [(0, 6, "song", "Both", "", both), (6, 20, "song", "", "", both)]


def test_a_removed_item_is_not_drafted_again(library, halves):
    library.log.remove(halves.items[0])

    assert [row[3] for row in halves.rows] == ["Second"]
    assert library.singers_of(halves.path) == ["Tom Walsh"]


def test_resetting_keeps_the_items_that_have_titles(library, halves):
    before = halves.rows
    library.corrections.reset(halves.recording.id)
    assert halves.rows == before


def test_an_item_that_was_read_before_the_last_edit_still_finds_its_place(library, halves):
    stale = halves.items[0]
    library.log.move(stale, start=1)
    library.log.describe(stale, note="late")

    assert halves.rows[0] == (1, 10, "song", "First", "late", ["Mary Doyle"])


def test_a_name_for_several_parts_stays_on_the_others(library, collection):
    tape = Tape(
        library, write(collection.folder / "two.flac", sung(0, 1, 45.0), silence(6), sung(0, 2, 45.0))
    )
    library.tag("Mary Doyle", tape.path)

    library.log.describe(tape.items[0], title="First")

    assert [row[3:] for row in tape.rows] == [("First", "", ["Mary Doyle"]), ("", "", ["Mary Doyle"])]


def test_the_log_holds_for_a_copy_and_can_be_changed_there(library, collection, halves):
    copy = Tape(library, write(collection.folder / "copy.wav", silence(2), 0.5 * sung(0, 0)))
    library.add()
    assert [(round(row[1]), row[3]) for row in copy.rows] == [(12, "First"), (22, "Second")]

    library.log.describe(copy.items[1], title="Other")
    library.log.move(copy.items[1], start=10)

    assert [(round(row[1]), row[3], row[5]) for row in halves.rows] == [
        (8, "First", ["Mary Doyle"]),
        (20, "Other", ["Tom Walsh"]),
    ]


def test_the_log_outlasts_the_cache(library, halves):
    before = halves.rows
    shutil.rmtree(library.folder / "cache")

    with Library(library.folder) as again:
        assert Tape(again, halves.path).rows == before
        again.add()
        assert Tape(again, halves.path).rows == before


def test_forgetting_a_singer_blanks_their_name_in_titles_and_notes(library, halves):
    library.log.describe(halves.items[1], title="For Mary Doyle", note="learnt from\nMary Doyle")
    library.log.move(halves.items[1], end=19)

    library.forget(library.snapshot().singer_called("Mary Doyle"))

    assert halves.rows[1][3:5] == ("For [forgotten]", "learnt from\n[forgotten]")
    assert b"Mary Doyle" not in (library.folder / "catalogue.sqlite").read_bytes()


def test_random_edits_keep_the_log_in_order_and_lose_no_title(library, halves):
    rng, log, steps = random.Random(0), library.log, 0
    original = halves.rows
    library.log.set_kind(halves.items[0], ItemKind.OTHER)
    for number in range(60):
        items, time = halves.items, round(rng.uniform(0, 20), 1)
        place = rng.randrange(len(items))
        item, revision = items[place], library.revision()
        titles = {word for other in items for word in other.title.split(" / ") if word}
        singers = {singer for other in items for singer in other.singers}
        edits = [
            partial(log.move, item, start=time),
            partial(log.move, item, end=time),
            partial(log.split, item, time),
            partial(log.join, items[place : place + 2]),
            partial(log.set_kind, item, rng.choice(list(ItemKind))),
            partial(log.add, halves.passage(time, time + 3), title=f"Title {number}", singers=[f"S{number}"]),
        ]
        with suppress(VocalorgError):
            rng.choice(edits)()
        steps += library.revision() != revision

        items = halves.items
        assert all(one.start < one.end <= other.start for one, other in pairwise(items))
        assert log_around(halves.recording, Span(time, time + 1)) == [
            *filter(Span(time, time + 1).overlap, log_of(halves.recording))
        ]
        assert titles <= {word for other in items for word in other.title.split(" / ")}
        assert singers <= {singer for other in items for singer in other.singers}
        assert [item.part for item in items if item.part] == list(halves.recording.parts)

    assert steps > 20
    for _ in range(steps + 1):
        library.history.undo()
    assert halves.rows == original
