import builtins
import math
import threading

import numpy as np
import pytest

from tests.audio.sounds import tone, write
from tests.fakes import FakeSoundDevice
from vocalorg.audio.playback import IDLE, Piece, Player, matching_gain
from vocalorg.audio.source import SourceFile
from vocalorg.errors import VocalorgError


@pytest.fixture
def device(monkeypatch):
    return FakeSoundDevice.install(monkeypatch)


@pytest.fixture
def player():
    player = Player()
    yield player
    player.close()
    assert not [thread for thread in threading.enumerate() if thread.name == "playback"]


@pytest.fixture
def recording(tmp_path):
    """Stereo, with 440 Hz on the left and 12 kHz, which analysis never hears, on the right."""
    channels = [tone(20, rate=44_100), tone(20, rate=44_100, hertz=12_000)]
    return write(tmp_path / "tones.wav", np.stack(channels, axis=1), 44_100)


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * 48_000 / len(samples)


def to_the_end(device, player):
    return device.listen(60, until=lambda: not player.playing)


def test_plays_in_stereo_at_the_rate_of_the_device(device, player, recording):
    player.play([Piece(recording, 5, 6)])
    heard = to_the_end(device, player)

    assert len(heard) == pytest.approx(48_000, abs=960)
    assert [pitch(channel) for channel in heard.T] == pytest.approx([440, 12_000], abs=2)
    assert (player.position, player.error) == (None, None)


def test_position_follows_the_pieces_and_a_loop_returns(device, player, recording):
    player.play([Piece(recording, 5, 6), Piece(recording, 19, math.inf)], loop=True)
    assert player.position == (0, 5)

    for seconds, index, time in (0.5, 0, 5.5), (1, 1, 19.5), (1, 0, 5.5):
        device.listen(seconds)
        assert player.position == (index, pytest.approx(time, abs=0.05))


def test_a_pause_keeps_its_place_even_after_the_device_is_let_go(device, player, recording):
    player.play([Piece(recording, 0, 20)])
    device.listen(1)
    player.pause()

    assert not device.pull(IDLE + 1)[960:].any()
    assert (player.playing, player.paused, device.in_use) == (False, True, False)
    player.resume()
    device.listen(1)
    assert player.position == (0, pytest.approx(2, abs=0.05))


def test_edges_pauses_and_interruptions_do_not_click(device, player, tmp_path):
    steady = write(tmp_path / "steady.wav", np.full(96_000, 0.5), 48_000)
    player.play([Piece(steady, 0, 0.2), Piece(steady, 1, 2)])
    heard = [np.zeros((1, 2)), device.listen(0.4)]
    for action in player.pause, player.resume, player.stop:
        action()
        heard.append(device.listen(0.1) if player.playing else device.pull(0.1))

    assert np.abs(np.diff(np.concatenate(heard), axis=0)).max() < 0.01
    assert player.position is None


@pytest.mark.parametrize(("gain", "peak"), [(0.5, 0.25), (30, 0.98)])
def test_gain_is_applied_but_never_clips(device, player, recording, gain, peak):
    player.play([Piece(recording, 0, 1, gain)])
    left = to_the_end(device, player)[2400:-2400, 0]

    assert np.abs(left).max() == pytest.approx(peak, abs=0.02)
    assert np.abs(left).max() / left.std() == pytest.approx(math.sqrt(2), abs=0.05)


def test_matching_gain_evens_levels_without_roaring():
    assert 0.02 * matching_gain(0.02) == pytest.approx(0.3 * matching_gain(0.3))
    assert matching_gain(1e-5) <= 30
    assert matching_gain(0) == 1


def test_a_missing_file_is_reported_and_the_rest_plays(device, player, recording, tmp_path):
    player.play([Piece(tmp_path / "gone.wav", 0, 1), Piece(recording, 0, 1)])

    assert len(to_the_end(device, player)) >= 48_000
    assert "gone.wav: it is not there" in str(player.error)


def test_a_loop_of_nothing_ends(device, player, recording):
    player.play([Piece(recording, 30, 31)], loop=True)

    assert not len(to_the_end(device, player))
    assert not player.playing


def test_a_share_that_hangs_does_not_hold_up_the_caller(device, player, recording, monkeypatch):
    back, fetch = threading.Event(), SourceFile._fetch
    monkeypatch.setattr(SourceFile, "_fetch", lambda *arguments: back.wait(10) and fetch(*arguments))

    player.play([Piece(recording, 0, 1)])
    player.play([Piece(recording, 7, 8)])
    assert not device.pull(0.1).any()
    assert player.position == (0, 7)
    back.set()
    assert len(device.listen(0.1))


def test_a_mono_device_gets_both_channels(monkeypatch, player, recording):
    device = FakeSoundDevice.install(monkeypatch, channels=1)
    player.play([Piece(recording, 0, 2)])
    spectrum = np.abs(np.fft.rfft(device.listen(1)[:, 0]))

    assert sorted(np.argsort(spectrum)[-2:]) == [440, 12_000]


def test_losing_the_device_is_reported(device, player, recording):
    player.play([Piece(recording, 0, 20)])
    device.unplug()

    assert not player.playing
    assert "device stopped" in str(player.error)
    with pytest.raises(VocalorgError, match="connect speakers"):
        player.play([Piece(recording, 0, 1)])


def test_without_portaudio_the_message_says_what_to_install(monkeypatch, player, recording):
    real_import = builtins.__import__

    def without_portaudio(name, *arguments, **options):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    with pytest.raises(VocalorgError, match="libportaudio2"):
        player.play([Piece(recording, 0, 1)])
    assert not player.playing


def test_one_channel_plays_on_both_sides_at_its_speed_and_keeps_the_file_s_time(device, player, recording):
    player.play([Piece(recording, 5, 7, channel=1, speed=2.0)])
    heard = device.listen(0.5)

    assert [pitch(channel) for channel in heard.T] == pytest.approx([880, 880], abs=4)
    assert player.position == (0, pytest.approx(6, abs=0.05))
