"""Fitting a voice that is only ever heard over a background: equations 6 to 14."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.methods.solo_gmm.channel import MASKED
from vocalorg.methods.solo_gmm.mixture import Mixture, Moments, moments_of

LEAST_VARIANCE = 0.1
"""Of a log energy. A narrower component has learnt a few frames, not a sound."""
BACKGROUND_COMPONENTS = 8
"""As in the paper's clustering. Twice as many did no better."""
LEAST_BACKGROUND = 50
"""Frames of evidence (two seconds, as in the paper) below which there is no background model."""
PLAIN_STEPS = 5


@dataclass(frozen=True)
class Singing:
    """Accompanied frames, and the model of their accompaniment, which may be empty."""

    frames: FloatArray
    background: Mixture

    def log_likelihoods(self, voices: FloatArray) -> FloatArray:
        """Equation 3, as a mean logarithm per frame, under each of a stack of `Mixture.table`s."""
        from vocalorg.methods.solo_gmm import max_model

        return max_model.log_likelihoods(self.frames, np.array(voices, np.float32), self.background.table)

    def moments(self, voice: Mixture) -> Moments:
        from vocalorg.methods.solo_gmm import max_model

        return Moments(*max_model.expectations(self.frames, voice.table, self.background.table))


def evenly(frames: FloatArray, most: int) -> FloatArray:
    """At most so many frames, evenly spaced, as float32."""
    return frames[np.linspace(0, len(frames) - 1, min(most, len(frames))).astype(int)].astype(np.float32)


def plain_mixture(frames: FloatArray, components: int) -> Mixture:
    """EM from evenly spaced frames: a random start would make a voice depend on a seed."""
    spread = np.tile(frames.var(axis=0) + LEAST_VARIANCE, (components, 1))
    model = Mixture.of(np.full(components, 1 / components), evenly(frames, components), spread)
    for _ in range(PLAIN_STEPS):
        moments = moments_of(frames, model.classify(frames)[1])
        model = model.updated(moments, relevance=1.0, least_variance=LEAST_VARIANCE)
    return model


def background_model(unsung: FloatArray, lost: BoolArray) -> Mixture:
    """Too few frames make no model, beyond a silent one that hides the `lost` bands."""
    if len(unsung) >= LEAST_BACKGROUND:
        return plain_mixture(unsung, BACKGROUND_COMPONENTS)
    if lost.any():
        return Mixture.of(np.ones(1), np.where(lost, MASKED, -MASKED)[None], np.ones((1, len(lost))))
    return Mixture.empty(len(lost))


def fit_voice(
    heard: Sequence[Singing], weights: Sequence[float], *, prior: Mixture, relevance: float, steps: int
) -> Mixture:
    """One voice from several recordings, each over its own background, by EM from `prior`.

    Each of the prior's components counts as `relevance` frames; near zero, that is equation 6.
    """
    voice = prior
    for _ in range(steps):
        moments = [singing.moments(voice) * weight for singing, weight in zip(heard, weights)]
        voice = prior.updated(
            sum(moments[1:], moments[0]), relevance=relevance, least_variance=LEAST_VARIANCE
        )
    return voice
