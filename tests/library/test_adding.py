import os
import shutil
import sys
import threading
import unicodedata

import pytest

from tests.collection import SINGERS, silence, sung, write
from vocalorg import Library, VocalorgError
from vocalorg.errors import CancelledError
from vocalorg.library import Control, Status

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and links")


def status(library, path):
    return library.snapshot().entries_by_path[str(path)].status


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
        assert library.snapshot().entries_by_path[str(path)].problem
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
    before = set(library.snapshot().entries_by_path)
    library.add(collection.folder / "box 1", collection.songs(0)[3])
    assert set(library.snapshot().entries_by_path) == before

    with Library(tmp_path / "other") as other:
        other.scan(collection.folder / "box 1", collection.instrumental)
        other.scan(collection.folder)
        assert sorted(entry.path for entry in other.snapshot().entries.values()) == sorted(before)
        assert [folder.path for folder in other.snapshot().folders.values()] == [str(collection.folder)]


@posix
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


@posix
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
