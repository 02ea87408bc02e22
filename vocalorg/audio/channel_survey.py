"""Whether the two channels of a file belong together, as stereo does, or carry separate things.

Stereo channels share sound, or at least a rhythm and a harmony. The tracks of a half-track tape share only
crosstalk. The constants were chosen on the first half of the cases in `benchmarks/channels.py`.
"""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

from vocalorg.arrays import BoolArray, FloatArray, IntArray
from vocalorg.audio.downmix import COMPARED_RATE, DEAD
from vocalorg.audio.readers.chunks import Chunk
from vocalorg.timeline import Span

RATE, SIZE, HOP = 8000, 1024, 200
"""Channels are compared by spectra of 128 ms, which is longer than the delays that widen a stereo mix."""
BINS = slice(12, 448)
"""The bins from 94 Hz to 3.5 kHz."""
BLOCK_SECONDS = 2
"""Each channel is judged once in this many seconds."""
WINDOW_BLOCKS = 15
"""Rhythm and harmony are compared over this many blocks at a time."""
FASTEST_RATE = 768_000
"""A window is held at the file's own rate, so DSD beyond DSD128 is not surveyed."""

ALIKE = 0.45
"""Channels whose samples correlate this well share their sound, and need no spectra."""
COHERENT = 0.6
"""A channel is a version of the other if the other explains this share of its energy."""
LEAK_DB = 12.0
"""Shared sound is crosstalk if it is this much quieter on one side."""
STEADY_DB = 0.4
"""The level of timecode, hum or hiss deviates by less than this from one tenth of a second to the next."""
SILENT_DB = -80.0
MOST_CROSSTALK = 0.056
"""The largest share of one side's amplitude that is taken for crosstalk in the other: -25 dB.
More is spill between microphones, and counts as agreement."""
FLOOR = 0.2
"""Rhythm and harmony are read from what rises above this share of the two sides' usual amplitude."""
MOST_SHARED = 0.25
"""Separate channels share sound, such as a line-up tone, for less than this share of the time compared."""
LEAST_SECONDS = 12.0
"""Both channels must have sound of their own for this long before they can be called unrelated."""
IN_STEP, CHANCE = 1.5, 3.0
"""Channels are in step if their agreement, in standard deviations, is above `IN_STEP` in the mean window.
`CHANCE`, divided by the root of the number of windows, is allowed for where there are few."""
MOSTLY = 0.7
"""The share of its sounding blocks in which a channel of timecode or hum is steady."""

_BLOCK_FRAMES = BLOCK_SECONDS * RATE // HOP
_SECOND = RATE // HOP
_SMOOTHED_BINS = 151


class Content(IntEnum):
    """What one channel holds in one block."""

    SILENCE = 0
    STEADY = 1
    LEAK = 2  # the other channel's sound, much quieter
    SHARED = 3  # the other channel's sound, at a like level
    OWN = 4


@dataclass(frozen=True)
class Survey:
    """What a comparison of a file's two channels found."""

    contents: IntArray
    """The `Content` of each side in each block, with shape (2, blocks)."""
    agreements: FloatArray
    """For each window in which both sides have their own sound, how well rhythm and harmony agree."""
    energies: FloatArray
    """The energy of each side, over the blocks that were looked at closely."""

    @property
    def is_unrelated(self) -> bool:
        """Whether the two sides go their own ways at the same time."""
        apart = (self.contents == Content.OWN).all(axis=0).sum()
        shared = (self.contents == Content.SHARED).any(axis=0).sum()
        if apart * BLOCK_SECONDS < LEAST_SECONDS or shared > MOST_SHARED * (apart + shared):
            return False
        count = len(self.agreements)
        return count > 0 and bool(self.agreements.mean() < max(IN_STEP, CHANCE / np.sqrt(count)))

    @property
    def steady_channel(self) -> int | None:
        """The channel, 1 or 2, that alone is mostly timecode or hum, if it is loud enough to matter."""
        sounding = (self.contents != Content.SILENCE).sum(axis=1)
        is_steady = (self.contents == Content.STEADY).sum(axis=1) > MOSTLY * sounding
        side = int(is_steady.argmax())
        is_alone = is_steady.sum() == 1 and sounding.all()
        return side + 1 if is_alone and self.energies[side] > DEAD * self.energies.max() else None

    def seconds_of(self, channel: int, content: Content, within: Span) -> float:
        """Return for how long channel 1 or 2 holds this content within a span."""
        first = int(within.start / BLOCK_SECONDS)
        blocks = self.contents[channel - 1, first : math.ceil(within.end / BLOCK_SECONDS)]
        starts = (first + np.flatnonzero(blocks == content)) * BLOCK_SECONDS
        return float(
            (np.minimum(starts + BLOCK_SECONDS, within.end) - np.maximum(starts, within.start)).sum()
        )

    def spans(self, channel: int, content: Content) -> list[Span]:
        """Return the stretches in which channel 1 or 2 holds this content, in order."""
        is_held = np.r_[False, self.contents[channel - 1] == content, False]
        edges = np.flatnonzero(np.diff(is_held)) * BLOCK_SECONDS
        return [Span(float(start), float(end)) for start, end in edges.reshape(-1, 2)]


