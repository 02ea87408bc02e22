"""Playlists, excerpts, sorted copies and lists, and where any export may be written."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
import pytest
import soundfile as sf
from hypothesis import given
from hypothesis import strategies as st

from tests.collection import part_of, sung, write
from tests.library.exchange.helpers import halved, passage, renamed, rows_of, tree, whole
from tests.systems import needs_any_name, needs_links
from vocalorg import Library
from vocalorg.errors import CancelledError, VocalorgError
from vocalorg.library import Control, exchange
from vocalorg.library.exchange import Check, Scope
from vocalorg.library.exchange.exporting.output_folder import safe_name


def tracks(path):
    return [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def test_each_singer_gets_a_playlist_in_which_a_tape_plays_only_their_part(library, collection, out):
    song, tape, refused, *_ = collection.all_songs
    library.tag("Ann", song)
    library.name(halved(library, tape)[1], "Ann")
    library.reject(whole(library, refused), library.snapshot().singer_called("Ann"))

    exchange.export(library, out, "singer-playlists")

    assert tree(out) == ["Ann.m3u8"]
    assert (out / "Ann.m3u8").read_text().splitlines() == [
        *("#EXTM3U", "#EXTINF:20,Ann - song 01", str(song), "#EXTINF:10,Ann - song 02"),
        *("#EXTVLCOPT:start-time=10.00", "#EXTVLCOPT:stop-time=20.00", str(tape)),
    ]


def test_each_cluster_gets_a_playlist(library, out):
    grouping = library.clusters.find(count=3)

    exchange.export(library, out, "cluster-playlists", Scope(grouping=grouping))

    for cluster in grouping.clusters:
        paths = [grouping.snapshot.recordings[part.recording].path for part in cluster.members]
        assert tracks(out / f"Cluster {cluster.number}.m3u8") == paths


@needs_any_name
def test_no_file_name_adds_a_line_to_a_playlist(library, collection, out):
    song = renamed(library, collection.all_songs[0], os.fsdecode(b"#1 caf\xe9\nother.flac"))

    exchange.export(library, out / "one.m3u8", scope=Scope([whole(library, song)]))

    (line,) = tracks(out / "one.m3u8")
    assert unquote_to_bytes(line.removeprefix("file://")) == os.fsencode(song)


def test_an_excerpt_holds_the_passage(library, collection, out):
    song = collection.all_songs[0]

    exchange.export(library, out / "bit.flac", scope=Scope([passage(library, song, 4, 9)]))

    samples, rate = sf.read(out / "bit.flac")
    np.testing.assert_allclose(samples, sf.read(song)[0][4 * rate : 9 * rate], atol=1e-4)
    with pytest.raises(VocalorgError, match="exists"):
        exchange.export(library, out / "bit.flac", scope=Scope([passage(library, song, 0, 3)]))


def test_a_singers_parts_become_excerpts(library, collection, out):
    library.name(halved(library, collection.all_songs[0])[1], "Ann")

    exchange.export(library, out, "excerpts", Scope(singer=library.snapshot().singer_called("Ann")))

    assert tree(out) == ["song 01 0.10-0.20.wav"]


def test_copies_are_sorted_by_singer_and_no_name_escapes_or_collides(library, collection, out):
    names = ["../../up", "..", "/etc", "C:\\x", "CON", "AC/DC", "ac:dc", "Jr.", "é" * 400]
    for name, song in zip(names, collection.all_songs):
        library.tag(name, song)
    elsewhere = set(out.parent.iterdir())

    done = exchange.export(library, out, "copies")

    assert (done.count, set(out.parent.iterdir())) == (len(names), elsewhere)
    assert len({folder.name.lower() for folder in out.iterdir()}) == len(names)
    for song in collection.all_songs[: len(names)]:
        (copy,) = out.glob(f"*/{song.name}")
        assert copy.read_bytes() == song.read_bytes()


@given(st.text() | st.sampled_from(["nul", "COM1.txt", "aux ", ". .", " "]))
def test_any_text_makes_one_portable_file_name(text):
    name = safe_name(text)

    assert re.fullmatch(r'[^\x00-\x1f<>:"/\\|?*]+', name) and len(name.encode()) < 200
    assert name[0] != "." and name[-1] not in ". "
    assert name.split(".")[0].upper() not in ("CON", "NUL", "AUX", "PRN", "COM1")


def test_copying_overwrites_nothing_and_repeats_nothing(library, collection, out):
    first, second = collection.all_songs[0], renamed(library, collection.all_songs[6], "SONG 01.flac")
    library.tag("Ann", first, second)
    (out / "Ann").mkdir()
    (out / "Ann" / first.name).write_text("mine")

    exchange.export(library, out, "copies")
    again = exchange.export(library, out, "copies")

    assert tree(out) == ["Ann/SONG 01 (3).flac", "Ann/song 01 (2).flac", "Ann/song 01.flac"]
    assert ((out / "Ann" / first.name).read_text(), again.count, again.already) == ("mine", 0, 2)


def test_missing_and_overwritten_files_are_listed_and_the_rest_copied(library, collection, out):
    missing, overwritten, sound = collection.all_songs[:3]
    library.tag("Ann", missing, overwritten, sound)
    missing.unlink()
    write(overwritten, sung(1, 100))

    done = exchange.export(library, out, "copies")

    assert tree(out) == [f"Ann/{sound.name}"]
    assert sorted(done.skipped) == [
        f"{missing} is offline.",
        f"{overwritten} now holds other audio. Scan its folder again.",
    ]


def test_suggested_copies_are_kept_apart(library, collection, out):
    library.tag("Ann", *collection.songs(0)[:3])

    exchange.export(library, out, "copies", Scope(suggestions=True))

    assert (len(tree(out / "Ann")), collection.songs(0)[3].name in tree(out / "Ann (suggested)")) == (3, True)


def test_no_format_writes_in_a_collection(library, collection):
    library.tag("Ann", collection.all_songs[0])
    before = sorted(collection.folder.rglob("*"))

    for row in exchange.EXPORT_FORMATS.values():
        scope = Scope([part_of(library, collection.all_songs[0])]) if row.scoped else None
        with pytest.raises(VocalorgError, match="never writes in a collection"):
            exchange.export(
                library, collection.folder / "box 1" / f"x{''.join(row.suffixes[:1])}", row.name, scope
            )

    assert sorted(collection.folder.rglob("*")) == before


@needs_links
def test_neither_a_link_nor_a_singers_name_leads_into_a_collection(library, collection, out):
    library.tag("Ann", collection.all_songs[0])
    (out / "Ann").symlink_to(collection.folder)
    before = tree(collection.folder)

    with pytest.raises(VocalorgError, match="collection"):
        exchange.export(library, out / "Ann" / "names.csv")
    exchange.export(library, out, "copies")
    library.tag(collection.folder.name, collection.all_songs[0])
    with pytest.raises(VocalorgError, match="collection"):
        exchange.export(library, collection.folder.parent, "copies")

    assert (tree(collection.folder), tree(out / "Ann (2)")) == (before, ["song 01.flac"])


def test_neither_the_catalogue_nor_a_recording_is_written_over(library, collection):
    for target in (library.folder / "catalogue.sqlite", collection.clip(0)):
        before = target.read_bytes()
        with pytest.raises(VocalorgError, match="Choose another"):
            exchange.export(library, target, "csv", overwrite=True)
        assert target.read_bytes() == before


def test_a_cancelled_export_leaves_the_earlier_file_as_it_was(library, out):
    (out / "names.csv").write_text("earlier")
    control = Control(lambda _: control.cancel())

    with pytest.raises(CancelledError):
        exchange.export(library, out / "names.csv", control=control)

    assert (tree(out), (out / "names.csv").read_text()) == (["names.csv"], "earlier")


def test_a_full_disk_leaves_no_half_copy(library, collection, out):
    resource = pytest.importorskip("resource")
    library.tag("Ann", collection.all_songs[0])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(VocalorgError, match="free space"):
            exchange.export(library, out, "copies")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert tree(out) == []


def test_the_problem_list_says_what_is_wrong_with_each_file(library, collection, out):
    collection.all_songs[0].unlink()
    library.add()

    exchange.export(library, out / "problems.csv", "problems")

    rows = rows_of(out / "problems.csv")
    assert [(Path(row["path"]), row["status"]) for row in rows] == [
        (collection.all_songs[0], "offline"),
        (collection.broken, "unreadable"),
    ]
    assert all(row["problem"] for row in rows)


def test_a_verification_report_accounts_for_every_file_likeliest_first(library, collection, out):
    library.tag("=Ann", *collection.songs(0)[:3])
    singer = library.snapshot().singer_called("=Ann")
    files = [collection.broken, collection.instrumental, collection.songs(1)[0], collection.songs(0)[3]]
    checks = [Check(probe, library.search.verify(singer, probe.parts)) for probe in library.probes(files)]
    between = (checks[2].scores[0] + checks[3].scores[0]) / 2

    exchange.save_verification(library, out / "found.csv", singer, checks, threshold=between)

    rows = rows_of(out / "found.csv")
    assert [(Path(row["path"]), row["match"], bool(row["note"])) for row in rows] == [
        (files[3], "yes", False),
        (files[2], "no", False),
        (files[0], "", True),
        (files[1], "no", True),
    ]
    assert (rows[0]["singer"], float(rows[0]["score"])) == (
        "'=Ann",
        pytest.approx(checks[3].scores[0], abs=1e-4),
    )


def test_recordings_that_await_analysis_are_still_copied(library, collection, out):
    song = collection.all_songs[0]
    library.tag("Ann", song)
    library.close()
    shutil.rmtree(library.folder / "cache")

    with Library(library.folder) as reopened:
        done = exchange.export(reopened, out, "copies")

    assert (done.skipped, tree(out)) == ((), [f"Ann/{song.name}"])


@pytest.mark.parametrize(("name", "kind"), [("a.mp3", "excerpt"), ("a", "excerpt"), ("a.wav", "csv")])
def test_no_file_gets_a_suffix_that_misleads(library, collection, out, name, kind):
    with pytest.raises(VocalorgError, match="what its name says"):
        exchange.export(library, out / name, kind, Scope([whole(library, collection.all_songs[0])]))

    assert tree(out) == []
