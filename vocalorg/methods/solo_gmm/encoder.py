"""The method's encoder: from audio to frames of log mel spectra, and from those to a part's voice."""

from collections.abc import Iterable, Sequence

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.methods.protocol import Analysis
from vocalorg.methods.solo_gmm import shipped
from vocalorg.methods.solo_gmm.evidence import analyse
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.parts import PartVoice, part_frames
from vocalorg.methods.solo_gmm.segmenter import Segmenter
from vocalorg.timeline import Span

REVISION = 4
"""Raise this with any change of code that alters segments, evidence or voices."""


class SoloGmmEncoder:
    """Finds the singing and fits a model of the solo voice, as Tsai and Wang do."""

    name = "solo-gmm"

    @property
    def version(self) -> str:
        return f"{REVISION}-{shipped.digest()}"

    def analyse(self, blocks: Iterable[FloatArray]) -> Analysis:
        weights = shipped.weights()
        return analyse(blocks, weights["filters"], Segmenter.of(weights))

    def windows(self, evidence: Arrays) -> None:
        return None

    def voice(self, evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]) -> bytes | None:
        frames = part_frames(evidence, sung=sung, unsung=unsung)
        if not frames:
            return None
        return (
            PartVoice.fit(*frames, Mixture(shipped.weights()["universal"])).to_row().astype("<f4").tobytes()
        )

    def could_improve(self, voice: bytes) -> bool:
        return False
