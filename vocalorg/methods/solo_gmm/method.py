"""The method's side of the protocol."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray
from vocalorg.methods.protocol import Analysis, Grades, Thresholds
from vocalorg.methods.solo_gmm import shipped
from vocalorg.methods.solo_gmm.evidence import analyse
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.parts import PartVoice, adapted, models_of, part_frames
from vocalorg.methods.solo_gmm.segmenter import Segmenter
from vocalorg.methods.solo_gmm.space import ReferenceSpace
from vocalorg.timeline import Span

REVISION = 4
"""Raise it with any change of code that alters segments, evidence, voices or profiles."""

ALLOWANCE = 0.3
"""Added to a score, divided by the performances in the profile. A model of one song fits everybody worse,
the singer's other songs included; with this, one threshold serves profiles of any size."""

USUAL_CONTRAST = 3.5
"""Of an accompanied song. Unaccompanied or unusual voices reach twice that, and strangers of their kind
score high with them, so their scores are scaled down to it."""

# Set on the development sets. `possible` about evens misses and false alarms for scores, and is passed by
# one stranger in twenty for similarities. About one in a hundred passes `strong`.
THRESHOLDS = Thresholds(
    score=Grades(possible=0.3, strong=0.7),
    naming=0.7,
    naming_growth=0.3,
    similarity=Grades(possible=0.2, strong=0.35),
    link=None,
    feedback=0.5,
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
        frames = part_frames(evidence, sung=sung, unsung=unsung)
        return PartVoice.fit(*frames, _universal()).to_row() if frames else None

    def space(
        self,
        keys: IntArray,
        voices: FloatArray,
        *,
        saved: Arrays,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> ReferenceSpace:
        return ReferenceSpace(keys, voices, saved, shipped.weights(), checkpoint=checkpoint)

    def profile(self, voices: FloatArray, *, weights: FloatArray) -> FloatArray:
        """The singer's model, then the allowance for its size."""
        model = adapted([PartVoice.from_row(row).singing for row in voices], weights.tolist(), _universal())
        return np.append(model.table, np.float32(ALLOWANCE / max(weights.sum(), 1)))

    def score(self, voices: FloatArray, profiles: FloatArray) -> FloatArray:
        """Equation 24. Its second term is the same for every singer, so the highest is equation 15."""
        models, scores = models_of(profiles).table, np.empty((len(voices), len(profiles)), np.float32)
        for n, part in enumerate(map(PartVoice.from_row, voices)):
            scale = USUAL_CONTRAST / max(part.contrast, USUAL_CONTRAST)
            scores[n] = scale * (part.ratios(models) + profiles[:, -1])
        return scores

    def margins(self, profiles: FloatArray) -> FloatArray:
        return np.zeros(len(profiles), np.float32)


def _universal() -> Mixture:
    return Mixture(shipped.weights()["universal"])
