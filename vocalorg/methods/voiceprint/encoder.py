"""The method's encoder: from audio to evidence, and from evidence to a part's voice."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, unit
from vocalorg.methods.protocol import Analysis, Windows
from vocalorg.methods.voiceprint import analysis, networks, voices
from vocalorg.methods.voiceprint.evidence import BLOCK_SECONDS, coverage, weighted_vectors
from vocalorg.methods.voiceprint.inputs import WEIGHTS
from vocalorg.methods.voiceprint.speaker_evidence import speaker_vector
from vocalorg.methods.voiceprint.speaker_model import SpeakerModel
from vocalorg.methods.voiceprint.traces import with_traces
from vocalorg.timeline import Span

REVISION = 5
"""Raise this with any change of code that alters segments, evidence or voices."""
LEAST_SECONDS = 0.5
"""Less singing than this is hardly a syllable, and gives no voice."""


class VoiceprintEncoder:
    """Listens with the two built-in networks and, if it is given one, with a speaker model too."""

    name = "voiceprint"

    def __init__(self, speaker_model: SpeakerModel | None = None) -> None:
        self.speaker_model = speaker_model

    @cached_property
    def version(self) -> str:
        """The speaker model is no part of it, so that a library stays usable when one is added."""
        return f"{REVISION}-{(WEIGHTS / 'digest.txt').read_text().strip()}"

    def analyse(self, blocks: Iterable[FloatArray]) -> Analysis:
        return analysis.analyse(blocks, networks.shipped(), self.speaker_model)

    def windows(self, evidence: Arrays) -> Windows:
        """Return a window for each block. Each alone is rough, but weighted sums of them are not."""
        vectors = weighted_vectors(evidence)
        times = (np.arange(len(vectors)) + 0.5) * BLOCK_SECONDS
        return Windows(times, unit(vectors), np.minimum(evidence["weights"], 1))

    def voice(self, evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]) -> bytes | None:
        if coverage(evidence, sung).sum() * BLOCK_SECONDS < LEAST_SECONDS:
            return None
        heard = with_traces(evidence, sung=sung, unsung=unsung)
        built_in = unit(sung_blocks(evidence, heard).sum(axis=0))
        if "speaker_model" not in evidence:
            return voices.pack(built_in)
        return voices.pack(built_in, evidence["speaker_model"].tobytes(), speaker_vector(evidence, heard))

    def could_improve(self, voice: bytes) -> bool:
        return self.speaker_model is not None and voices.model_of(voice) != self.speaker_model.id


def sung_blocks(evidence: Arrays, sung: Sequence[Span]) -> FloatArray:
    """Return the vector of each block that reaches into the spans, times its weight and its share in them."""
    shares = coverage(evidence, sung)
    blocks = np.flatnonzero(shares)
    return weighted_vectors(evidence, blocks) * shares[blocks, None]
