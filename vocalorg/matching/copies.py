"""Copies of one performance. Signatures find likely pairs cheaply, and whole fingerprints decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray, unit
from vocalorg.audio.fingerprint import BANDS, FRAME_SECONDS, STEP_DB, band_amplitudes

FLOOR = 0.05
"""The share of the mean amplitude below which levels are ignored. Hiss, dither and codecs differ there."""
EDGE = 0.02
"""The share of the sound at each end that a signature leaves out, so that added silence does not move it."""
TIME_TERMS, BAND_TERMS = 32, 4
SIGNATURE_BYTES = TIME_TERMS * BAND_TERMS
LIKELY = 0.9
"""The least cosine of a likely pair. Copies were seen from 0.99 up, and unrelated songs up to 0.5."""
ORDERS, NEIGHBOURS = 24, 3
"""Signatures are sorted in this many ways, and compared with this many that follow in each."""
MOST_CANDIDATES = 8
"""The most pairs that are compared for one recording. Many people may sing over one backing, and a group of
copies needs only a chain of links."""

SHORTEST = 2.0
"""A recording of fewer seconds than this says too little to tell a copy from a coincidence."""
SHARED = 0.97
"""The least share of each recording's sound that lies where the two overlap."""
UNSHARED = 5.0
"""The most sound that may lie outside the overlap, in seconds at the mean level. On a long tape, `SHARED`
alone would forgive a whole song."""
STRETCH = round(2 / FRAME_SECONDS)
"""Frames over which differences are averaged: about a sung phrase."""
WORST = 0.97
"""The quantile of stretches that is judged. It forgives a dropout, but not another verse."""
PASSAGE = round(12 / FRAME_SECONDS)
"""Frames of which no more than half may differ. On a long tape, `WORST` alone would forgive a whole song."""
SLACK = 0.2
"""The share of a level's change over three frames that is forgiven, since onsets interpolate badly."""
TOLERANCE_DB = 1.2
"""The largest difference of copies. It lies between the worst copy and the most alike pair of karaoke
singers in benchmarks/copies.py."""
CONTRAST = 2.0
"""How many times their difference the levels must range over, since all steady tones and hisses are alike."""


class Comparison(NamedTuple):
    """How two fingerprints compare once they are aligned."""

    difference: float
    """Decibels by which the bands differ where they agree least; infinite if they cannot be compared."""
    delay: float = 0.0
    """Seconds by which a moment of the first recording comes later in the second."""

    @property
    def same_performance(self) -> bool:
        """Whether the two agree throughout, apart from delay, level and tone."""
        return self.difference <= TOLERANCE_DB


def signature(fingerprint: Arrays) -> bytes:
    """Sum up the slow rise and fall of the bands, whatever their level, in 128 bytes. Silence gives zeros."""
    amplitudes = band_amplitudes(fingerprint)
    terms: FloatArray = np.zeros((TIME_TERMS, BAND_TERMS))
    if len(amplitudes) * FRAME_SECONDS >= SHORTEST:
        total = np.r_[0, np.cumsum(amplitudes.sum(axis=1), dtype=np.float64)]
        first, last = np.interp([EDGE * total[-1], (1 - EDGE) * total[-1]], total, np.arange(len(total)))
        sounding = amplitudes[int(first) : int(last) + 1]
        sums = np.cumsum(np.pad(_decibels(amplitudes, sounding), ((1, 0), (0, 0))), axis=0, dtype=np.float64)
        slices = np.diff(_at(sums, np.linspace(first, last, 4 * TIME_TERMS + 1)), axis=0)
        terms = _cosines(len(slices), TIME_TERMS + 1)[1:] @ slices @ _cosines(BANDS, BAND_TERMS).T
        # Slow terms and overall loudness are the largest in all music, and would make all of it alike.
        terms *= np.sqrt(np.arange(1, TIME_TERMS + 1))[:, None]
        terms = unit(terms.T)
    return np.rint(127 * unit(terms.ravel())).astype(np.int8).tobytes()


