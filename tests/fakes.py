"""A sound device for tests. Time passes on it only when a test asks.

device = FakeSoundDevice.install(monkeypatch)
player.play(pieces)
heard = device.listen(0.5)
"""

import sys
import time

import numpy as np

BLOCK = 480


class FakeStream:
    def __init__(self, *, samplerate, channels, dtype, latency, callback):
        self.samplerate, self.channels, self.dtype = float(samplerate), channels, dtype
        self.callback = callback
        self.active = self.closed = False

    def start(self):
        self.active = True

    def close(self):
        self.active, self.closed = False, True


class FakeSoundDevice:
    """Stands in for the `sounddevice` module."""

    class PortAudioError(Exception):
        pass

    class CallbackStop(Exception):
        pass

    def __init__(self, *, rate=48_000, channels=2, connected=True):
        self.rate, self.channels, self.connected = rate, channels, connected
        self.streams = []

    @classmethod
    def install(cls, monkeypatch, **options):
        device = cls(**options)
        monkeypatch.setitem(sys.modules, "sounddevice", device)
        return device

    def query_devices(self, *, kind):
        if not self.connected:
            raise self.PortAudioError("Error querying device -1")
        return {"default_samplerate": float(self.rate), "max_output_channels": self.channels}

    def OutputStream(self, **settings):
        self.streams.append(FakeStream(**settings))
        return self.streams[-1]

    @property
    def in_use(self):
        return any(stream.active for stream in self.streams)

    def unplug(self):
        self.connected = False
        for stream in self.streams:
            stream.active = False

    def pull(self, seconds):
        """What the device plays in that time, silence included, with no wait for decoding."""
        return np.concatenate([self._block() for _ in range(max(1, round(seconds * self.rate / BLOCK)))])

    def listen(self, seconds, *, until=lambda: False, patience=10.0):
        """That much sound, waiting for decoding and leaving out silent blocks.

        It returns less once `until()` is true, or after `patience` real seconds of silence.
        """
        heard, deadline = [np.zeros((0, min(2, self.channels)), np.float32)], time.monotonic() + patience
        while (len(heard) - 1) * BLOCK < seconds * self.rate and time.monotonic() < deadline and not until():
            if (block := self._block()).any():
                heard.append(block)
                deadline = time.monotonic() + patience
            else:
                time.sleep(0.002)
        return np.concatenate(heard)

    def _block(self):
        # A real buffer holds leftovers, so one that the player fails to fill must show.
        block = np.full((BLOCK, min(2, self.channels)), np.nan, np.float32)
        if not self.in_use:
            return np.zeros_like(block)
        try:
            self.streams[-1].callback(block, BLOCK, None, None)
        except self.CallbackStop:
            self.streams[-1].active = False
        return block
