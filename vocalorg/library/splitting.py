"""Where a recording's parts begin and end."""

from collections.abc import Sequence
from dataclasses import dataclass

from vocalorg.arrays import Arrays
from vocalorg.methods.protocol import Method
from vocalorg.timeline import Segment, SegmentKind, Span, spans_of


@dataclass(frozen=True, slots=True)
class Turn(Span):
    number: int
    """The same for turns that are known to have the same voice."""
    sample: float
    """Where a few seconds of clear singing start."""


def turns_of(
    segments: Sequence[Segment], method: Method, evidence: Arrays, *, pinned: Sequence[Span]
) -> list[Turn]:
    """The recording's turns, in order. A span that a person pinned is one turn with a number of its own."""
    edges = sorted({0.0, segments[-1].end, *(edge for span in pinned for edge in (span.start, span.end))})
    turns = []
    for number, span in enumerate(map(Span, edges, edges[1:])):
        if sung := spans_of(segments, SegmentKind.VOCAL, span):
            turns.append(Turn(span.start, span.end, number, max(sung, key=lambda s: s.length).start))
    return turns
