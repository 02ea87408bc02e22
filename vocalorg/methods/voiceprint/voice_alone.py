"""The voice alone for a listener: a stream of sound with the accompaniment turned down by network 1."""

from collections.abc import Iterable, Iterator

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio.features import with_context
from vocalorg.methods.voiceprint import networks
from vocalorg.methods.voiceprint.analysis import BLOCK_FRAMES, CONTEXT
from vocalorg.methods.voiceprint.inputs import HOP, mel_power
from vocalorg.methods.voiceprint.isolation import isolate_voice

CHUNK_SAMPLES = 8 * BLOCK_FRAMES * HOP
"""About 8 seconds: short enough for playing to start at once, and long beside the context on each side."""
BLEND_SAMPLES = 5 * HOP
"""Neighbouring chunks mask the same moment a little differently, so one fades into the next over 0.1 s."""


def voice_alone(blocks: Iterable[FloatArray]) -> Iterator[FloatArray]:
    """Yield mono sound at `SAMPLE_RATE` with its accompaniment turned down. It keeps its length.

    It needs nothing from an analysis, so it serves any file under any method.
    """
    overhang = np.zeros(0, np.float32)
    for samples, own in with_context(blocks, step=CHUNK_SAMPLES, context=CONTEXT * HOP):
        voice = _isolated(samples)[own.start :]
        blended = len(overhang)
        voice[:blended] = overhang + (voice[:blended] - overhang) * np.linspace(0, 1, blended)
        length = own.stop - own.start
        overhang = voice[length : length + BLEND_SAMPLES]
        yield voice[:length]


def _isolated(samples: FloatArray) -> FloatArray:
    padded = np.pad(samples, (0, -len(samples) % (BLOCK_FRAMES * HOP)), "symmetric").astype(np.float32)
    _, mask = networks.shipped().separate(np.concatenate([*mel_power([padded])]))
    return isolate_voice(padded, mask)[: len(samples)]
