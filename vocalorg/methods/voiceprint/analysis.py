"""One pass of the networks over a recording, in chunks of 46 seconds."""

from collections.abc import Iterable, Iterator

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.features import with_context
from vocalorg.methods.protocol import Analysis
from vocalorg.methods.voiceprint import evidence
from vocalorg.methods.voiceprint.inputs import HOP, mel_power
from vocalorg.methods.voiceprint.networks import STEP, Networks
from vocalorg.methods.voiceprint.segmentation import segment, voiced_steps
from vocalorg.methods.voiceprint.speaker_evidence import SpeakerListener
from vocalorg.methods.voiceprint.speaker_model import SpeakerModel
from vocalorg.methods.voiceprint.traces import find_traces

BLOCK_FRAMES = evidence.BLOCK * STEP
CHUNK = 48 * BLOCK_FRAMES
CONTEXT = 2 * BLOCK_FRAMES
"""A chunk gets as many frames on each side as the middle of a training crop has."""


def analyse(blocks: Iterable[FloatArray], networks: Networks, speaker_model: SpeakerModel | None) -> Analysis:
    """Find the singing in mono audio, and gather evidence of whose voice it is."""
    samples = 0
    listener = SpeakerListener(speaker_model) if speaker_model else None
    unheard: list[FloatArray] = []  # the samples that the speaker model has yet to be offered

    def counted() -> Iterator[FloatArray]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            if listener:
                unheard.append(block.astype(np.float32))
            yield block

    activities, pieces = [np.zeros((0, 2), np.float32)], []
    for power, own in with_context(mel_power(counted()), step=CHUNK, context=CONTEXT):
        if missing := -len(power) % BLOCK_FRAMES:
            power = np.pad(power, ((0, missing), (0, 0)), "symmetric")
        frames = slice(own.start, own.stop + -own.stop % BLOCK_FRAMES)
        steps = slice(frames.start // STEP, frames.stop // STEP)
        activity, mask = networks.separate(power)
        vectors, weights = networks.embed(power, mask)
        activities.append(activity[steps].copy())
        pieces.append(evidence.pool(vectors[steps], weights[steps], activity[steps, 0]))
        if listener:
            held = unheard[0] if len(unheard) == 1 else np.concatenate(unheard)
            chunk, rest = np.split(held, [(frames.stop - frames.start) * HOP])
            unheard[:] = [rest]
            listener.hear(chunk, power[frames], mask[frames], voiced_steps(activity[:, 0])[steps])
    activity = np.concatenate(activities)
    segments = segment(activity, duration=samples / SAMPLE_RATE)
    found = evidence.join(pieces) | find_traces(activity[:, 0], segments)
    return Analysis(segments, found | (listener.evidence() if listener else {}))
