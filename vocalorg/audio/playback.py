"""Listening. The window polls a `Player`, which knows nothing of Qt."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.programme import FADE, Piece, Programme, ramp
from vocalorg.errors import VocalorgError

__all__ = ["Piece", "Player", "matching_gain"]

LISTENING_LEVEL = 0.1
"""20 dB below full scale, which leaves room for the peaks of most music."""
MOST_GAIN = 30.0
"""Enough for a very quiet transfer. More would turn blank tape into a roar."""
LATENCY = 0.06
"""Seconds in the device's buffer: the callback may have to wait that long for the GIL."""
IDLE = 5.0
"""Seconds of silence after which the device is let go, so that the computer can sleep."""

_NO_PORTAUDIO = (
    "Sound cannot be played, because the PortAudio library is missing; "
    "install it (libportaudio2 on Debian and Ubuntu, portaudio elsewhere) and start vocalorg again"
)
_NO_DEVICE = (
    "Sound cannot be played, because no output device is available; "
    "connect speakers or headphones, check the system's sound settings and start vocalorg again"
)
_DEVICE_LOST = "The sound device stopped; check that it is connected, then play again"


def matching_gain(level: float) -> float:
    """The gain for a passage of this `Peaks.level`, so that all passages sound about equally loud."""
    return min(LISTENING_LEVEL / level, MOST_GAIN) if level > 0 else 1.0


class Player:
    """Call it from one thread. No call waits for a file."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stream: Any = None
        self._programme: Programme | None = None
        self._threads: list[threading.Thread] = []
        self._error: VocalorgError | None = None
        self._paused = self._resumed = self._released = False
        self._dying: FloatArray = np.zeros((0, 1), np.float32)
        self._idle_samples = 0

    @property
    def position(self) -> tuple[int, float] | None:
        """The piece's index and the time in its recording, while playing or paused."""
        programme = self._current()
        return programme.position if programme else None

    @property
    def playing(self) -> bool:
        return self._current() is not None and not self._paused

    @property
    def paused(self) -> bool:
        return self._current() is not None and self._paused

    @property
    def error(self) -> VocalorgError | None:
        """What has gone wrong since the last `play`: a piece that could not be read, or the device."""
        self._current()
        return self._error or (self._programme.error if self._programme else None)

    def play(self, pieces: Sequence[Piece], *, loop: bool = False) -> None:
        """Replace what is playing. Raises `VocalorgError` if there is nothing to play sound on."""
        self.stop()
        self._programme = self._error = None
        if not pieces:
            return
        self._open_device()
        programme = Programme(
            pieces, loop=loop, rate=int(self._stream.samplerate), channels=self._stream.channels
        )
        self._threads = [*filter(threading.Thread.is_alive, self._threads), programme.thread]
        with self._lock:
            self._programme, self._paused = programme, False

    def pause(self) -> None:
        with self._lock:
            if self._programme and not self._paused and not self._programme.finished:
                count = round(FADE * self._programme.rate)
                self._dying = self._programme.pull(count) * ramp(count)[::-1]
            self._paused = True

    def resume(self) -> None:
        if self._programme and self.paused:
            self._open_device(like=self._programme)
            with self._lock:
                self._paused, self._resumed = False, True

    def stop(self) -> None:
        self.pause()
        if self._programme:
            self._programme.cancel()

    def close(self) -> None:
        self.stop()
        self._close_device()
        for thread in self._threads:
            thread.join(timeout=0.5)

    def _current(self) -> Programme | None:
        if self._programme is None or self._programme.finished:
            return None
        if not self._paused and not self._stream.active:
            self._error = VocalorgError(_DEVICE_LOST)
            self.stop()
            return None
        return self._programme

    def _open_device(self, like: Programme | None = None) -> None:
        with self._lock:
            self._idle_samples = 0
            released = self._released
        if self._stream is not None and not released and self._stream.active:
            return
        self._close_device()
        try:
            import sounddevice
        except OSError as error:
            raise VocalorgError(_NO_PORTAUDIO) from error
        except Exception as error:
            # Importing it starts PortAudio, whose own error class is out of reach if that fails.
            raise VocalorgError(_NO_DEVICE) from error

        def callback(output: FloatArray, *_: object) -> None:
            if not self._fill(output, idle_limit=IDLE * rate):
                raise sounddevice.CallbackStop

        try:
            device = sounddevice.query_devices(kind="output")
            rate = like.rate if like else int(device["default_samplerate"])
            channels = like.channels if like else min(2, device["max_output_channels"])
            self._stream = sounddevice.OutputStream(
                samplerate=rate, channels=channels, dtype="float32", latency=LATENCY, callback=callback
            )
            self._stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            self._close_device()
            raise VocalorgError(_NO_DEVICE) from error

    def _close_device(self) -> None:
        if self._stream is not None:
            self._stream.close()
        self._stream, self._released, self._dying = None, False, np.zeros((0, 1), np.float32)

    def _fill(self, output: FloatArray, *, idle_limit: float) -> bool:
        """On the device's thread. Returns whether the device is still wanted."""
        with self._lock:
            # What was interrupted dies away before anything else is heard.
            dying, self._dying = self._dying[: len(output)], self._dying[len(output) :]
            output[: len(dying)] = dying
            rest = output[len(dying) :]
            if self._programme is None or self._programme.finished or self._paused:
                rest.fill(0)
                self._idle_samples += len(output)
                self._released = self._idle_samples > idle_limit
            elif len(rest):
                rest[:] = self._programme.pull(len(rest))
                if self._resumed:
                    edge = rest[: round(FADE * self._programme.rate)]
                    edge *= ramp(len(edge))
                self._resumed, self._idle_samples = False, 0
            return not self._released
