"""An open library under threads, rollbacks, restores and a folder that it cannot write."""

import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.collection import SINGERS, part_of
from vocalorg import Library, VocalorgError
from vocalorg.errors import CancelledError
from vocalorg.library import CATALOGUE, Passage, backups_of, restore_backup
from vocalorg.library.storage.cache import Cache
from vocalorg.timeline import SegmentKind


def names(library):
    return sorted(singer.name for singer in library.snapshot().singers.values())


def test_a_cancelled_action_leaves_no_trace_though_a_snapshot_saw_it(library, collection):
    first, second = collection.songs(0)[0], collection.songs(1)[0]
    with pytest.raises(CancelledError), library.history.edit():
        library.name(part_of(library, first), "Mary Doyle")
        assert library.singers_of(first) == ["Mary Doyle"]
        raise CancelledError

    library.name(part_of(library, second), "Tom Walsh")

    assert (library.singers_of(first), library.singers_of(second)) == ([], ["Tom Walsh"])


def test_another_thread_neither_sees_nor_joins_an_action_in_progress(library):
    with ThreadPoolExecutor(2) as threads:
        with pytest.raises(CancelledError), library.history.edit() as edit:
            edit.new_singer("Mary Doyle")
            seen, stored = threads.submit(names, library), threads.submit(library.singers.create, "Tom Walsh")
            threading.Event().wait(0.2)  # time enough for both to get in, if nothing held them back
            raise CancelledError
        stored.result()

    assert "Mary Doyle" not in seen.result()
    assert names(library) == ["Tom Walsh"]


@pytest.mark.parametrize("operation", ["close", "compact"])
def test_the_file_is_not_closed_or_rewritten_under_another_threads_action(library, operation):
    with ThreadPoolExecutor(1) as thread:
        with library.history.edit() as edit:
            other = thread.submit(getattr(library._store.catalogue, operation))
            threading.Event().wait(0.1)
            edit.new_singer("Mary Doyle")
        other.result()
    library._store.worked = False  # a closed catalogue cannot be backed up

    with Library(library.folder) as later:
        assert names(later) == ["Mary Doyle"]


def test_threads_name_cluster_scan_and_back_up_at_once(library, collection):
    def name(singer):
        for song in collection.songs(singer):
            library.tag(f"Singer {singer}", song)

    def repeat(work):
        for _ in range(4):
            work()

    with ThreadPoolExecutor(8) as threads:
        running = [threads.submit(name, singer) for singer in SINGERS]
        chores = (library.clusters.find, library.add, library.back_up, library.voices)
        for future in [*running, *(threads.submit(repeat, chore) for chore in chores)]:
            future.result(timeout=60)

    with Library(library.folder) as fresh:
        assert library.snapshot().recordings == fresh.snapshot().recordings
        assert all(fresh.singers_of(song) == [f"Singer {n}"] for n in SINGERS for song in collection.songs(n))


def test_a_snapshot_writes_in_the_cache_only_after_releasing_the_lock(library, collection, monkeypatch):
    save, answered = Cache.save_part_models, []
    with ThreadPoolExecutor(1) as thread:

        def watched_save(cache, rows):
            answered.append(thread.submit(library.revision).result(timeout=5))
            save(cache, rows)

        monkeypatch.setattr(Cache, "save_part_models", watched_save)
        recording = part_of(library, collection.songs(0)[0]).recording
        library.corrections.mark(Passage(0, 1, recording), SegmentKind.SPEECH)
        library.snapshot()

    assert answered


@pytest.mark.parametrize("damaged", [False, True])
@pytest.mark.parametrize("renames", ["as this system does", "as Windows does"])
def test_a_program_that_had_the_library_open_leaves_a_restore_alone(library, monkeypatch, renames, damaged):
    def refuse(*_):
        raise PermissionError(13, "The file is being used by another process")

    library.singers.create("Mary Doyle")
    backup = library.back_up()
    library.singers.create("A mistake")
    if damaged:
        (library.folder / CATALOGUE).write_bytes(b"rubbish" * 1000)
    before = (library.folder / CATALOGUE).read_bytes()

    with monkeypatch.context() as patch:
        if renames == "as Windows does":
            patch.setattr(os, "replace", refuse)
        kept = restore_backup(library.folder, backup.path)

    for operation in (library.back_up, lambda: library.singers.create("Tom Walsh")):
        with pytest.raises(VocalorgError, match="Open the library again"):
            operation()
    library.close()
    assert backups_of(library.folder) == [backup]
    assert kept.read_bytes() == before
    with Library(library.folder) as restored:
        assert names(restored) == ["Mary Doyle"]


def test_a_method_drops_only_its_own_outdated_caches(tmp_path):
    encoders = [("voice", "1-a"), ("voice-2", "1-a"), ("voice-large", "1"), ("voice", "2-b")]
    caches = [Cache(tmp_path, SimpleNamespace(name=name, version=version)) for name, version in encoders]
    for cache in caches:
        cache.save_part_models([])
        cache.drop_outdated()

    assert [cache.folder.exists() for cache in caches] == [False, True, True, True]


@pytest.fixture
def make_read_only(monkeypatch):
    """Refuses writes in a folder as a read-only share does. Permissions would not hold back a superuser."""

    def make_read_only(folder):
        access, connect, mkdir = os.access, sqlite3.connect, os.mkdir

        def inside(path):
            return Path(path).is_relative_to(folder)

        def connect_to_read(path, *arguments, **options):
            if inside(path):
                path, options["uri"] = f"{path.as_uri()}?mode=ro", True
            return connect(path, *arguments, **options)

        def refuse_mkdir(path, *arguments):
            if inside(path):
                raise OSError(30, "Read-only file system")
            mkdir(path, *arguments)

        monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and not inside(path))
        monkeypatch.setattr(os, "mkdir", refuse_mkdir)
        monkeypatch.setattr(sqlite3, "connect", connect_to_read)

    return make_read_only


def test_a_read_only_library_answers_questions_and_refuses_changes(library, collection, make_read_only):
    song, other = collection.songs(0)[:2]
    library.tag("Mary Doyle", song)
    library.corrections.mark(Passage(0, 1, part_of(library, song).recording), SegmentKind.SPEECH)
    make_read_only(library.folder)

    with Library(library.folder) as shelf:
        assert len(shelf.clusters.find().clusters) == len(SINGERS)
        assert shelf.search.query(shelf.recordings_of([other])[0].parts[0])
        with pytest.raises(VocalorgError, match="writable"):
            shelf.tag("Tom Walsh", other)


def test_a_read_only_catalogue_of_format_1_is_migrated_in_memory(tmp_path, make_read_only):
    with closing(sqlite3.connect(tmp_path / CATALOGUE)) as db:
        db.executescript((Path(__file__).with_name("formats") / "1.sql").read_text("utf-8"))
    make_read_only(tmp_path)

    with Library(tmp_path) as shelf:
        assert names(shelf) == ["Singer A", "Singer B"]
        with pytest.raises(VocalorgError, match="writable"):
            shelf.history.undo()
