"""Stretches of time in a recording. All times are seconds from its start."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray


class SegmentKind(StrEnum):
    NON_VOCAL = "non-vocal"
    VOCAL = "vocal"
    SPEECH = "speech"


KINDS = tuple(SegmentKind)
"""The kinds by their number in arrays."""


@dataclass(frozen=True, slots=True)
class Span:
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        """Seconds that the two have in common."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True, slots=True)
class Segment(Span):
    kind: SegmentKind


def segments_from_frames(kinds: IntArray, *, hop: float, duration: float) -> tuple[Segment, ...]:
    """Join frames, each an index into `KINDS`, into segments that cover 0 to `duration`."""
    kinds = kinds[: int(np.ceil(duration / hop - 1e-6))]
    if not len(kinds):
        return (Segment(0.0, duration, SegmentKind.NON_VOCAL),)
    firsts = np.r_[0, np.flatnonzero(np.diff(kinds)) + 1]
    edges = [*np.round(firsts * hop, 3).tolist(), duration]
    return tuple(Segment(edges[n], edges[n + 1], KINDS[kinds[first]]) for n, first in enumerate(firsts))


def spans_of(segments: Iterable[Segment], kind: SegmentKind, within: Span | None = None) -> list[Span]:
    """The stretches of one kind, cut to `within`."""
    within = within or Span(0.0, np.inf)
    return [
        Span(max(segment.start, within.start), min(segment.end, within.end))
        for segment in segments
        if segment.kind is kind and segment.end > within.start and segment.start < within.end
    ]


def total_length(spans: Iterable[Span]) -> float:
    return sum(span.length for span in spans)


def inside(times: FloatArray, spans: Sequence[Span]) -> BoolArray:
    """Which times lie in one of the spans, which are in order and do not overlap."""
    edges = [edge for span in spans for edge in (span.start, span.end)]
    return np.searchsorted(edges, times, side="right") % 2 == 1


def overwrite(segments: Sequence[Segment], correction: Segment) -> tuple[Segment, ...]:
    """Lay a correction over segments, joining neighbours of one kind."""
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
    """A time as people read it: 3:07 or 1:02:45."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
