"""Fitting a voice that is only ever heard over a background: equations 6 to 14."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.methods.solo_gmm.channel import MASKED
from vocalorg.methods.solo_gmm.mixture import Mixture, Moments, moments_of

LEAST_VARIANCE = 0.1
"""The floor on the variance of a log energy. A narrower component has learnt only a few frames."""
BACKGROUND_COMPONENTS = 8
"""The components of a background, as in the paper's clustering. Twice as many did no better."""
LEAST_BACKGROUND = 50
"""Frames of evidence (two seconds, as in the paper) below which there is no background model."""
PLAIN_STEPS = 5


@dataclass(frozen=True)
class Singing:
    """Sung frames of shape (frames, bands), and the model of their accompaniment, which may be empty."""

    frames: FloatArray
    background: Mixture

    def log_likelihoods(self, voices: FloatArray) -> FloatArray:
        """Return the mean log-likelihood per frame (equation 3) under each of a stack of mixture tables."""
        from vocalorg.methods.solo_gmm import max_model

        return max_model.log_likelihoods(self.frames, np.array(voices, np.float32), self.background.table)

    def moments(self, voice: Mixture) -> Moments:
        """Return the expected moments of the voice alone, given this model of it (the E step)."""
        from vocalorg.methods.solo_gmm import max_model

        return Moments(*max_model.expectations(self.frames, voice.table, self.background.table))


def evenly(frames: FloatArray, most: int) -> FloatArray:
    """Return at most `most` of the frames, evenly spaced, as float32."""
    return frames[np.linspace(0, len(frames) - 1, min(most, len(frames))).astype(int)].astype(np.float32)


def plain_mixture(frames: FloatArray, components: int) -> Mixture:
    """Fit an ordinary mixture by EM. It starts from evenly spaced frames, so no seed affects a voice."""
    spread = np.tile(frames.var(axis=0) + LEAST_VARIANCE, (components, 1))
    model = Mixture.of(np.full(components, 1 / components), evenly(frames, components), spread)
    for _ in range(PLAIN_STEPS):
        moments = moments_of(frames, model.classify(frames)[1])
        model = model.updated(moments, relevance=1.0, least_variance=LEAST_VARIANCE)
    return model


def background_model(unsung: FloatArray, lost: BoolArray) -> Mixture:
    """Fit the model of a part's accompaniment to its unsung frames.

    With too few frames the model is empty, or has one silent component that only hides the `lost` bands.
    """
    if len(unsung) >= LEAST_BACKGROUND:
        return plain_mixture(unsung, BACKGROUND_COMPONENTS)
    if lost.any():
        return Mixture.of(np.ones(1), np.where(lost, MASKED, -MASKED)[None], np.ones((1, len(lost))))
    return Mixture.empty(len(lost))


def fit_voice(
    recordings: Sequence[Singing], weights: Sequence[float], *, prior: Mixture, relevance: float, steps: int
) -> Mixture:
    """Fit one voice to several recordings, each over its own background, by EM from `prior`.

    Each of the prior's components counts as `relevance` frames. As that nears zero, this is equation 6.
    """
    voice = prior
    for _ in range(steps):
        moments = [singing.moments(voice) * weight for singing, weight in zip(recordings, weights)]
        voice = prior.updated(
            sum(moments[1:], moments[0]), relevance=relevance, least_variance=LEAST_VARIANCE
        )
    return voice
