"""Turn network 1's mask back into sound: the voice, with the accompaniment turned down."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import FFT_SIZE, HOP, WINDOW, filters

MASK_FLOOR = 0.15
"""The share of the accompaniment's amplitude that is left in. A harder mask damages the voice, and the
speaker model then did worse on dev/records."""


@cache
def _bands_to_bins() -> FloatArray:
    """Return the matrix, of shape (bands, FFT bins), that interpolates a mask between the bands' centres."""
    bins = np.arange(len(filters()))
    centres = bins @ filters() / filters().sum(axis=0)
    return np.array([np.interp(bins, centres, band) for band in np.eye(len(centres))], np.float32)


def isolate_voice(samples: FloatArray, mask: FloatArray) -> FloatArray:
    """Return mono samples with the accompaniment turned down.

    `mask` has the shape (frames, bands), and a frame for each `HOP` samples.
    """
    from scipy.fft import irfft, rfft

    frames, lead = len(mask), (FFT_SIZE - HOP) // 2
    padded = np.pad(samples, (lead, frames * HOP + FFT_SIZE - len(samples)))
    spectra = rfft(sliding_window_view(padded, FFT_SIZE)[::HOP][:frames] * WINDOW)
    spectra *= MASK_FLOOR + (1 - MASK_FLOOR) * (mask @ _bands_to_bins())
    sound = _overlap_add(irfft(spectra) * WINDOW)
    gain = _overlap_add(np.broadcast_to(WINDOW**2, (frames, FFT_SIZE)))
    own = slice(lead, lead + len(samples))
    return sound[own] / gain[own]


def _overlap_add(frames: FloatArray) -> FloatArray:
    pieces = -(-FFT_SIZE // HOP)
    total = np.zeros((len(frames) + pieces, HOP), np.float32)
    for piece in range(pieces):
        columns = frames[:, piece * HOP : (piece + 1) * HOP]
        total[piece : piece + len(frames), : columns.shape[1]] += columns
    return total.ravel()