class Surveyor:
    """Compares the channels of a stream of chunks, a window at a time."""

    def __init__(self) -> None:
        self._held: list[Chunk] = []
        self._contents: list[IntArray] = [np.zeros((2, 0), np.int8)]
        self._agreements: list[float] = []
        self._energies = np.zeros(2)
        self._is_two_channels = True

    def feed(self, chunk: Chunk) -> None:
        has_new_rate = self._held and chunk.rate != self._held[0].rate
        if len(chunk.samples) != 2 or has_new_rate or chunk.rate > FASTEST_RATE:
            self._is_two_channels, self._held = False, []
        while self._is_two_channels and chunk.samples.size:
            end = len(self._contents) * WINDOW_BLOCKS * BLOCK_SECONDS
            count = round((end - chunk.time) * chunk.rate)
            self._held.append(replace(chunk, samples=chunk.samples[:, :count]))
            if count <= chunk.samples.shape[1]:
                self._compare(WINDOW_BLOCKS)
            chunk = Chunk(end, chunk.rate, chunk.samples[:, count:])

    def result(self) -> Survey | None:
        """Return what was found, or None unless there were two channels throughout. Call it once."""
        if self._held:
            self._compare(int((self._held[-1].end - self._held[0].time) / BLOCK_SECONDS + 1e-6))
        if not self._is_two_channels:
            return None
        return Survey(np.hstack(self._contents), np.array(self._agreements), self._energies)

    def _compare(self, blocks: int) -> None:
        held, self._held = self._held, []
        if not blocks or _are_alike(held):
            self._contents.append(np.full((2, blocks), Content.SHARED, np.int8))
            return
        samples = np.zeros((2, blocks * BLOCK_SECONDS * RATE), np.float32)
        for side in range(2):
            native = np.concatenate([chunk.samples[side] for chunk in held])
            resampled = soxr.resample(native, held[0].rate, RATE, "LQ")[: samples.shape[1]]
            samples[side, : len(resampled)] = resampled - resampled.mean()
        spectra = _spectra(samples)
        contents = _contents(samples, spectra)
        self._contents.append(contents)
        self._energies += np.square(samples).sum(axis=1)
        is_apart = (contents == Content.OWN).all(axis=0)
        if is_apart.sum() >= WINDOW_BLOCKS / 3:
            self._agreements.append(
                _agreement(np.abs(_without_crosstalk(spectra)), is_apart.repeat(_BLOCK_FRAMES))
            )


