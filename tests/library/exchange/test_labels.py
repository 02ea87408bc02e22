import shutil

import pytest

from tests.library.exchange.helpers import decisions, halved, renamed, spans, take, tree, verdicts, whole
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.exchange import Scope
from vocalorg.timeline import SegmentKind


@pytest.fixture
def song(library, collection):
    """Sung from start to end, whatever the method hears."""
    library.corrections.mark(whole(library, collection.all_songs[0]), SegmentKind.VOCAL)
    return collection.all_songs[0]


def labels(out, song, text):
    (out / f"{song.stem}.txt").write_text(text)
    return out / f"{song.stem}.txt"


@pytest.mark.parametrize("name", ["Ann", "Speech", "[not] Ann", "A; B?", '"Bo"', "\\ =1"])
def test_labels_carry_parts_names_and_segments_to_another_library(library, other, song, out, name):
    library.name(halved(library, song)[0], name)
    path = out / f"{song.stem}.txt"
    exchange.export(library, path, scope=Scope([whole(library, song)]))

    take(other, path)

    assert "10.000000\t20.000000\t[part]\n" in path.read_text()
    assert spans(other, song) == [(0, 10, [name]), (10, 20, [])]
    for either in (library, other):
        assert set(verdicts(take(either, path))) == {"unchanged"}


def test_untouched_labels_decide_nothing(library, out):
    exchange.export(library, out, "label-files")

    assert len(tree(out)) == 12
    assert {verdict for path in out.iterdir() for verdict in verdicts(take(library, path))} == {"unchanged"}
    assert decisions(library) == {}


def test_a_persons_own_labels_make_named_parts(library, song, out):
    done = take(library, labels(out, song, "0,000000\t8,000000\tAnn\n\\\t100\t4000\n\n8\t20\tBob\n"))

    assert verdicts(done) == ["new", "new"]
    assert spans(library, song) == [(0, 8, ["Ann"]), (8, 20, ["Bob"])]


def test_a_passage_given_to_another_singer_leaves_the_rest_its_name(library, song, out):
    library.tag("Ann", song)
    path = labels(out, song, "12\t20\tBob\n")

    assert verdicts(take(library, path)) == ["conflict"]
    take(library, path, replace=True)

    assert spans(library, song) == [(0, 12, ["Ann"]), (12, 20, ["Bob"])]


def test_a_boundary_moved_in_audacity_moves_the_parts(library, song, out):
    for part, name in zip(halved(library, song), ["Ann", "Bob"]):
        library.name(part, name)
    path = labels(out, song, "0\t13\tAnn\n13\t20\tBob\n")

    take(library, path, replace=True)

    assert spans(library, song) == [(0, 13, ["Ann"]), (13, 20, ["Bob"])]
    assert set(verdicts(take(library, path))) == {"unchanged"}


def test_a_segment_label_corrects_the_segments(library, collection, out):
    song = collection.all_songs[1]

    take(library, labels(out, song, "0\t6\tspeech\n"))

    first = library.search.waveform(library.snapshot().recording_at(song)).segments[0]
    assert (first.start, first.end, first.kind) == (0, 6, SegmentKind.SPEECH)


def test_doubtful_labels_are_listed(library, song, out):
    before = decisions(library)
    text = "0\t9\tAnn\n6\t15\tBob\n16\t16.5\tCat\n18\t400\tDee\nsoon\n1\t5\t[speech]\n4\t8\t[vocal]\n1\t2\t\n"

    done = take(library, labels(out, song, text))

    assert verdicts(done) == ["ambiguous"] * 2 + ["invalid"] * 3 + ["ambiguous"] * 2 + ["skipped"]
    assert decisions(library) == before


def test_labels_need_to_know_their_recording(library, song, out):
    (out / "Label Track.txt").write_text("5\t5\tAnn\n")

    with pytest.raises(VocalorgError, match="Say which recording"):
        exchange.preview(library, out / "Label Track.txt")
    take(library, out / "Label Track.txt", recording=library.snapshot().recording_at(song))

    assert library.singers_of(song) == ["Ann"]


@pytest.mark.parametrize("folder", [".", "labels"])
def test_labels_beside_their_own_unadded_audio_name_no_other(library, collection, song, out, folder):
    shutil.copy(collection.all_songs[1], out / song.name)
    (out / "labels").mkdir()

    with pytest.raises(VocalorgError, match="Say which recording"):
        exchange.preview(library, labels(out / folder, song, "5\t5\tAnn\n"))


def test_labels_among_other_recordings_are_not_taken_for_a_namesakes(library, collection, song):
    with pytest.raises(VocalorgError, match="among other recordings"):
        exchange.preview(library, labels(collection.folder / "box 2", song, "5\t5\tAnn\n"))


def test_labels_beside_one_of_two_namesakes_are_about_that_one(library, collection, song):
    namesake = renamed(library, collection.all_songs[6], song.name)

    take(library, labels(namesake.parent, song, "10\t10\tAnn\n"))

    assert (library.singers_of(song), library.singers_of(namesake)) == ([], ["Ann"])


def test_exported_label_files_never_return_to_another_recording(library, other, collection, out):
    names = {0: "take.flac", 1: "take (2).flac", 2: "side.flac", 6: "side.flac"}
    songs = [renamed(library, collection.all_songs[n], name) for n, name in names.items()]
    other.add()
    exchange.export(library, out, "label-files", Scope([whole(library, songs[0])]))
    for number, song in enumerate(songs):
        library.tag(f"Singer {number}", song)
    exchange.export(library, out, "label-files", Scope([whole(library, song) for song in songs]))

    with pytest.raises(VocalorgError, match="fits 2 files"):
        exchange.preview(other, out / "take (2).txt")
    for path in set(out.iterdir()) - {out / "take (2).txt"}:
        take(other, path)

    assert [other.singers_of(song) for song in songs] == [[], ["Singer 1"], ["Singer 2"], ["Singer 3"]]


@pytest.mark.parametrize("text", ["?", "Unknown"])
def test_a_label_that_names_nobody_makes_no_singer(library, song, out, text):
    seen = take(library, labels(out, song, f"5\t5\t{text}\n"))

    assert (seen.problems, library.snapshot().singers) == ((), {})


def test_a_label_follows_the_rule_for_names(library, song, out):
    done = take(library, labels(out, song, '0\t10\t"Ann; Bo"\n10\t20\tCy?\n'))

    assert verdicts(done) == ["new", "new", "ambiguous"]
    assert spans(library, song) == [(0, 10, ["Ann", "Bo"]), (10, 20, [])]
