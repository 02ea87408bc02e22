"""What studios, rooms and poor transfers do to sound."""

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from training.voiceprint.banks import Bank, frame_power
from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.methods.voiceprint.inputs import BANDS, HOP, filters

Random = np.random.Generator

SPEEDS = np.array([48, 50, 54, 56, 60, 64, 70, 72, 75, 80]) / 64
"""Factors of speed that leave a crop's length with only small prime factors, for a quick transform."""
HERTZ = np.linspace(0, SAMPLE_RATE / 2, 513)
_OCTAVES = np.log2(1 + HERTZ / 250)
_AUDIBILITY = np.interp(HERTZ, [0, 150, 400, 4000, 8000], [0, 0.2, 1, 1.5, 0.7])
"""The weight of each frequency in loudness. Voices are balanced by ear, where bass counts little."""


def equaliser(rng: Random, decibels: float) -> FloatArray:
    """Return a random smooth gain for each of `HERTZ`, with a spread of about this many decibels."""
    knots = np.linspace(0, _OCTAVES[-1], rng.integers(4, 12))
    curve = rng.normal(0, decibels, len(knots)) + rng.normal(0, decibels * 0.3) * (knots - 2)
    return 10 ** (np.interp(_OCTAVES, knots, curve) / 20)


def low_pass(hertz: float, order: float) -> FloatArray:
    """Return the gain of a Butterworth low-pass filter for each of `HERTZ`."""
    return 1 / np.sqrt(1 + (HERTZ / hertz) ** (2 * order))


def high_pass(hertz: float, order: float) -> FloatArray:
    """Return the gain of a Butterworth high-pass filter for each of `HERTZ`."""
    return 1 / np.sqrt(1 + (hertz / (HERTZ + 1)) ** (2 * order))


def room(rng: Random, length: int) -> FloatArray:
    """Return the spectrum of a random impulse response: direct sound, reflections, a tail and echoes."""
    seconds = np.arange(length) / SAMPLE_RATE
    decay = np.exp(rng.uniform(np.log(0.2), np.log(2.8)))
    noise = rng.normal(size=length)
    dull = np.convolve(noise, np.hanning(rng.integers(4, 14)), "same")
    tail = dull * np.exp(-6.9 * seconds / decay) + noise * np.exp(
        -6.9 * seconds / decay * rng.uniform(1.2, 3)
    )
    tail[: rng.integers(40, 900)] = 0
    response = tail * 10 ** (rng.uniform(-18, 0) / 20) / np.linalg.norm(tail)
    response[0] = 1
    response[rng.integers(30, 700, 4)] += rng.normal(0, 0.1, 4)
    if rng.random() < 0.25:
        delay = rng.integers(1300, 7000)
        response[delay : 4 * delay : delay] += rng.uniform(0.1, 0.4) ** np.arange(1, 4)
    return rfft(response.astype(np.float32))


def shape(
    samples: FloatArray, length: int, gain: FloatArray, response: FloatArray | None = None
) -> FloatArray:
    """Resample to `length`, filter and reverberate, in one transform. The result is of unit loudness."""
    bins = length // 2
    spectrum = np.zeros(bins + 1, np.complex64)
    source = rfft(samples)[:bins]
    spectrum[: len(source)] = source
    if response is not None:
        spectrum *= response
    rows = spectrum[:bins].view(np.float32).reshape(len(HERTZ) - 1, -1)
    loudness = np.sqrt(2 * np.einsum("ij,ij->i", rows, rows) @ (gain**2 * _AUDIBILITY)[1:]) / length
    rows *= (gain[1:, None] / (loudness + 1e-6)).astype(np.float32)
    return irfft(spectrum, length)


def compress(samples: FloatArray, rng: Random) -> FloatArray:
    """Reduce the dynamic range by a random amount. The length must be a multiple of 80 samples."""
    power = np.convolve(frame_power(samples, 80), np.hanning(11) / 5, "same")
    gain = (power + rng.uniform(0.01, 0.2)) ** -rng.uniform(0.1, 0.4)
    return samples * gain.astype(np.float32).repeat(80)


