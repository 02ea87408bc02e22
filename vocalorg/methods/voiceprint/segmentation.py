"""From network 1's chances, step by step, to segments."""

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.methods.voiceprint.inputs import FRAME_SECONDS
from vocalorg.methods.voiceprint.networks import STEP
from vocalorg.timeline import KINDS, Segment, SegmentKind, segments_from_frames

STEP_SECONDS = STEP * FRAME_SECONDS
SMOOTHING = 17
VOICE_ABOVE = 0.6
SURE_ABOVE = 0.95
LONGEST_BREATH = 6
"""Widths are in steps. These four gave the best frame accuracy on dev/songs."""
TALK_REACH = 51
"""Four seconds, so that a spoken word does not interrupt a song."""


def _mean_around(values: FloatArray, width: int) -> FloatArray:
    return np.convolve(np.pad(values, width // 2, "symmetric"), np.full(width, 1 / width), "valid")


def _runs(flags: BoolArray) -> list[list[int]]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def voiced_steps(chance: FloatArray) -> BoolArray:
    """Stretches that are likely a voice and somewhere surely one, with the breaths between them."""
    smooth = _mean_around(chance, SMOOTHING)
    voiced = np.zeros(len(chance), bool)
    previous_end = None
    for start, end in _runs(smooth > VOICE_ABOVE):
        if smooth[start:end].max() > SURE_ABOVE:
            joined = previous_end is not None and start - previous_end <= LONGEST_BREATH
            voiced[previous_end if joined else start : end] = True
            previous_end = end
    return voiced


def segment(activity: FloatArray, *, duration: float) -> tuple[Segment, ...]:
    """`activity` has a row per step: the chance of a voice, and that it is plain talk."""
    kinds = np.full(len(activity), KINDS.index(SegmentKind.NON_VOCAL))
    if len(activity):
        voice, talk = activity.T
        voiced = voiced_steps(voice)
        lean = _mean_around(voiced * voice * (talk - 0.5), TALK_REACH)
        kinds[voiced] = KINDS.index(SegmentKind.VOCAL)
        kinds[voiced & (lean > 0)] = KINDS.index(SegmentKind.SPEECH)
    return segments_from_frames(kinds, hop=STEP_SECONDS, duration=duration)
