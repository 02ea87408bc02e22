"""Compiled loops for frames that are, band by band, the larger of a voice and a background.

With h = N(v; μ, σ²) / Φ((v − μ) / σ), equation 5 factors as Φs·Φb·(hs + hb). So Φ and h are needed once per
component, band and frame, and a pair of components costs an add and a multiply per band. Mixtures are
`Mixture.table`s. Frames are always the last axis, and the innermost loop, which therefore vectorises.
"""

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.kernels import kernel

F = np.float32

BLOCK = 64
"""The frames handled at a time, few enough that the tables of h stay in the processor's cache."""

LEAST_HAZARD = F(2e-9)
"""The voice's h stops falling here, about 6σ above its mean. Four such factors fit a float32, and
MOST_BANDS of them a float64."""
MOST_BANDS = 32

MILLS = tuple(
    map(F, (0.0575123, -0.2716884, 0.3259002, 0.0225414, 0.2496635, 0.2691860, 0.3001955, 0.2999976))
)
"""(1 − Φ(z)) / N(z) for z ≥ 0 is t times this polynomial in t = 1 / (1 + 0.3z), highest power first.
A least-squares fit, with a relative error under 1e-5."""
EXP = tuple(F(1 / factorial) for factorial in (720, 120, 24, 6, 2, 1, 1))
PEAK = F(1 / np.sqrt(2 * np.pi))


@kernel
def _normal(z: np.float32) -> np.float32:
    """Return the standard normal density, as (e^(x/64))^64: a call to exp would stop the loop vectorising."""
    x = max(z * z * F(-0.5 / 64), F(-0.5))
    y = F(0)
    for coefficient in EXP:
        y = y * x + coefficient
    for _ in range(6):
        y *= y
    return PEAK * y


@kernel
def _mills(z: np.float32) -> np.float32:
    """Return the Mills ratio (1 − Φ(z)) / N(z), for z ≥ 0."""
    t = F(1) / (F(1) + F(0.3) * z)
    y = F(0)
    for coefficient in MILLS:
        y = y * t + coefficient
    return y * t


@kernel
def _tabulate(block: FloatArray, mixture: FloatArray, hazards: FloatArray, masses: FloatArray) -> FloatArray:
    """Fill `hazards[i, band, t]` with h, and `masses[i, t]` with w·ΠΦ / e^scale[t]. Returns the scale."""
    bands = len(block)
    exponents = np.zeros((len(mixture), BLOCK), F)
    for i in range(len(mixture)):
        mass, exponent = masses[i], exponents[i]
        mass[:] = mixture[i, 0]
        for band in range(bands):
            mean, inverse = mixture[i, 1 + band], F(1) / np.sqrt(mixture[i, 1 + bands + band])
            values, hazard = block[band], hazards[i, band]
            for t in range(BLOCK):
                z = (values[t] - mean) * inverse
                density, ratio = _normal(z), _mills(abs(z))
                # Below the mean Φ underflows, so its factor e^(−z²/2) is kept apart as a logarithm.
                below = z < 0
                cumulative = PEAK * ratio if below else F(1) - density * ratio
                exponent[t] -= F(0.5) * min(z, F(0)) ** 2
                mass[t] *= cumulative
                hazard[t] = max(inverse * (PEAK if below else density) / cumulative, LEAST_HAZARD)
    scale = np.full(BLOCK, -np.inf, F)
    for i in range(len(mixture)):
        for t in range(BLOCK):
            scale[t] = max(scale[t], exponents[i, t])
    for i in range(len(mixture)):
        for t in range(BLOCK):
            masses[i, t] *= np.exp(np.float64(exponents[i, t] - scale[t]))
    return scale


