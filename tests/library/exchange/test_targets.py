"""Which files an export may replace, where it may write, and what a killed one leaves."""

import os
import shutil
import sqlite3

import pytest

from tests.library.exchange.helpers import copy_as, rows_of, sheet, tree, whole
from tests.systems import needs_links
from vocalorg import Library
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.exchange import TargetExistsError


def test_an_export_replaces_its_own_file_until_somebody_changes_it(library, collection, out):
    path = out / "names.csv"
    exchange.export(library, path)
    library.tag("Ann", collection.all_songs[0])
    exchange.export(library, path)
    edited = path.read_bytes().replace(b"Ann", b"Amy")
    path.write_bytes(edited)

    with pytest.raises(TargetExistsError, match="has been changed"):
        exchange.export(library, path)

    assert (tree(out), path.read_bytes()) == (["names.csv"], edited)
    exchange.export(library, path, overwrite=True)
    assert rows_of(path)[0]["singer"] == "Ann"


def test_another_librarys_dump_is_not_replaced(library, collection, out, tmp_path):
    library.tag("Ann", collection.all_songs[0])
    exchange.export(library, out / "all.json")

    with Library(tmp_path / "empty") as empty, pytest.raises(TargetExistsError):
        exchange.export(empty, out / "all.json")

    assert "Ann" in (out / "all.json").read_text()


def test_a_dump_gives_way_to_a_corrected_one_but_not_to_a_poorer(library, collection, out):
    first, second, *_ = collection.all_songs
    for name in ("Ann", "Bob"):
        library.tag(name, first)
        exchange.export(library, out / "all.json")

    with pytest.raises(TargetExistsError):
        exchange.export(library, out / "all.json", "csv")
    library.unname(whole(library, first))
    with pytest.raises(TargetExistsError, match="holds 1 decision"):
        exchange.export(library, out / "all.json")
    library.tag("Cat", second)
    with pytest.raises(TargetExistsError, match="on 1 recording"):
        exchange.export(library, out / "all.json")

    assert "Bob" in (out / "all.json").read_text()
    assert exchange.export(library, out / "all.json", overwrite=True).count == 1


def test_a_report_never_replaces_the_sheet_that_it_is_about(library, collection, out):
    path = sheet(out / "own.csv", (collection.all_songs[0], "Ann"))
    os.link(path, out / "link.csv")
    previewed = exchange.preview(library, path)

    for target in (path, out / "link.csv"):
        with pytest.raises(VocalorgError, match="being read"):
            exchange.save_import_report(library, target, previewed, overwrite=True)


def test_a_read_only_library_exports(library, out, monkeypatch):
    library.close()
    connect = sqlite3.connect

    def connect_to_read(*arguments, **options):  # a file's mode would not bind an administrator
        db = connect(*arguments, **options)
        db.execute("PRAGMA query_only = ON")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect_to_read)
    with Library(library.folder) as read_only:
        counts = [exchange.export(read_only, out / "names.csv").count for _ in range(2)]

    assert counts == [12, 12]


@needs_links
def test_no_export_enters_a_folder_or_file_that_a_link_makes_part_of_the_collection(library, collection, out):
    (out / "linked").mkdir()
    (out / "linked" / "notes.csv").write_text("mine")
    (out / "notes.csv").write_text("mine")
    for name in ("linked", "notes.csv", "not there yet"):
        (collection.folder / "box 1" / name).symlink_to(out / name)

    for target, format_ in [("linked/notes.csv", "csv"), ("notes.csv", "csv"), ("not there yet", "copies")]:
        with pytest.raises(VocalorgError, match="never writes in a collection"):
            exchange.export(library, out / target, format_, overwrite=True)

    assert exchange.export(library, out / "names.csv").count == 12


def test_no_export_lands_beside_a_file_that_was_added_by_name(library, collection, out):
    copy_as(library, collection.all_songs[0], out / "one.flac")
    (out / "documents").mkdir()

    for target, format_ in [("names.csv", "csv"), (".", "copies"), ("new/sorted", "copies")]:
        with pytest.raises(VocalorgError, match="beside files that were added"):
            exchange.export(library, out / target, format_)
    exchange.export(library, out / "documents" / "names.csv")

    assert tree(out) == ["documents/names.csv", "one.flac"]


def test_copying_that_was_killed_at_any_step_is_completed_by_the_next_run(
    library, collection, out, monkeypatch
):
    song = collection.all_songs[0]
    library.tag("Ann", song)
    states = []

    def after_keeping_the_state(call):
        def step(*arguments, **options):
            states.append(shutil.copytree(out, out.with_name(f"killed {len(states)}")))
            return call(*arguments, **options)

        return step

    with monkeypatch.context() as patch:
        for name in ("link", "rename", "replace", "unlink"):
            patch.setattr(os, name, after_keeping_the_state(getattr(os, name)))
        exchange.export(library, out, "copies")
    (out / "Ann" / song.name).write_bytes(b"")  # as version 0.1.0 could leave it

    assert states and all(path.stat().st_size for state in states for path in state.glob("Ann/*"))
    for state in [*states, out]:
        exchange.export(library, state, "copies")
        assert tree(state) == [f"Ann/{song.name}"]
        assert (state / "Ann" / song.name).read_bytes() == song.read_bytes()
