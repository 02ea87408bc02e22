"""The method's side of the protocol."""

from collections.abc import Iterable, Sequence

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray
from vocalorg.methods.protocol import Analysis, Grades, Thresholds
from vocalorg.methods.solo_gmm import shipped
from vocalorg.methods.solo_gmm.evidence import analyse
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.parts import RELEVANCE, STEPS, PartVoice, levelled, tables
from vocalorg.methods.solo_gmm.segmenter import Segmenter
from vocalorg.methods.solo_gmm.solo_voice import fit_voice
from vocalorg.methods.solo_gmm.space import ReferenceSpace
from vocalorg.timeline import Span

REVISION = 1
"""Raise it with any change of code that alters segments, evidence, voices or profiles."""

THRESHOLDS = Thresholds(
    least_singing=2.0,
    score=Grades(possible=1.0, strong=2.5),
    naming=2.0,
    naming_growth=0.5,
    similarity=Grades(possible=0.3, strong=0.6),
    link=None,
    feedback=0.6,
)


class SoloGmm:
    @property
    def name(self) -> str:
        return "solo-gmm"

    @property
    def version(self) -> str:
        return f"{REVISION}-{shipped.digest()}"

    @property
    def thresholds(self) -> Thresholds:
        return THRESHOLDS

    def analyse(self, blocks: Iterable[FloatArray]) -> Analysis:
        weights = shipped.weights()
        return analyse(blocks, weights["filters"], Segmenter.of(weights))

    def windows(self, evidence: Arrays) -> None:
        return None

    def voice(self, evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]) -> FloatArray | None:
        frames = levelled(evidence, sung=sung, unsung=unsung)
        return frames and PartVoice.fit(*frames, _universal()).to_row()

    def space(self, keys: IntArray, voices: FloatArray, *, saved: Arrays) -> ReferenceSpace:
        return ReferenceSpace(keys, voices, saved)

    def profile(self, voices: FloatArray, *, weights: FloatArray) -> FloatArray:
        heard = [PartVoice.from_row(row).singing for row in voices]
        model = fit_voice(heard, weights.tolist(), prior=_universal(), relevance=RELEVANCE, steps=STEPS)
        return model.table.ravel()

    def score(self, voices: FloatArray, profiles: FloatArray) -> FloatArray:
        models = tables(profiles)
        scores = [PartVoice.from_row(row).ratios(models) for row in voices]
        return np.array(scores, np.float32).reshape(len(voices), len(models))


def _universal() -> Mixture:
    return Mixture(shipped.weights()["universal"])
