"""Copies of one performance. Signatures find likely pairs cheaply, and whole fingerprints decide."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray, unit
from vocalorg.audio.fingerprint import BANDS, FRAME_SECONDS, STEP_DB, band_amplitudes

FLOOR = 0.05
"""Of the mean amplitude. What lies further down is where hiss, dither and codecs differ."""
EDGE = 0.02
"""The share of the sound at each end that a signature leaves out, so that added silence does not move it."""
TIME_TERMS, BAND_TERMS = 32, 4
LIKELY = 0.9
"""The least cosine of a likely pair. Copies were seen from 0.99 up, and unrelated songs up to 0.5."""
ORDERS, NEIGHBOURS = 24, 3
"""Signatures are sorted in this many ways, and compared with this many that follow in each."""
MOST_CANDIDATES = 8
"""For each recording. Many people may sing over one backing, and a group of copies needs only a chain."""
LEEWAY = 30.0
"""Seconds by which copies may differ in length, for the silence at their ends."""

SHORTEST = 2.0
"""Seconds. Less than this says too little to tell a copy from a coincidence."""
SHARED = 0.97
"""The least share of each recording's sound that lies where the two overlap."""
STRETCH = round(2 / FRAME_SECONDS)
"""Frames over which differences are averaged: about a sung phrase."""
WORST = 0.97
"""The quantile of stretches that is judged. It forgives a dropout, but not another verse."""
SLACK = 0.2
"""The share of a level's change over three frames that is forgiven, since onsets interpolate badly."""
TOLERANCE_DB = 1.2
"""Between the worst copy and the most alike pair of karaoke singers in benchmarks/copies.py."""
CONTRAST = 2.0
"""How many times their difference the levels must range over, since all steady tones and hisses are alike."""


def signature(fingerprint: Arrays) -> bytes:
    """The slow rise and fall of the bands, whatever their level. Zeros for silence."""
    amplitudes = band_amplitudes(fingerprint)
    terms: FloatArray = np.zeros((TIME_TERMS, BAND_TERMS))
    if len(amplitudes) * FRAME_SECONDS >= SHORTEST:
        total = np.r_[0, np.cumsum(amplitudes.sum(axis=1), dtype=np.float64)]
        first, last = np.interp([EDGE * total[-1], (1 - EDGE) * total[-1]], total, np.arange(len(total)))
        sums = np.cumsum(np.pad(_decibels(amplitudes), ((1, 0), (0, 0))), axis=0, dtype=np.float64)
        slices = np.diff(_at(sums, np.linspace(first, last, 4 * TIME_TERMS + 1)), axis=0)
        terms = _cosines(len(slices), TIME_TERMS + 1)[1:] @ slices @ _cosines(BANDS, BAND_TERMS).T
        # Slow terms and overall loudness are the largest in all music, and would make all of it alike.
        terms *= np.sqrt(np.arange(1, TIME_TERMS + 1))[:, None]
        terms = unit(terms.T)
    return np.rint(127 * unit(terms.ravel())).astype(np.int8).tobytes()


def candidates(signatures: Sequence[bytes], durations: FloatArray, new: IntArray) -> set[tuple[int, int]]:
    """Pairs of indices, the lower first and at least one of them in `new`, that may be copies."""
    count = len(signatures)
    codes = np.frombuffer(b"".join(signatures), np.int8).reshape(count, TIME_TERMS * BAND_TERMS)
    vectors = unit(codes.astype(np.float32))
    is_new = np.isin(np.arange(count), new)
    random = np.random.default_rng(0)
    found = [np.zeros(0, np.int64)]
    for _ in range(ORDERS):
        # Near vectors agree in most signs, so in some order of their terms they sort side by side.
        signs = np.packbits(codes[:, random.permutation(codes.shape[1])[:64]] > 0, axis=1)
        order = np.argsort(np.ascontiguousarray(signs).view(">u8").ravel(), kind="stable")
        for step in range(1, NEIGHBOURS + 1):
            a, b = order[:-step], order[step:]
            wanted = (is_new[a] | is_new[b]) & (np.abs(durations[a] - durations[b]) <= LEEWAY)
            a, b = a[wanted], b[wanted]
            likely = np.einsum("ij,ij->i", vectors[a], vectors[b]) >= LIKELY
            found.append(np.minimum(a, b)[likely] * count + np.maximum(a, b)[likely])
    return _closest(*np.divmod(np.unique(np.concatenate(found)), max(count, 1)), vectors)


