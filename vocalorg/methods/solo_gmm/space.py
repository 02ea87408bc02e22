"""Characteristic vectors: each part described by how well it fits the voices of other parts."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray, positions, unit
from vocalorg.methods.solo_gmm.parts import PartVoice, models_of

MOST_REFERENCES = 256
ALPHA = 2.0
"""α, per standard deviation of a part's log-likelihoods. From 1 to 4 retrieval hardly changed."""
USUAL_SPREAD = 1.0
"""That deviation in most collections. It counts as one more reference, which matters when there are few."""


def characteristic_vectors(ratios: FloatArray, own: FloatArray) -> FloatArray:
    """Equations 16 and 17, before scaling to unit length; 0 where `own` marks a part's own models."""
    others = np.maximum((~own).sum(axis=1, keepdims=True), 1)
    deviations = np.where(own, 0, ratios - np.where(own, 0, ratios).sum(axis=1, keepdims=True) / others)
    spread = np.sqrt(((deviations**2).sum(axis=1, keepdims=True) + USUAL_SPREAD**2) / others)
    best = np.where(own, -1e30, deviations).max(axis=1, keepdims=True, initial=-1e30)
    return np.exp(ALPHA * np.where(own, -np.inf, deviations - best) / spread)


class ReferenceSpace:
    def __init__(self, keys: IntArray, voices: FloatArray, saved: Arrays, *, most: int = MOST_REFERENCES):
        self._keys = keys
        # The lowest hashes are a fair sample, whatever the order of adding, and new parts displace few.
        self._references, rows = (found[:most] for found in np.unique(keys, return_index=True))
        self._models = models_of(voices[rows])
        self.saved = saved
        if not (np.array_equal(saved.get("keys", ()), keys) and "ratios" in saved):
            self.saved = {"keys": keys, "references": self._references, "ratios": self._ratios(voices, saved)}
        own = keys[:, None] == self._references
        self.vectors = unit(characteristic_vectors(self.saved["ratios"], own) + own).astype(np.float32)

    def _ratios(self, voices: FloatArray, saved: Arrays) -> FloatArray:
        """The inter-recording likelihoods, computing only those that `saved` lacks."""
        ratios = np.full((len(self._keys), len(self._references)), np.nan, np.float32)
        if saved:
            rows, columns = (
                positions(self._keys, saved["keys"]),
                positions(self._references, saved["references"]),
            )
            known = np.ix_(rows >= 0, columns >= 0)
            ratios[known] = saved["ratios"][np.ix_(rows[rows >= 0], columns[columns >= 0])]
        for voice, row in zip(voices, ratios):
            if (missing := np.isnan(row)).any():
                row[missing] = PartVoice.from_row(voice).ratios(self._models[missing])
        return ratios

    def place(self, voice: FloatArray, *, without: Sequence[int] = ()) -> FloatArray:
        """Equation 20."""
        own = np.isin(self._references, self._keys[list(without)])
        ratios = PartVoice.from_row(voice).ratios(self._models)
        return unit(characteristic_vectors(ratios[None], own[None])[0]).astype(np.float32)
