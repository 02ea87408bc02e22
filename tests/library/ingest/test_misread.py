"""A library of format 1 holds some files as they were misread. Their names must reach the right sound."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import av
import pytest
import xxhash

from tests.audio.sounds import at_rate, joined, video, write
from tests.collection import silence, sung
from vocalorg import Library
from vocalorg.library.storage.backups import CATALOGUE

FORMAT_1 = Path(__file__).parents[1] / "storage" / "formats" / "1.sql"
ONE, OTHER = sung(0, 0)[:64_000], sung(1, 0)[:64_000]


def former_hash(path):
    """Format 1 hashed whichever packets of the first track FFmpeg gave before it failed."""
    digest = xxhash.xxh3_128()
    with av.open(str(path)) as container:
        try:
            for packet in container.demux(audio=0):
                digest.update(bytes(packet))
        except av.FFmpegError:
            pass
    return digest.hexdigest()


@pytest.fixture
def box(tmp_path):
    (tmp_path / "box").mkdir()
    return tmp_path.resolve() / "box"


def upgraded(box, start=0.0, end=4.0, *, first=None):
    """Open and scan a library of format 1 in which all the files of `box` are one named recording."""
    files, folder = sorted(box.iterdir()), box.parent / "library"
    (content_hash,) = set(map(former_hash, files))
    folder.mkdir()
    with closing(sqlite3.connect(folder / CATALOGUE)) as db, db:
        db.executescript(FORMAT_1.read_text(encoding="utf-8"))
        for table in "changes", "actions", "decisions", "singers", "locations", "recordings", "folders":
            db.execute(f"DELETE FROM {table}")
        db.execute("INSERT INTO folders VALUES (1, ?, 1, 0)", (os.fsencode(box),))
        db.execute("INSERT INTO recordings (id, content_hash, duration) VALUES (1, ?, 4)", (content_hash,))
        db.executemany(
            "INSERT INTO locations (folder, path, size, mtime_ns, ends_hash, recording, unread) "
            "VALUES (1, ?, ?, ?, ?, 1, 0)",
            [(os.fsencode(f.name), f.stat().st_size, f.stat().st_mtime_ns, f.name) for f in files],
        )
        db.execute("INSERT INTO singers VALUES (1, 'mary', 'Mary', '')")
        db.execute(
            "INSERT INTO decisions VALUES (1, 1, ?, ?, 'singer', 'confirmed', 1, 'me', '2025-01-01')",
            (start, end),
        )
    with Library(folder) as library:
        if first:  # as when a scan is interrupted after this file
            library.recordings_of([first])
        library.add()
        return library.snapshot()


def named_spans(snapshot, path):
    return [(round(d.start, 1), round(d.end, 1)) for d in snapshot.recording_at(path).decisions]


def test_a_name_moves_with_sound_that_starts_after_the_picture(box):
    path = video(box / "late.mkv", ONE, delay=3, codec="flac")
    duplicate = shutil.copy(path, box / "same.mkv")

    snapshot = upgraded(box, 1, 3)

    assert named_spans(snapshot, path) == named_spans(snapshot, duplicate) == [(4, 6)]
    assert not any(location.warning for location in snapshot.entries.values())


def test_a_name_on_half_a_joined_ogg_does_not_reach_the_half_that_was_lost(box, tmp_path):
    links = write(tmp_path / "1.ogg", ONE), write(tmp_path / "2.ogg", at_rate(OTHER, 22_050), 22_050)
    path = joined(box / "both.ogg", *links)

    snapshot = upgraded(box)

    assert snapshot.recording_at(path).duration == pytest.approx(8, abs=0.1)
    assert named_spans(snapshot, path) == [(0, 4)]


def test_a_name_on_a_video_whose_silent_track_was_heard_stays_with_the_file(box):
    path = video(box / "one.mkv", silence(4), ONE, default=1, codec="flac")

    assert named_spans(upgraded(box), path) == [(0, 4)]


@pytest.mark.parametrize("first_tracks", [[silence(4), silence(4)], [OTHER]], ids=["merged", "audible"])
def test_a_name_that_may_be_another_tracks_or_files_is_kept_but_not_applied(box, first_tracks):
    paths = [
        video(box / f"{number}.mkv", first, second, default=1, codec="flac")
        for number, (first, second) in enumerate(zip(first_tracks, [ONE, OTHER]))
    ]

    snapshot = upgraded(box)

    assert not any(named_spans(snapshot, path) for path in paths)
    assert len(snapshot.recordings[1].decisions) == 1
    assert all(snapshot.recording_at(path).replaces == 1 for path in paths)
    assert all(location.needs_attention for location in snapshot.entries.values())


def test_a_file_is_read_again_although_its_former_recording_was_right_for_another(box, tmp_path):
    prompt, late = video(box / "1.mkv", ONE, codec="flac"), video(box / "2.mkv", ONE, delay=3, codec="flac")

    snapshot = upgraded(box, 1, 3, first=prompt)

    assert snapshot.recording_at(prompt).id == 1
    assert snapshot.recording_at(late).duration == pytest.approx(7, abs=0.1)
    assert (named_spans(snapshot, prompt), named_spans(snapshot, late)) == ([(1, 3)], [(4, 6)])


def test_two_silent_files_do_not_share_a_name(box, tmp_path):
    one, other = (write(box / name, silence(4)) for name in ("one.wav", "other.wav"))

    with Library(tmp_path / "library") as library:
        library.add(box)
        library.tag("Mary", one)
        snapshot = library.snapshot()

    assert [snapshot.names(snapshot.recording_at(path)) for path in (one, other)] == [["Mary"], []]


def test_a_file_that_is_cut_short_is_a_problem_until_it_is_copied_again(box, tmp_path):
    whole = write(box / "take.wav", ONE).read_bytes()
    (box / "take.wav").write_bytes(whole[: len(whole) // 2])

    with Library(tmp_path / "library") as library:
        library.add(box)
        (cut,) = library.snapshot().entries.values()
        (box / "take.wav").write_bytes(whole)
        library.add(box)
        (mended,) = library.snapshot().entries.values()

    assert "cut short" in cut.warning
    assert (cut.needs_attention, mended.needs_attention) == (True, False)
