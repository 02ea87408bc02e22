import os
import shutil
import threading
import unicodedata

import pytest

from tests.collection import SINGERS, silence, sung, write
from tests.systems import needs_any_name, needs_links
from vocalorg import Library, VocalorgError
from vocalorg.errors import CancelledError
from vocalorg.library import Control, Status


def status(library, path):
    return library.snapshot().locations_by_path[str(path)].status


def test_every_file_is_accounted_for(library, collection):
    empty, short = collection.folder / "empty.WAV", write(collection.folder / "short.wav", silence(1))
    for name in (empty.name, "cover.jpg", "._song 01.flac"):
        (collection.folder / name).touch()

    added = library.add(collection.folder)

    assert {status(library, path) for path in collection.all_songs} == {Status.ANALYSED}
    assert status(library, collection.instrumental) is Status.NO_VOCALS
    assert status(library, short) is Status.TOO_SHORT
    for path in (collection.broken, empty):
        assert status(library, path) is Status.UNREADABLE
        assert library.snapshot().locations_by_path[str(path)].problem
    assert added.scan.skipped == [str(collection.folder / "cover.jpg")]
    assert len(library.snapshot().entries) == len(collection.all_songs) + 4


def test_a_second_add_analyses_only_what_is_new(library, collection):
    write(collection.folder / "new.wav", sung(0, 50))

    first, second = library.add(collection.folder), library.add()

    assert (first.scan.new, first.tally.analysed, first.tally.failed) == (1, 1, 0)
    assert (second.scan.new, second.tally.analysed, second.tally.recognised) == (0, 0, 0)


def test_rows_are_listed_before_they_are_analysed(library, collection):
    new = write(collection.folder / "new.wav", sung(0, 50))

    library.scan(collection.folder)

    assert status(library, new) is Status.PENDING


def test_the_same_file_in_two_places_is_one_recording(library, collection):
    song = collection.songs(0)[0]
    library.tag("Mary Doyle", song)
    twin = shutil.copy(song, collection.folder / "twin.flac")

    assert library.add().tally.analysed == 0

    assert library.snapshot().recording_at(twin).paths == (str(song), str(twin))
    assert library.singers_of(twin) == ["Mary Doyle"]


def test_adding_a_folder_inside_or_around_another_lists_nothing_twice(library, collection, tmp_path):
    before = set(library.snapshot().locations_by_path)
    library.add(collection.folder / "box 1", collection.songs(0)[3])
    assert set(library.snapshot().locations_by_path) == before

    with Library(tmp_path / "other") as other:
        other.scan(collection.folder / "box 1", collection.instrumental)
        other.scan(collection.folder)
        assert sorted(location.path for location in other.snapshot().entries.values()) == sorted(before)
        assert [folder.path for folder in other.snapshot().folders.values()] == [str(collection.folder)]


@needs_any_name
@needs_links
def test_awkward_names_and_a_symlink_loop(library, collection):
    names = [
        "Máire’s air.wav",
        unicodedata.normalize("NFD", "Éilís.wav"),
        os.fsdecode(b"S\xe9amus.wav"),
        "a:b'--.wav",
    ]
    paths = [write(collection.folder / name, sung(0, 50)) for name in names]
    (collection.folder / "box 1" / "loop").symlink_to(collection.folder)
    (collection.folder / "self.wav").symlink_to("self.wav")

    added = library.add()

    assert added.scan.new == len(names) + 1
    assert {status(library, path) for path in paths} == {Status.ANALYSED}
    assert status(library, collection.folder / "self.wav") is Status.UNREADABLE


def test_a_name_respelt_by_another_system_is_the_same_file(library, collection):
    path = collection.songs(0)[0].rename(collection.folder / "Éilís.flac")
    library.add()
    count = len(library.snapshot().entries)
    respelt = path.rename(unicodedata.normalize("NFD", str(path)))

    added = library.add()

    assert (added.scan.new, len(library.snapshot().entries)) == (0, count)
    assert status(library, respelt) is Status.ANALYSED


def test_a_missing_path_and_a_library_inside_the_collection_are_refused(library, collection):
    with pytest.raises(VocalorgError, match="does not exist"):
        library.add(collection.folder / "box 9")
    with pytest.raises(VocalorgError, match="never writes in a collection"):
        library.add(library.folder.parent)


def test_cancelled_work_stays_pending_and_the_next_run_does_it(library, collection):
    new = write(collection.folder / "new.wav", sung(0, 50))
    library.scan()
    control = Control()
    control.pause()
    threading.Timer(0.1, control.cancel).start()

    with pytest.raises(CancelledError):
        library.analyse(control=control)

    assert status(library, new) is Status.PENDING
    seen = []
    assert library.analyse(control=Control(seen.append)).analysed == 1
    assert (seen[0].total, seen[-1].done, seen[-1].share) == (1, 1, 1)


