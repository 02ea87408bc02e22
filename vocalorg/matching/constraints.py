"""What people's decisions demand of a clustering."""

from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Constraints:
    """Which parts must share a cluster, and which must not."""

    singers: IntArray
    """For each part, the singer that it is bound to, or -1. A singer's parts stay together, and apart
    from every other singer's."""
    rejections: IntArray
    """Shape (n, 2): a part, and a singer whose cluster it must not share."""

    @classmethod
    def none(cls, parts: int) -> "Constraints":
        return cls(np.full(parts, -1), np.zeros((0, 2), np.int64))

    def same_as(self, other: "Constraints") -> bool:
        return np.array_equal(self.singers, other.singers) and np.array_equal(
            self.rejections, other.rejections
        )

    def groups(self) -> IntArray:
        """Labels from 0 that join each singer's parts, and leave all others alone."""
        own = self.singers.max(initial=0) + 1 + np.arange(len(self.singers))
        return renumbered(np.where(self.singers >= 0, self.singers, own))

    def of_groups(self, labels: IntArray) -> "Constraints":
        """The same demands, made of groups of parts that respect them."""
        singers = np.full(labels.max(initial=-1) + 1, -1)
        np.maximum.at(singers, labels, self.singers)
        return Constraints(singers, np.c_[labels[self.rejections[:, 0]], self.rejections[:, 1]])


def renumbered(labels: IntArray) -> IntArray:
    return np.unique(labels, return_inverse=True)[1]


def group_sums(vectors: FloatArray, labels: IntArray, count: int | None = None) -> FloatArray:
    """The sum of the vectors with each label."""
    from scipy.sparse import csr_array

    shape = (count or int(labels.max(initial=-1)) + 1, len(labels))
    return csr_array((np.ones(len(labels), vectors.dtype), (labels, np.arange(len(labels)))), shape) @ vectors
