import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from tests.collection import part_of, sung, write
from tests.gui.user import PLAIN
from vocalorg.gui.actions import Command
from vocalorg.library import Passage
from vocalorg.timeline import SegmentKind, spans_of

SONG = "song 01.flac"


@pytest.fixture
def plot(user):
    user.select(user.window.browser.table, SONG)
    return user.window.waveform.plot


def sweep(user, *times):
    plot = user.window.waveform.plot
    user.drag(plot.viewport(), *[(plot.x_of(time), plot.height() / 2) for time in times])


def segments(library, path):
    return library.search.waveform(library.snapshot().recording_at(path)).segments


def test_a_click_seeks_and_space_plays_from_there(user, plot, device):
    sweep(user, 8)
    user.press("Space")
    assert len(device.listen(1.0))

    user.wait(lambda: user.window.playback.time > 8.9)
    user.press("Space")

    assert not user.window.playback.playing
    assert user.window.playback.time == pytest.approx(9, abs=0.1)


def test_a_quiet_transfer_plays_as_loud_as_the_rest(user, device, collection):
    user.drop_files(write(collection.folder / "quiet.wav", sung(0, 0) * 0.1))
    user.select(user.window.browser.sidebar, "Copies")
    levels = []
    for name in (SONG, "quiet.wav"):
        user.select(user.window.browser.table, name)
        user.press("Space")
        levels.append(np.sqrt(np.mean(device.listen(3) ** 2)))
        user.press("Space")

    assert levels[1] == pytest.approx(levels[0], rel=0.15)


def test_singing_only_and_next_passage_skip_the_introduction(user, plot, device, library, collection):
    first = spans_of(segments(library, collection.songs(0)[0]), SegmentKind.VOCAL)[0]
    assert first.start > 1
    user.press(".")
    assert user.window.playback.time == first.start

    user.press(",", "V", "Space")

    assert user.window.playback.time == first.start


def test_a_selection_loops(user, plot, device):
    sweep(user, 8, 8.5, 9)
    user.press("L", "Space")

    assert len(device.listen(2.5)) >= 2.5 * device.rate
    user.wait(lambda: user.window.playback.time > 8.2)
    assert user.window.playback.time < 9


def test_with_no_sound_device_the_window_says_so_and_goes_on(user, plot, device, library, collection):
    device.unplug()

    user.press("Space")
    assert "no output device" in user.reads()
    user.press("F2")
    user.type("Alto")

    assert library.singers_of(collection.songs(0)[0]) == ["Alto"]


def test_zoom_follows_keys_and_wheel_and_the_overview_moves_it(user, plot):
    user.press("+", "+")
    assert plot.seen.length == pytest.approx(5)
    overview = user.window.waveform.overview
    user.drag(overview, (overview.width() / 2, 5))
    assert plot.seen.start == pytest.approx(7.5, abs=0.05)
    at, still = QPointF(300, 50), Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, at, QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, PLAIN, still, False)
    QApplication.sendEvent(plot.viewport(), wheel)
    assert plot.seen.length > 6

    user.press("0")

    assert plot.seen.length == pytest.approx(20)


def test_the_spectrogram_takes_the_waveforms_place_and_gives_it_back(user, plot):
    def shades():
        image = plot.grab().toImage()
        return len({image.pixel(x, image.height() * 2 // 3) for x in range(image.width())})

    plain = shades()
    user.press("G")
    assert shades() > plain + 20
    user.press("G")
    assert shades() == plain


def test_dragging_a_boundary_changes_the_segments_and_the_voice(user, plot, library, collection):
    song = collection.songs(0)[0]
    voice, start = part_of(library, song).voice, spans_of(segments(library, song), SegmentKind.VOCAL)[0].start

    sweep(user, start, start + 1, start + 2)

    assert spans_of(segments(library, song), SegmentKind.VOCAL)[0].start == pytest.approx(start + 2, abs=0.05)
    assert part_of(library, song).voice != voice
    assert plot.waveform.segments == segments(library, song)
    user.menu(Command.RESET)
    assert part_of(library, song).voice == voice


def test_a_selection_is_marked_as_speech(user, plot, library, collection):
    sweep(user, 8, 9, 10)
    user.press("3")

    (spoken,) = spans_of(segments(library, collection.songs(0)[0]), SegmentKind.SPEECH)
    assert (spoken.start, spoken.end) == pytest.approx((8, 10), abs=0.05)


def test_a_passage_is_named_as_a_part_of_its_own(user, plot, library, collection):
    sweep(user, 10, 15, 19.9)
    user.click("Name this passage…")
    user.type("Guest")

    snapshot = library.snapshot()
    assert [snapshot.labels(part) for part in snapshot.recording_at(collection.songs(0)[0]).parts] == [
        [],
        ["Guest"],
    ]


def test_a_part_is_split_at_the_playhead_and_joined_again(user, plot, library, collection):
    sweep(user, 10)
    user.press("B")
    assert len(library.snapshot().recording_at(collection.songs(0)[0]).parts) == 2

    sweep(user, 8, 10, 12)
    user.press("J")

    assert part_of(library, collection.songs(0)[0]).length == pytest.approx(20)


def test_what_is_said_before_a_part_is_one_key_away(user, plot, device, library, collection):
    user.press("A")
    assert "No speech was found" in user.reads()
    recording = library.snapshot().recording_at(collection.songs(0)[0])
    library.corrections.mark(Passage(0.5, 1.5, recording.id), SegmentKind.SPEECH)
    user.wait(lambda: plot.waveform.segments == segments(library, recording.path))
    sweep(user, 12)

    user.press("A")

    assert user.window.playback.time == 0.5
    assert len(device.listen(0.5))


def test_one_voice_of_a_tape_is_named_by_clicking_its_part(user, library, collection):
    tape = collection.tape(0, 1)
    user.drop_files(tape)
    user.select(user.window.browser.table, tape.name)
    user.press("F2")
    assert "It has several voices" in user.reads()
    user.press("Escape")
    plot = user.window.waveform.plot

    user.drag(plot.viewport(), (plot.x_of(50), plot.fontMetrics().height() + 15))
    user.press("F2")
    user.type("Bass")

    snapshot = library.snapshot()
    assert [snapshot.labels(part) for part in snapshot.recording_at(tape).parts] == [[], ["Bass"]]
