"""The model of one part's voice: how it is fitted to the evidence, and how it is packed into one row."""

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
"""The components of a voice model, as in the paper's identification. Half as many retrieved worse."""
RELEVANCE = 6.0
"""Frames that each component of the universal model counts as. From 4 to 8 did equally well."""
STEPS = 2
"""The number of EM steps. More steps fit the song better, and the singer's other songs worse."""
CLEAREST = 0.7
"""The share of sung frames that is modelled. In the rest the voice is faint, or pauses."""
ENOUGH_UNSUNG = 375
"""The unsung frames (15 s) that are enough to model the background."""
FAINTEST = 0.2
"""A part with too few unsung frames makes up for it with up to this share of its sung ones, the least vocal.
Karaoke singers leave few breaks, and were found much better so.
"""
LEAST_FRAMES = 12
"""A part with fewer sung frames than this, which is half a second, gets no model."""
FITTED_FRAMES = 1536
"""The most frames that a model is fitted to."""
KEPT_FRAMES = 384
"""The most frames that a row keeps for scoring and for profiles."""

_WIDTH = 1 + 2 * VOICE_BANDS
_MODEL = slice(0, COMPONENTS * _WIDTH)
_BACKGROUND = slice(_MODEL.stop, _MODEL.stop + BACKGROUND_COMPONENTS * _WIDTH)
_FRAMES = slice(_BACKGROUND.stop, _BACKGROUND.stop + KEPT_FRAMES * VOICE_BANDS // 2)
_NUMBERS = slice(_FRAMES.stop, _FRAMES.stop + 4)


def part_frames(
    evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]
) -> tuple[FloatArray, FloatArray] | None:
    """Return a part's clearest sung frames and its unsung ones, both corrected for the transfer.

    Each has shape (frames, VOICE_BANDS). Returns None if there is too little to model.
    """
    vocal, ratios = frames_in(evidence, sung)
    if len(vocal) < LEAST_FRAMES:
        return None
    rest, order = frames_in(evidence, unsung)[0], np.argsort(ratios, kind="stable")
    borrowed = order[: int(np.clip(ENOUGH_UNSUNG - len(rest), 0, FAINTEST * len(order)))]
    rest = evenly(np.concatenate([rest, vocal[np.sort(borrowed)]]), FITTED_FRAMES)
    vocal = evenly(vocal[np.sort(order[-int(CLEAREST * len(order)) :])], FITTED_FRAMES)
    return normalised(vocal, rest)


def adapted(recordings: Sequence[Singing], weights: Sequence[float], universal: Mixture) -> Mixture:
    """Adapt the universal model to one part or to all of a singer's, each with its weight."""
    # A song's frames are far from independent, so the prior grows with the songs, though more slowly.
    relevance = RELEVANCE * sum(weights) ** 0.5
    return fit_voice(recordings, weights, prior=universal, relevance=relevance, steps=STEPS)


@dataclass(frozen=True)
class PartVoice:
    """The voice model of one part, with the frames by which the part is scored against other models."""

    singing: Singing
    model: Mixture
    baseline: float
    """The log-likelihood of `singing` under the universal model."""
    contrast: float
    """How much higher the log-likelihood is under `model`, which is about the most that any voice reaches."""

    @classmethod
    def fit(cls, vocal: FloatArray, unsung: FloatArray, universal: Mixture) -> "PartVoice":
        """Model a part from its sung and unsung frames, as `part_frames` returns them."""
        background = background_model(unsung, lost_bands(vocal))
        model = adapted([Singing(vocal, background)], [1], universal)
        # Rounded as a row will hold them, so that the baseline is of the very frames that get scored.
        kept = Singing(evenly(vocal.astype(np.float16), KEPT_FRAMES), background)
        baseline, own = kept.log_likelihoods(np.array([universal.table, model.table])).tolist()
        return cls(kept, model, baseline, own - baseline)

    def ratios(self, voices: FloatArray) -> FloatArray:
        """Return the log-likelihood ratio per frame (equation 24) under each of a stack of mixture tables."""
        return self.singing.log_likelihoods(voices) - self.baseline

    def to_row(self) -> FloatArray:
        """Pack everything into one float32 vector of fixed length, which is how the cache stores a voice."""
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
        """Unpack a vector that `to_row` made."""
        row = np.array(row, np.float32)
        frame_count, components, baseline, contrast = row[_NUMBERS].tolist()
        frames = row[_FRAMES].view(np.float16).reshape(-1, VOICE_BANDS)[: int(frame_count)]
        background = Mixture(row[_BACKGROUND].reshape(-1, _WIDTH)[: int(components)])
        model = Mixture(row[_MODEL].reshape(-1, _WIDTH))
        return cls(Singing(frames.astype(np.float32), background), model, baseline, contrast)


def models_of(rows: FloatArray) -> Mixture:
    """Return the stack of models in voice rows or in profiles, both of which begin with their model."""
    return Mixture(rows[:, _MODEL].reshape(len(rows), COMPONENTS, _WIDTH))


def rows_of(voices: Sequence[bytes]) -> FloatArray:
    """Return voices as the rows of one array."""
    return np.frombuffer(bytearray().join(voices), "<f4").reshape(len(voices), _NUMBERS.stop)
