"""Stretches of time in a recording. All times are seconds from its start."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter
from typing import TypeVar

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
        if self.end <= other.start or other.end <= self.start:
            return 0.0
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True, slots=True)
class Segment(Span):
    """A span in which one kind of sound is heard."""

    kind: SegmentKind


S = TypeVar("S", bound=Span)
_START, _END = attrgetter("start"), attrgetter("end")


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


def reached_by(span: Span, spans: Sequence[Span]) -> slice:
    """Return the slice of `spans` that overlaps a span. They must be in order and not overlap each other."""
    return slice(bisect_right(spans, span.start, key=_END), bisect_left(spans, span.end, key=_START))


def overlay(base: Iterable[S], covers: Iterable[S]) -> list[S]:
    """Lay spans over others one after another, and return what is to be seen, in order.

    `base` must be in order and not overlap. A span that is partly covered is cut, and keeps its other fields.
    """
    sources = list(base)
    starts, ends = [span.start for span in sources], [span.end for span in sources]
    for cover in covers:
        first, last = bisect_right(ends, cover.start), bisect_left(starts, cover.end)
        pieces = [(cover.start, cover.end, cover)]
        if first < last and starts[first] < cover.start:
            pieces.insert(0, (starts[first], cover.start, sources[first]))
        if first < last and ends[last - 1] > cover.end:
            pieces.append((cover.end, ends[last - 1], sources[last - 1]))
        starts[first:last], ends[first:last], sources[first:last] = zip(*pieces)
    return [
        span if span.start == start and span.end == end else replace(span, start=start, end=end)
        for start, end, span in zip(starts, ends, sources)
    ]


def touching(span: Span, spans: Iterable[S]) -> list[S]:
    """Return those of some spans, in any order, that have any time in common with a span."""
    start, end = span.start, span.end
    return [other for other in spans if other.start < end and other.end > start]


def outside(span: Span, holes: Iterable[Span]) -> list[Span]:
    """Return the pieces of a span that lie in none of the holes, in order."""
    pieces, start = [], span.start
    for hole in [*sorted(holes, key=_START), Span(span.end, span.end)]:
        if start < min(hole.start, span.end):
            pieces.append(Span(start, min(hole.start, span.end)))
        start = max(start, hole.end)
    return pieces


def overwrite(segments: Sequence[Segment], *corrections: Segment) -> tuple[Segment, ...]:
    """Return the segments with each correction in place of what it covers, joining neighbours of one kind."""
    first, last = segments[0].start, segments[-1].end
    within = (Segment(max(new.start, first), min(new.end, last), new.kind) for new in corrections)
    joined: list[Segment] = []
    for piece in overlay(segments, (new for new in within if new.start < new.end)):
        if joined and piece.kind is joined[-1].kind:
            joined[-1] = Segment(joined[-1].start, piece.end, piece.kind)
        else:
            joined.append(piece)
    return tuple(joined)


def clock(seconds: float) -> str:
    """Format seconds as people read a time, such as 3:07 or 1:02:45."""
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
