"""A small synthetic band: chords, bass and drums in a key and tempo drawn from a seed."""

from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE

_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10))
_PROGRESSIONS = ((0, 4, 5, 3), (0, 5, 3, 4), (0, 3, 0, 4), (5, 3, 0, 4), (0, 2, 3, 4), (0, 3, 5, 4))
_STEPS_PER_BAR = 8
_TABLE = 2048


@dataclass(frozen=True, slots=True)
class Arrangement:
    """The key, scale and tempo that a song's band and singer share."""

    key: int
    """The tonic, in semitones above C."""
    scale: tuple[int, ...]
    beat: float
    """The length of a beat in seconds."""

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Arrangement":
        """Choose a key, a scale and a tempo at random."""
        return cls(int(random.integers(12)), _SCALES[random.integers(2)], 60 / random.uniform(76, 126))

    def note(self, degree: int) -> int:
        """Return the MIDI number of a degree of the scale, counted from the tonic of the lowest octave."""
        octave, step = divmod(degree, len(self.scale))
        return 12 * octave + self.key + self.scale[step]


def hertz(note: FloatArray | float) -> FloatArray:
    """Convert MIDI note numbers to frequencies."""
    return np.asarray(440 * 2 ** ((note - 69) / 12))


def play(arrangement: Arrangement, random: np.random.Generator, count: int) -> FloatArray:
    """Return `count` samples of four bars that repeat, with a root mean square of about one."""
    step = round(arrangement.beat / 2 * SAMPLE_RATE)
    bars = _PROGRESSIONS[random.integers(len(_PROGRESSIONS))]
    loop = np.zeros((len(bars) + 1) * _STEPS_PER_BAR * step, np.float32)

    def add(sound: FloatArray, at: int, level: float) -> None:
        loop[at * step : at * step + len(sound)] += level * random.uniform(0.8, 1.1) * sound

    timbre = random.uniform(0.2, 1, 14) / np.arange(1, 15) ** random.uniform(1, 2)
    decay = random.uniform(0.15, 0.7)
    broken = random.random() < 0.5  # Whether a chord's notes are played one after another.
    strokes = [0, *np.flatnonzero(random.random(_STEPS_PER_BAR - 1) < (0.9 if broken else 0.35)) + 1]
    kick, snare, hat = _drums(random)
    drums = random.choice([0.0, 0.6, 1.0, 1.3])
    for bar, root in enumerate(bars):
        first = bar * _STEPS_PER_BAR
        chord = [_pluck(arrangement.note(28 + root + up), timbre, decay, 5 * step) for up in (0, 2, 4)]
        bass = _pluck(arrangement.note(root) % 12 + 33, np.array([1, 0.5, 0.2, 0.1]), 0.4, 4 * step)
        for number, stroke in enumerate(strokes):
            add(chord[number % 3] if broken else 0.5 * np.sum(chord, axis=0), first + stroke, 1.0)
        for half in first, first + 4:
            add(bass, half, 0.7)
            add(kick, half, 1.5 * drums)
            add(snare, half + 2, 0.5 * drums)
        for eighth in range(_STEPS_PER_BAR):
            add(hat, first + eighth, 0.1 * drums)
    loop, ring = np.split(loop, [len(bars) * _STEPS_PER_BAR * step])
    loop[: len(ring)] += ring
    return np.resize(loop / loop.std(), count)


def _pluck(note: int, timbre: FloatArray, decay: float, count: int) -> FloatArray:
    """Return `count` samples of a plucked string, whose upper partials die first. `decay` is in seconds."""
    frequency = float(hertz(note))
    partials = np.r_[0, timbre[: int(0.45 * SAMPLE_RATE / frequency)]] * -0.5j * _TABLE
    bright = np.fft.irfft(partials, _TABLE).astype(np.float32)
    mellow = np.fft.irfft(partials[:3], _TABLE).astype(np.float32)
    places = (np.arange(count) * (frequency / SAMPLE_RATE * _TABLE)).astype(np.int64) % _TABLE
    times = np.arange(count, dtype=np.float32) / SAMPLE_RATE
    fall = np.exp(-times / decay)
    edges = np.minimum(np.minimum(times * 300, times[::-1] * 30), 1)
    return (mellow[places] + (bright - mellow)[places] * fall) * fall * edges


def _drums(random: np.random.Generator) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the samples of a kick drum, a snare and a hi-hat."""
    times = np.arange(SAMPLE_RATE // 5) / SAMPLE_RATE
    noise = random.standard_normal(len(times))
    kick = np.sin(2 * np.pi * (50 * times - 2.5 * np.exp(-times / 0.025) + 2.5)) * np.exp(-times / 0.05)
    snare = (noise + np.sin(2 * np.pi * 190 * times)) * np.exp(-times / random.uniform(0.025, 0.05))
    return kick, snare, np.diff(noise, 2, prepend=[0, 0]) * np.exp(-times / 0.015)
