"""The method's side of the protocol. Only `analyse` needs the networks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray, unit
from vocalorg.methods.protocol import Analysis, Thresholds, Windows
from vocalorg.methods.voiceprint import analysis, networks
from vocalorg.methods.voiceprint.evidence import BLOCK_SECONDS, DIMENSIONS, coverage, weighted_vectors
from vocalorg.methods.voiceprint.inputs import WEIGHTS
from vocalorg.methods.voiceprint.thresholds import THRESHOLDS
from vocalorg.timeline import Span

REVISION = 3
"""Raise it with any change of code that alters segments, evidence, voices or profiles."""
LEAST_SECONDS = 0.5
"""Less than this is hardly a syllable."""
USUAL_COHESION, COHESIONS, COHESION_SHARE = 0.45, (0.38, 0.7), 0.7
"""A singer whose recordings are very alike was recorded one way, and strangers recorded that way come close
too. So more is asked of a match. Chosen on the development sets, for one threshold to serve them both."""


@dataclass(frozen=True)
class FixedSpace:
    """A voiceprint is its own vector, whatever else the collection holds."""

    vectors: FloatArray
    saved: Arrays

    def place(self, voice: FloatArray, *, without: Sequence[int] = ()) -> FloatArray:
        return voice


class Voiceprint:
    @property
    def name(self) -> str:
        return "voiceprint"

    @cached_property
    def version(self) -> str:
        return f"{REVISION}-{(WEIGHTS / 'digest.txt').read_text().strip()}"

    @property
    def thresholds(self) -> Thresholds:
        return THRESHOLDS

    def analyse(self, blocks: Iterable[FloatArray]) -> Analysis:
        return analysis.analyse(blocks, networks.shipped())

    def windows(self, evidence: Arrays) -> Windows:
        """One for each block. They do not overlap: each alone is rough, but weighted sums are not."""
        vectors = weighted_vectors(evidence)
        times = (np.arange(len(vectors)) + 0.5) * BLOCK_SECONDS
        return Windows(times, unit(vectors), np.minimum(evidence["weights"], 1))

    def voice(self, evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]) -> FloatArray | None:
        shares = coverage(evidence, sung)
        if shares.sum() * BLOCK_SECONDS < LEAST_SECONDS:
            return None
        first, last = np.flatnonzero(shares)[[0, -1]]
        blocks = slice(first, last + 1)
        return unit(shares[blocks] @ weighted_vectors(evidence, blocks)).astype(np.float32)

    def space(
        self,
        keys: IntArray,
        voices: FloatArray,
        *,
        saved: Arrays,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> FixedSpace:
        return FixedSpace(np.ascontiguousarray(voices, np.float32).reshape(len(voices), DIMENSIONS), saved)

    def profile(self, voices: FloatArray, *, weights: FloatArray) -> FloatArray:
        """The mean voiceprint, and then its margin."""
        total, own = weights @ voices, weights @ weights
        cohesion = USUAL_COHESION
        if weights.sum() > 1.5:
            cohesion = np.clip((total @ total - own) / (weights.sum() ** 2 - own), *COHESIONS)
        return np.append(unit(total), COHESION_SHARE * (cohesion - USUAL_COHESION)).astype(np.float32)

    def score(self, voices: FloatArray, profiles: FloatArray) -> FloatArray:
        return voices @ profiles[:, :-1].T

    def margins(self, profiles: FloatArray) -> FloatArray:
        return profiles[:, -1]
