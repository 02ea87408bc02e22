"""Which moments of a recording the speaker model hears, and what is kept of its answers.

The model costs far more than all the rest of an analysis, so it hears only a few windows: the clearest,
spread over the singing. A window is three seconds of singing, with the pauses cut out.
"""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import Arrays, BoolArray, FloatArray, IntArray, unit
from vocalorg.methods.voiceprint.inputs import HOP
from vocalorg.methods.voiceprint.isolation import isolate_voice
from vocalorg.methods.voiceprint.networks import STEP
from vocalorg.methods.voiceprint.segmentation import STEP_SECONDS
from vocalorg.methods.voiceprint.speaker_model import SpeakerModel
from vocalorg.timeline import Span, inside

WINDOW_STEPS, SHORTEST_STEPS = 38, 20
"""A window lasts 3 s, or down to 1.6 s where there is no more singing. Both 1.6 s and 6 s retrieved worse."""
MOST_WINDOWS, WINDOWS_A_CHUNK = 8, 2
"""A recording starts with an allowance of the first number of windows, and each chunk of 46 s restores the
second. On dev/records and dev/magnatune, 8 windows did as well as all, and 5 lost 0.003 of mAP."""
LEAST_INSIDE = 0.75
"""A window counts for a passage if this share of it lies there. The rest may be another singer."""
STEP_SAMPLES = STEP * HOP


class SpeakerListener:
    """Runs a speaker model on one recording, chunk by chunk, and gathers its evidence."""

    def __init__(self, model: SpeakerModel) -> None:
        model.load()
        self._model = model
        self._allowance = MOST_WINDOWS
        self._steps_heard = 0
        self._vectors: list[FloatArray] = []
        self._weights: list[float] = []
        self._times: list[FloatArray] = []

    def hear(self, samples: FloatArray, power: FloatArray, mask: FloatArray, voiced: BoolArray) -> None:
        """Take the next chunk: its samples, its frames' mel power and mask, and which steps have a voice."""
        samples = np.pad(samples, (0, len(voiced) * STEP_SAMPLES - len(samples)))
        windows = _windows(np.flatnonzero(voiced))
        mix, voice = (frames.reshape(len(voiced), -1).sum(axis=1) for frames in (power, power * mask**2))
        clarity = voice[windows].sum(axis=1) / (mix[windows].sum(axis=1) + 1e-20)
        count = min(self._allowance, len(windows))
        for stretch in np.array_split(np.arange(len(windows)), count) if count else ():
            steps = windows[stretch[clarity[stretch].argmax()]]
            self._embed(samples, mask, steps)
        self._allowance = min(self._allowance - count + WINDOWS_A_CHUNK, MOST_WINDOWS)
        self._steps_heard += len(voiced)

    def _embed(self, samples: FloatArray, mask: FloatArray, steps: IntArray) -> None:
        mix = samples.reshape(-1, STEP_SAMPLES)[steps].ravel()
        voice = isolate_voice(mix, mask.reshape(-1, STEP, mask.shape[1])[steps].reshape(-1, mask.shape[1]))
        self._vectors.append(self._model.embed(voice))
        self._weights.append(float(voice.var() / (mix.var() + 1e-20)))
        moments = np.quantile(steps, [0.125, 0.375, 0.625, 0.875], method="nearest")
        self._times.append((self._steps_heard + moments + 0.5) * STEP_SECONDS)

    def evidence(self) -> Arrays:
        """Return a unit vector for each window, its weight, and a moment in each of its four quarters."""
        return {
            "speaker_model": np.frombuffer(self._model.id, np.uint8),
            "speaker_vectors": np.array(self._vectors, np.float16),
            "speaker_weights": np.array(self._weights, np.float32),
            "speaker_times": np.array(self._times, np.float32).reshape(-1, 4),
        }


def _windows(steps: IntArray) -> IntArray:
    """Cover the voiced steps with windows that overlap as little as they can. Shape (windows, steps)."""
    if len(steps) < SHORTEST_STEPS:
        return np.zeros((0, 0), int)
    length = min(WINDOW_STEPS, len(steps))
    starts = np.linspace(0, len(steps) - length, round(len(steps) / length + 0.2)).round().astype(int)
    return steps[starts[:, None] + np.arange(length)]


def speaker_windows(evidence: Arrays, spans: Sequence[Span]) -> tuple[FloatArray, FloatArray]:
    """Return the unit vectors and the weights of the windows that lie in the spans."""
    if "speaker_model" not in evidence:
        return np.zeros((0, 0), np.float32), np.zeros(0, np.float32)
    chosen = inside(evidence["speaker_times"], spans).mean(axis=1) >= LEAST_INSIDE
    return evidence["speaker_vectors"][chosen].astype(np.float32), evidence["speaker_weights"][chosen]


def speaker_vector(evidence: Arrays, spans: Sequence[Span]) -> FloatArray:
    """Return the unit mean of the windows in the spans, or zeros if the model heard none there."""
    vectors, weights = speaker_windows(evidence, spans)
    return unit(weights @ vectors) if vectors.ndim == 2 else vectors
