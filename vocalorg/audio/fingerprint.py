"""How loud a few bands are over time: what re-encoding keeps, and another performance does not."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.audio import SAMPLE_RATE

DECIMATION = 4
"""The strongest harmonics of a voice lie below 2 kHz, where even poor codecs are faithful."""
SIZE = 256
BANDS = 12
LOWEST, HIGHEST = 170.0, 1900.0
SPECTRA_PER_FRAME = 4
SMOOTHING = 4 * SPECTRA_PER_FRAME
"""Frames overlap so much that values between them can be interpolated, whatever a copy's delay."""
FRAME_SECONDS = SPECTRA_PER_FRAME * (SIZE // 2) * DECIMATION / SAMPLE_RATE
STEP_DB = 0.5
QUIETEST_DB = -115.0
"""A band's level is stored in one byte, as steps above this. A full-scale tone is near 0."""

_SILENCE = np.zeros((SMOOTHING + 1) * (SIZE // 2) * DECIMATION, np.float32)
"""Put at both ends, so that a copy with silence of its own there looks no different."""


class Fingerprinter:
    """Works out the fingerprint of a recording from its blocks of mono samples."""

    def __init__(self) -> None:
        # The squares of sine windows sum to one, so every sample counts equally wherever the frames fall.
        self._window = np.sin(np.pi * (np.arange(SIZE) + 0.5) / SIZE).astype(np.float32)
        self._smoothing = (np.hanning(SMOOTHING + 2)[1:-1] / (SMOOTHING + 1) * 2).astype(np.float32)
        frequencies = np.fft.rfftfreq(SIZE, DECIMATION / SAMPLE_RATE)
        band = np.digitize(frequencies, np.geomspace(LOWEST, HIGHEST, BANDS + 1)) - 1
        # A row each for the real and the imaginary part.
        members = np.repeat(band, 2)[:, None] == np.arange(BANDS)
        self._filters = (members * 8 / (SIZE * DECIMATION) ** 2).astype(np.float32)
        self._samples: FloatArray = _SILENCE
        self._decimated: FloatArray = np.zeros(0, np.float32)
        self._power: FloatArray = np.zeros((0, BANDS), np.float32)
        self._levels = [np.zeros((0, BANDS), np.uint8)]

    def feed(self, block: FloatArray) -> None:
        from scipy.fft import rfft

        samples = np.concatenate([self._samples, block], dtype=np.float32)
        whole = len(samples) - len(samples) % DECIMATION
        self._samples = samples[whole:]
        # A plain sum lets some treble fold down, but it does so alike in every copy.
        pairs = samples[0:whole:2] + samples[1:whole:2]
        self._decimated = np.concatenate([self._decimated, pairs[0::2] + pairs[1::2]])
        if len(self._decimated) < SIZE:
            return
        windows = sliding_window_view(self._decimated, SIZE)[:: SIZE // 2]
        self._decimated = self._decimated[len(windows) * (SIZE // 2) :]
        parts = rfft(windows * self._window).view(np.float32)
        self._power = np.concatenate([self._power, np.square(parts, out=parts) @ self._filters])
        if len(self._power) < SMOOTHING:
            return
        frames = sliding_window_view(self._power, SMOOTHING, axis=0)[::SPECTRA_PER_FRAME] @ self._smoothing
        self._power = self._power[len(frames) * SPECTRA_PER_FRAME :]
        steps = (10 * np.log10(frames + 1e-20) - QUIETEST_DB) / STEP_DB
        self._levels.append(np.rint(steps).clip(0, 255).astype(np.uint8))

    def result(self) -> Arrays:
        """Call it once, after the last block."""
        self.feed(_SILENCE)
        return {"bands": np.concatenate(self._levels)}


def interleaved(left: Arrays, right: Arrays) -> Arrays:
    """Make the fingerprint of two programmes from every other band of each.

    It matches only a recording with both programmes on the same sides, so no name can cross to the other one.
    """
    return {"bands": np.where(np.arange(BANDS) % 2, right["bands"], left["bands"])}


def band_amplitudes(fingerprint: Arrays) -> FloatArray:
    """The fingerprint as linear amplitudes, of shape (frames, bands)."""
    table = 10 ** ((np.arange(256, dtype=np.float32) * STEP_DB + QUIETEST_DB) / 20)
    return table[fingerprint["bands"]]
