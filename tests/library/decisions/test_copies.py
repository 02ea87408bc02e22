"""Decisions belong to the performance: they hold for every copy of it."""

import random
import shutil

import pytest
import soundfile as sf

from tests.collection import STRANGER, part_of, silence, sung, write
from vocalorg import Library
from vocalorg.library import Passage, exchange
from vocalorg.library.analysis.file_analysis import analyse_file
from vocalorg.library.ingest.find_copies import copies_of
from vocalorg.timeline import SegmentKind


def copy_of(source, target, *, level=0.5, before=0.0, after=0.0):
    samples, _ = sf.read(source, dtype="float32")
    return write(target, silence(before), level * samples, silence(after))


def recording(library, path):
    return library.snapshot().recording_at(path)


def names(library, *paths):
    return [library.singers_of(path) for path in paths]


def timeline(library, path):
    snapshot = library.snapshot()
    return [snapshot.labels(part) for part in snapshot.recording_at(path).parts]


def warnings(library):
    return [location.path for location in library.snapshot().entries.values() if location.warning]


@pytest.fixture
def master(collection):
    return collection.songs(0)[0]


@pytest.fixture
def mp3(collection, master):
    """A copy of the master, which the library has yet to add."""
    return copy_of(master, collection.folder / "copy.mp3", before=3)


@pytest.mark.parametrize("steps", ["write delete scan", "write scan delete scan", "delete scan write scan"])
def test_names_reach_a_converted_file_whose_original_is_deleted(library, master, tmp_path, steps):
    library.tag("Mary Doyle", master)
    kept, converted = shutil.copy(master, tmp_path), master.with_suffix(".wav")
    do = {"write": lambda: copy_of(kept, converted, level=1), "delete": master.unlink, "scan": library.add}

    for step in steps.split():
        do[step]()

    assert timeline(library, converted) == [["Mary Doyle"]]
    assert part_of(library, converted) in library.snapshot().parts
    assert not exchange.export(library, tmp_path / "sorted", "copies").skipped
    assert [path.name for path in (tmp_path / "sorted" / "Mary Doyle").iterdir()] == [converted.name]


def test_names_stay_on_a_file_whose_level_and_silence_are_changed_in_place(library, master):
    library.tag("Mary Doyle", master)

    copy_of(master, master, before=25, after=20)
    library.add()
    assert timeline(library, master) == [["Mary Doyle"]]

    write(master, 0.8 * sung(0, 0))
    library.add()
    assert timeline(library, master) == [["Mary Doyle"]]
    assert not warnings(library)


def test_names_and_corrections_hold_at_the_right_offset(library, collection, master):
    copy = copy_of(master, collection.folder / "late.flac", before=12)
    library.add()
    library.tag("Mary Doyle", master)

    library.corrections.name_passage(Passage(24, 32, recording(library, copy).id), "Tom Walsh")
    library.corrections.mark(Passage(2, 4, recording(library, master).id), SegmentKind.SPEECH)

    assert timeline(library, master) == timeline(library, copy) == [["Mary Doyle"], ["Tom Walsh"]]
    assert recording(library, master).parts[1].start == pytest.approx(12, abs=0.05)
    (speech,) = (d for d in recording(library, copy).decisions if d.value == "speech")
    assert (speech.start, speech.end) == pytest.approx((14, 16), abs=0.05)
    library.corrections.reset(recording(library, master).id)
    assert len(recording(library, copy).parts) == 1


def test_renaming_clearing_undo_and_redo_work_from_either_copy(library, master, mp3):
    library.tag("Mary Doyle", master)
    library.tag("Tom Walsh", mp3)
    assert names(library, master, mp3) == 2 * [["Tom Walsh"]]
    library.tag("Ann Lee", master, also=True)
    assert [sorted(found) for found in names(library, master, mp3)] == 2 * [["Ann Lee", "Tom Walsh"]]

    library.unname(part_of(library, mp3))
    assert names(library, master, mp3) == [[], []]

    for _ in range(3):
        library.history.undo()
    assert names(library, master, mp3) == 2 * [["Mary Doyle"]]
    library.history.redo()
    assert names(library, master, mp3) == 2 * [["Tom Walsh"]]


