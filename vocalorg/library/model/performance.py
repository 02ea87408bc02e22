"""A performance: recordings that are copies of each other, and how times in one map to another."""

from collections.abc import Mapping
from dataclasses import dataclass

from vocalorg.library.model.records import Passage
from vocalorg.timeline import Span

AT_THE_END = 0.05
"""Seconds from an end of a recording within which a span counts as reaching that end."""


@dataclass(frozen=True, slots=True)
class Performance:
    """Two or more recordings that hold the same sound, apart from format, level and silence at the ends.

    It includes recordings that are hidden or were overwritten, since their decisions still count.
    """

    spans: Mapping[int, Span]
    """By recording id, where each copy lies on a timeline that they share."""

    def delay(self, first: int, second: int) -> float:
        """Seconds by which a moment of the recording `first` comes later in the recording `second`."""
        return self.spans[first].start - self.spans[second].start

    def same_passage(self, passage: Passage, recording: int, *, to_the_ends: bool = True) -> Passage | None:
        """Where a passage of one copy lies in another, or None if it lies in silence that the other lacks.

        With `to_the_ends`, a passage that reaches an end of its own recording reaches that end of the other
        too, so that a name for a whole song covers a copy that has more silence around it.
        """
        if recording == passage.recording:
            return passage
        delay, duration = self.delay(passage.recording, recording), self.spans[recording].length
        start, end = max(passage.start + delay, 0.0), min(passage.end + delay, duration)
        if start >= end:
            return None
        if to_the_ends and passage.start <= AT_THE_END:
            start = 0.0
        if to_the_ends and passage.end >= self.spans[passage.recording].length - AT_THE_END:
            end = duration
        return Passage(round(start, 3), round(end, 3), recording, programme=passage.programme)
