import numpy as np
import pytest

from tests.half_track import half_track, sides
from vocalorg.audio.transfer import Channels, Transfer
from vocalorg.gui.actions import Command


@pytest.fixture
def tape(library, collection):
    path = half_track(collection.folder / "a tape.flac")
    library.add(path)
    return path


def test_each_channel_is_shown_played_and_named_by_itself(tape, user, library, device):
    user.select(user.window.browser.table, tape.name)
    heard = []
    for side, name in [("Right channel", "Bea"), ("Left channel", "Ann")]:
        user.click(side)
        user.window.playback.seek(8.0)
        user.press("Space")
        heard.append(device.listen(1.0))
        user.press("Space", "F2")
        user.type(name)
        assert len(user.cells(user.window.waveform.log)) == 1

    assert sides(library, tape) == [(1, ["Ann"]), (2, ["Bea"])]
    assert all(np.array_equal(*samples.T) for samples in heard)
    assert abs(np.corrcoef(heard[0][:40_000, 0], heard[1][:40_000, 0])[0, 1]) < 0.5
    user.press("K")
    assert user.window.playback.audio.channel == 2


def test_channels_and_speed_are_corrected_and_analysed_at_once(tape, user, library):
    user.select(user.window.browser.table, tape.name)
    user.menu(Command.TRANSFER)
    user.click("Only the right")
    user.dialog.speed.setCurrentText("quick")
    user.click("Save")
    assert "is not a speed" in user.reads()

    user.dialog.speed.setCurrentText("+4%")
    user.click("Save")
    user.wait(lambda: "Right channel only · 104% speed" in user.reads() and user.window.playback.audio.parts)

    assert library.snapshot().recording_at(tape).transfer == Transfer(Channels.RIGHT, 1.04)
    piece = user.window.playback.audio.piece(user.window.playback.audio.parts[0])
    assert (piece.channel, piece.speed) == (2, 1.04)
