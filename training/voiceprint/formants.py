"""Moving a voice's formants without its pitch. With a change of speed, that makes it sing in another key.

Most singers in the corpus have one song, so a network could otherwise know them by its notes.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft

from vocalorg.arrays import FloatArray

SIZE = 640
HOP = SIZE // 2
BINS = np.arange(HOP + 1, dtype=np.float32)
PERIODS = slice(20, 170)
"""The pitch periods searched, in samples, which cover 800 down to 94 Hz."""
MOST_GAIN = 6.0

_WINDOW = np.sin(np.pi * np.arange(SIZE) / SIZE).astype(np.float32)
_LAGS = abs(np.fft.fftfreq(SIZE, 1 / SIZE)).astype(np.float32)
_SMOOTHERS = (np.sinc(_LAGS / np.arange(PERIODS.start, PERIODS.stop)[:, None]) ** 2).astype(np.float32)
"""For each period, the lag window that joins the harmonics' peaks with straight lines."""


def _envelopes(magnitudes: FloatArray) -> FloatArray:
    """Estimate the spectral envelope of each frame, from magnitudes of shape (frames, bins)."""
    correlation = irfft(magnitudes)
    # The first lags only show the spectrum's slope, so a period must stand out from its neighbours.
    peaks = correlation[:, PERIODS] - 0.5 * (correlation[:, 12:162] + correlation[:, 28:178])
    period = peaks.argmax(axis=1)
    envelopes = rfft(correlation * _SMOOTHERS[period]).real
    fundamental = SIZE // (PERIODS.start + period[:, None])
    envelopes = np.where(fundamental > BINS, np.take_along_axis(envelopes, fundamental, axis=1), envelopes)
    return np.maximum(envelopes, 0) + 1e-3 * envelopes.mean() + 1e-9


def shift_formants(samples: FloatArray, ratio: float) -> FloatArray:
    """Return the samples with every formant's frequency multiplied by `ratio`, at the same pitch."""
    padded = np.pad(samples, (HOP, HOP + -len(samples) % HOP))
    spectra = rfft(sliding_window_view(padded, SIZE)[::HOP] * _WINDOW)
    envelopes = _envelopes(abs(spectra))
    moved = envelopes[:, np.minimum(np.round(BINS / ratio).astype(int), HOP)]
    frames = irfft(spectra * np.clip(moved / envelopes, 1 / MOST_GAIN, MOST_GAIN)) * _WINDOW
    return (frames[:-1, HOP:] + frames[1:, :HOP]).ravel()[: len(samples)]
