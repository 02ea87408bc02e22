"""A part's vector: how well it fits other parts' voices, and how its voice differs from the universal one."""

from collections.abc import Callable, Sequence

import numpy as np

from vocalorg.arrays import Arrays, BoolArray, FloatArray, IntArray, positions, unit
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.parts import PartVoice, models_of

SMALL = 256
FIXED_REFERENCES = 32
"""Up to SMALL parts, each is a reference voice. A larger collection has so many, and costs linear time."""

ALPHA = 5.0
"""α, for log-likelihoods per frame. Smaller values retrieved worse."""
LEAST_BEST = 0.3
"""Equation 17's best fit is at least this ratio to the universal model, or else the nearest stranger would
pass for the singer."""
SURE, OUTLYING = 1.0, 2.5
"""A fit above this ratio, and so many standard deviations above the part's mean, counts as the best.
Otherwise a second copy of a song would hide all its fellows."""

OFFSET_SHARE, OFFSET_SHARE_WITH_FIXED = 0.5, 0.9
"""What the offsets count for in a cosine. Fixed references seldom include the singer, and so say less."""


def characteristic_vectors(ratios: FloatArray, own: BoolArray) -> FloatArray:
    """Equations 16, 17 and 20, with 0 wherever `own` marks a model of the part itself.

    `ratios[i, j]` is equation 24 per frame, for part i under reference voice j.
    """
    shares = ~own / np.maximum((~own).sum(axis=1, keepdims=True), 1)
    mean = (shares * ratios).sum(axis=1, keepdims=True)
    deviation = np.sqrt((shares * (ratios - mean) ** 2).sum(axis=1, keepdims=True))
    others = np.where(own, -np.inf, ratios)
    best = others.max(axis=1, keepdims=True, initial=LEAST_BEST)
    best = np.minimum(best, np.maximum(mean + OUTLYING * deviation, SURE))
    return np.exp(ALPHA * np.minimum(others - best, 0))


def offsets(models: Mixture, universal: Mixture) -> FloatArray:
    """How far adaptation moved each mean, in standard deviations and by the root of its weight."""
    return (models.means - universal.means) * np.sqrt(universal.weights[:, None] / universal.variances)


class ReferenceSpace:
    """A vector's first `len(references)` entries are the characteristic vector, and the rest the offsets."""

    def __init__(
        self,
        keys: IntArray,
        voices: FloatArray,
        saved: Arrays,
        weights: Arrays,
        *,
        most: int | None = None,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        most = most or (SMALL if len(keys) <= SMALL else FIXED_REFERENCES)
        self._keys, self._universal, self._lifter = keys, Mixture(weights["universal"]), weights["lifter"]
        self._share = OFFSET_SHARE if len(keys) <= most else OFFSET_SHARE_WITH_FIXED
        # The lowest hashes are a fair sample whatever the order of adding, and new parts displace few.
        self.references, rows = (found[:most] for found in np.unique(keys, return_index=True))
        self._models = models_of(voices[rows]).table
        self.saved = saved
        if not all(np.array_equal(saved.get(name, [[]]), now) for name, now in self._index.items()):
            self.saved = {**self._index, "ratios": self._ratios(voices, saved, checkpoint)}
        own = keys[:, None] == self.references
        self.vectors = self._joined(characteristic_vectors(self.saved["ratios"], own) + own, voices)

    @property
    def _index(self) -> Arrays:
        return {"keys": self._keys, "references": self.references}

    def _ratios(self, voices: FloatArray, saved: Arrays, checkpoint: Callable[[], None]) -> FloatArray:
        """The inter-recording likelihoods, computing only those that `saved` lacks."""
        ratios = np.full((len(self._keys), len(self.references)), np.nan, np.float32)
        if saved:
            rows, columns = (positions(now, saved[name]) for name, now in self._index.items())
            known = saved["ratios"][np.ix_(rows[rows >= 0], columns[columns >= 0])]
            ratios[np.ix_(rows >= 0, columns >= 0)] = known
        for voice, row in zip(voices, ratios):
            if (missing := np.isnan(row)).any():
                checkpoint()
                row[missing] = PartVoice.from_row(voice).ratios(self._models[missing])
        return ratios

    def _joined(self, characteristic: FloatArray, voices: FloatArray) -> FloatArray:
        # A query that fits no reference stays short, and leaves the say to its offsets.
        characteristic = characteristic / np.maximum(np.linalg.norm(characteristic, axis=1, keepdims=True), 1)
        smooth = offsets(models_of(voices), self._universal) @ self._lifter
        flat = unit(smooth.reshape(len(voices), smooth.shape[1] * smooth.shape[2]))
        halves = [characteristic * (1 - self._share) ** 0.5, flat * self._share**0.5]
        return unit(np.hstack(halves, dtype=np.float32))

    def place(self, voice: FloatArray, *, without: Sequence[int] = ()) -> FloatArray:
        own = np.isin(self.references, self._keys[list(without)])
        ratios = PartVoice.from_row(voice).ratios(self._models)
        return self._joined(characteristic_vectors(ratios[None], own[None]), voice[None])[0]
