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
from vocalorg.audio.readers.chunks import Chunk
from vocalorg.audio.sound import Sound, open_sound, resampled
from vocalorg.errors import ReadError, UnreadableAudioError, VocalorgError
from vocalorg.timeline import clock

_LARGEST_WAV = (1 << 32) - (1 << 20)


@contextmanager
def open_named(path: AnyPath) -> Iterator[Sound]:
    """Like `open_sound`, but its errors name the file."""
    try:
        with open_sound(path) as sound:
            yield sound
    except (ReadError, UnreadableAudioError) as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from error


def passage_blocks(
    sound: Sound, start: float, end: float, *, rate: int, channels: int
) -> Iterator[FloatArray]:
    """float32 blocks of shape (samples, channels), which stop early if the recording does."""
    return resampled(_with_channels(sound.chunks(max(start, 0.0), end), channels), rate)


def read_passage(path: AnyPath, start: float, end: float, *, rate: int, channels: int) -> FloatArray:
    """float32 of shape (samples, channels), shorter than asked if the recording ends first."""
    with open_named(path) as sound:
        blocks = passage_blocks(sound, start, end, rate=rate, channels=channels)
        return np.concatenate([np.zeros((0, channels), np.float32), *blocks])


def write_excerpt(path: AnyPath, start: float, end: float, target: AnyPath) -> None:
    """Write a passage at its own rate and channels, in 24 bits: FLAC if `target` is named so, or else WAV.

    An existing file is never replaced, and a failure leaves nothing behind.
    """
    import soundfile

    with open_named(path) as sound:
        chunks = sound.chunks(max(start, 0.0), end)
        if (first := next(chunks, None)) is None:
            raise UnreadableAudioError(f"it has no sound at {clock(start)}; choose an earlier passage")
        rate, channels = first.rate, len(first.samples)
        seconds = (end if end < np.inf else sound.stated_duration) - start
        kind = "WAV" if 3 * seconds * rate * channels < _LARGEST_WAV else "RF64"
        kind = "FLAC" if extension(target) == "flac" else kind
        with (
            _new_file(target) as name,
            soundfile.SoundFile(name, "w", rate, channels, "PCM_24", format=kind) as file,
        ):
            for block in resampled(_with_channels(chain([first], chunks), channels), rate):
                file.write(block)
            sound.source.verify()


@contextmanager
def _new_file(target: AnyPath) -> Iterator[str | bytes]:
    """Claim the name. libsndfile takes no descriptor on Windows, and elsewhere closes it on failure."""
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
    """Where the count differs, every channel gets the mix that analysis hears."""
    downmix = Downmix()
    for chunk in chunks:
        if len(chunk.samples) == channels:
            yield chunk
        else:
            yield Chunk(chunk.time, chunk.rate, downmix(chunk).samples.repeat(channels, axis=0))
