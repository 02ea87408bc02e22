import os

import pytest
import soundfile as sf

from tests.collection import silence, sung, write
from vocalorg.audio import SAMPLE_RATE
from vocalorg.library import Status
from vocalorg.library.ingest import file_changes


@pytest.fixture
def library(library):
    """The library after a first scan, which notes the ids of the copied files."""
    library.scan()
    return library


def pending(library):
    return library.snapshot().statuses[Status.PENDING]


def rewrite_catalogue(library, assignment):
    with library._store.catalogue.writing() as db:
        db.execute(f"UPDATE locations SET {assignment}")


def retag(path, artist):
    """Write a song with this artist tag, and always the same modification time."""
    with sf.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        file.artist = artist
        file.write(sung(0, 50, 6.0))
    os.utime(path, (1e9, 1e9))


@pytest.mark.parametrize(
    ("meanwhile", "padding"),
    [
        ("file_id = file_id", 0),
        ("file_id = file_id + 1000000", 0),
        ("file_id = NULL, ctime_ns = NULL", 0),
        ("ctime_ns = 1", 3),
    ],
    ids=["alone", "mounted again", "from format 1", "all touched, and silent at both ends"],
)
def test_names_follow_two_files_of_one_size_and_time_that_swap(library, collection, meanwhile, padding):
    first, second = paths = [collection.folder / name for name in ("a.wav", "b.wav")]
    for singer, path in enumerate(paths):
        os.utime(write(path, silence(padding), sung(singer, 50, 6.0), silence(padding)), (1e9, 1e9))
    library.tag("Mary Doyle", first)
    library.add()
    spare = first.rename(first.with_name("spare"))
    second.rename(first)
    spare.rename(second)
    rewrite_catalogue(library, meanwhile)
    assert not file_changes.is_unchanged(
        library._store.catalogue, library.snapshot().locations_by_path[str(first)]
    )

    tally = library.add().tally

    assert (tally.analysed, tally.recognised) == (0, 2)
    assert (library.singers_of(first), library.singers_of(second)) == ([], ["Mary Doyle"])


@pytest.mark.parametrize("meanwhile", ["file_id = file_id", "ctime_ns = 1"], ids=["alone", "all touched"])
def test_a_retag_that_keeps_size_and_time_is_read(library, collection, meanwhile):
    song = collection.folder / "song.wav"
    retag(song, "Ann Real")
    library.add()
    retag(song, "Ann Reel")
    rewrite_catalogue(library, meanwhile)

    tally = library.add().tally

    assert (tally.analysed, tally.recognised) == (0, 1)
    assert library.snapshot().recording_at(song).tags.artist == "Ann Reel"


def test_one_file_changed_far_from_its_ends_is_read(library, collection):
    song = write(collection.folder / "song.wav", sung(0, 50, 6.0))
    library.add()
    before = song.stat()
    with song.open("r+b") as stream:
        stream.seek(before.st_size // 2)
        stream.write(b"edit")
    os.utime(song, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert library.add().tally.analysed == 1


@pytest.mark.parametrize(
    ("meanwhile", "opens_files"),
    [
        ("file_id = file_id + 1000000", False),
        ("file_id = NULL, ctime_ns = NULL", False),
        ("ctime_ns = 1", True),
    ],
    ids=["mounted again", "from format 1", "chmod"],
)
def test_a_change_to_every_files_status_makes_nothing_pending(library, monkeypatch, meanwhile, opens_files):
    opened, stamp = [], file_changes.stamp
    monkeypatch.setattr(file_changes, "stamp", lambda path: opened.append(path) or stamp(path))
    rewrite_catalogue(library, meanwhile)

    library.scan()

    assert (pending(library), bool(opened)) == (0, opens_files)
    opened.clear()
    library.scan()
    assert not opened


def test_files_are_read_again_on_request_but_not_analysed_again(library, collection):
    assert library.add(collection.all_songs[0]).tally.recognised == 1

    tally = library.add(reread=True).tally

    assert (tally.analysed, tally.recognised) == (0, len(collection.all_songs) + 1)
