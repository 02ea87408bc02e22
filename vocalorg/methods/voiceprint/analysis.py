"""One pass over a recording, a minute at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.features import with_context
from vocalorg.methods.protocol import Analysis
from vocalorg.methods.voiceprint import evidence
from vocalorg.methods.voiceprint.inputs import mel_power
from vocalorg.methods.voiceprint.networks import STEP, Networks
from vocalorg.methods.voiceprint.segmentation import segment

BLOCK_FRAMES = evidence.BLOCK * STEP
CHUNK = 48 * BLOCK_FRAMES
CONTEXT = 2 * BLOCK_FRAMES
"""As much on each side as the middle of a training crop has."""


def analyse(blocks: Iterable[FloatArray], networks: Networks) -> Analysis:
    samples = 0

    def counted() -> Iterator[FloatArray]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            yield block

    activities, pieces = [np.zeros((0, 2), np.float32)], []
    for power, own in with_context(mel_power(counted()), step=CHUNK, context=CONTEXT):
        if missing := -len(power) % BLOCK_FRAMES:
            power = np.pad(power, ((0, missing), (0, 0)), "symmetric")
        steps = slice(own.start // STEP, (own.stop + -own.stop % BLOCK_FRAMES) // STEP)
        activity, mask = networks.separate(power)
        vectors, weights = networks.embed(power, mask)
        activities.append(activity[steps].copy())
        pieces.append(evidence.pool(vectors[steps], weights[steps], activity[steps, 0]))
    return Analysis(
        segment(np.concatenate(activities), duration=samples / SAMPLE_RATE), evidence.join(pieces)
    )
