"""Passages of a recording, found by seeking, on the same timeline as its analysis."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.downmix import Downmix
from vocalorg.audio.files import AnyPath, extension
from vocalorg.audio.filtering import Filter, passage_chunks
from vocalorg.audio.readers.chunks import Chunk
from vocalorg.audio.sound import Sound, open_sound, resampled
from vocalorg.errors import ReadError, UnreadableAudioError, VocalorgError
from vocalorg.timeline import Span, clock

LOWERED_PEAK = 0.98
"""The peak of an excerpt that had to be turned down, as a share of full scale."""
_LARGEST_WAV = (1 << 32) - (1 << 20)


@contextmanager
def open_named(path: AnyPath) -> Iterator[Sound]:
    """Open a file as `open_sound` does, but put its path into the message of any error."""
    try:
        with open_sound(path) as sound:
            yield sound
    except (ReadError, UnreadableAudioError) as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from error


def passage_blocks(
    sound: Sound,
    start: float,
    end: float,
    *,
    rate: float,
    channels: int,
    only: int = 0,
    through: Filter | None = None,
) -> Iterator[FloatArray]:
    """Yield a passage as float32 blocks of shape (samples, channels), stopping if the recording ends.

    If `only` is the number of one of the file's channels, counting from 1, every channel carries that one.
    """
    chunks = passage_chunks(sound, start, end, only=only, through=through)
    return resampled(_with_channels(chunks, channels), rate)


def read_passage(path: AnyPath, start: float, end: float, *, rate: int, channels: int) -> FloatArray:
    """Return a passage as float32 of shape (samples, channels), cut off where the recording ends."""
    with open_named(path) as sound:
        blocks = passage_blocks(sound, start, end, rate=rate, channels=channels)
        return np.concatenate([np.zeros((0, channels), np.float32), *blocks])


def write_excerpt(
    path: AnyPath, start: float, end: float, target: AnyPath, *, only: int = 0, through: Filter | None = None
) -> None:
    """Write a passage at its own rate and channels, in 24 bits: FLAC if `target` is named so, or else WAV.

    If `only` is the number of a channel, counting from 1, the excerpt has that channel alone. One that
    goes `through` a filter is mono, at the filter's rate.

    A passage that goes beyond full scale, as floating-point and lossy sound can, is turned down until it
    fits. An existing file is never replaced, and a failure leaves nothing behind.
    """
    passage = Span(max(start, 0.0), end)
    with _new_file(target) as name:
        peak = _write_passage(path, passage, name, only=only, through=through, gain=1.0)
        if peak > 1:
            _write_passage(path, passage, name, only=only, through=through, gain=LOWERED_PEAK / peak)


def _write_passage(
    path: AnyPath, passage: Span, name: str | bytes, *, only: int, through: Filter | None, gain: float
) -> float:
    """Write the passage to the file `name`, and return its highest peak before the gain."""
    import soundfile

    with open_named(path) as sound:
        chunks = passage_chunks(sound, passage.start, passage.end, only=only, through=through)
        if (first := next(chunks, None)) is None:
            raise UnreadableAudioError(
                f"it has no sound at {clock(passage.start)}; choose an earlier passage"
            )
        rate, channels = first.rate, len(first.samples)
        seconds = (passage.end if passage.end < np.inf else sound.stated_duration) - passage.start
        if extension(os.fsdecode(name)) == "flac":
            file_format = "FLAC"
        else:
            file_format = "WAV" if 3 * seconds * rate * channels < _LARGEST_WAV else "RF64"
        peak = 0.0
        with soundfile.SoundFile(name, "w", rate, channels, "PCM_24", format=file_format) as file:
            for block in resampled(_with_channels(chain([first], chunks), channels), rate):
                peak = max(peak, float(np.abs(block).max(initial=0)))
                file.write(block * np.float32(gain))
        sound.source.verify()
    return peak


@contextmanager
def _new_file(target: AnyPath) -> Iterator[str | bytes]:
    """Create an empty file, yield its name for libsndfile, and remove the file if writing fails.

    libsndfile takes no descriptor on Windows, and elsewhere closes it on failure.
    """
    import soundfile

    try:
        Path(target).touch(exist_ok=False)
        try:
            yield (name := os.fspath(target) if os.name == "nt" else os.fsencode(target))
            # libsndfile says nothing if the disk fills while it closes a FLAC file.
            soundfile.read(name, start=-1)
        except BaseException:
            os.unlink(target)
            raise
    except FileExistsError as error:
        raise VocalorgError(f"{os.fspath(target)}: it exists already; choose another name") from error
    except (OSError, soundfile.LibsndfileError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.error_string
        raise VocalorgError(
            f"{os.fspath(target)}: it cannot be written ({cause}); check the folder and its free space"
        ) from error


def _with_channels(chunks: Iterable[Chunk], channels: int) -> Iterator[Chunk]:
    """Give each chunk this many channels. Where its own count differs, each gets the mono mix."""
    downmix = Downmix()
    for chunk in chunks:
        if len(chunk.samples) == channels:
            yield chunk
        else:
            yield Chunk(chunk.time, chunk.rate, downmix(chunk).samples.repeat(channels, axis=0))