def test_removing_a_folder_hides_its_recordings_and_keeps_their_names(library, collection):
    song = collection.songs(SINGERS[0])[0]
    library.tag("Mary Doyle", song)

    library.remove_folder(*library.snapshot().folders)

    assert not library.snapshot().entries
    assert not library.clusters.find().clusters
    assert library.add(collection.folder).tally.analysed == 0
    assert library.singers_of(song) == ["Mary Doyle"]


@needs_links
def test_a_file_behind_a_linked_folder_is_known_by_the_path_that_is_listed(library, collection, monkeypatch):
    (collection.folder / "more").symlink_to(collection.clip(0).parent)
    library.add()
    before = set(library.snapshot().locations_by_path)
    monkeypatch.chdir(collection.folder)
    song = f"more/{collection.clip(0).name}"

    library.tag("Ann", song)
    library.add("more")

    assert library.singers_of(song) == ["Ann"]
    assert set(library.snapshot().locations_by_path) == before


@needs_links
def test_a_collection_that_moved_and_left_a_link_is_not_listed_twice(library, collection):
    old, song, before = collection.folder, collection.all_songs[0], set(library.snapshot().locations_by_path)
    library.tag("Ann", song)
    old.symlink_to(collection.move_to("bigger disk"))

    library.add(old)

    assert library.singers_of(song) == ["Ann"]
    assert set(library.snapshot().locations_by_path) == before


def test_naming_a_file_by_the_path_that_it_has_left_says_so(library, collection):
    song = collection.all_songs[0]
    song.rename(song.with_name("renamed.flac"))
    library.add()

    with pytest.raises(VocalorgError, match="moved or renamed"):
        library.tag("Ann", song)


def test_of_files_added_by_name_audio_stays_whatever_its_extension_and_the_rest_goes(library, collection):
    before = library.snapshot()
    odd = collection.clip(0).rename(collection.folder / "reel.001")
    strays = [collection.folder / "notes.txt", collection.folder.parent / "cover.jpg"]
    for stray in strays:
        stray.write_bytes(b"No sound here. " * 40)
    library.add(odd, *strays)
    assert [status(library, stray) for stray in strays] == [Status.UNREADABLE] * 2

    scan = library.add().scan

    assert status(library, odd) is Status.ANALYSED
    assert set(library.snapshot().locations_by_path) == {*before.locations_by_path, str(odd)}
    assert (scan.skipped, scan.offline) == ([str(strays[0])], 0)
    assert library.snapshot().folders == before.folders


def test_scanning_many_folders_reads_the_catalogue_no_more_often_than_one(tmp_path):
    def reads(count):
        boxes = [tmp_path / f"{count} boxes" / str(n) for n in range(count)]
        for box in boxes:
            write(box / "a.wav", silence(0.1))
        statements = []
        with Library(tmp_path / f"library {count}") as library:
            with library._store.catalogue.reading() as db:
                db.set_trace_callback(statements.append)
            assert library.scan(*boxes).new == library.scan().found == count
        return sum(s.startswith("SELECT") and "FROM locations" in s for s in statements)

    assert 0 < reads(1) == reads(20)


@needs_links
def test_a_link_to_a_share_that_is_not_mounted_makes_its_files_offline(library, collection, tmp_path):
    count = len(library.snapshot().entries)
    (tmp_path / "link").symlink_to(collection.folder)
    collection.move_to("unmounted")

    library.add(tmp_path / "link")

    assert library.snapshot().statuses == {Status.OFFLINE: count}


def test_adding_the_parent_of_an_offline_folder_keeps_its_recordings(collection, tmp_path):
    box = tmp_path / "shelf" / "box"
    song = write(box / "a.wav", silence(0.1))
    with Library(tmp_path / "other") as library:
        library.add(box)
        away = box.rename(tmp_path / "away")

        library.add(box.parent)

        assert status(library, song) is Status.OFFLINE
        away.rename(box)
        library.add()
        assert status(library, song) is Status.TOO_SHORT


def test_a_folder_without_audio_does_not_join_the_library(library, tmp_path):
    before = library.snapshot().folders
    (tmp_path / "photographs").mkdir()
    (tmp_path / "photographs" / "cover.jpg").touch()

    assert len(library.add(tmp_path / "photographs").scan.skipped) == 1

    assert library.snapshot().folders == before


def test_a_file_that_arrives_at_the_end_of_a_run_is_analysed_by_it(library, collection):
    write(collection.folder / "first.wav", silence(0.1))
    late = collection.folder / "late.wav"

    def arrive(progress):
        if progress.current == "Looking for copies" and not late.exists():
            library.scan(write(late, silence(0.2)))

    library.add(control=Control(arrive))

    assert status(library, late) is Status.TOO_SHORT


def test_an_error_leaves_the_callers_control_usable(library, collection, monkeypatch):
    write(collection.folder / "new.wav", silence(0.1))
    control = Control()

    def full_disk(*_):
        raise VocalorgError("Make room")

    with monkeypatch.context() as patch, pytest.raises(VocalorgError, match="Make room"):
        patch.setattr(library._store.cache, "save_analysis", full_disk)
        library.add(control=control)

    assert library.add(control=control).tally.analysed == 1
