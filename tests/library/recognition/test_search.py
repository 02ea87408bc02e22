import shutil
from pathlib import Path

import pytest

from tests.collection import SINGERS, STRANGER, part_of, silence, write
from tests.systems import needs_links
from vocalorg import Library, VocalorgError
from vocalorg.errors import CancelledError
from vocalorg.library import Passage, Status, Strength
from vocalorg.methods import METHODS


def matches(library, path, **options):
    probe = library.search.probe(path)
    return library.search.query(probe.voices[0], twin=probe.twin, **options)


def paths(found):
    return sorted(Path(match.recording.path) for match in found)


@pytest.mark.parametrize("method", METHODS)
def test_every_task_works_with_either_method(library, collection, method):
    library.add(method=method)
    clip = collection.clip(1)
    library.tag("Tom Walsh", *collection.songs(1)[:3])
    library.tag("Mary Doyle", *collection.songs(0)[:3])
    tom = library.snapshot().known_singer("Tom Walsh")

    assert paths(matches(library, clip, top=4)) == collection.songs(1)
    assert library.search.identify(library.search.probe(clip).voices[0]).candidates[0].singer == tom
    own, other = library.search.verify(tom, [part_of(library, collection.songs(n)[3]) for n in (1, 0)])
    assert own > max(other, library.search.threshold(tom))
    assert [len(cluster.members) for cluster in library.clusters.find(count=3).clusters] == [4, 4, 4]
    assert library.clusters.find().curve.chosen > 1
    assert library.snapshot().recording_at(clip) is None


def test_a_recording_is_left_out_of_its_own_matches_but_a_dropped_copy_finds_it(
    library, collection, tmp_path
):
    song, *others = collection.songs(0)

    assert paths(matches(library, song, top=3)) == others
    assert song in paths(matches(library, shutil.copy(song, tmp_path / "dropped.flac"), top=4))


@needs_links
def test_a_recording_behind_a_linked_folder_is_not_its_own_match(library, collection, tmp_path):
    box = collection.folder / "box 1"
    box.symlink_to(box.rename(tmp_path / "elsewhere"))
    library.add()
    song, *others = collection.songs(0)

    assert paths(matches(library, song, top=3)) == others


def test_matches_are_worded_by_how_close_they_are(library, collection):
    found = matches(library, collection.songs(0)[0])

    assert (found[0].strength, found[-1].strength) == (Strength.STRONG, Strength.WEAK)
    assert [match.score for match in found] == sorted((match.score for match in found), reverse=True)


def test_marking_results_refines_the_ranking(library, collection):
    right = [part_of(library, song).id for song in collection.songs(2)[:3]]

    assert paths(matches(library, collection.songs(0)[0], top=4, right=right)) == collection.songs(2)


def test_a_stranger_is_nobody_known(library, collection):
    for singer in SINGERS:
        library.tag(f"Singer {singer}", *collection.songs(singer))

    known, stranger = (
        library.search.identify(library.search.probe(collection.clip(n)).voices[0]) for n in (1, STRANGER)
    )

    assert (known.singer.name, stranger.singer) == ("Singer 1", None)
    assert len(stranger.candidates) == len(SINGERS)


def test_embedding_a_collection_can_be_interrupted(library):
    library.add(method="solo-gmm")

    library.interrupt()

    with pytest.raises(CancelledError):
        library.clusters.find()


def test_a_selection_can_be_the_query(library, collection):
    song, *others = collection.songs(2)
    probe = library.search.probe_passage(Passage(6, 16, part_of(library, song).recording))

    assert paths(library.search.query(probe.parts[0], top=3)) == others


def test_silence_has_no_voice_and_an_unreadable_file_does_not_stop_the_rest(library, collection, tmp_path):
    quiet = write(tmp_path / "quiet.wav", silence(10))

    probes = list(library.probes([collection.broken, quiet, collection.folder / "box 1"]))

    assert [probe.status for probe in probes] == [Status.UNREADABLE, Status.NO_VOCALS] + [Status.ANALYSED] * 6
    with pytest.raises(VocalorgError, match=r"broken\.mp3"):
        library.search.probe(collection.broken)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [0, 1, 2])
def test_the_smallest_libraries_work(collection, tmp_path, method, count):
    with Library(tmp_path / "small") as library:
        library.add(*collection.songs(0)[:count], collection.instrumental, method=method)

        assert len(matches(library, collection.songs(0)[3])) == count
        assert len(library.clusters.find().clusters) == count // 2
        assert len(library.clusters.find(count=5).clusters) == count
