"""An index that finds the spans which overlap a given one, without looking at all the others."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from vocalorg.timeline import Span

S = TypeVar("S", bound=Span)


class SpanIndex(Generic[S]):
    """A fixed collection of spans, such as one recording's parts or decisions, to search by time.

    Spans are grouped by length in powers of two, so that one span as long as the whole recording does not
    slow down the search among many short ones.
    """

    def __init__(self, spans: Iterable[S]) -> None:
        self._spans = list(spans)
        groups: dict[float, list[tuple[float, int]]] = defaultdict(list)
        for place, span in enumerate(self._spans):
            longest = 2.0 ** math.frexp(max(span.length, 1.0))[1]
            groups[longest].append((span.start, place))
        self._groups = {longest: sorted(starts) for longest, starts in groups.items()}

    def overlapping(self, span: Span, *, margin: float = 0.0) -> list[S]:
        """Return the spans that overlap this one or lie within `margin` seconds of it, in the order given."""
        start, end = span.start - margin, span.end + margin
        places = []
        for longest, starts in self._groups.items():
            first, last = bisect_left(starts, (start - longest, 0)), bisect_right(starts, (end, math.inf))
            places += [place for _, place in starts[first:last] if self._spans[place].end >= start]
        return [self._spans[place] for place in sorted(places)]