def _are_alike(chunks: list[Chunk]) -> bool:
    """The cheap test, which ordinary stereo and doubled mono pass. It looks at few of the samples."""
    stride = max(chunks[0].rate // COMPARED_RATE, 1)
    steps = np.diff(np.hstack([chunk.samples[:, ::stride] for chunk in chunks]))
    (left, both), (_, right) = np.inner(steps, steps).tolist()
    is_level = min(left, right) * 10 ** (LEAK_DB / 10) > max(left, right)
    return is_level and both**2 > ALIKE**2 * left * right


def _spectra(samples: FloatArray) -> np.ndarray:
    """Return complex spectra of shape (2, frames, bins)."""
    from scipy.fft import rfft

    frames = sliding_window_view(np.pad(samples, ((0, 0), (SIZE // 2, SIZE // 2 - 1))), SIZE, axis=1)
    return rfft(frames[:, ::HOP] * np.hanning(SIZE).astype(np.float32))[..., BINS]


def _contents(samples: FloatArray, spectra: np.ndarray) -> IntArray:
    """Judge each side in each block."""
    # A tenth of a second holds whole cycles of both 50 and 60 Hz.
    tenths = np.square(samples).reshape(2, -1, 10 * BLOCK_SECONDS, RATE // 10).mean(axis=3) + 1e-12
    levels = 10 * np.log10(tenths.mean(axis=2))
    blocks = spectra.reshape(2, -1, _BLOCK_FRAMES, spectra.shape[2])
    power = np.square(np.abs(blocks)).sum(axis=2, dtype=np.float64) + 1e-12
    coherence = np.square(np.abs((blocks[0] * blocks[1].conj()).sum(axis=1)), dtype=np.float64) / power.prod(
        0
    )
    # Roots of the power keep one loud held note, which any steady tone explains, from deciding.
    explained = np.average(np.broadcast_to(coherence, power.shape), axis=2, weights=np.sqrt(power))
    is_echo, below = explained > COHERENT, levels[::-1] - levels
    judged = {
        Content.SILENCE: levels < SILENT_DB,
        Content.STEADY: (10 * np.log10(tenths)).std(axis=2) < STEADY_DB,
        Content.LEAK: is_echo & (below >= LEAK_DB),
        Content.SHARED: is_echo & (np.abs(below) < LEAK_DB),
    }
    return np.select(list(judged.values()), list(judged), Content.OWN).astype(np.int8)


def _without_crosstalk(spectra: np.ndarray) -> np.ndarray:
    """Take from each side what leaks into it from the other, which would make any two seem to agree."""
    from scipy.ndimage import uniform_filter1d

    shared = uniform_filter1d((spectra[0] * spectra[1].conj()).real.sum(axis=0), _SMOOTHED_BINS)
    total = uniform_filter1d(np.square(np.abs(spectra)).sum(axis=(0, 1)), _SMOOTHED_BINS)
    return spectra - (shared / (np.abs(total) + 1e-12)).clip(-MOST_CROSSTALK, MOST_CROSSTALK) * spectra[::-1]


def _agreement(magnitudes: FloatArray, compared: BoolArray) -> float:
    """Say how much better the sides agree in rhythm and harmony than when one is shifted in time.

    The result is in standard deviations, so it is near 0 for unrelated music.
    """
    from scipy.ndimage import uniform_filter1d

    # Below this floor a side's level may follow what is left of the other's crosstalk.
    typical = np.sqrt(np.square(magnitudes).mean(axis=1, keepdims=True))
    floor = uniform_filter1d(FLOOR * typical.sum(axis=0), 15, axis=1) + 1e-6
    levels = np.log(np.maximum(magnitudes / floor, 1))[:, compared]
    onsets = np.sqrt(np.maximum(levels - np.roll(levels, 2, axis=1), 0).sum(axis=2, keepdims=True))
    peaks = np.maximum(levels - uniform_filter1d(levels, 9, axis=2), 0)
    chroma = np.sqrt(peaks @ _pitch_classes())
    chroma -= chroma.mean(axis=2, keepdims=True)
    rhythm = _match_in_place(onsets - uniform_filter1d(onsets, _SECOND // 2, axis=1))
    harmony = _match_in_place(chroma - chroma.mean(axis=1, keepdims=True))
    # A voice follows its band's harmony more closely than its beat.
    return (rhythm + 2 * harmony) / math.sqrt(5)


def _match_in_place(features: FloatArray) -> float:
    """Correlate two sides' features of shape (2, frames, terms) at every shift, and score no shift."""
    left, right = np.fft.rfft(features, axis=1)
    correlation = np.fft.irfft((left * right.conj()).sum(axis=1), features.shape[1])
    return float(correlation[0] / (correlation[_SECOND:-_SECOND].std() + 1e-9))


@cache
def _pitch_classes() -> FloatArray:
    """Return weights of shape (bins, 12) that fold the bins from 150 Hz to 2 kHz into one octave."""
    hertz = np.fft.rfftfreq(SIZE, 1 / RATE)[BINS, None]
    semitones = (12 * np.log2(hertz / 440) - np.arange(12) + 6) % 12 - 6
    return (np.maximum(1 - np.abs(semitones), 0) * (hertz > 150) * (hertz < 2000)).astype(np.float32)
