"""What is known of one part, how it is learnt from the evidence, and its layout as a voice row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.methods.solo_gmm.channel import lost_bands, normalised
from vocalorg.methods.solo_gmm.evidence import frames_in
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.solo_voice import (
    BACKGROUND_COMPONENTS,
    Singing,
    background_model,
    evenly,
    fit_voice,
)
from vocalorg.methods.solo_gmm.spectra import VOICE_BANDS
from vocalorg.timeline import Span

COMPONENTS = 48
"""Of a voice, as in the paper's identification. Half as many retrieved worse."""
RELEVANCE = 6.0
"""Frames that each component of the universal model counts as. From 4 to 8 did equally well."""
STEPS = 2
"""Of EM. More steps fit the song better, and the singer's other songs worse."""
CLEAREST = 0.7
"""The share of sung frames that is modelled. In the rest the voice is faint, or pauses."""
ENOUGH_UNSUNG = 375
FAINTEST = 0.2
"""A part with fewer unsung frames (15 s) makes up for it with up to this share of its sung ones, the
least vocal. Karaoke singers leave few breaks, and were found much better so."""
LEAST_FRAMES = 12
"""Half a second: hardly a syllable."""
FITTED_FRAMES = 1536
KEPT_FRAMES = 384
"""The most that a model is fitted to, and the most that a row keeps for scoring and for profiles."""

_WIDTH = 1 + 2 * VOICE_BANDS
_MODEL = slice(0, COMPONENTS * _WIDTH)
_BACKGROUND = slice(_MODEL.stop, _MODEL.stop + BACKGROUND_COMPONENTS * _WIDTH)
_FRAMES = slice(_BACKGROUND.stop, _BACKGROUND.stop + KEPT_FRAMES * VOICE_BANDS // 2)
_NUMBERS = slice(_FRAMES.stop, _FRAMES.stop + 4)


def part_frames(
    evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]
) -> tuple[FloatArray, FloatArray] | None:
    """A part's clearest sung frames and its unsung ones, whatever the channel."""
    vocal, ratios = frames_in(evidence, sung)
    if len(vocal) < LEAST_FRAMES:
        return None
    rest, order = frames_in(evidence, unsung)[0], np.argsort(ratios, kind="stable")
    borrowed = order[: int(np.clip(ENOUGH_UNSUNG - len(rest), 0, FAINTEST * len(order)))]
    rest = evenly(np.concatenate([rest, vocal[np.sort(borrowed)]]), FITTED_FRAMES)
    vocal = evenly(vocal[np.sort(order[-int(CLEAREST * len(order)) :])], FITTED_FRAMES)
    return normalised(vocal, rest)


def adapted(heard: Sequence[Singing], weights: Sequence[float], universal: Mixture) -> Mixture:
    """The universal model, adapted to one part or to all of a singer's."""
    # A song's frames are far from independent, so the prior grows with the songs, though more slowly.
    relevance = RELEVANCE * sum(weights) ** 0.5
    return fit_voice(heard, weights, prior=universal, relevance=relevance, steps=STEPS)


@dataclass(frozen=True)
class PartVoice:
    singing: Singing
    model: Mixture
    baseline: float
    """The log-likelihood of `singing` under the universal model."""
    contrast: float
    """How much higher that is under `model`: the most that any voice could be expected to reach."""

    @classmethod
    def fit(cls, vocal: FloatArray, unsung: FloatArray, universal: Mixture) -> "PartVoice":
        background = background_model(unsung, lost_bands(vocal))
        model = adapted([Singing(vocal, background)], [1], universal)
        # Rounded as a row will hold them, so that the baseline is of the very frames that get scored.
        kept = Singing(evenly(vocal.astype(np.float16), KEPT_FRAMES), background)
        baseline, own = kept.log_likelihoods(np.array([universal.table, model.table])).tolist()
        return cls(kept, model, baseline, own - baseline)

    def ratios(self, voices: FloatArray) -> FloatArray:
        """Equation 24, per frame, for each of a stack of `Mixture.table`s."""
        return self.singing.log_likelihoods(voices) - self.baseline

    def to_row(self) -> FloatArray:
        row = np.zeros(_NUMBERS.stop, np.float32)
        frames, background = self.singing.frames, self.singing.background.table
        row[_NUMBERS] = len(frames), len(background), self.baseline, self.contrast
        row[_MODEL] = self.model.table.ravel()
        row[_BACKGROUND][: background.size] = background.ravel()
        # Two finite float16 numbers always read as one finite float32.
        row[_FRAMES].view(np.float16)[: frames.size] = frames.ravel()
        return row

    @classmethod
    def from_row(cls, row: FloatArray) -> "PartVoice":
        row = np.array(row, np.float32)
        frame_count, components, baseline, contrast = row[_NUMBERS].tolist()
        frames = row[_FRAMES].view(np.float16).reshape(-1, VOICE_BANDS)[: int(frame_count)]
        background = Mixture(row[_BACKGROUND].reshape(-1, _WIDTH)[: int(components)])
        model = Mixture(row[_MODEL].reshape(-1, _WIDTH))
        return cls(Singing(frames.astype(np.float32), background), model, baseline, contrast)


def models_of(rows: FloatArray) -> Mixture:
    """The stack of models in voice rows, or in profiles: both begin with their model."""
    return Mixture(rows[:, _MODEL].reshape(len(rows), COMPONENTS, _WIDTH))