def test_of_names_given_before_the_link_the_newest_wins_and_the_older_does_not_return(library, master, mp3):
    library.add()
    library.corrections.not_a_copy(recording(library, mp3).id)
    library.tag("Mary Doyle", mp3)
    library.tag("Tom Walsh", master)
    with library.history.edit() as edit:
        edit.withdraw(next(d for d in recording(library, mp3).decisions if d.kind == "not-a-copy"))
    assert names(library, master, mp3) == 2 * [["Tom Walsh"]]

    library.reject(part_of(library, master), library.snapshot().known_singer("Tom Walsh"))

    assert names(library, master, mp3) == [[], []]


def test_copies_that_are_set_apart_each_keep_what_was_said_on_them(library, master, mp3):
    library.tag("Mary Doyle", master)
    library.tag("Tom Walsh", mp3)

    library.corrections.not_a_copy(recording(library, mp3).id)
    library.add()

    assert names(library, master, mp3) == [["Mary Doyle"], ["Tom Walsh"]]
    assert not library.snapshot().copies
    library.history.undo()
    assert names(library, master, mp3) == 2 * [["Tom Walsh"]]


def test_a_file_that_is_set_apart_keeps_the_names_of_the_original_that_it_overwrote(library, master, mp3):
    library.tag("Mary Doyle", master)
    copy_of(master, master)
    library.add()

    library.corrections.not_a_copy(recording(library, master).id)

    assert names(library, master, mp3) == [["Mary Doyle"], []]


def test_all_copies_agree_after_any_work_and_a_fresh_reading_agrees_too(library, collection, master, mp3):
    files = [master, mp3, copy_of(master, collection.folder / "third.wav", level=0.3)]
    library.add()
    singers = [library.singers.create(name) for name in "ABC"]
    for singer in singers:
        library.singers.set_notes(singer, "Stays in the list when nothing is named so.")
    rng, expected = random.Random(0), set()

    for _ in range(60):
        part, singer = part_of(library, rng.choice(files)), rng.choice(singers)
        match rng.choice(["name", "also", "reject", "clear"]):
            case "name":
                library.name(part, singer)
                expected = {singer.label}
            case "also":
                library.name(part, singer, also=True)
                expected |= {singer.label}
            case "reject":
                library.reject(part, singer)
                expected -= {singer.label}
            case "clear":
                library.unname(part, singer)
                expected -= {singer.label}
        assert [set(found) for found in names(library, *files)] == 3 * [expected]

    with Library(library.folder) as fresh:
        assert fresh.snapshot().recordings == library.snapshot().recordings


def test_merging_singers_reaches_a_name_that_was_overruled_on_a_copy(library, master, mp3):
    library.tag("Mary Doyle", master)
    library.tag("Tom Walsh", mp3)

    library.singers.merge(
        library.snapshot().known_singer("Mary Doyle"), into=library.singers.create("Ann Lee")
    )

    assert names(library, master, mp3) == 2 * [["Tom Walsh"]]
    library.corrections.not_a_copy(recording(library, mp3).id)
    assert names(library, master) == [["Ann Lee"]]


def test_the_best_online_copy_represents_a_performance_once(library, master, mp3):
    before = len(library.snapshot().parts)
    library.tag("Mary Doyle", mp3)

    snapshot = library.snapshot()
    assert len(snapshot.parts) == before
    assert snapshot.representative(part_of(library, mp3)) == part_of(library, master)
    assert [[r.path for r in rs] for rs in snapshot.performances_by_singer.values()] == [[str(master)]]

    master.unlink()
    library.add()
    assert library.snapshot().representative(part_of(library, master)) == part_of(library, mp3)


def test_named_audio_that_is_overwritten_by_other_audio_is_a_problem_until_somebody_listens(
    library, collection
):
    named, unnamed = collection.songs(0)[:2]
    library.tag("Mary Doyle", named)
    write(named, sung(1, 100))
    write(unnamed, sung(2, 100))

    library.add()

    assert (names(library, named), warnings(library)) == ([[]], [str(named)])
    library.tag("Tom Walsh", named)
    assert not warnings(library)
    library.history.undo()
    assert warnings(library) == [str(named)]


def test_a_copy_is_found_after_the_originals_analysis_has_gone(library, collection, master, tmp_path):
    library.tag("Mary Doyle", master)
    kept = shutil.move(master, tmp_path)
    library._store.cache.path_of(recording(library, master).content_hash).unlink()

    copy = copy_of(kept, collection.folder / "copy.wav")
    library.add()

    assert names(library, copy) == [["Mary Doyle"]]


