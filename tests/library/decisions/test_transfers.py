import numpy as np
import pytest
import soundfile
import soxr

from tests.collection import part_of, silence, sung, write
from tests.half_track import SECONDS, half_track, sides, two_channels
from tests.library.exchange.helpers import rows_of, sheet, take
from vocalorg import Library
from vocalorg.audio import SAMPLE_RATE, decoding
from vocalorg.audio.decoding import identify_content
from vocalorg.audio.transfer import Channels
from vocalorg.demo.synthesis import backing
from vocalorg.errors import VocalorgError
from vocalorg.library import Passage, Status, exchange
from vocalorg.library.analysis.file_analysis import analyse_file
from vocalorg.timeline import SegmentKind


@pytest.fixture
def tape(library, collection):
    path = half_track(collection.folder / "tape.flac")
    library.add(path)
    return path


def recording(library, path):
    return library.snapshot().recording_at(path)


def hear(library, path, channels):
    library.corrections.set_channels(recording(library, path).id, channels)
    library.analyse()


def name_both(library, path):
    for part, name in zip(recording(library, path).parts, ["Ann", "Bea"], strict=True):
        library.name(part, name)


def test_each_track_is_a_part_that_finds_its_own_singer(library, collection, tape):
    found = recording(library, tape)

    assert (found.channels, sides(library, tape)) == (Channels.APART, [(1, []), (2, [])])
    assert found.content_hash == identify_content(tape).content_hash
    for singer, part in enumerate(found.parts):
        (best,) = library.search.query(part, top=1)
        assert best.recording.path in map(str, collection.songs(singer))
    with Library(library.folder) as again:
        assert recording(again, tape) == found


def test_a_name_or_a_correction_stays_on_its_track(library, tape):
    name_both(library, tape)
    left, right = recording(library, tape).parts

    library.corrections.mark(right.between(0, SECONDS), SegmentKind.NON_VOCAL)

    assert recording(library, tape).parts == (left,)
    library.history.undo()
    library.corrections.split(right, 15.0)
    assert sides(library, tape) == [(1, ["Ann"]), (2, ["Bea"]), (2, ["Bea"])]
    with pytest.raises(VocalorgError, match="its left and its right channel"):
        library.corrections.mark(Passage(5, 20, left.recording), SegmentKind.SPEECH)


def test_a_name_given_to_the_mix_lands_on_neither_track_and_is_kept(library, tape):
    hear(library, tape, Channels.MIX)
    library.name(recording(library, tape).parts, "Ann")

    hear(library, tape, None)

    assert sides(library, tape) == [(1, []), (2, [])]
    library.name(recording(library, tape).parts[1], "Bea")
    assert library.snapshot().names(recording(library, tape)) == ["Bea", "Ann"]
    library.name(recording(library, tape).parts[0], "Ann")
    assert not recording(library, tape).unplaced


def test_overruling_keeps_names_and_is_undone_without_the_file(library, tape):
    name_both(library, tape)

    hear(library, tape, Channels.RIGHT)
    assert sides(library, tape) == [(2, ["Bea"])]
    library.tag("Cat", tape)
    assert sides(library, tape) == [(2, ["Cat"])]
    hear(library, tape, Channels.MIX)
    assert not any(names for _, names in sides(library, tape))
    assert sorted(library.snapshot().names(recording(library, tape))) == ["Ann", "Cat"]

    tape.unlink()
    for _ in range(3):
        library.history.undo()
    assert sides(library, tape) == [(1, ["Ann"]), (2, ["Bea"])]


def test_names_reach_a_copy_but_not_a_transfer_with_the_tracks_swapped(library, collection, tape):
    name_both(library, tape)
    copy = write(collection.folder / "copy.wav", 0.5 * soundfile.read(tape)[0])
    swapped = half_track(collection.folder / "swapped.wav", swapped=True)

    library.add(copy, swapped)

    assert sides(library, copy) == [(1, ["Ann"]), (2, ["Bea"])]
    assert sides(library, swapped) == [(1, []), (2, [])]


def test_a_dump_restores_names_on_their_tracks(library, tape, tmp_path):
    name_both(library, tape)
    exchange.export(library, tmp_path / "all.json")

    with Library(tmp_path / "new") as new:
        take(new, tmp_path / "all.json")
        new.add(tape)

        assert sides(new, tape) == [(1, ["Ann"]), (2, ["Bea"])]


@pytest.mark.parametrize("name", ["names.csv", "tape.txt", "tape.cue"])
def test_names_come_back_on_their_tracks(library, tape, tmp_path, name):
    name_both(library, tape)
    scope = exchange.Scope(passages=[recording(library, tape).whole] if name == "tape.txt" else None)
    exchange.export(library, tmp_path / name, scope=scope)
    library.history.undo()
    library.history.undo()

    take(library, tmp_path / name)

    assert sides(library, tape) == [(1, ["Ann"]), (2, ["Bea"])]
    imported = recording(library, tape)
    take(library, tmp_path / name)
    assert recording(library, tape) == imported
    if name.endswith("csv"):
        assert [row["channel"] for row in rows_of(tmp_path / name) if row["singer"]] == ["left", "right"]


