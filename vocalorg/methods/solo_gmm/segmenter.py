"""Vocal and non-vocal segments: equation 2 on homogeneous segments, with models adapted to the recording."""

from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import Arrays, BoolArray, FloatArray, IntArray
from vocalorg.methods.solo_gmm import spectra
from vocalorg.methods.solo_gmm.mixture import Mixture, moments_of

STRIDE = 2
"""Only one frame in this many is classified. The features are smoothed, so the others add nothing."""

CLUSTERS = 16
"""The size of the codebook for vector clustering."""
SHORTEST = 15
"""The strides (0.6 s) in a segment before merging. From 0.4 s to 0.8 s accuracy was the same."""

ETA = 0.0
"""The threshold η of equation 2, set at equal odds. Half a unit either way did no better."""

PHRASE = 50
"""The strides in two seconds."""
CLEAR = 0.7
"""Unless the ratio averages this over some `PHRASE`, nobody sings, and adapting would only make a
singer of the most voice-like instrument. Every 60 s clip of the development set reaches 1.6."""

RELEVANCE = 64.0
"""Frames that a shipped component counts as, in MAP adaptation. Four times as many did the same."""
MOST_ADAPTATIONS = 10
"""Boundaries usually settle sooner; a few recordings would alternate between two answers for ever."""
LEAST_VARIANCE = 0.05
"""The floor on a component's variance, for features whose variance within a kind is about one."""


def homogeneous_segments(features: FloatArray) -> IntArray:
    """Divide frames into runs that mostly fall in one vector cluster, and return where each starts."""
    from scipy.cluster.vq import vq

    codebook = features[np.linspace(0, len(features) - 1, min(CLUSTERS, len(features))).astype(int)]
    # Lloyd's steps from evenly spaced frames: a random start would make a result depend on a seed.
    for _ in range(5):
        members = np.eye(len(codebook), dtype=np.float32)[vq(features, codebook, check_finite=False)[0]]
        codebook = (members.T @ features) / np.maximum(members.sum(axis=0), 1)[:, None]
    firsts = np.arange(0, len(features), SHORTEST)
    majority = np.add.reduceat(members, firsts).argmax(axis=1)
    return firsts[np.diff(majority, prepend=-1) != 0]


def decide(ratios: FloatArray, firsts: IntArray) -> BoolArray:
    """Call a frame vocal if the mean log-likelihood ratio of its segment exceeds η (equation 2)."""
    lengths = np.diff(firsts, append=len(ratios))
    return np.repeat(np.add.reduceat(ratios, firsts) / lengths > ETA, lengths)


@dataclass(frozen=True)
class Segmenter:
    """Finds the singing with one Gaussian mixture for vocal frames and one for all others."""

    combs: FloatArray
    """The ripple that a harmonic tone leaves across the fine bands, of shape (FINE_BANDS, pitches)."""
    projection: FloatArray
    """The matrix from `spectra.descriptors` to the few decorrelated features that the mixtures model."""
    vocal: Mixture
    non_vocal: Mixture

    @classmethod
    def of(cls, weights: Arrays) -> "Segmenter":
        """Make the segmenter from the shipped arrays."""
        vocal, non_vocal = Mixture(weights["vocal"]), Mixture(weights["non_vocal"])
        return cls(weights["combs"], weights["projection"], vocal, non_vocal)

    def sung(self, power: FloatArray) -> tuple[BoolArray, FloatArray]:
        """Return whether each frame is vocal, and its log-likelihood ratio.

        `power` has shape (frames, FINE_BANDS), and should cover about a song, since the models adapt to it.
        """
        features = spectra.descriptors(power, self.combs)[::STRIDE] @ self.projection
        live = ~spectra.steady(power)[::STRIDE]
        ratios = self.vocal.classify(features)[0] - self.non_vocal.classify(features)[0]
        vocal = np.zeros(len(features), bool)
        if spectra.sliding_mean(ratios * live, PHRASE).max() > CLEAR:
            vocal[live] = self.recognise(features[live])
        return np.repeat(vocal, STRIDE)[: len(power)], np.repeat(ratios, STRIDE)[: len(power)]

    def recognise(self, features: FloatArray) -> BoolArray:
        """Return which frames are vocal, adapting each model to its frames until no boundary moves."""
        firsts = homogeneous_segments(features)
        vocal_fit, vocal_posteriors = self.vocal.classify(features)
        other_fit, other_posteriors = self.non_vocal.classify(features)
        vocal = decide(vocal_fit - other_fit, firsts)

        def adapted_fit(model: Mixture, posteriors: FloatArray, own: BoolArray) -> FloatArray:
            moments = moments_of(features, posteriors * own)
            adapted = model.updated(moments, relevance=RELEVANCE, least_variance=LEAST_VARIANCE)
            return adapted.classify(features)[0]

        for _ in range(MOST_ADAPTATIONS):
            vocal_fit = adapted_fit(self.vocal, vocal_posteriors, vocal)
            other_fit = adapted_fit(self.non_vocal, other_posteriors, ~vocal)
            vocal, previous = decide(vocal_fit - other_fit, firsts), vocal
            if np.array_equal(vocal, previous):
                break
        return vocal
