"""How crowded a part's neighbourhood is. A close match says less where many voices are close anyway."""

from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray, IntArray

SAMPLE = 2048
"""At most this many parts are looked at to learn what a collection is like."""
MOST_REFERENCES = 1024
REFERENCES_A_VOICE = 4
"""A singer with hundreds of recordings must not make their own neighbourhood look crowded with strangers."""
SAME_AUDIO = 0.98
"""A reference that is closer than this is the part itself, or a copy of it."""
CLOSEST = 0.7
"""A closer neighbour counts as only this close, since it is mostly another piece of the same song."""
NEIGHBOURS = 5
"""From 5 to 10 did equally well on the development sets."""
USUAL_COSINE = 0.12
"""A small collection is taken to have further neighbours this close, as any large one would have."""
BLOCK = 4096


@dataclass(frozen=True)
class Survey:
    """A sample of a collection's parts that says how varied its voices are."""

    rows: IntArray
    """The parts that were sampled."""
    shares: FloatArray
    """For each of them, one over the number of sampled parts that seem to have the same voice."""
    references: IntArray
    """Some of the sampled parts, with only a few of each voice."""

    @property
    def variety(self) -> float:
        """The number of voices that can be told apart in the sample."""
        return max(float(self.shares.sum()), 1.0)


def survey(vectors: FloatArray, keys: IntArray, *, same_voice: float) -> Survey:
    """Sample a collection of unit vectors. Two with a cosine above `same_voice` are taken for one voice."""
    # The lowest hashes are a fair sample, whatever the order in which the parts were added.
    rows = np.unique(keys, return_index=True)[1][:SAMPLE]
    alike = vectors[rows] @ vectors[rows].T > same_voice
    np.fill_diagonal(alike, True)
    chosen = np.zeros(len(rows), bool)
    for n, fellows in enumerate(alike):
        chosen[n] = np.count_nonzero(fellows & chosen) < REFERENCES_A_VOICE
    return Survey(rows, 1 / alike.sum(axis=1), rows[chosen][:MOST_REFERENCES])


def crowding_of(vectors: FloatArray, references: FloatArray) -> FloatArray:
    """Return each unit vector's mean cosine to its nearest references, leaving out itself."""
    crowding = np.empty(len(vectors), np.float32)
    for first in range(0, len(vectors), BLOCK):
        cosines = vectors[first : first + BLOCK] @ references.T
        cosines[cosines > SAME_AUDIO] = -1
        cosines = np.pad(cosines, ((0, 0), (NEIGHBOURS, 0)), constant_values=USUAL_COSINE)
        cosines.partition(-NEIGHBOURS, axis=1)
        crowding[first : first + BLOCK] = np.minimum(cosines[:, -NEIGHBOURS:], CLOSEST).mean(axis=1)
    return crowding
