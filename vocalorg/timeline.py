"""Stretches of time in a recording. All times are seconds from its start."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray


class SegmentKind(StrEnum):
    """What is heard in a segment: singing, speech, or neither."""

    NON_VOCAL = "non-vocal"
    VOCAL = "vocal"
    SPEECH = "speech"


KINDS = tuple(SegmentKind)
"""The segment kinds, in the order of the numbers that stand for them in arrays."""


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of time from `start` to `end`, in seconds."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """Return the seconds that this span and the other have in common."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True, slots=True)
class Segment(Span):
    """A span in which one kind of sound is heard."""

    kind: SegmentKind


def segments_from_frames(kinds: IntArray, *, hop: float, duration: float) -> tuple[Segment, ...]:
    """Join runs of equal frames into segments that cover 0 to `duration` seconds.

    `kinds` has one index into `KINDS` for each frame, and frames are `hop` seconds apart.
    """
    kinds = kinds[: int(np.ceil(duration / hop - 1e-6))]
    if not len(kinds):
        return (Segment(0.0, duration, SegmentKind.NON_VOCAL),)
    firsts = np.r_[0, np.flatnonzero(np.diff(kinds)) + 1]
    edges = [*np.round(firsts * hop, 3).tolist(), duration]
    return tuple(Segment(edges[n], edges[n + 1], KINDS[kinds[first]]) for n, first in enumerate(firsts))


def spans_of(segments: Iterable[Segment], kind: SegmentKind, within: Span | None = None) -> list[Span]:
    """Return the spans of the segments of one kind, cut to `within` if it is given."""
    within = within or Span(0.0, np.inf)
    return [
        Span(max(segment.start, within.start), min(segment.end, within.end))
        for segment in segments
        if segment.kind is kind and segment.end > within.start and segment.start < within.end
    ]


def total_length(spans: Iterable[Span]) -> float:
    """Return the sum of the spans' lengths, in seconds."""
    return sum(span.length for span in spans)


def inside(times: FloatArray, spans: Sequence[Span]) -> BoolArray:
    """Return, for each time, whether it lies in one of the spans. These must be in order and not overlap."""
    edges = [edge for span in spans for edge in (span.start, span.end)]
    return np.searchsorted(edges, times, side="right") % 2 == 1


def overwrite(segments: Sequence[Segment], correction: Segment) -> tuple[Segment, ...]:
    """Return the segments with `correction` in place of what it covers, joining neighbours of one kind."""
    start, end = max(correction.start, segments[0].start), min(correction.end, segments[-1].end)
    if end <= start:
        return tuple(segments)
    pieces = [
        *(Segment(s.start, min(s.end, start), s.kind) for s in segments if s.start < start),
        Segment(start, end, correction.kind),
        *(Segment(max(s.start, end), s.end, s.kind) for s in segments if s.end > end),
    ]
    joined = pieces[:1]
    for piece in pieces[1:]:
        if piece.kind is joined[-1].kind:
            joined[-1] = Segment(joined[-1].start, piece.end, piece.kind)
        else:
            joined.append(piece)
    return tuple(joined)


def clock(seconds: float) -> str:
    """Format seconds as people read a time, such as 3:07 or 1:02:45."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