def candidates(signatures: Sequence[bytes], new: IntArray) -> set[tuple[int, int]]:
    """Pairs of indices, the lower first and at least one of them in `new`, that may be copies."""
    count = len(signatures)
    codes = np.frombuffer(b"".join(signatures), np.int8).reshape(count, SIGNATURE_BYTES)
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
            wanted = is_new[a] | is_new[b]
            a, b = a[wanted], b[wanted]
            likely = np.einsum("ij,ij->i", vectors[a], vectors[b]) >= LIKELY
            found.append(np.minimum(a, b)[likely] * count + np.maximum(a, b)[likely])
    return _closest(*np.divmod(np.unique(np.concatenate(found)), max(count, 1)), vectors)


def nearest(wanted: bytes, signatures: Sequence[bytes]) -> list[int]:
    """The indices of the signatures that may be of copies of one further recording, the likeliest first."""
    codes = np.frombuffer(b"".join([wanted, *signatures]), np.int8).reshape(-1, SIGNATURE_BYTES)
    vectors = unit(codes.astype(np.float32))
    cosines = vectors[1:] @ vectors[0]
    return [int(place) for place in np.argsort(-cosines)[:MOST_CANDIDATES] if cosines[place] >= LIKELY]


def compare(a: Arrays, b: Arrays) -> Comparison:
    """Align two fingerprints, and measure how far they differ."""
    from scipy.ndimage import median_filter, morphological_gradient, shift, uniform_filter1d

    one, other = band_amplitudes(a), band_amplitudes(b)
    if min(len(one), len(other)) * FRAME_SECONDS < SHORTEST:
        return Comparison(np.inf)
    delay = _delay(one, other)
    whole = round(delay)
    first, last = max(0, -whole), min(len(one), len(other) - whole)
    own, others = one[first:last], other[first + whole : last + whole]
    if len(own) < STRETCH or not (_holds_the_sound(own, one) and _holds_the_sound(others, other)):
        return Comparison(np.inf)
    levels, others = _decibels(own, own), _decibels(others * own.mean(axis=0) / others.mean(axis=0), own)
    others = np.stack([shift(band, whole - delay, mode="nearest") for band in others.T], axis=1)
    # The first and last frames have no neighbour to be interpolated from.
    gaps = np.abs(levels - others)[1:-1]
    low, high = np.quantile(levels[own.mean(axis=1) >= FLOOR * own.mean()], [0.25, 0.75], axis=0)
    if np.mean(high - low) <= CONTRAST * np.sqrt(np.mean(gaps**2) + STEP_DB**2):
        return Comparison(np.inf)
    gaps -= SLACK * morphological_gradient((levels + others) / 2, size=(3, 1))[1:-1]
    squares = np.mean(gaps.clip(min=0) ** 2, axis=1)
    stretches = uniform_filter1d(squares, STRETCH)
    worst = max(np.quantile(stretches, WORST), median_filter(stretches, PASSAGE, mode="constant").max(), 0)
    return Comparison(float(np.sqrt(worst)), delay * FRAME_SECONDS)


def _holds_the_sound(overlap: FloatArray, whole: FloatArray) -> bool:
    """Whether all that a recording has outside its overlap with another is silence, or nearly."""
    inside, total = overlap.sum(dtype=np.float64), whole.sum(dtype=np.float64)
    return bool(
        inside >= SHARED * total and total - inside <= UNSHARED / FRAME_SECONDS * inside / len(overlap)
    )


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


def _decibels(amplitudes: FloatArray, reference: FloatArray) -> FloatArray:
    """Convert amplitudes to levels, with a floor that the mean of `reference` sets."""
    return 20 * np.log10(amplitudes + FLOOR * reference.mean())


def _at(rows: FloatArray, places: FloatArray) -> FloatArray:
    """Rows interpolated at fractional places."""
    return np.stack([np.interp(places, np.arange(len(rows)), column) for column in rows.T], axis=1)


def _cosines(length: int, terms: int) -> FloatArray:
    return np.cos(np.pi * np.outer(np.arange(terms), np.arange(length) + 0.5) / length)
