"""The measures of Tsai and Wang (2005), on arrays."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray
from vocalorg.library import Strength
from vocalorg.library.recognition.answers import strength_of
from vocalorg.timeline import Span

FRAME = 0.01
COLLAR = 0.5
"""Seconds either side of a true switch that do not count, since the ear cannot place one closer."""
Z_95 = 1.96


@dataclass(frozen=True)
class Share:
    """A number of successes out of a number of tries."""

    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Sequence[bool] | BoolArray) -> "Share":
        return cls(int(np.sum(outcomes)), len(outcomes))

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        centre, size = self.hits + Z_95**2 / 2, self.total + Z_95**2
        spread = Z_95 * (self.hits * (self.total - self.hits) / max(self.total, 1) + Z_95**2 / 4) ** 0.5
        return max(0.0, (centre - spread) / size), min(1.0, (centre + spread) / size)


def shares_by_strength(outcomes: Sequence[tuple[float, bool]]) -> dict[Strength, Share]:
    """Return how often each word was right, from pairs of a chance and whether the match was right."""
    return {
        word: Share.of([right for chance, right in outcomes if strength_of(chance) is word])
        for word in Strength
    }


def purity(clusters: Sequence[Hashable], singers: Sequence[Hashable]) -> float:
    """Average cluster purity (equations 18 and 19). With the arguments swapped, completeness."""
    sizes = Counter(clusters)
    pairs = Counter(zip(clusters, singers))
    return sum(n * n / sizes[cluster] for (cluster, _), n in pairs.items()) / len(clusters) if pairs else 0.0


def average_precision(ranks: IntArray, relevant: int) -> float:
    """From the ranks, counted from 1, at which relevant recordings were found.

    With `relevant` the number that exist this is the usual measure; with the number found, equation 23.
    """
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / relevant)


def detection_errors(targets: FloatArray, impostors: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The rates of misses and of false alarms at every threshold, from the lowest up."""
    thresholds = np.unique(np.r_[targets, impostors, np.inf])
    misses = np.searchsorted(np.sort(targets), thresholds) / len(targets)
    return misses, 1 - np.searchsorted(np.sort(impostors), thresholds) / len(impostors)


def equal_error_rate(misses: FloatArray, false_alarms: FloatArray) -> float:
    nearest = np.abs(misses - false_alarms).argmin()
    return float(misses[nearest] + false_alarms[nearest]) / 2


def frame_counts(truth: Sequence[Span], found: Sequence[Span], duration: float) -> IntArray:
    """Frames outside the collars, by [truly sung, found sung]."""
    times = np.arange(0, duration, FRAME)
    sung, heard, blurred = np.zeros((3, len(times)), bool)
    for spans, frames in ((truth, sung), (found, heard)):
        for span in spans:
            frames[slice(*np.searchsorted(times, [span.start, span.end]))] = True
    for edge in (edge for span in truth for edge in (span.start, span.end)):
        blurred[np.searchsorted(times, edge - COLLAR) : np.searchsorted(times, edge + COLLAR, "right")] = True
    return np.bincount((2 * sung + heard)[~blurred], minlength=4).reshape(2, 2)
