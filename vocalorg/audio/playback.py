"""Playing passages on the sound device. The window polls a `Player`, which knows nothing of Qt."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.play_queue import FADE, Piece, PlayQueue, ramp
from vocalorg.errors import VocalorgError

__all__ = ["Piece", "Player", "matching_gain"]

LISTENING_LEVEL = 0.1
"""Passages are played 20 dB below full scale, which leaves room for the peaks of most music."""
MOST_GAIN = 30.0
"""The largest gain, which is enough for a very quiet transfer. More would turn blank tape into a roar."""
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
    """Return the gain for a passage of this `Peaks.level`, so that all sound about equally loud."""
    return min(LISTENING_LEVEL / level, MOST_GAIN) if level > 0 else 1.0


class Player:
    """Plays a list of pieces on the default output device.

    Call it from one thread. No call waits for a file.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stream: Any = None
        self._queue: PlayQueue | None = None
        self._threads: list[threading.Thread] = []
        self._error: VocalorgError | None = None
        self._paused = self._resumed = self._released = False
        self._fade_out: FloatArray = np.zeros((0, 1), np.float32)
        self._idle_samples = 0

    @property
    def position(self) -> tuple[int, float] | None:
        """The piece's index and the time in its recording, while playing or paused."""
        queue = self._current()
        return queue.position if queue else None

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
        return self._error or (self._queue.error if self._queue else None)

    def play(self, pieces: Sequence[Piece], *, loop: bool = False) -> None:
        """Replace what is playing. Raises `VocalorgError` if there is nothing to play sound on."""
        self.stop()
        self._queue = self._error = None
        if not pieces:
            return
        self._open_device()
        queue = PlayQueue(
            pieces, loop=loop, rate=int(self._stream.samplerate), channels=self._stream.channels
        )
        self._threads = [*filter(threading.Thread.is_alive, self._threads), queue.thread]
        with self._lock:
            self._queue, self._paused = queue, False

    def pause(self) -> None:
        """Fade out, and keep the place for `resume`."""
        with self._lock:
            if self._queue and not self._paused and not self._queue.finished:
                count = round(FADE * self._queue.rate)
                self._fade_out = self._queue.pull(count) * ramp(count)[::-1]
            self._paused = True

    def resume(self) -> None:
        if self._queue and self.paused:
            self._open_device(like=self._queue)
            with self._lock:
                self._paused, self._resumed = False, True

    def stop(self) -> None:
        self.pause()
        if self._queue:
            self._queue.cancel()

    def close(self) -> None:
        """Stop, release the sound device, and wait briefly for the decoding threads to end."""
        self.stop()
        self._close_device()
        for thread in self._threads:
            thread.join(timeout=0.5)

    def _current(self) -> PlayQueue | None:
        if self._queue is None or self._queue.finished:
            return None
        if not self._paused and not self._stream.active:
            self._error = VocalorgError(_DEVICE_LOST)
            self.stop()
            return None
        return self._queue

    def _open_device(self, like: PlayQueue | None = None) -> None:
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
        self._stream, self._released, self._fade_out = None, False, np.zeros((0, 1), np.float32)

    def _fill(self, output: FloatArray, *, idle_limit: float) -> bool:
        """Fill the device's buffer, on the device's thread. Return whether the device is still wanted."""
        with self._lock:
            # What was interrupted dies away before anything else is heard.
            fade_out, self._fade_out = self._fade_out[: len(output)], self._fade_out[len(output) :]
            output[: len(fade_out)] = fade_out
            rest = output[len(fade_out) :]
            if self._queue is None or self._queue.finished or self._paused:
                rest.fill(0)
                self._idle_samples += len(output)
                self._released = self._idle_samples > idle_limit
            elif len(rest):
                rest[:] = self._queue.pull(len(rest))
                if self._resumed:
                    edge = rest[: round(FADE * self._queue.rate)]
                    edge *= ramp(len(edge))
                self._resumed, self._idle_samples = False, 0
            return not self._released
