"""What is known of one part, how it is learnt from the evidence, and its layout as a voice row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import Arrays, FloatArray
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
RELEVANCE = 8.0
"""Frames that each component of the universal model counts as. Three times as many did as well."""
STEPS = 4
CLEAREST = 0.6
"""The share of sung frames that is modelled. In the rest the voice is faint, or pauses."""
LEAST_FRAMES = 12
"""Half a second: hardly a syllable."""
FITTED_FRAMES = 640
KEPT_FRAMES = 384
"""For scoring and for profiles. More did no better."""
FLOOR = np.log(1e-5)
"""50 dB under the singing. Below it lie only a codec's gaps and digital silence."""

_WIDTH = 1 + 2 * VOICE_BANDS
_MODEL = slice(3, 3 + COMPONENTS * _WIDTH)
_BACKGROUND = slice(_MODEL.stop, _MODEL.stop + BACKGROUND_COMPONENTS * _WIDTH)
_FRAMES = slice(_BACKGROUND.stop, _BACKGROUND.stop + KEPT_FRAMES * VOICE_BANDS // 2)


def levelled(
    evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]
) -> tuple[FloatArray, FloatArray] | None:
    """A part's clearest sung frames and its unsung ones, relative to the level of its singing."""
    vocal, ratios = frames_in(evidence, sung)
    if len(vocal) < LEAST_FRAMES:
        return None
    vocal = evenly(vocal[ratios >= np.quantile(ratios.astype(np.float32), 1 - CLEAREST)], FITTED_FRAMES)
    rest = evenly(frames_in(evidence, unsung)[0], FITTED_FRAMES)
    level = np.median(np.logaddexp.reduce(vocal, axis=1)) - np.log(VOICE_BANDS)
    return np.logaddexp(vocal - level, FLOOR, dtype=np.float32), np.logaddexp(
        rest - level, FLOOR, dtype=np.float32
    )


@dataclass(frozen=True)
class PartVoice:
    singing: Singing
    model: Mixture
    baseline: float
    """The log-likelihood of `singing` under the universal model."""

    @classmethod
    def fit(cls, vocal: FloatArray, unsung: FloatArray, universal: Mixture) -> "PartVoice":
        background = background_model(unsung)
        model = fit_voice(
            [Singing(vocal, background)], [1], prior=universal, relevance=RELEVANCE, steps=STEPS
        )
        # Rounded as a row will hold them, so that the baseline is of the very frames that get scored.
        kept = Singing(evenly(vocal.astype(np.float16), KEPT_FRAMES), background)
        return cls(kept, model, float(kept.log_likelihoods(universal.table[None])[0]))

    def ratios(self, voices: FloatArray) -> FloatArray:
        """Equation 24, per frame, for each of a stack of `Mixture.table`s."""
        return self.singing.log_likelihoods(voices) - self.baseline

    def to_row(self) -> FloatArray:
        row = np.zeros(_FRAMES.stop, np.float32)
        frames, background = self.singing.frames, self.singing.background.table
        row[:3] = len(frames), len(background), self.baseline
        row[_MODEL] = self.model.table.ravel()
        row[_BACKGROUND][: background.size] = background.ravel()
        # Two finite float16 numbers always read as one finite float32.
        row[_FRAMES].view(np.float16)[: frames.size] = frames.ravel()
        return row

    @classmethod
    def from_row(cls, row: FloatArray) -> "PartVoice":
        row = np.array(row, np.float32)
        frames = row[_FRAMES].view(np.float16).reshape(-1, VOICE_BANDS)[: int(row[0])]
        background = Mixture(row[_BACKGROUND].reshape(-1, _WIDTH)[: int(row[1])])
        model = Mixture(tables(row[None, _MODEL])[0])
        return cls(Singing(frames.astype(np.float32), background), model, float(row[2]))


def tables(profiles: FloatArray) -> FloatArray:
    """Flat voice models as a stack of `Mixture.table`s."""
    return np.ascontiguousarray(profiles, np.float32).reshape(-1, COMPONENTS, _WIDTH)


def models_of(rows: FloatArray) -> FloatArray:
    return tables(rows[:, _MODEL])
