"""A speaker model is added to a library that is in use, and removed again."""

import shutil

import pytest

from tests.collection import part_of, paths_of
from tests.tiny_model import install_model
from vocalorg import Library, speaker_models
from vocalorg.errors import CancelledError, SpeakerModelError
from vocalorg.library import Control, Status
from vocalorg.library.ingest import analysis_queue
from vocalorg.methods.voiceprint import joining
from vocalorg.methods.voiceprint.voices import model_of
from vocalorg.timeline import SegmentKind


@pytest.fixture
def few(library, collection):
    """The library with only one song by each singer online, which keeps these tests quick."""
    for path in collection.all_songs[3:]:
        path.unlink()
    library.add()
    return collection.all_songs[:3]


def heard(library):
    return [part for part in library.snapshot().parts if model_of(part.voice)]


def test_recordings_are_heard_again_and_keep_every_decision(library, few, tmp_path):
    library.tag("Alto", few[0])
    library.corrections.mark(part_of(library, few[1]).between(4, 6), SegmentKind.NON_VOCAL)
    before = library.snapshot()

    with Library(library.folder) as other:
        install_model(tmp_path)
        assert library.snapshot().statuses == before.statuses
        assert [file.path for file in library.improvable()] == [*map(str, few)]
        tally = other.add().tally

    after = library.snapshot()
    assert (tally.improved, tally.analysed, after.statuses) == (3, 0, before.statuses)
    assert paths_of(library, heard(library)) == few
    assert [(r.decisions, r.sung) for r in after.recordings.values()] == [
        (r.decisions, r.sung) for r in before.recordings.values()
    ]
    assert library.add().tally.improved == 0

    library.corrections.mark(part_of(library, few[1]).between(8, 9), SegmentKind.NON_VOCAL)
    assert library.improvable() == []


def test_a_library_answers_while_only_some_parts_are_heard(library, collection, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis_queue, "STORE_EVERY", 0)
    monkeypatch.setattr(joining, "FEWEST_VOICES", 1.0)  # this collection has only three
    library.tag("Bass", *collection.songs(1)[:2])
    install_model(tmp_path)

    def answers():
        (probe,) = library.probes([collection.clip(1)])
        found = [match.part for match in library.search.query(probe.parts[0], top=4)]
        assert paths_of(library, found) == collection.songs(1)
        assert Status.PENDING not in library.snapshot().statuses
        return library.voices().index.space.trust

    control = Control(lambda progress: progress.done >= 2 and control.cancel())
    with pytest.raises(CancelledError):
        library.analyse(jobs=1, control=control)
    first = len(heard(library))
    assert 2 <= first < 8 and answers() == 0

    collection.all_songs[-1].unlink()
    assert library.analyse().improved == 11 - first
    assert answers() > 0

    speaker_models.remove()
    assert answers() == 0 and library.improvable() == []


def test_a_file_that_changed_or_went_unnoticed_is_left_to_the_next_scan(library, few, collection, tmp_path):
    install_model(tmp_path)
    before = library.snapshot()
    few[0].unlink()
    shutil.copy(collection.clip(2), few[1])

    assert library.analyse().improved == 1
    assert library.snapshot().entries == before.entries


def test_new_files_go_before_recordings_that_are_only_heard_again(library, collection, tmp_path, monkeypatch):
    monkeypatch.setattr(analysis_queue, "STORE_EVERY", 0)
    monkeypatch.setattr(analysis_queue, "LOOK_EVERY", 0)
    install_model(tmp_path)
    clip = collection.clip(0)

    def arrive_then_stop(progress):
        if str(clip) not in library.snapshot().locations_by_path:
            library.scan(clip)
        elif library.snapshot().recording_at(clip):
            control.cancel()

    control = Control(arrive_then_stop)
    with pytest.raises(CancelledError):
        library.analyse(jobs=1, control=control)

    assert model_of(part_of(library, clip).voice) and len(library.improvable()) > 6


def test_a_damaged_model_stops_the_run_and_blames_no_file(library, collection, tmp_path):
    install_model(tmp_path, seed=2).path.write_bytes(b"damaged")
    clip = collection.clip(0)

    with pytest.raises(SpeakerModelError, match="add it again"):
        library.add(clip)

    assert library.snapshot().locations_by_path[str(clip)].status is Status.PENDING