def test_a_sheet_that_names_channels_has_them_heard_apart(library, collection, tmp_path):
    duet = two_channels(collection.folder / "duet.wav", sung(0, 0), np.roll(sung(0, 0), 100))
    library.add(duet)
    rows = [("duet.wav", "Ann", "a1", "left"), ("duet.wav", "Bea", "b2", "right")]

    take(library, sheet(tmp_path / "names.csv", *rows, header="file,singer,singer_id,channel"))
    library.analyse()

    assert sides(library, duet) == [(1, ["Ann"]), (2, ["Bea"])]


def test_an_excerpt_and_a_playlist_hold_one_track(library, tape, tmp_path):
    right = recording(library, tape).parts[1]
    scope = exchange.Scope(passages=[right])

    exchange.export(library, tmp_path / "right.wav", scope=scope)
    exchange.export(library, tmp_path / "right.m3u8", scope=scope)

    excerpt, first = soundfile.read(tmp_path / "right.wav")[0], round(right.start * SAMPLE_RATE)
    np.testing.assert_allclose(excerpt, soundfile.read(tape)[0][first : first + len(excerpt), 1], atol=1e-4)
    assert (tmp_path / "right.m3u8").read_text().count("stereo-mode=4") == 1


def test_forgetting_erases_every_way_in_which_it_was_heard(library, tape):
    hear(library, tape, Channels.LEFT)
    found = recording(library, tape)
    assert len([*library.folder.rglob(f"{found.content_hash}*")]) == 2

    library._store.cache.erase([found.content_hash])

    assert not [*library.folder.rglob(f"{found.content_hash}*")]


def analysed(tmp_path, left, right):
    return analyse_file(str(two_channels(tmp_path / "two.wav", left, right)), "voiceprint")


def test_hum_is_left_out_and_the_other_channel_is_the_whole_recording(tmp_path):
    song = sung(0, 0)
    hum = 0.3 * np.sign(np.sin(2 * np.pi * 50 * np.arange(len(song)) / SAMPLE_RATE))

    found = analysed(tmp_path, hum, song)

    assert found.models.channels is Channels.RIGHT
    alone = analyse_file(str(write(tmp_path / "alone.wav", song)), "voiceprint")
    assert found.models.parts == alone.models.parts


def test_a_singer_and_a_band_on_opposite_sides_are_mixed(tmp_path):
    assert analysed(tmp_path, sung(0, 0), backing(7, 20.0)).models.channels is Channels.MIX


def test_crosstalk_on_a_blank_stretch_makes_no_part(tmp_path):
    left = np.r_[sung(0, 0), sung(2, 0)]
    right = np.r_[sung(1, 1), silence(20)] + 0.03 * left

    parts = analysed(tmp_path, left, right).models.parts

    assert [part.sung < 20 for part in parts if part.programme == 2] == [True]


def test_ordinary_stereo_is_read_once(tmp_path, monkeypatch):
    opened, open_sound = [], decoding.open_sound
    monkeypatch.setattr(decoding, "open_sound", lambda path: opened.append(path) or open_sound(path))
    song, wide = sung(0, 0), 0.3 * backing(7, 20.0)

    assert analysed(tmp_path, song + wide, song - wide).models.channels is Channels.MIX
    assert len(opened) == 1


def test_a_mono_file_has_no_channel_to_choose(library, collection):
    with pytest.raises(VocalorgError, match="only one channel"):
        hear(library, collection.songs(0)[0], Channels.APART)


@pytest.mark.parametrize("speed", [0.5, 2.0])
def test_at_the_corrected_speed_the_singer_is_found_at_the_file_s_own_times(library, collection, speed):
    right = np.r_[silence(6), sung(0, 100)]
    path = collection.folder / "wrong speed.wav"
    soundfile.write(path, soxr.resample(right, SAMPLE_RATE, 2 * SAMPLE_RATE), round(2 * SAMPLE_RATE / speed))
    library.add(path)
    before = recording(library, path)

    library.corrections.set_speed(before.id, speed)
    assert recording(library, path).status is Status.PENDING
    library.analyse()

    part, (expected,) = (
        part_of(library, path),
        library.search.probe(write(path.parents[1] / "a.wav", right)).parts,
    )
    assert (part.start, part.end) == pytest.approx((expected.start * speed, expected.end * speed), abs=1)
    assert part.sung == pytest.approx(expected.sung * speed, rel=0.05)
    assert library.search.query(part, top=1)[0].recording.path in map(str, collection.songs(0))
    assert recording(library, path).duration == pytest.approx(before.duration)
    assert library.search.waveform(recording(library, path)).peaks.duration == pytest.approx(
        26 * speed, abs=0.3
    )
    library.history.undo()
    assert recording(library, path) == before
