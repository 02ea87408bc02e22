"""Spectral features, computed the same way on a stream as on a whole signal."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE

FRAMES_AT_ONCE = 128
"""Frames transformed in one batch: few enough that their spectra stay in the processor's cache."""
KNEE_HZ, KNEE_MELS, MEL_RATIO = 1000.0, 15.0, 6.4 ** (1 / 27)
"""Slaney's mel scale is linear up to the knee. Above it, each mel multiplies the frequency by the ratio."""


def mel_filters(*, size: int, bands: int, lowest: float) -> FloatArray:
    """Return mel filter weights of shape (size // 2 + 1, bands), from `lowest` hertz upwards.

    `size` is the length of the Fourier transform. The filters are triangles of equal area on Slaney's scale.
    """
    mels = np.linspace(_to_mels(lowest), _to_mels(SAMPLE_RATE / 2), bands + 2)
    corners = KNEE_HZ * np.where(mels < KNEE_MELS, mels / KNEE_MELS, MEL_RATIO ** (mels - KNEE_MELS))
    low, middle, high = corners[:-2], corners[1:-1], corners[2:]
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)[:, None]
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)).clip(0)
    return (triangles * 2 / (high - low)).astype(np.float32)


def _to_mels(hertz: float) -> float:
    if hertz < KNEE_HZ:
        return hertz * KNEE_MELS / KNEE_HZ
    return KNEE_MELS + math.log(hertz / KNEE_HZ, MEL_RATIO)


def band_power(
    blocks: Iterable[FloatArray], *, window: FloatArray, hop: int, filters: FloatArray
) -> Iterator[FloatArray]:
    """Yield the power in each band as arrays of shape (frames, bands), whatever the blocks' sizes.

    Frame t is centred on the middle of samples t * hop to (t + 1) * hop, so n samples give ceil(n / hop)
    frames. `filters` has shape (len(window) // 2 + 1, bands).
    """
    from scipy.fft import rfft

    size = len(window)
    window = window.astype(np.float32)
    lead = (size - hop) // 2
    held = np.zeros(lead, np.float32)

    def frames(samples: FloatArray) -> FloatArray:
        views = sliding_window_view(samples, size)[::hop]
        power = np.empty((len(views), filters.shape[1]), np.float32)
        for first in range(0, len(views), FRAMES_AT_ONCE):
            rows = slice(first, first + FRAMES_AT_ONCE)
            spectrum = rfft(views[rows] * window, overwrite_x=True)
            np.matmul(spectrum.real**2 + spectrum.imag**2, filters, out=power[rows])
        return power

    for block in blocks:
        held = np.concatenate([held, block], dtype=np.float32)
        if len(held) >= size:
            power = frames(held)
            held = held[len(power) * hop :]
            yield power
    remaining = math.ceil((len(held) - lead) / hop)
    if remaining > 0:
        yield frames(np.pad(held, (0, (remaining - 1) * hop + size - len(held))))


def with_context(
    pieces: Iterable[FloatArray], *, step: int, context: int
) -> Iterator[tuple[FloatArray, slice]]:
    """Regroup frames into chunks of `step`, with up to `context` frames of their neighbours each side.

    The slice picks a chunk's own frames; together the slices cover the stream once.
    """
    held: list[FloatArray] = []
    count = before = 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        while count >= before + step + context:
            frames = held[0] if len(held) == 1 else np.concatenate(held)
            yield frames[: before + step + context], slice(before, before + step)
            dropped = max(0, before + step - context)
            held, count, before = [frames[dropped:]], count - dropped, before + step - dropped
    if count > before:
        yield np.concatenate(held), slice(before, count)
