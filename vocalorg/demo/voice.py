"""A source-filter singer: glottal pulses and breath, shaped by the resonances of vowels."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo.instruments import Arrangement, hertz

HOP = 256
FRAME_RATE = SAMPLE_RATE / HOP

# The first three formants of a man's voice, in hertz, rounded from the textbook values.
_VOWELS = ((720, 1150, 2500), (540, 1750, 2480), (310, 2150, 2850), (480, 850, 2500), (340, 850, 2300))
# Formants, voicing, and the level and centre of the hiss: m, n, l, w, y, s, sh, t, k, h.
_CONSONANTS = (
    ((260, 1000, 2300), 0.45, 0.0, 1000),
    ((260, 1500, 2600), 0.45, 0.0, 1000),
    ((350, 1150, 2750), 0.6, 0.0, 1000),
    ((300, 650, 2250), 0.55, 0.0, 1000),
    ((270, 2150, 2950), 0.6, 0.0, 1000),
    ((330, 1500, 2600), 0.0, 0.22, 6300),
    ((330, 1850, 2600), 0.0, 0.25, 3600),
    ((330, 1700, 2650), 0.0, 0.15, 4600),
    ((330, 1900, 2400), 0.0, 0.15, 2200),
    ((550, 1450, 2500), 0.1, 0.1, 1400),
)
_BANDWIDTHS = np.array([80, 100, 140, 200, 280, 400, 500], np.float32)


@dataclass(frozen=True, slots=True)
class Voice:
    """The settings that make one synthetic singer sound unlike another."""

    label: str
    middle: float
    """The MIDI note at the middle of the singer's range."""
    tract: float
    """The factor on an average man's formants, which is higher for a shorter vocal tract."""
    upper: tuple[float, float, float]
    """A further factor on the third formant, then the fourth and fifth in hertz. People differ most here."""
    softness: float
    """The hertz above which the source falls faster: low for a gentle voice, high for a pressed one."""
    breath: float
    """The level of the breath noise, from 0 to 1."""
    damping: float
    """The factor on the formants' usual bandwidths."""
    vibrato: tuple[float, float]
    """The vibrato's rate in hertz and its depth in semitones."""


@dataclass(frozen=True, slots=True)
class _Gestures:
    """The singer's pitch, loudness and articulation, as arrays with one row for each frame."""

    note: FloatArray
    held: FloatArray
    """Seconds since the note began."""
    voicing: FloatArray
    formants: FloatArray
    hiss: FloatArray
    hiss_centre: FloatArray


def sing(
    voice: Voice, song: Arrangement, random: np.random.Generator, count: int, *, intro: float
) -> FloatArray:
    """Synthesise `count` samples of singing that starts after `intro` seconds.

    The root mean square is about one while the voice sounds.
    """
    frames = count // HOP + 2
    gestures = _compose(voice, song, random, frames, intro=intro)
    pulses, breath = _excitation(voice, gestures, random)
    frequencies = np.fft.rfftfreq(2 * HOP, 1 / SAMPLE_RATE).astype(np.float32)
    source = 1 / ((1 + 1j * frequencies / 150) * (1 + 1j * frequencies / voice.softness))
    noise = _spectra(breath)
    aspiration = 0.1 * voice.breath * frequencies / (frequencies + 1200)
    spectra = (_spectra(pulses) * source + noise * aspiration) * _tract(voice, gestures, frequencies)
    # A singer evens out the vowels' loudness, but not entirely.
    loudness = _smooth(np.sqrt(np.mean(np.abs(spectra) ** 2, axis=1) / HOP), 3)
    spectra *= (gestures.voicing / (loudness**0.8 * np.median(loudness) ** 0.2)).astype(np.float32)[:, None]
    centres = (gestures.hiss_centre * voice.tract**0.5).astype(np.float32)[:, None]
    spectra += noise * (
        2 * gestures.hiss.astype(np.float32)[:, None] / (1 + (frequencies - centres) ** 2 / 1e6)
    )
    halves = (np.fft.irfft(spectra) * _window()).reshape(frames, 2, HOP)
    return (halves[:-1, 1] + halves[1:, 0]).ravel()[:count].astype(np.float32)


