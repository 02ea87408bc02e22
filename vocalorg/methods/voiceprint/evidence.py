"""What is kept of a recording: a vector for about every second, from which any span's mean can be had."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray
from vocalorg.methods.voiceprint.segmentation import STEP_SECONDS
from vocalorg.timeline import Span

DIMENSIONS = 256
BLOCK = 12
"""Steps that are pooled into one vector."""
BLOCK_SECONDS = BLOCK * STEP_SECONDS
UNSUNG_WEIGHT = 0.01
"""What a step counts for where no voice is heard, since a person may yet mark it as sung."""


def pool(vectors: FloatArray, weights: FloatArray, voice: FloatArray) -> Arrays:
    """Evidence from whole blocks of steps. `voice` is the chance of a voice in each step."""
    weights = (weights * (voice**2 + UNSUNG_WEIGHT)).reshape(-1, 1, BLOCK) + 1e-9
    means = (weights @ vectors.reshape(-1, BLOCK, DIMENSIONS))[:, 0] / weights.sum(axis=2)
    scales = abs(means).max(axis=1) / 127 + 1e-12
    return {
        "vectors": np.round(means / scales[:, None]).astype(np.int8),
        "scales": scales.astype(np.float32),
        "weights": weights.mean(axis=(1, 2)).astype(np.float32),
        "voice": voice.reshape(-1, BLOCK).mean(axis=1).astype(np.float16),
    }


def join(pieces: Sequence[Arrays]) -> Arrays:
    pieces = pieces or [pool(np.zeros((0, DIMENSIONS)), np.zeros(0), np.zeros(0))]
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def coverage(evidence: Arrays, spans: Sequence[Span]) -> FloatArray:
    """The share of each block that lies in the spans, which are in order and do not overlap."""
    count = len(evidence["weights"])
    if not spans:
        return np.zeros(count)
    edges = np.clip([(span.start, span.end) for span in spans], 0, count * BLOCK_SECONDS)
    ends = np.cumsum(edges[:, 1] - edges[:, 0])
    covered = np.c_[np.r_[0, ends[:-1]], ends].ravel()
    return np.diff(np.interp(np.arange(count + 1) * BLOCK_SECONDS, edges.ravel(), covered)) / BLOCK_SECONDS


def weighted_vectors(evidence: Arrays, blocks: IntArray | slice = slice(None)) -> FloatArray:
    """Each block's vector times its weight, so that a sum over blocks points as their mean does."""
    return evidence["vectors"][blocks] * (evidence["scales"][blocks] * evidence["weights"][blocks])[:, None]
