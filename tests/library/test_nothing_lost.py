import errno
import io
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
import soundfile as sf

from tests.collection import cluster_of, part_of, sung, write
from vocalorg import Library, VocalorgError
from vocalorg.audio import SAMPLE_RATE, source
from vocalorg.library import Passage, State, Status
from vocalorg.library.recognition.results import Reason
from vocalorg.library.storage.backups import restore_backup
from vocalorg.methods import load_encoder
from vocalorg.timeline import SegmentKind


def decisions(library):
    snapshot = library.snapshot()
    return {
        r.content_hash: r.decisions for r in snapshot.recordings.values() if r.decisions
    }, snapshot.singers


@pytest.fixture
def work(library, collection):
    """A decision of every kind, and a check that they all still stand and apply."""
    first, second = collection.songs(0)[0], collection.songs(1)[0]
    library.tag("Mary Doyle", first)
    library.clusters.name(cluster_of(library, second), "Tom Walsh")
    library.reject(part_of(library, collection.songs(2)[0]), library.snapshot().known_singer("Mary Doyle"))
    library.corrections.mark(Passage(0, 1, part_of(library, first).recording), SegmentKind.SPEECH)
    made = decisions(library)

    def check(library):
        assert decisions(library) == made
        first, second = collection.songs(0)[0], collection.songs(1)[0]
        assert library.snapshot().labels(part_of(library, first)) == ["Mary Doyle"]
        assert library.singers_of(second) == ["Tom Walsh"]
        assert library.search.waveform(library.snapshot().recording_at(first)).segments[0].kind == "speech"

    return check


def test_clustering_again_changes_no_decision(library, work):
    for options in ({"count": 2}, {"count": 9}, {"grain": -5}, {"grain": 5}):
        library.clusters.find(**options)

    work(library)


def test_a_change_of_method_keeps_decisions_and_so_does_changing_back(library, collection, work):
    made = decisions(library)

    assert library.add(method="solo-gmm").tally.analysed == len(collection.all_songs) + 1

    assert (library.snapshot().method, decisions(library)) == ("solo-gmm", made)
    assert library.singers_of(collection.songs(0)[0]) == ["Mary Doyle"]
    assert library.add(method="voiceprint").tally.analysed == 0
    work(library)


def test_new_weights_analyse_again_and_keep_decisions(library, collection, work, monkeypatch):
    monkeypatch.setattr(type(load_encoder("voiceprint")), "version", property(lambda _: "retrained"))

    with Library(library.folder) as later:
        assert later.snapshot().statuses[Status.PENDING] == len(collection.all_songs) + 1
        assert later.singers_of(collection.songs(0)[0]) == ["Mary Doyle"]
        later.add()
        work(later)
        assert list((later.folder / "cache").glob("*/")) == [later._store.cache.folder]


