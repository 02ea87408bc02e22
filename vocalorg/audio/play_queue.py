"""Pieces decoded a little ahead of the sound device, on a thread of their own."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.files import AnyPath
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.audio.filtering import Filter

FADE = 0.01
"""The seconds of a fade: long enough to stop a click, too short to swallow a consonant."""
AHEAD = 5.0
"""Seconds kept ready, to ride out a slow share."""
CEILING = 0.98
"""The limiter keeps peaks under this share of full scale."""
LIMITER_WINDOW = 256
"""The limiter sets its gain once in this many samples."""
LIMITER_RELEASE = 0.005
"""Gain regained in each window: from half to full in about half a second."""


@dataclass(frozen=True, slots=True)
class Piece:
    """A passage of a file to play, from `start` to `end` in seconds."""

    path: AnyPath
    start: float
    end: float
    """The end may be infinite, or beyond the end of the recording."""
    gain: float = 1.0
    """The factor by which the samples are multiplied."""
    channel: int = 0
    """The one channel to play on all speakers, counting from 1. With 0 the file plays as it is."""
    speed: float = 1.0
    """How many times faster than the file it is played. Its times and the position stay those of the file."""
    through: "Filter | None" = None
    """What is done to the sound before it is played."""


class PlayQueue:
    """Decodes the pieces of one call of `Player.play` on a thread, and holds the samples until needed."""

    def __init__(self, pieces: Sequence[Piece], *, loop: bool, rate: int, channels: int) -> None:
        self.rate, self.channels = rate, channels
        self.position = (0, pieces[0].start)
        self.error: VocalorgError | None = None
        self._ready: deque[tuple[int, float, FloatArray]] = deque()
        self._speeds = [piece.speed for piece in pieces]
        self._held = 0
        self._cancelled = self._decoded = False
        self._room = threading.Condition()
        # A daemon, since a read from a share that has gone may never return.
        self.thread = threading.Thread(
            target=self._run, args=(tuple(pieces), loop), name="playback", daemon=True
        )
        self.thread.start()

    @property
    def finished(self) -> bool:
        return self._cancelled or (self._decoded and not self._ready)

    def cancel(self) -> None:
        with self._room:
            self._cancelled = True
            self._ready.clear()
            self._room.notify()

    def pull(self, count: int) -> FloatArray:
        """Return the next samples, of shape (count, channels), at once: silence stands for any not ready."""
        samples = np.zeros((count, self.channels), np.float32)
        filled = 0
        with self._room:
            while filled < count and self._ready:
                index, time, block = self._ready.popleft()
                used = min(len(block), count - filled)
                samples[filled : filled + used] = block[:used]
                filled += used
                self.position = (index, time + used * self._speeds[index] / self.rate)
                if used < len(block):
                    self._ready.appendleft((*self.position, block[used:]))
            self._held -= filled
            if self._held < AHEAD * self.rate:
                self._room.notify()
        return samples

    def _run(self, pieces: Sequence[Piece], loop: bool) -> None:
        try:
            while sum(self._decode(index, piece) for index, piece in enumerate(pieces)) and loop:
                pass
        finally:
            self._decoded = True

    def _decode(self, index: int, piece: Piece) -> int:
        """Queue a piece and return its count of samples. One that cannot be read sets `error` instead."""
        from vocalorg.audio.excerpts import open_named, passage_blocks

        if self._cancelled:
            return 0
        count, rate = 0, self.rate / piece.speed
        try:
            with open_named(piece.path) as sound:
                blocks = passage_blocks(
                    sound,
                    piece.start,
                    piece.end,
                    rate=rate,
                    channels=self.channels,
                    only=piece.channel,
                    through=piece.through,
                )
                for block in _faded(_limited(blocks, piece.gain), round(FADE * self.rate)):
                    with self._room:
                        self._room.wait_for(lambda: self._cancelled or self._held < AHEAD * self.rate)
                        if self._cancelled:
                            return 0
                        self._ready.append((index, max(piece.start, 0) + count / rate, block))
                        self._held += len(block)
                    count += len(block)
        except VocalorgError as error:
            self.error = error
        return count


def ramp(count: int) -> FloatArray:
    """Return gains of shape (count, 1) that rise evenly from 0 to 1."""
    return np.linspace(0, 1, count, dtype=np.float32)[:, None]


def _limited(blocks: Iterable[FloatArray], gain: float) -> Iterator[FloatArray]:
    """Apply the gain, and ease it down around peaks that would clip."""
    previous = 1.0
    for block in filter(len, blocks):
        block = block * np.float32(gain)
        starts = np.arange(0, len(block), LIMITER_WINDOW)
        peaks = np.maximum.reduceat(np.abs(block).ravel(), starts * block.shape[1])
        allowed = CEILING / np.maximum(peaks, CEILING)
        if previous < 1 or peaks.max() > CEILING:
            knots = np.minimum(np.r_[previous, allowed], np.r_[allowed, 1])
            rise = LIMITER_RELEASE * np.arange(len(knots))
            knots = np.minimum.accumulate(knots - rise) + rise
            block *= np.interp(np.arange(len(block)), np.r_[starts, len(block)], knots)[:, None]
            previous = round(knots[-1], 6)
        yield block


def _faded(blocks: Iterable[FloatArray], count: int) -> Iterator[FloatArray]:
    """Fade the first `count` samples in and the last `count` out.

    Each block's last samples are held back, since only the next block shows that they are not the end.
    """
    held = None
    for block in blocks:
        if held is None:
            block[:count] *= ramp(len(block[:count]))
        else:
            block = np.concatenate([held, block])
        if len(block) > count:
            yield block[:-count]
        held = block[-count:]
    if held is not None:
        yield held * ramp(len(held))[::-1]