def test_fingerprints_are_taken_from_an_earlier_versions_cache(library, master):
    library.tag("Mary Doyle", master)
    old, cache = (
        library._store.cache.path_of(recording(library, master).content_hash),
        library.folder / "cache",
    )
    earlier = cache / f"{library.snapshot().method}-earlier-1" / old.parent.name
    earlier.mkdir(parents=True)
    shutil.move(old, earlier)
    (cache / "fingerprints.sqlite").write_bytes(b"damaged" * 1000)

    copy_of(master, master)
    library.add()

    assert names(library, master) == [["Mary Doyle"]]


def test_a_dump_carries_names_to_a_copy_whose_original_is_gone(library, master, tmp_path):
    library.corrections.name_passage(Passage(12, 20, recording(library, master).id), "Tom Walsh")
    copy_of(master, master, before=7)
    library.add()
    exchange.export(library, dump := tmp_path / "dump.json")

    with Library(tmp_path / "rebuilt") as rebuilt:
        exchange.apply(rebuilt, exchange.preview(rebuilt, dump))
        rebuilt.add(master)

        assert timeline(rebuilt, master) == [[], ["Tom Walsh"]]
        assert recording(rebuilt, master).parts[1].start == pytest.approx(19, abs=0.05)
    assert {row.verdict for row in exchange.preview(library, dump).rows} == {"unchanged"}


def test_a_part_and_its_own_copy_are_no_cluster(library, collection):
    stranger = write(collection.folder / "stranger.flac", sung(STRANGER, 100))
    copy_of(stranger, collection.folder / "stranger.mp3")
    library.add()

    grouping = library.clusters.find()

    assert list(grouping.alone) == [part_of(library, stranger)]


def test_a_query_leaves_out_its_own_copies_and_shows_another_performance_once(
    library, collection, master, mp3
):
    library.add()

    def found(query, **options):
        return [match.recording.path for match in library.search.query(part_of(library, query), **options)]

    assert not {str(master), str(mp3)} & {*found(mp3), *found(master)}
    assert {str(master), str(mp3)} & {*found(collection.songs(0)[1])} == {str(master)}
    assert library.search.closest_part(part_of(library, master), mp3) == part_of(library, master)


def test_a_forgotten_copy_leaves_its_decisions_to_the_others(library, collection, master, mp3):
    third = copy_of(master, collection.folder / "third.wav", level=0.3)
    library.tag("Mary Doyle", mp3, third)
    library.corrections.not_a_copy(recording(library, third).id)
    library.tag("Tom Walsh", master)

    library.forget([recording(library, master)])

    assert (timeline(library, mp3), timeline(library, third)) == ([["Tom Walsh"]], [["Mary Doyle"]])


def test_forgetting_a_file_forgets_the_original_that_it_overwrote(library, master):
    library.tag("Mary Doyle", master)
    original = recording(library, master).content_hash
    copy_of(master, master)
    library.add()

    library.forget([recording(library, master)])

    assert original not in library.snapshot().recordings_by_hash
    assert original.encode() not in (library.folder / "cache" / "fingerprints.sqlite").read_bytes()


def test_a_file_outside_the_library_is_recognised_as_a_copy(library, collection, master, mp3):
    def found(path):
        fingerprint = analyse_file(str(path), library.snapshot().method).analysis.fingerprint
        return copies_of(library._store.catalogue, fingerprint)

    assert found(mp3) == [recording(library, master).content_hash]
    assert found(collection.clip(0)) == []


def test_a_name_that_is_corrected_in_one_row_of_the_sheet_changes_for_both_copies(
    library, master, mp3, tmp_path
):
    library.tag("Mary Doyle", master)
    library.add()
    exchange.export(library, sheet := tmp_path / "names.csv")
    rows = sheet.read_text("utf-8").splitlines()
    edited = [row.replace("Mary Doyle", "Tom Walsh") if mp3.name in row else row for row in rows]
    sheet.write_text("\n".join(edited), "utf-8")

    exchange.apply(library, exchange.preview(library, sheet), replace=True)

    assert names(library, master, mp3) == 2 * [["Tom Walsh"]]
