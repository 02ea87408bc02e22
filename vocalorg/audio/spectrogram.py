"""A picture of a passage, at a cost that has a ceiling however long the passage is."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.excerpts import open_named, passage_blocks
from vocalorg.audio.features import band_power, mel_filters
from vocalorg.audio.files import AnyPath

BANDS = 128
LOWEST = 50.0
SIZE = 1024
RANGE_DB = 75.0
"""The decibels from the picture's loudest point down to black."""
LONGEST_IN_FULL = 600.0
"""Of a passage longer than these seconds, only `SAMPLED_STRETCHES` short stretches are decoded."""
SAMPLED_STRETCHES = 150
SAMPLED_SECONDS = 2.0


def spectrogram(
    path: AnyPath, start: float, end: float, *, columns: int, channel: int = 0
) -> NDArray[np.uint8]:
    """Return a passage's mel spectrogram as an image of shape (BANDS, columns).

    Row 0 is 50 Hz and the last row 8 kHz. The loudest point has the value 255. It shows one `channel`,
    counting from 1, or else the mix of all.
    """
    power = np.zeros((columns, BANDS), np.float32)
    count = 1 if end - start <= LONGEST_IN_FULL else min(SAMPLED_STRETCHES, columns)
    with open_named(path) as sound:
        if columns and end > max(start, 0):
            step = (end - start) / columns
            blank = int(np.ceil(max(-start, 0) / step))
            for first, last in pairwise(np.unique(np.linspace(blank, columns, count + 1).astype(int))):
                time, seconds = start + first * step, (last - first) * step
                seconds = seconds if end - start <= LONGEST_IN_FULL else min(seconds, SAMPLED_SECONDS)
                blocks = passage_blocks(
                    sound, time, time + seconds, rate=SAMPLE_RATE, channels=1, only=channel
                )
                power[first:last] = _columns((block[:, 0] for block in blocks), seconds, last - first)
    decibels = 10 * np.log10(power.T / max(power.max(initial=0), 1e-6) + 1e-12)
    return np.ascontiguousarray((255 * (1 + decibels / RANGE_DB)).clip(0, 255), np.uint8)


def _columns(blocks: Iterable[FloatArray], seconds: float, columns: int) -> FloatArray:
    """Return the mean power in equal shares of the time, with shape (columns, BANDS)."""
    per_column = seconds * SAMPLE_RATE / columns
    hop = int(np.clip(per_column, SIZE // 32, SIZE // 2))
    edges = (np.arange(columns + 1) * per_column / hop).astype(int)
    power = np.zeros((edges[-1] + 1, BANDS), np.float32)
    filled = 0
    for piece in band_power(blocks, window=np.hanning(SIZE), hop=hop, filters=_filters()):
        piece = piece[: len(power) - filled]
        power[filled : filled + len(piece)] = piece
        filled += len(piece)
    return np.add.reduceat(power, edges)[:-1] / np.maximum(np.diff(edges), 1)[:, None]


@cache
def _filters() -> FloatArray:
    return mel_filters(size=SIZE, bands=BANDS, lowest=LOWEST)