def same_performance(a: Arrays, b: Arrays) -> bool:
    """Whether two fingerprints agree throughout, apart from delay, level and tone."""
    return difference(a, b) <= TOLERANCE_DB


def difference(a: Arrays, b: Arrays) -> float:
    """Decibels by which the bands differ where they agree least; infinite if they cannot be compared."""
    from scipy.ndimage import morphological_gradient, shift, uniform_filter1d

    one, other = band_amplitudes(a), band_amplitudes(b)
    if min(len(one), len(other)) * FRAME_SECONDS < SHORTEST:
        return np.inf
    delay = _delay(one, other)
    whole = round(delay)
    first, last = max(0, -whole), min(len(one), len(other) - whole)
    own, others = one[first:last], other[first + whole : last + whole]
    if len(own) < STRETCH or own.sum() < SHARED * one.sum() or others.sum() < SHARED * other.sum():
        return np.inf
    levels, others = _decibels(own), _decibels(others * own.mean(axis=0) / others.mean(axis=0))
    others = np.stack([shift(band, whole - delay, mode="nearest") for band in others.T], axis=1)
    # The first and last frames have no neighbour to be interpolated from.
    gaps = np.abs(levels - others)[1:-1]
    low, high = np.quantile(levels[own.mean(axis=1) >= FLOOR * own.mean()], [0.25, 0.75], axis=0)
    if np.mean(high - low) <= CONTRAST * np.sqrt(np.mean(gaps**2) + STEP_DB**2):
        return np.inf
    gaps -= SLACK * morphological_gradient((levels + others) / 2, size=(3, 1))[1:-1]
    squares = np.mean(gaps.clip(min=0) ** 2, axis=1)
    return float(np.sqrt(np.quantile(uniform_filter1d(squares, STRETCH), WORST).clip(min=0)))


def _closest(a: IntArray, b: IntArray, vectors: FloatArray) -> set[tuple[int, int]]:
    """The pairs that are among the best of either member."""
    cosines = np.tile(np.einsum("ij,ij->i", vectors[a], vectors[b]), 2)
    members = np.r_[a, b]
    order = np.lexsort((-cosines, members))
    rank = np.arange(len(order)) - np.searchsorted(members[order], members[order])
    kept = order[rank < MOST_CANDIDATES] % max(len(a), 1)
    return set(zip(a[kept].tolist(), b[kept].tolist()))


def _delay(one: FloatArray, other: FloatArray) -> float:
    """Frames by which `other` is late, to a fraction of one."""
    from scipy.fft import irfft, next_fast_len, rfft

    size = next_fast_len(len(one) + len(other), real=True)
    cross = sum(rfft(np.diff(x), size).conj() * rfft(np.diff(y), size) for x, y in zip(one.T, other.T))
    correlation = irfft(cross, size)
    best = int(correlation.argmax())
    before, peak, after = correlation[np.arange(best - 1, best + 2) % size]
    fraction = (after - before) / max(2 * (2 * peak - before - after), 1e-12)
    return float((best if best < len(other) else best - size) + fraction)


def _decibels(amplitudes: FloatArray) -> FloatArray:
    return 20 * np.log10(amplitudes + FLOOR * amplitudes.mean())


def _at(rows: FloatArray, places: FloatArray) -> FloatArray:
    """Rows interpolated at fractional places."""
    return np.stack([np.interp(places, np.arange(len(rows)), column) for column in rows.T], axis=1)


def _cosines(length: int, terms: int) -> FloatArray:
    return np.cos(np.pi * np.outer(np.arange(terms), np.arange(length) + 0.5) / length)
