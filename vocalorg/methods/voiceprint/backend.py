"""The method's back end: voices as unit vectors that are fitted to the collection and compared by cosine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, positions, unit
from vocalorg.matching.chances import Calibration, PairOdds
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.crowding import crowding_of
from vocalorg.matching.smoothing import smoothed_cosines
from vocalorg.matching.space import Clustering, Collection, Memos, Points, voice_keys
from vocalorg.methods.voiceprint.inputs import WEIGHTS
from vocalorg.methods.voiceprint.joining import Joining, fit_joining, usable_model

if TYPE_CHECKING:
    from vocalorg.methods.voiceprint.clustering import Clusterer

CHANCES, SPEAKER_CHANCES = WEIGHTS / "chances.json", WEIGHTS / "chances-speaker-model.json"
"""The calibrations for the built-in networks alone, and with a speaker model."""
MEMO = "joining-1"
"""The name of the saved fit. Raise its number with any change to how it is made."""
MOST_CHANGE = 0.1
"""The fit is kept, and with it all that was worked out from it, until this share of the parts has changed."""
CROWDING_SHARE = 0.6
"""In a ranking, a part's score is lowered by this share of how much more crowded it is than the query."""


@dataclass(frozen=True)
class VoiceprintBackend:
    """Fits a space to a collection. `model_id` is the installed speaker model's, or no bytes."""

    model_id: bytes

    def fit(self, collection: Collection) -> "VoiceprintSpace":
        keys, saved = voice_keys(collection.voices), collection.memos.memo(MEMO)
        model_id = usable_model(collection.voices, self.model_id)
        if saved and saved["model_id"].tobytes() == model_id and _much_the_same(keys, saved["fitted_keys"]):
            joining, fitted_keys = Joining.from_arrays(saved), saved["fitted_keys"]
            crowding = np.append(saved["crowding"], np.float32(np.nan))[positions(keys, saved["keys"])]
        else:
            joining, fitted_keys = fit_joining(collection, keys, model_id), keys
            crowding = np.full(len(keys), np.nan, np.float32)
        vectors = joining.vectors(collection.voices)
        if (new := np.isnan(crowding)).any():
            crowding[new] = crowding_of(vectors[new], joining.references)
            arrays = {"fitted_keys": fitted_keys, "keys": keys, "crowding": crowding}
            collection.memos.save_memo(MEMO, joining.to_arrays() | arrays)
        points = Points(collection.voices, vectors, crowding, collection.seconds)
        # A vector's last digits depend on its row, so it is identified by its voice and the fit instead.
        fit_key = voice_keys([MEMO.encode() + model_id + fitted_keys.tobytes()])
        return VoiceprintSpace(points, keys ^ fit_key, joining, collection.memos)


def _much_the_same(keys: IntArray, fitted: IntArray) -> bool:
    kept = int((positions(keys, fitted) >= 0).sum())
    return len(keys) - kept + abs(len(fitted) - kept) <= MOST_CHANGE * len(fitted)


class VoiceprintSpace:
    """One collection's parts as unit vectors. It provides `matching.space.Space`."""

    def __init__(self, points: Points, keys: IntArray, joining: Joining, memos: Memos) -> None:
        self.points, self.variety, self.trust = points, joining.variety, joining.trust
        self.keys, self._joining, self._memos = keys, joining, memos
        alone, joined = (Calibration.load(path, variety=self.variety) for path in (CHANCES, SPEAKER_CHANCES))
        self.calibration = alone.blend(joined, joining.trust)
        self._clusterer: Clusterer | None = None

    def place(self, voices: Sequence[bytes], seconds: FloatArray, *, without: Sequence[int] = ()) -> Points:
        vectors = self._joining.vectors(voices)
        return Points(voices, vectors, crowding_of(vectors, self._joining.references), seconds)

    def singer_scores(self, points: Points, members: IntArray, weights: FloatArray) -> FloatArray:
        """Return each point's cosine with the mean of the singer's parts."""
        return points.vectors @ unit(weights.astype(np.float32) @ self.points.vectors[members])

    def member_scores(self, members: IntArray, weights: FloatArray) -> FloatArray:
        vectors = self.points.vectors[members]
        return np.einsum("ij,ij->i", vectors, unit(weights @ vectors - weights[:, None] * vectors))

    def rank(self, query: Points, *, barred: Sequence[int], feedback: bool) -> FloatArray:
        vectors = self.points.vectors
        if feedback:
            offset = float(self._pair_odds(query).offsets[0])
            cosines = smoothed_cosines(
                query.vectors[0], offset, vectors, self._pair_odds(self.points), barred=barred
            )
        else:
            cosines = vectors @ query.vectors[0]
        return cosines - CROWDING_SHARE * (self.points.crowding - query.crowding[0])

    def cluster(
        self, constraints: Constraints, *, count: int | None, grain: int, checkpoint: Callable[[], None]
    ) -> Clustering:
        from vocalorg.methods.voiceprint.clustering import Clusterer

        if self._clusterer is None:
            self._clusterer = Clusterer(
                self.points.vectors, self.keys, self._pair_odds(self.points), self._memos, checkpoint
            )
        return (
            self._clusterer.by_grain(constraints, grain)
            if count is None
            else self._clusterer.by_count(constraints, count)
        )

    def _pair_odds(self, points: Points) -> PairOdds:
        return PairOdds.of(self.calibration.pair, points.singly, variety=self.variety)