@kernel
def _tables(components: int, bands: int, padding: float) -> tuple[FloatArray, FloatArray]:
    """Allocate the arrays that `_tabulate` fills, with the bands padded to a multiple of four."""
    hazards = np.full((components, (bands + 3) // 4 * 4, BLOCK), padding, F)
    return hazards, np.ones((components, BLOCK))


@kernel
def _block(frames: FloatArray, first: int) -> FloatArray:
    """Return the frames from `first` on with shape (bands, BLOCK). The last frame repeats to fill it."""
    block = np.empty((frames.shape[1], BLOCK), F)
    for t in range(BLOCK):
        for band in range(frames.shape[1]):
            block[band, t] = frames[min(first + t, len(frames) - 1), band]
    return block


@kernel
def _background(block: FloatArray, mixture: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Tabulate the background. An empty mixture counts as one silent component, with Φ = 1 and h = 0."""
    hazards, masses = _tables(max(1, len(mixture)), len(block), 0.0)
    scale = _tabulate(block, mixture, hazards, masses) if len(mixture) else np.zeros(BLOCK, F)
    return hazards, masses, scale


@kernel
def _pairs(hs: FloatArray, ms: FloatArray, hb: FloatArray, mb: FloatArray, joint: FloatArray) -> FloatArray:
    """Fill `joint[i, j, t]` with equation 8, and return its sum over the pairs, both scaled.

    `hs` and `ms` are the hazards and masses of the voice, and `hb` and `mb` those of the background.
    """
    total = np.zeros(BLOCK)
    for i in range(len(hs)):
        for j in range(len(hb)):
            for t in range(BLOCK):
                joint[i, j, t] = ms[i, t] * mb[j, t]
            for d in range(0, hs.shape[1], 4):
                for t in range(BLOCK):
                    low = (hs[i, d, t] + hb[j, d, t]) * (hs[i, d + 1, t] + hb[j, d + 1, t])
                    high = (hs[i, d + 2, t] + hb[j, d + 2, t]) * (hs[i, d + 3, t] + hb[j, d + 3, t])
                    joint[i, j, t] *= low * high
            for t in range(BLOCK):
                total[t] += joint[i, j, t]
    return np.maximum(total, 1e-300)


@kernel
def log_likelihoods(frames: FloatArray, voices: FloatArray, background: FloatArray) -> FloatArray:
    """Return the mean log-likelihood per frame under each voice model (equation 3).

    `frames` has shape (frames, bands), `voices` is a stack of mixture tables, and `background` is one.
    """
    result = np.zeros(len(voices))
    hs, ms = _tables(voices.shape[1], frames.shape[1], 1.0)
    joint = np.empty((voices.shape[1], max(1, len(background)), BLOCK))
    for first in range(0, len(frames), BLOCK):
        block = _block(frames, first)
        hb, mb, background_scale = _background(block, background)
        for n in range(len(voices)):
            scale = _tabulate(block, voices[n], hs, ms)
            total = _pairs(hs, ms, hb, mb, joint)
            for t in range(min(BLOCK, len(frames) - first)):
                result[n] += np.log(total[t]) + scale[t] + background_scale[t]
    return result / len(frames)


@kernel
def expectations(
    frames: FloatArray, voice: FloatArray, background: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Do the E step: sum equation 9, and it times equations 13 and 14, over the frames.

    The results have shapes (components,), (components, bands) and (components, bands).
    """
    bands = frames.shape[1]
    counts, firsts, seconds = (
        np.zeros(len(voice)),
        np.zeros((len(voice), bands)),
        np.zeros((len(voice), bands)),
    )
    hs, ms = _tables(len(voice), bands, 1.0)
    joint = np.empty((len(voice), max(1, len(background)), BLOCK))
    pair, posterior, hidden = np.empty(BLOCK, F), np.empty(BLOCK, F), np.empty((bands, BLOCK), F)
    for first in range(0, len(frames), BLOCK):
        block = _block(frames, first)
        hb, mb, _ = _background(block, background)
        _tabulate(block, voice, hs, ms)
        share = 1 / _pairs(hs, ms, hb, mb, joint)
        share[len(frames) - first :] = 0
        for i in range(len(voice)):
            posterior[:] = 0
            hidden[:] = 0
            for j in range(len(hb)):
                for t in range(BLOCK):
                    pair[t] = joint[i, j, t] * share[t]
                    posterior[t] += pair[t]
                for d in range(bands):
                    for t in range(BLOCK):
                        hidden[d, t] += pair[t] * (hb[j, d, t] / (hs[i, d, t] + hb[j, d, t]))
            counts[i] += posterior.sum()
            for d in range(bands):
                mean, variance = voice[i, 1 + d], voice[i, 1 + bands + d]
                one = two = F(0)
                for t in range(BLOCK):
                    # The voice is either heard, and then equals v, or hidden somewhere below v.
                    v, pull, heard = block[d, t], variance * hs[i, d, t], posterior[t] - hidden[d, t]
                    one += heard * v + hidden[d, t] * (mean - pull)
                    two += heard * v * v + hidden[d, t] * (mean * mean + variance - (mean + v) * pull)
                firsts[i, d] += one
                seconds[i, d] += two
    return counts, firsts, seconds
