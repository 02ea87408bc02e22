"""Traces of a voice in stretches that are not called sung: too faint to mark, but worth listening to."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.methods.voiceprint.segmentation import STEP_SECONDS, smoothed_chance
from vocalorg.timeline import Segment, SegmentKind, Span, inside, spans_of

TRACE_ABOVE = 0.15
"""A step with this chance of a voice has a trace. Counting traces raised mAP by 0.03 on dev/records, where
this was chosen, and by 0.01 on train/fma."""


def find_traces(chance: FloatArray, segments: Sequence[Segment]) -> Arrays:
    """Return, as evidence, the start and end of each trace in the stretches that the machine calls unsung.

    So a stretch that it calls sung has no trace, and is left out altogether if a person marks it as unsung.
    """
    times = (np.arange(len(chance)) + 0.5) * STEP_SECONDS
    traces = inside(times, spans_of(segments, SegmentKind.NON_VOCAL))
    if len(chance):
        traces &= smoothed_chance(chance) > TRACE_ABOVE
    edges = np.flatnonzero(np.diff(traces, prepend=False, append=False)).reshape(-1, 2)
    return {"traces": edges * STEP_SECONDS}


def with_traces(evidence: Arrays, *, sung: Sequence[Span], unsung: Sequence[Span]) -> list[Span]:
    """Return the sung spans together with the traces that lie in the unsung ones, in order."""
    starts, ends = evidence["traces"].T
    traces = [
        Span(max(float(starts[n]), span.start), min(float(ends[n]), span.end))
        for span in unsung
        for n in range(np.searchsorted(ends, span.start, "right"), np.searchsorted(starts, span.end))
    ]
    return sorted([*sung, *traces], key=lambda span: span.start)
