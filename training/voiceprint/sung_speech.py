"""Speech turned into singing with the WORLD vocoder: the corpus has ten times more speakers than singers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyworld
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from scipy.signal import find_peaks

from training.voiceprint.banks import Bank, Track
from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE

FRAME_MS = 10.0
FRAME_RATE = 1000 / FRAME_MS
LONGEST = 54
"""Seconds of singing made for one speaker."""
PHRASE = 160
"""Frames of speech sung in one key, tempo and manner."""
SCALE = np.array([-5, -3, -1, 0, 2, 4, 5, 7])
HERTZ = np.linspace(0, SAMPLE_RATE / 2, 257)


@dataclass(frozen=True)
class Speech:
    """The WORLD vocoder's analysis of some speech, as arrays with one row for each frame."""

    pitch: FloatArray
    """The pitch in hertz, or zero where the frame is unvoiced."""
    log_envelope: FloatArray
    aperiodicity: FloatArray
    level: FloatArray
    """The log of the power in the range of the vowels."""


def analyse(samples: FloatArray) -> Speech:
    """Analyse mono speech with the WORLD vocoder, leaving out its pauses."""
    samples = samples.astype(np.float64)
    pitch, times = pyworld.dio(samples, SAMPLE_RATE, 65.0, 520.0, 2.0, FRAME_MS, 4, 0.2)
    power = np.convolve((samples[: len(samples) // 160 * 160].reshape(-1, 160) ** 2).mean(1), np.ones(5) / 5)
    kept = np.flatnonzero(maximum_filter1d(power[2 : len(pitch) + 1], 7) > 3e-3)
    pitch, times = pitch[kept], times[kept]
    pitch = pyworld.stonemask(samples, pitch, times, SAMPLE_RATE)
    envelope = pyworld.cheaptrick(samples, pitch, times, SAMPLE_RATE)[:, ::2] + 1e-9
    # Aperiodicity is the slowest to estimate, and varies slowly within a voice.
    sparse = np.flatnonzero(pitch > 0)[::8]
    noise = pyworld.d4c(samples, pitch[sparse], times[sparse], SAMPLE_RATE, threshold=0.0)[:, ::2]
    nearest = np.minimum(np.searchsorted(sparse, np.arange(len(pitch)) - 4), len(sparse) - 1)
    return Speech(pitch, np.log(envelope), noise[nearest], np.log(envelope[:, 8:96].sum(1)))


def _melody(syllable: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Make up each frame's pitch in semitones: a note or two a syllable, with scoops, vibrato and drift."""
    count = len(syllable)
    changes = (np.diff(syllable, prepend=-1) > 0) | (rng.random(count) < 0.012)
    note = np.cumsum(changes) - 1
    steps = np.cumsum(rng.choice([-2, -1, -1, 0, 0, 0, 1, 1, 2], note[-1] + 1)) + 3
    age = np.arange(count) - np.flatnonzero(changes)[note]
    scoop = -rng.exponential(0.7, note[-1] + 1)[note] * np.exp(-age / 7)
    tune = gaussian_filter1d(SCALE[np.clip(steps, 0, 7)][note] + scoop, rng.uniform(1.5, 4))
    phase = np.cumsum(rng.uniform(4.5, 6.8) + gaussian_filter1d(rng.normal(0, 3, count), 10)) / FRAME_RATE
    depth = rng.exponential(0.3) * gaussian_filter1d(np.clip((age - 12) / 25, 0, 1), 3)
    drift = gaussian_filter1d(rng.normal(0, 0.8, count), 8) + gaussian_filter1d(rng.normal(0, 0.15, count), 1)
    return tune + min(1.0, 1 / (depth.max() + 1e-9)) * depth * np.sin(2 * np.pi * phase) + drift


def sing_phrase(speech: Speech, first: int, rng: np.random.Generator) -> FloatArray:
    """Resynthesise `PHRASE` frames of speech from frame `first` as singing, and return its samples."""
    frames = np.arange(first, min(first + PHRASE, len(speech.pitch)))
    voiced, level = speech.pitch[frames] > 0, gaussian_filter1d(speech.level[frames], 1.5)
    dips = find_peaks(-level, prominence=0.5, distance=9)[0]
    syllable = np.searchsorted(dips, np.arange(len(frames)))
    peak = np.array([level[syllable == n].max() for n in range(syllable[-1] + 1)])[syllable]
    vowel = voiced * np.exp(level - peak)
    holds = rng.uniform(0.8, 3.2) * rng.lognormal(0, 0.7, syllable[-1] + 1)
    ends = np.cumsum(1 + vowel * np.minimum(holds, 12)[syllable])
    place = np.interp(np.arange(ends[-1]), ends, np.arange(len(frames)))
    before, nearest = np.minimum(place.astype(int), len(frames) - 2), np.round(place).astype(int)
    share = (place - before)[:, None]
    envelope = (1 - share) * speech.log_envelope[first + before] + share * speech.log_envelope[
        first + before + 1
    ]

    own = np.median(speech.pitch[speech.pitch > 0])
    # Low voices sing further above their speaking pitch than high ones.
    raised = rng.uniform(0.5, np.interp(own, [110, 260], [13, 8])) + _melody(syllable[nearest], rng)
    pitch = np.clip(own * 2 ** (raised / 12), 95, 800) * voiced[nearest]

    # Singers even out their syllables, and grow brighter as they go higher.
    evened = np.clip(np.quantile(speech.level, 0.85) - peak, -2, 3) * rng.uniform(0.3, 0.9) * voiced
    effort = (0.07 * raised * rng.uniform(0, 1.6) + rng.normal(0, 0.3)) * voiced[nearest]
    envelope += gaussian_filter1d(evened[nearest], 2)[:, None]
    envelope += effort[:, None] * np.interp(HERTZ, [200, 900, 3000, 8000], [-0.6, 0.4, 1.2, 0.6])
    envelope += gaussian_filter1d(rng.normal(0, 0.5, len(pitch)), 3)[:, None]
    noise = np.where(voiced[nearest, None], speech.aperiodicity[first + nearest] ** rng.uniform(0.9, 2), 1.0)
    return pyworld.synthesize(pitch, np.exp(envelope), np.ascontiguousarray(noise), SAMPLE_RATE, FRAME_MS)


def sung_tracks(speakers: Bank, *, seed: int) -> Iterator[tuple[Track, FloatArray]]:
    """Yield about `LONGEST` seconds of synthetic singing for each speaker's track."""
    for number, track in enumerate(speakers.tracks):
        rng = np.random.default_rng([seed, number])
        speech = analyse(speakers.read(number))
        starts = np.arange(0, max(1, len(speech.pitch) - PHRASE // 2), PHRASE)
        phrases, length = [], 0
        for first in np.r_[rng.permutation(starts), rng.permutation(starts), rng.permutation(starts)]:
            phrases.append(sing_phrase(speech, first, rng))
            length += len(phrases[-1])
            if length > LONGEST * SAMPLE_RATE:
                break
        yield track, np.concatenate(phrases).astype(np.float32)