def double(samples: FloatArray, rng: Random) -> FloatArray:
    """Add a copy whose delay wanders, as a chorus or a second take does."""
    places = np.arange(len(samples), dtype=np.float32)
    wander = np.sin(places * np.float32(rng.uniform(0.3, 1.5) * 2 * np.pi / SAMPLE_RATE) + rng.uniform(0, 7))
    places = np.maximum(places - rng.uniform(200, 700) - rng.uniform(10, 50) * wander, 0)
    whole = places.astype(np.int32)
    before = samples.take(whole)
    copy = before + (samples.take(whole + 1) - before) * (places - np.floor(places))
    return samples + rng.uniform(0.3, 0.9) * copy


def noise(rng: Random, length: int) -> FloatArray:
    """Return `length` samples of hiss, perhaps with crackle and hum, at unit loudness."""
    samples = rng.standard_normal(length, np.float32)
    if rng.random() < 0.5:
        count = rng.integers(5, 200)
        samples[rng.integers(0, length, count)] += rng.laplace(0, rng.uniform(3, 30), count)
    colour = equaliser(rng, 3) * (1 + HERTZ / 100) ** -rng.uniform(0, 1)
    samples = shape(samples, length, colour)
    if rng.random() < 0.25:
        phase = np.arange(length, dtype=np.float32) * np.float32(
            rng.choice([50, 60]) * 2 * np.pi / SAMPLE_RATE
        )
        samples += sum(rng.exponential(2 / n) * np.sin(n * phase) for n in range(1, 6))
    return samples


def tone(rng: Random, length: int) -> FloatArray:
    """Return `length` samples of a line-up tone, beeps, a sweep, a buzz or a chord, near unit loudness."""
    seconds = np.arange(length) / SAMPLE_RATE
    samples = np.zeros(length, np.float32)
    for _ in range(rng.choice([1, 1, 2, 3])):
        log_hertz, sweep = rng.uniform(np.log(60), np.log(3000)), rng.normal(0, 0.3)
        is_sweep = rng.random() < 0.3
        hertz = np.exp(log_hertz + seconds * (sweep if is_sweep else 0.0))
        if rng.random() < 0.3:
            hertz = hertz * 2 ** (rng.integers(0, 8, 64)[(seconds * rng.uniform(1, 5)).astype(int)] / 12)
        phase = (np.cumsum(hertz) / SAMPLE_RATE % 1 * 2 * np.pi).astype(np.float32)
        slope = rng.uniform(0.7, 2)
        for n in range(1, rng.choice([2, 2, 6, 20])):
            samples += np.sin(n * phase) * (n * hertz < SAMPLE_RATE / 2) * n**-slope
    if rng.random() < 0.3:
        samples *= seconds * rng.uniform(0.3, 3) % 1 < rng.uniform(0.2, 0.8)
    return samples


def transfer(power: FloatArray, rng: Random, *, poor: bool) -> FloatArray:
    """Return a random gain for mel power of shape (frames, BANDS), with which it broadcasts.

    The gain imitates mastering or, if `poor`, a narrow band and a codec at a low bit rate.
    """
    gain = equaliser(rng, 4 if poor else 1.5)
    if poor and rng.random() < 0.6:
        gain = gain * low_pass(rng.uniform(2800, 6000), rng.uniform(4, 20))
        gain *= high_pass(rng.uniform(60, 400), rng.uniform(2, 6))
    elif rng.random() < 0.2:
        gain = gain * low_pass(rng.uniform(6000, 8000), 30)
    bands = ((gain**2).astype(np.float32) @ filters()) / filters().sum(axis=0)
    if not (poor and rng.random() < 0.4):
        return bands
    tiles = power.reshape(-1, 2, BANDS // 4, 4).mean(axis=(1, 3))
    error = np.exp(rng.standard_normal(tiles.shape, np.float32) * rng.uniform(0.1, 0.4))
    error[tiles * error**3 < tiles.mean() * 10 ** rng.uniform(-3.5, -2)] = 0.03
    return bands * error.repeat(2, axis=0).repeat(4, axis=1)


def sounding(bank: Bank, track: int) -> FloatArray:
    """Return 1 for each frame in which an unaccompanied voice sounds, or else 0. Gaps under 0.4 s get 1."""
    loud = uniform_filter1d(frame_power(bank.read(track), HOP), 3) > 0.012
    closed = minimum_filter1d(maximum_filter1d(loud, 21), 21)
    return maximum_filter1d(minimum_filter1d(closed, 5), 5).astype(np.float32)