def _compose(
    voice: Voice, song: Arrangement, random: np.random.Generator, frames: int, *, intro: float
) -> _Gestures:
    """Make up a melody and its syllables, in phrases with a breath before each."""
    note = np.full(frames, voice.middle, float)
    held, voicing, hiss = np.zeros((3, frames))
    formants = np.tile(np.array(_VOWELS[0], float), (frames, 1))
    hiss_centre = np.full(frames, 1400.0)
    centre = min(range(70), key=lambda degree: abs(song.note(degree) - voice.middle))
    degree, time = centre, intro
    while time * FRAME_RATE < frames:
        hiss[max(0, round((time - 0.3) * FRAME_RATE)) : round((time - 0.08) * FRAME_RATE)] = 0.03
        for beats in [*random.choice([0.5, 0.5, 1, 1, 1.5], random.integers(5, 9)), random.choice([2, 2.5])]:
            first, time = round(time * FRAME_RATE), time + beats * song.beat
            syllable = slice(first, round(time * FRAME_RATE))
            ages = np.arange(len(note[syllable])) / FRAME_RATE
            degree += int(random.choice([-2, -1, -1, 0, 1, 1, 2]) - np.trunc((degree - centre) / 2))
            note[first:] = song.note(degree) + random.normal(0, 0.12)
            note[syllable] -= random.uniform(0, 1.2) * np.exp(-ages / 0.09)
            held[syllable] = ages
            voicing[syllable] = random.uniform(0.85, 1.25) * (1 - 0.4 * (ages / (beats * song.beat)) ** 2)
            vowel, glide = np.array(_VOWELS, float)[random.integers(len(_VOWELS), size=2)]
            formants[syllable] = vowel + 0.6 * (ages[:, None] / (beats * song.beat)) ** 3 * (glide - vowel)
            onset = slice(first, first + int(random.integers(3, 7)))
            consonant = _CONSONANTS[random.integers(len(_CONSONANTS))]
            formants[onset], voicing[onset], hiss[onset], hiss_centre[onset] = consonant
        time += random.uniform(0.35, 0.6)
    formants = np.stack([_smooth(track, 6) for track in formants.T], axis=1)
    return _Gestures(
        note=_smooth(note, 7),
        held=_smooth(held, 7),
        voicing=_smooth(voicing, 3),
        formants=formants,
        hiss=hiss,
        hiss_centre=hiss_centre,
    )


def _excitation(
    voice: Voice, gestures: _Gestures, random: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Return the glottal source: pulses with all harmonics equal, and noise that pulses with them."""
    frames = len(gestures.note)

    def wander(width: int) -> FloatArray:
        return _smooth(random.standard_normal(frames), width) * np.sqrt(width)

    def per_sample(track: FloatArray) -> FloatArray:
        return np.interp(np.arange(frames * HOP) / HOP, np.arange(frames), track)

    rate, depth = voice.vibrato
    swing = np.sin(2 * np.pi * np.cumsum(rate * (1 + 0.06 * wander(30))) / FRAME_RATE)
    swing *= np.clip((gestures.held - 0.12) / 0.35, 0.1, 1)
    pitch = hertz(gestures.note + depth * swing + 0.09 * wander(15) + 0.05 * wander(1))
    cycles = np.cumsum(per_sample(pitch / SAMPLE_RATE))
    half_phase = (np.pi * (cycles - np.rint(cycles))).astype(np.float32) + np.float32(1e-9)
    harmonics = np.repeat(np.floor(0.48 * SAMPLE_RATE / pitch).astype(np.float32), HOP)
    pulses = np.sin((2 * harmonics + 1) * half_phase) / np.sin(half_phase) - 1
    pulses *= per_sample((1 + 0.04 * wander(1) + 0.1 * depth * swing) * np.sqrt(pitch / SAMPLE_RATE))
    return pulses, random.standard_normal(frames * HOP, np.float32) * (1.2 - 0.4 * np.abs(half_phase))


def _tract(voice: Voice, gestures: _Gestures, frequencies: FloatArray) -> np.ndarray:
    """Return the vocal tract's complex response, as resonators in series, of shape (frames, frequencies)."""
    third, fourth, fifth = voice.upper
    centres = (gestures.formants * voice.tract * (1, 1, third)).astype(np.float32)
    # On high notes singers open the mouth, to keep the first formant above the pitch.
    centres[:, 0] = np.maximum(centres[:, 0], 1.15 * hertz(gestures.note))
    squares = frequencies**2
    losses = (1j * frequencies * (voice.damping * _BANDWIDTHS[:, None])).astype(np.complex64)
    fixed = np.array([fourth, fifth, fifth + 1100 * voice.tract, fifth + 2200 * voice.tract], np.float32) ** 2
    inverse = np.prod(1 + (losses[3:] - squares) / fixed[:, None], axis=0)
    for centre, loss in zip(centres.T, losses):
        inverse = inverse * (1 + (loss - squares) * (1 / centre[:, None] ** 2))
    return 1 / inverse


def _window() -> FloatArray:
    return np.sin(np.pi * (np.arange(2 * HOP, dtype=np.float32) + 0.5) / (2 * HOP))


def _spectra(samples: FloatArray) -> np.ndarray:
    return np.fft.rfft(sliding_window_view(np.pad(samples, (HOP, 0)), 2 * HOP)[::HOP] * _window())


def _smooth(track: FloatArray, width: int) -> FloatArray:
    weights = np.hanning(width + 2)[1:-1]
    padded = np.pad(track, (width // 2, (width - 1) // 2), mode="edge")
    return np.convolve(padded, weights / weights.sum(), mode="valid")
