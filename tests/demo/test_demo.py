from pathlib import Path

import numpy as np
import pytest

from tests.audio.sounds import decode
from vocalorg import Library
from vocalorg.demo import CLIP_NAME, SONGS_EACH, demo_songs, write_demo
from vocalorg.demo.synthesis import SINGERS, backing, song
from vocalorg.errors import VocalorgError


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo"))


def test_every_demo_song_says_that_it_is_synthetic(demo):
    paths = sorted(demo.iterdir())

    assert [path.name for path in paths] == list(demo_songs())
    for path in paths[0], demo.parent / CLIP_NAME:
        samples, audio = decode(path)
        assert "Synthetic" in path.name
        assert "No real person" in audio.identity.tags.description
        assert 0.2 < np.abs(samples).max() < 1


def test_a_second_run_makes_only_what_is_missing(demo):
    lost, kept = sorted(demo.iterdir())[:2]
    data, written = lost.read_bytes(), kept.stat().st_mtime_ns
    lost.unlink()

    write_demo(demo.parent)

    assert (lost.read_bytes(), kept.stat().st_mtime_ns) == (data, written)


def test_a_folder_that_cannot_be_written_gets_a_reason(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(VocalorgError, match="choose another folder"):
        write_demo(tmp_path / "file")


def test_a_song_is_its_backing_and_then_a_voice():
    voice = song(1, 5, seconds=8, backing_seed=3) - backing(3, 8)

    assert voice[:16_000].std() < 0.001 < 0.05 < voice[32_000:].std()


def test_the_demo_falls_into_one_cluster_for_each_singer(demo, tmp_path):
    with Library(tmp_path / "library") as library:
        library.add(demo)
        grouping = library.clusters.find()

    singers, recordings = demo_songs(), grouping.snapshot.recordings
    found = [
        [singers[Path(recordings[part.recording].path).name] for part in cluster.members]
        for cluster in grouping.clusters
    ]
    assert sorted(found) == [[singer] * SONGS_EACH for singer in range(len(SINGERS))]
