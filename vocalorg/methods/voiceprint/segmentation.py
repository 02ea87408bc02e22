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
FAINT_ABOVE = 0.8
FAINT_REACH = 560
LEAST_FAINT_SHARE, MOST_SURE_SHARE = 0.1, 0.2
"""A stretch that peaks only above FAINT_ABOVE is a voice if such stretches fill the first share of the 45
seconds on each side, and sure ones less than the second. An instrument seldom passes for a voice so often,
and beside a clear voice a faint one is usually a solo. Chosen on train/fma and train/accompaniment."""
TALK_REACH = 51
"""Four seconds, so that a spoken word does not interrupt a song."""


def _mean_around(values: FloatArray, width: int) -> FloatArray:
    return np.convolve(np.pad(values, width // 2, "symmetric"), np.full(width, 1 / width), "valid")


def _runs(flags: BoolArray) -> list[list[int]]:
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()


def _share_around(flags: BoolArray, reach: int) -> FloatArray:
    """For each step, the share of flagged steps among those of the recording that lie within reach."""
    counts, steps = np.r_[0, np.cumsum(flags)], np.arange(len(flags))
    firsts, ends = np.maximum(steps - reach, 0), np.minimum(steps + reach + 1, len(flags))
    return (counts[ends] - counts[firsts]) / (ends - firsts)


def smoothed_chance(chance: FloatArray) -> FloatArray:
    """Return each step's chance of a voice, averaged over a little more than a second."""
    return _mean_around(chance, SMOOTHING)


def voiced_steps(chance: FloatArray) -> BoolArray:
    """Flag the stretches that have a voice, and the breaths between them.

    A stretch that is likely a voice counts if it is somewhere surely one, or if it is one of many faint ones.
    """
    smooth = smoothed_chance(chance)
    stretches, peaks = _runs(smooth > VOICE_ABOVE), np.zeros(len(chance))
    for start, end in stretches:
        peaks[start:end] = smooth[start:end].max()
    sure, faint = peaks > SURE_ABOVE, peaks > FAINT_ABOVE
    often_faint = _share_around(faint, FAINT_REACH) > LEAST_FAINT_SHARE
    seldom_sure = _share_around(sure, FAINT_REACH) < MOST_SURE_SHARE
    counts = sure | (faint & often_faint & seldom_sure)
    voiced = np.zeros(len(chance), bool)
    previous_end = None
    for start, end in stretches:
        if counts[(start + end) // 2]:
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
