"""One read of a file gives the samples to analyse, its tags and its identity."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any, Self

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.downmix import Downmix, only_channel
from vocalorg.audio.identity import Identity, identity_of
from vocalorg.audio.readers.chunks import Chunk, is_audible
from vocalorg.audio.sound import NO_SOUND, Sound, open_sound, resampled
from vocalorg.audio.source import AnyPath
from vocalorg.errors import UnreadableAudioError

LONGEST_HOURS = 24
BLOCK_SECONDS = 8
"""Every block but the last holds at least this many seconds."""

_LONGEST = LONGEST_HOURS * 3600 + 1.0  # A whole day's recording may end with an encoder's padding.
_TOO_LONG = f"it is longer than the limit of {LONGEST_HOURS} hours; split it into shorter files"

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it may hand every
# chunk's memory back to the system and fault it in again, which costs as much as decoding.
np.empty(16 << 20, np.uint8)


class AudioFile:
    """A context manager that decodes a file for analysis.

    Opening and `blocks` raise `UnreadableAudioError` or `ReadError`. Their messages give the reason and the
    remedy, and leave the path to the caller.
    """

    duration: float
    """Seconds decoded, set when the blocks are exhausted."""
    identity: Identity
    """The content hash, tags and any warning, set when the blocks are exhausted."""
    progress: float
    """The share of the file that has been read, from 0 to 1."""

    def __init__(self, path: AnyPath) -> None:
        with ExitStack() as stack:
            self._sound = stack.enter_context(open_sound(path))
            _refuse_if_too_long(self._sound)
            self._stack = stack.pop_all()
        self.progress = 0.0
        self._time = 0.0
        self._is_silent = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def blocks(
        self, *, channel: int = 0, speed: float = 1.0, watch: Callable[[Chunk], None] | None = None
    ) -> Iterator[FloatArray]:
        """Yield float32 mono blocks at `SAMPLE_RATE`, with silence for what is damaged. Call it once.

        They hold one `channel`, counting from 1, or else the mix of all, played `speed` times as fast.
        `watch` is shown each chunk as it was decoded, with all its channels.
        """
        mono = map(Downmix(), only_channel(self._chunks(watch), channel))
        held: list[FloatArray] = []
        count = 0
        for samples in resampled(mono, SAMPLE_RATE / speed):
            held.append(samples[:, 0])
            count += len(samples)
            if count >= BLOCK_SECONDS * SAMPLE_RATE:
                yield np.concatenate(held)
                held, count = [], 0
        self._sound.source.verify()
        if not self._time:
            raise UnreadableAudioError(NO_SOUND)
        if count:
            yield np.concatenate(held)
        self.duration, self.progress = round(self._time, 6), 1.0
        self.identity = identity_of(self._sound, is_silent=self._is_silent)

    def _chunks(self, watch: Callable[[Chunk], None] | None) -> Iterator[Chunk]:
        stated = self._sound.stated_duration
        for chunk in self._sound.chunks():
            self._time = chunk.end
            if self._time > _LONGEST:
                raise UnreadableAudioError(_TOO_LONG)
            source = self._sound.source
            share = self._time / stated if self._time <= stated else source.last_offset / source.length
            self.progress = max(self.progress, min(share, 1.0))
            self._is_silent = self._is_silent and not is_audible(chunk, self._sound.reader)
            if watch:
                watch(chunk)
            yield chunk


def identify_content(path: AnyPath) -> Identity:
    """Return the identity that `AudioFile` would give, decoding only as far as the first audible sound."""
    with open_sound(path) as sound:
        _refuse_if_too_long(sound)
        sound.reader.skim()
        with open_sound(path) as again:
            is_silent = not any(is_audible(chunk, again.reader) for chunk in again.chunks(end=_LONGEST))
        return identity_of(sound, is_silent=is_silent)


def _refuse_if_too_long(sound: Sound) -> None:
    """A header may exaggerate, so look whether there really is sound beyond the limit."""
    if sound.stated_duration > _LONGEST:
        with open_sound(sound.source.path) as again:
            if next(again.chunks(_LONGEST), None):
                raise UnreadableAudioError(_TOO_LONG)
