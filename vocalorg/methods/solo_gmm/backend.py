"""The method's back end: the papers' retrieval, clustering, identification and verification."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, row_keys
from vocalorg.matching.chances import Calibration
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.crowding import crowding_of, survey
from vocalorg.matching.ranking import with_blind_feedback
from vocalorg.matching.space import Clustering, Collection, Curve, Points, voice_keys
from vocalorg.methods.solo_gmm import shipped
from vocalorg.methods.solo_gmm.parts import rows_of
from vocalorg.methods.solo_gmm.profiles import Profiles
from vocalorg.methods.solo_gmm.space import ReferenceSpace

BETA = 0.5
"""β of equation 22."""
SAME_VOICE = 0.3
"""Above this cosine two parts count as one voice. About one pair of strangers in a hundred passes it."""
COUNT_STEP = 1.2
"""One step of grain multiplies the number of clusters by this."""


@dataclass(frozen=True)
class SoloGmmBackend:
    """Fits a space to a collection."""

    def fit(self, collection: Collection) -> "SoloGmmSpace":
        return SoloGmmSpace(collection)


class SoloGmmSpace:
    """One collection's parts as characteristic vectors. It provides `matching.space.Space`."""

    def __init__(self, collection: Collection) -> None:
        self._memos, keys = collection.memos, voice_keys(collection.voices)
        saved = self._memos.memo("space")
        self._space = ReferenceSpace(
            keys, rows_of(collection.voices), saved, shipped.weights(), checkpoint=collection.checkpoint
        )
        if self._space.saved is not saved:
            self._memos.save_memo("space", self._space.saved)
        vectors = self._space.vectors
        self.keys = row_keys(vectors)
        found = survey(vectors, keys, same_voice=SAME_VOICE)
        self._references, self.variety = vectors[found.references], found.variety
        self.points = Points(
            collection.voices, vectors, crowding_of(vectors, self._references), collection.seconds
        )
        self.calibration = Calibration.load(shipped.CHANCES, variety=self.variety)
        self._profiles = Profiles(collection.voices, keys, self._memos)

    def place(self, voices: Sequence[bytes], seconds: FloatArray, *, without: Sequence[int] = ()) -> Points:
        vectors = np.array([self._space.place(row, without=without) for row in rows_of(voices)], np.float32)
        vectors = vectors.reshape(len(voices), self._references.shape[1])
        own = self.points.vectors[list(without)]
        references = self._references[~np.isin(row_keys(self._references), row_keys(own))]
        return Points(voices, vectors, crowding_of(vectors, references), seconds)

    def singer_scores(self, points: Points, members: IntArray, weights: FloatArray) -> FloatArray:
        """Equation 24. Its second term is the same for every singer, so the highest is equation 15."""
        return self._profiles.scores(points.voices, members, weights)

    def member_scores(self, members: IntArray, weights: FloatArray) -> FloatArray:
        """Score each half of the parts against the other half, since a model for each part would be slow."""
        scores = np.zeros(len(members))
        for tested, known in ((slice(0, None, 2), slice(1, None, 2)), (slice(1, None, 2), slice(0, None, 2))):
            voices = self.points.take(members[tested]).voices
            scores[tested] = self._profiles.scores(voices, members[known], weights[known], half=True)
        return scores

    def rank(self, query: Points, *, barred: Sequence[int], feedback: bool) -> FloatArray:
        """Equation 21."""
        vectors, asked = self.points.vectors, query.vectors[0]
        return vectors @ (
            with_blind_feedback(asked, vectors, beta=BETA, barred=barred) if feedback else asked
        )

    def cluster(
        self, constraints: Constraints, *, count: int | None, grain: int, checkpoint: Callable[[], None]
    ) -> Clustering:
        """Run k-means, at the count that the BIC prefers unless one is given."""
        from vocalorg.matching.kmeans import bic_curve, kmeans

        vectors = self.points.vectors
        if count is not None:
            return Clustering(kmeans(vectors, constraints, count=count))
        keys, memo = self.keys, self._memos.memo("bic")
        if not memo or not np.array_equal(memo["keys"], keys):
            counts, values = bic_curve(vectors, checkpoint)
            memo = {"keys": keys, "counts": counts, "values": values}
            self._memos.save_memo("bic", memo)
        count = max(1, round(memo["counts"][memo["values"].argmax()] * COUNT_STEP**grain))
        labels = kmeans(vectors, constraints, count=count)
        return Clustering(labels, Curve("BIC", memo["counts"], memo["values"], int(labels.max()) + 1))
