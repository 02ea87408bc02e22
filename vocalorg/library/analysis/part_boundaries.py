"""Where a recording's parts begin and end, and where each is best heard."""

from collections.abc import Sequence

import numpy as np

from vocalorg.arrays import FloatArray, unit
from vocalorg.audio.peaks import LEVEL_SECONDS
from vocalorg.matching.changes import changes
from vocalorg.matching.parts import Turn, turns
from vocalorg.matching.pauses import rests
from vocalorg.methods.protocol import Windows
from vocalorg.timeline import Segment, SegmentKind, Span, inside, spans_of

SAMPLE_SECONDS = 6.0


def sung_windows(windows: Windows | None, segments: Sequence[Segment]) -> Windows | None:
    """Keep the windows of voice evidence that lie in singing. A method without windows gives None."""
    if windows is None:
        return None
    sung = inside(windows.times, spans_of(segments, SegmentKind.VOCAL))
    return Windows(windows.times[sung], windows.vectors[sung], windows.weights[sung])


def turns_of(segments: Sequence[Segment], decibels: FloatArray, sung: Windows | None) -> list[Turn]:
    """Cut a recording into spans of one voice."""
    between = rests(segments, decibels, hop=LEVEL_SECONDS)
    found = None if sung is None else changes(sung.times, sung.vectors, sung.weights, between)
    return turns(between, found)


def sample_start(spans: Sequence[Span], sung: Windows | None) -> float:
    """Find the start of the few seconds, within a part's sung spans, that are clearest and most typical."""
    first, last = np.searchsorted(sung.times, [spans[0].start, spans[-1].end]) if sung else (0, 0)
    if sung is None or first == last:
        return max(spans, key=lambda span: span.length).start
    times, vectors, weights = sung.times[first:last], sung.vectors[first:last], sung.weights[first:last]
    totals = np.r_[0, np.cumsum(weights * (vectors @ unit(weights @ vectors)))]
    # Only the start of a phrase will do, unless the phrase is so long that it can be entered later.
    starts = np.concatenate(
        [np.arange(s.start, max(s.start + 1e-3, s.end - SAMPLE_SECONDS), 2 * SAMPLE_SECONDS) for s in spans]
    )
    heard = totals[np.searchsorted(times, starts + SAMPLE_SECONDS)] - totals[np.searchsorted(times, starts)]
    return float(starts[heard.argmax()])