@pytest.mark.parametrize("damage", ["deleted", "overwritten", "cut short"])
def test_a_lost_cache_is_made_again(library, collection, work, damage):
    for path in [path for path in (library.folder / "cache").rglob("*") if path.is_file()]:
        data = path.read_bytes()
        path.write_bytes(
            random.Random(0).randbytes(len(data)) if damage == "overwritten" else data[: len(data) // 2]
        )
    if damage == "deleted":
        shutil.rmtree(library.folder / "cache")

    with Library(library.folder) as later:
        later.add()
        work(later)
        assert cluster_of(later, collection.songs(1)[0]).singer.name == "Tom Walsh"


BUSY = """
import itertools, sys
from vocalorg import Library
library = Library(sys.argv[1])
parts = library.snapshot().parts[-3:]
for n in itertools.count():
    library.name(parts, f"Singer {n}")
    print(n, flush=True)
    library.add()
"""


@pytest.mark.parametrize("delay", [0.0, 0.013, 0.4])
def test_a_kill_at_any_moment_leaves_whole_actions(library, collection, work, delay):
    new = [write(collection.folder / f"new {seed}.wav", sung(0, seed)) for seed in (50, 51)]
    with subprocess.Popen([sys.executable, "-c", BUSY, library.folder], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(delay)
        child.kill()
        done = 1 + len(child.stdout.read().split())

    with Library(library.folder) as later:
        later._store.catalogue.check()
        later.add()
        snapshot = later.snapshot()
        (name,) = {label for part in snapshot.parts[9:12] for label in snapshot.labels(part)}
        assert name in (f"Singer {done - 1}", f"Singer {done}")
        assert {snapshot.recording_at(path).status for path in new} == {Status.ANALYSED}
        while later.snapshot().singer_called("Singer 0") is None:
            later.history.undo()
        later.history.undo()
        work(later)


def test_a_full_disk_refuses_the_action_whole_and_says_so(library, collection, work):
    with library._store.catalogue.reading() as db:
        (pages,) = db.execute("PRAGMA page_count").fetchone()
        db.execute(f"PRAGMA max_page_count = {pages}")

    with pytest.raises(VocalorgError, match="disk is full"):
        library.singers.set_notes(library.snapshot().known_singer("Mary Doyle"), "long " * 50_000)

    work(library)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the size of files")
def test_a_disk_that_fills_during_analysis_stops_it_and_loses_nothing(library, collection, work):
    import resource

    new = write(collection.folder / "new.wav", sung(0, 50))
    library.scan()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(VocalorgError, match="Make room"):
            library.analyse()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    work(library)
    library.analyse()
    assert library.snapshot().recording_at(new).status is Status.ANALYSED


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_an_unmounted_share_is_offline_and_comes_back_as_it_was(library, collection, work, mount_point_stays):
    away = collection.folder.rename(collection.folder.with_name("away"))
    if mount_point_stays:
        collection.folder.mkdir()

    library.add()

    assert set(library.snapshot().statuses) == {Status.OFFLINE}
    work(library)
    if mount_point_stays:
        collection.folder.rmdir()
    away.rename(collection.folder)
    assert library.add().tally.analysed == 0
    assert Status.OFFLINE not in library.snapshot().statuses


def test_a_share_that_drops_out_in_mid_file_leaves_no_half_result(library, collection, monkeypatch):
    library.add()  # the fixture's files are copies, which the first scan looks at again
    new = write(collection.folder / "new.wav", sung(0, 50))

    class Dropping(io.FileIO):
        def read(self, count):
            if 300_000 < self.tell() < 500_000:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(min(count, 65536))

    with monkeypatch.context() as patch:
        patch.setattr(source, "open", lambda path, *_, **__: Dropping(path), raising=False)
        assert library.add().tally.failed == 1

    assert library.snapshot().recording_at(new) is None
    library.add()
    assert library.snapshot().recording_at(new).duration == 20


def test_names_follow_a_folder_that_moved(library, collection, work):
    added = library.add(collection.move_to("new share"))

    assert added.tally.analysed == 0
    work(library)
    assert library.snapshot().recording_at(collection.songs(0)[0]).paths == (str(collection.songs(0)[0]),)


def test_names_follow_two_files_that_swapped_places(library, collection):
    first, second = collection.songs(0)[0], collection.songs(1)[0]
    library.tag("Mary Doyle", first)
    spare = first.rename(first.with_name("spare"))
    second.rename(first)
    spare.rename(second)

    assert library.add().tally.analysed == 0

    assert (library.singers_of(first), library.singers_of(second)) == ([], ["Mary Doyle"])
    assert not [s for s in library.clusters.find().review if s.reason is Reason.OVERWRITTEN]


def test_a_retagged_file_is_the_same_recording(library, collection, work):
    song = collection.songs(0)[0]
    samples, _ = sf.read(song, dtype="int16")
    with sf.SoundFile(song, "w", SAMPLE_RATE, 1) as file:
        file.title = "The Lark in the Morning"
        file.write(samples)

    assert library.add().tally.analysed == 0

    work(library)
    assert library.snapshot().recording_at(song).tags.title == "The Lark in the Morning"


def test_a_file_overwritten_with_other_audio_does_not_inherit_a_name(library, collection):
    song = collection.songs(0)[0]
    library.tag("Mary Doyle", song)
    old = song.read_bytes()
    write(song, sung(1, 50))

    library.add()

    assert library.singers_of(song) == []
    assert library.clusters.find().suggestions[part_of(library, song).id].reason is Reason.OVERWRITTEN
    song.write_bytes(old)
    library.add()
    assert library.singers_of(song) == ["Mary Doyle"]


def test_a_command_and_an_open_library_work_together(library, collection):
    tag = [
        sys.executable,
        "-m",
        "vocalorg",
        "tag",
        "Tom Walsh",
        *collection.songs(1),
        "--library",
        library.folder,
    ]

    with subprocess.Popen(tag) as command:
        while command.poll() is None:
            library.name(part_of(library, collection.songs(0)[0]), f"Mary {time.monotonic()}")
            time.sleep(0.02)
    library.tag("Mary Doyle", collection.songs(0)[0])

    assert command.returncode == 0
    assert {singer.name for singer in library.snapshot().singers.values()} == {"Mary Doyle", "Tom Walsh"}
    assert [part_of(library, song).names[0].state for song in collection.songs(1)] == [State.CONFIRMED] * 4


def test_a_whole_session_leaves_a_read_only_collection_as_it_was(collection, tmp_path):
    def contents():
        paths = [collection.folder, *collection.folder.rglob("*")]
        return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}

    before = contents()
    for path in before:
        path.chmod(0o555)
    try:
        with Library(tmp_path / "fresh") as library:
            library.add(collection.folder)
            library.clusters.name(library.clusters.find().clusters[0], "Mary Doyle")
            library.search.query(library.search.probe(collection.songs(0)[0]).parts[0])
            library.forget([library.snapshot().recording_at(collection.songs(1)[0])])
            library.remove_folder(*library.snapshot().folders)
        assert contents() == before
    finally:
        for path in before:
            path.chmod(0o755)


def test_history_says_who_and_when_and_undo_works_after_a_restart(library, collection):
    song = collection.songs(0)[0]
    library.tag("Mary Doyle", song)
    library.tag("Tom Walsh", song)

    with Library(library.folder, person="colleague") as later:
        assert later.history.undo() == "Name 1 part “Tom Walsh”"
        assert later.singers_of(song) == ["Mary Doyle"]
        latest, first = later.history.actions()
        assert (first.who, first.undone_by, latest.undone_by) == ("tester", None, "colleague")
        assert abs(time.time() - first.when.timestamp()) < 600
    library.history.redo()
    assert library.singers_of(song) == ["Tom Walsh"]


def test_a_library_copied_while_closed_opens_whole(library, work, tmp_path):
    with Library(shutil.copytree(library.folder, tmp_path / "copy")) as copy:
        work(copy)


def holding(text, *folders):
    return [
        path for top in folders for path in top.rglob("*") if path.is_file() and text in path.read_bytes()
    ]


def test_forgetting_erases_a_name_from_the_catalogue_and_its_backups(library, work, data_folder):
    library.back_up()

    library.forget(library.snapshot().known_singer("Mary Doyle"))

    assert not holding(b"Mary Doyle", library.folder, data_folder)
    with closing(sqlite3.connect(library.back_up(only_if_due=True).path)) as backup:
        assert backup.execute("SELECT name FROM singers").fetchall() == [("Tom Walsh",)]
    while library.history.undo():
        pass
    assert not library.snapshot().singers


def test_forgetting_reaches_merged_names_and_replaced_catalogues(library, collection, work, data_folder):
    library.tag("Molly Doyle", collection.songs(0)[1])
    library.back_up()
    known = library.snapshot().known_singer
    library.singers.merge(known("Tom Walsh"), into=known("Mary Doyle"))
    library.history.undo()
    library.singers.merge(known("Molly Doyle"), into=known("Mary Doyle"))
    backup = library.back_up()
    library.close()
    restore_backup(library.folder, backup.path)

    with Library(library.folder) as restored:
        restored.forget(known("Mary Doyle"))

        assert restored.singers_of(collection.songs(1)[0]) == ["Tom Walsh"]
    assert not holding(b"Doyle", library.folder, data_folder)
