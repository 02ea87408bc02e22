"""The outline of a waveform, small enough to cache and quick to draw at any zoom."""

import math

import numpy as np

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.audio import SAMPLE_RATE

PEAKS_PER_SECOND = 80
"""Each peak takes two bytes, so a four-minute song takes 38 KB."""
PEAKS_PER_LEVEL = 8
LEVEL_SECONDS = PEAKS_PER_LEVEL / PEAKS_PER_SECOND
QUIETEST_DB = -100.0
"""Levels are stored in half decibels above this."""
PAUSE = 0.01
"""Moments with less than this share of a passage's mean power are pauses, and do not lower its level."""

_PEAK_SAMPLES = SAMPLE_RATE // PEAKS_PER_SECOND
_LEVEL_SAMPLES = _PEAK_SAMPLES * PEAKS_PER_LEVEL
_ZOOM_STEP = 16


class PeakMeter:
    """Measures the peaks and levels of a stream of samples, block by block, for `Peaks` to read."""

    def __init__(self) -> None:
        self._held: FloatArray = np.zeros(0, np.float32)
        self._measured: list[Arrays] = []

    def feed(self, block: FloatArray) -> None:
        """Measure the next block of mono samples at `SAMPLE_RATE`."""
        samples = np.concatenate([self._held, block], dtype=np.float32)
        whole = len(samples) - len(samples) % _LEVEL_SAMPLES
        self._measured.append(_measure(samples[:whole]))
        self._held = samples[whole:]

    def result(self) -> Arrays:
        """Return the lowest sample, highest sample and level of each short interval, in a byte each."""
        pieces = [*self._measured, _measure(self._held)]
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def _measure(samples: FloatArray) -> Arrays:
    starts = np.arange(0, len(samples), _PEAK_SAMPLES)
    edges = np.arange(0, len(samples), _LEVEL_SAMPLES)
    power = np.add.reduceat(samples * samples, edges) / np.diff(edges, append=len(samples))
    return {
        "lows": _compress(np.minimum.reduceat(samples, starts)),
        "highs": _compress(np.maximum.reduceat(samples, starts)),
        "levels": np.rint(2 * (10 * np.log10(power + 1e-20) - QUIETEST_DB)).clip(0, 255).astype(np.uint8),
    }


def _compress(values: FloatArray) -> np.ndarray:
    """Encode samples as int8 on a square-root scale, so that a quiet transfer keeps its shape."""
    return np.rint(127 * np.sign(values) * np.sqrt(np.abs(values).clip(max=1))).astype(np.int8)


def _expand(codes: np.ndarray) -> FloatArray:
    values = codes.astype(np.float32) / 127
    return values * np.abs(values)


def _decibels(codes: np.ndarray) -> FloatArray:
    return codes.astype(np.float32) / 2 + QUIETEST_DB


class Peaks:
    """A recording's waveform at any zoom, and its levels, read from the arrays of a `PeakMeter`."""

    def __init__(self, arrays: Arrays) -> None:
        self._levels = arrays["levels"]
        self._scales = [(arrays["lows"], arrays["highs"])]
        while len(self._scales[-1][0]) > 256 * _ZOOM_STEP:
            lows, highs = self._scales[-1]
            starts = np.arange(0, len(lows), _ZOOM_STEP)
            self._scales.append((np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)))

    @property
    def duration(self) -> float:
        return len(self._scales[0][0]) / PEAKS_PER_SECOND

    @property
    def decibels(self) -> FloatArray:
        """The level in decibels of each interval of `LEVEL_SECONDS`, from `QUIETEST_DB` up to 0."""
        return _decibels(self._levels)

    def view(self, start: float, end: float, columns: int) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return the middle time, the lowest sample and the highest sample of each column of a picture.

        There are fewer than `columns` when the view is so close that each column shows one stored peak.
        """
        start, end = max(start, 0.0), min(end, self.duration)
        if end <= start or columns < 1:
            return np.zeros(0), np.zeros(0, np.float32), np.zeros(0, np.float32)
        # Several stored peaks to a column keep the columns even.
        per_column = (end - start) * PEAKS_PER_SECOND / columns
        scale = min(int(math.log(max(per_column / 4, 1), _ZOOM_STEP)), len(self._scales) - 1)
        lows, highs = self._scales[scale]
        rate = PEAKS_PER_SECOND / _ZOOM_STEP**scale
        first = min(int(start * rate), len(lows) - 1)
        last = min(max(math.ceil(end * rate), first + 1), len(lows))
        count = min(columns, last - first)
        edges = first + np.arange(count + 1) * (last - first) // count
        return (
            (edges[:-1] + edges[1:]) / (2 * rate),
            _expand(np.minimum.reduceat(lows[:last], edges[:-1])),
            _expand(np.maximum.reduceat(highs[:last], edges[:-1])),
        )

    def level(self, start: float, end: float) -> float:
        """Return the root mean square of a passage without its pauses. Full scale is 1, and silence 0."""
        first, last = np.clip([start, end], 0, self.duration) / LEVEL_SECONDS
        codes = self._levels[int(first) : math.ceil(last)]
        if not codes.any():
            return 0.0
        power = 10 ** (_decibels(codes) / 10)
        return float(np.sqrt(power[power >= PAUSE * power.mean()].mean()))
