"""From samples to what the models see: log mel energies for the voice, and more for the segmenter."""

from collections.abc import Iterable, Iterator

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.features import band_power

WINDOW = 1024
HOP = 320
FRAME_SECONDS = HOP / SAMPLE_RATE

FINE_BANDS = 160
"""The number of mel bands, enough to show a voice's harmonics. Every other feature comes from these."""
LOWEST = 50.0

VOICE_BANDS = 32
VOICE_EDGES = np.round(14 + 144 * np.linspace(0, 1, VOICE_BANDS + 1) ** 0.65).astype(int)
"""The fine bands that each of the voice's bands pools, from 310 Hz to 7.6 kHz. Narrow low bands resolve
harmonics, and so describe the tune and the bass: wide ones told singers apart much better."""
EVEN_EDGES = np.arange(0, FINE_BANDS + 1, 5)
"""The edges, in fine bands, of the segmenter's bands, which are of equal width in mel."""
CEPSTRA = 13

NOTHING = 1e-14
"""The power that stands for digital silence. It is far below the noise of 16-bit audio."""

LEVEL_FRAMES = 1001
"""The sliding window for level and mean spectrum: 20 s outlasts a phrase."""
SMOOTHING_FRAMES = 25
"""Descriptors are averaged over this many frames: half a second, or a couple of syllables."""

REGIONS = np.array([4, 20, 38, 56, 76, 98, 122])
"""Edges of the groups of fine bands in which harmonics are followed: about 130 Hz to 3.8 kHz."""

LEAST_CHANGE = 0.1
"""Hiss of any colour has a `change` below this, and singing has one above it."""


def fine_power(blocks: Iterable[FloatArray], filters: FloatArray) -> Iterator[FloatArray]:
    """Yield the power of a stream of mono samples, as arrays of shape (frames, FINE_BANDS)."""
    return band_power(blocks, window=np.hanning(WINDOW), hop=HOP, filters=filters)


def _pooled(values: FloatArray, edges: IntArray) -> FloatArray:
    """Average the fine bands from each edge to the next."""
    bands = np.arange(FINE_BANDS)[:, None]
    return values @ (((bands >= edges[:-1]) & (bands < edges[1:])) / np.diff(edges)).astype(np.float32)


def log_mel(power: FloatArray) -> FloatArray:
    """Convert fine-band power to log energies of shape (frames, VOICE_BANDS), keeping its level."""
    return np.log(_pooled(power, VOICE_EDGES) + np.float32(NOTHING))


def cepstra(energies: FloatArray, count: int) -> FloatArray:
    """Return the first `count` mel cepstral coefficients of each frame of log mel energies."""
    from scipy.fft import dct

    return dct(energies, norm="ortho")[:, :count]


def sliding_mean(values: FloatArray, width: int, *, axis: int = 0) -> FloatArray:
    """Return the centred moving average over `width` values along an axis."""
    from scipy.ndimage import uniform_filter1d

    return uniform_filter1d(values, width, axis=axis)


def _level(power: FloatArray) -> FloatArray:
    """Return the mean power around each frame, with shape (frames, 1)."""
    # A direct sum, since a running one leaves rounding errors that would swamp a silence after music.
    padded = np.pad(power.mean(axis=1), LEVEL_FRAMES // 2, mode="symmetric")
    mean = np.convolve(padded, np.full(LEVEL_FRAMES, 1 / LEVEL_FRAMES, np.float32), mode="valid")
    return mean[:, None] + np.float32(NOTHING)


def _later(values: FloatArray, frames: int) -> FloatArray:
    """Return, for each frame, the values that many frames later. The ends repeat."""
    return values[np.clip(np.arange(len(values)) + frames, 0, len(values) - 1)]


def _harmonic_motion(energies: FloatArray, combs: FloatArray) -> list[FloatArray]:
    """Measure how strong the harmonics are and how they move. A voice's glide, unlike most instruments'."""

    def product(first: FloatArray, second: FloatArray) -> FloatArray:
        return _pooled(first * second, REGIONS)

    ripple = energies - sliding_mean(energies, 9, axis=1)
    moving = ripple - sliding_mean(ripple, 15)
    strength = product(ripple, ripple) + 0.02
    motion = product(moving, moving) + 0.02
    step = _later(ripple, 1) - _later(ripple, -1)
    slope = np.roll(ripple, -1, axis=1) - np.roll(ripple, 1, axis=1)
    glide = product(step, slope) / np.sqrt((product(step, step) + 0.02) * (product(slope, slope) + 0.02))
    return [
        np.log(strength),
        np.log(motion),
        product(_later(ripple, -1), _later(ripple, 1)) / strength,
        product(_later(ripple, -4), _later(ripple, 4)) / strength,
        product(_later(moving, -1), _later(moving, 1)) / motion,
        np.abs(glide),
        glide[:, 1:] * glide[:, :-1],
        glide * _later(glide, 2),
        *(np.log((part @ combs).max(axis=1, keepdims=True).clip(0) + 0.5) for part in (ripple, moving, step)),
    ]


def descriptors(power: FloatArray, combs: FloatArray) -> FloatArray:
    """Return the segmenter's features for each frame: MFCCs, their change, and harmonic motion.

    No gain affects them. `combs` has a column for each pitch: the ripple that a harmonic tone leaves across
    the fine bands.
    """
    relative = power / _level(power)
    mfcc = cepstra(np.log(_pooled(relative, EVEN_EDGES) + np.float32(1e-4)), CEPSTRA)
    change = np.sqrt(np.abs(_later(mfcc, 2) - _later(mfcc, -2)))
    harmonics = _harmonic_motion(np.log(relative + np.float32(1e-4)), combs)
    local = sliding_mean(np.hstack([mfcc, change, *harmonics]), SMOOTHING_FRAMES)
    return np.hstack([local[:, 1:], local - sliding_mean(local, LEVEL_FRAMES)])


def change(power: FloatArray) -> FloatArray:
    """Return, for each frame, the share of the spectrum's amplitude that typically differs 0.3 s later."""
    from scipy.ndimage import median_filter

    amplitude = sliding_mean(np.sqrt(_pooled(power / _level(power), EVEN_EDGES)), 9)
    before, after = _later(amplitude, -8), _later(amplitude, 8)
    share = np.abs(after - before).sum(axis=1) / ((after + before).sum(axis=1) + 0.05)
    return median_filter(share, 101)


def steady(power: FloatArray) -> BoolArray:
    """Return which frames hold only silence, hiss or hum. The mixtures know nothing like them."""
    return change(power) < LEAST_CHANGE
