"""Laying two ledgers' decisions side by side, on timelines that the copies of a performance share."""

from dataclasses import dataclass

from vocalorg.library.analysis.attribution import SHARED_KINDS, mostly_inside, one_voice
from vocalorg.library.decisions.merging.state import Merge
from vocalorg.library.model.ledger import NAME, REJECTION, Statement, Withdrawal
from vocalorg.library.model.records import Kind, Part, Passage
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.library.storage.performances import Link, join_links
from vocalorg.timeline import Span

TOUCHING = 0.05
"""Seconds by which two times may differ and be the same, since the delay between copies is rounded."""


@dataclass(frozen=True, slots=True)
class Placed(Passage):
    """A decision at its place on a timeline, whose number is `recording`."""

    uid: str
    said: Statement


class Timelines:
    """The timelines of a merge: one for each recording, and one for each performance on either side."""

    def __init__(self, merge: Merge, snapshot: Snapshot) -> None:
        self._result, self._snapshot = merge.result, snapshot
        self._numbers = numbers = {key: n for n, key in enumerate(merge.result.recordings, 1)}
        denied = {
            frozenset((numbers[said.recording], numbers[said.value]))
            for ledger in (merge.ours, merge.theirs)
            for said in ledger.decisions.values()
            if isinstance(said, Statement) and said.kind is Kind.NOT_A_COPY and said.value in numbers
        }
        links = [Link(numbers[first], numbers[second], delay) for first, second, delay in merge.result.copies]
        durations = {numbers[key]: entry.duration for key, entry in merge.result.recordings.items()}
        self._performances = join_links(links, denied, durations)
        self._parts: dict[str, SpanIndex[Part]] = {}
        self._pins = {
            (said.recording, said.start, said.end)
            for said in merge.theirs.decisions.values()
            if isinstance(said, Statement) and said.kind is Kind.PART
        }

    def in_force(self, said: Statement | Withdrawal | None) -> Statement | None:
        """Return a decision if it counts, and None if it is withdrawn or was overruled on a copy."""
        if not isinstance(said, Statement):
            return None
        performance = said.overruled_on and self._performances.get(self._numbers[said.recording])
        return None if performance and self._numbers[said.overruled_on or ""] in performance.spans else said

    def origin(self, said: Statement | Withdrawal) -> tuple[int, float]:
        """Return the number of a decision's timeline, and the time at which its recording starts on it."""
        number = self._numbers[said.recording]
        performance = self._performances.get(number)
        if performance and said.question in (NAME, REJECTION, *SHARED_KINDS):
            return -min(performance.spans), performance.spans[number].start
        return number, 0.0

    def passage(self, said: Statement | Withdrawal) -> Passage:
        number, start = self.origin(said)
        return Passage(said.start + start, said.end + start, number, programme=said.programme)

    def placed(self, uid: str, said: Statement) -> Placed:
        number, start = self.origin(said)
        return Placed(said.start + start, said.end + start, number, uid, said, programme=said.programme)

    def _covered(self, said: Statement) -> list[Part]:
        if said.recording not in self._parts:
            recording = self._snapshot.recordings_by_hash.get(said.recording)
            self._parts[said.recording] = SpanIndex(recording.parts if recording else ())
        passage = Passage(said.start, said.end, 0, programme=said.programme)
        return [
            part for part in self._parts[said.recording].overlapping(said) if mostly_inside(part, passage)
        ]

    def parts(self, placed: Placed) -> list[Passage]:
        """Return where this library's parts that a decision covers lie on its timeline."""
        number, start = self.origin(placed.said)
        return [
            Passage(part.start + start, part.end + start, number, programme=part.programme)
            for part in self._covered(placed.said)
        ]

    def means_somewhere(self, placed: Placed) -> bool:
        """Whether a name covers several voices, and so says only that the singer is among them."""
        said = placed.said
        return (said.recording, said.start, said.end) not in self._pins and not one_voice(self._covered(said))

    def answer(self, said: Statement) -> str:
        """Return the answer that a decision gives to its question: a singer's present uid, or its value."""
        return self._result.lineage(said.singer)[-1] if said.singer else said.value

    def contradict(self, one: Placed, other: Placed) -> bool:
        """Whether two decisions on one timeline cannot both be meant."""
        first, second = one.said, other.said
        if first.kind is not second.kind or first.kind is Kind.NOT_A_COPY or not meet(one, other):
            return False
        is_same_answer = self.answer(first) == self.answer(second)
        if first.kind is not Kind.SINGER:
            return not is_same_answer or (first.kind is Kind.PART and not coincide(one, other))
        if first.question == second.question:
            is_exact = first.question == NAME and not any(map(self.means_somewhere, (one, other)))
            return is_exact and not is_same_answer
        name, rejection = (one, other) if first.question == NAME else (other, one)
        return is_same_answer and (not self.means_somewhere(name) or mostly_inside(name, rejection))

    def says_as_much(self, one: Placed, other: Placed) -> bool:
        """Whether the first decision says all that the other says, whatever the state of a name."""
        first, second = one.said, other.said
        # Marks of singing overlay each other, so an equal one may lie at another depth.
        if first.kind is Kind.SEGMENT or first.question != second.question:
            return False
        if self.answer(first) != self.answer(second) or first.programme != second.programme:
            return False
        if coincide(one, other):
            return True
        if first.kind is not Kind.SINGER or (first.question == NAME and self.means_somewhere(one)):
            return False
        parts = self.parts(other)
        return all(mostly_inside(part, one) for part in parts) if parts else contains(one, other)


def meet(one: Placed, other: Passage) -> bool:
    """Whether a decision and a passage overlap enough to be about the same thing."""
    if one.said.kind is Kind.SINGER:
        return mostly_inside(one, other) or mostly_inside(other, one)
    return one.overlap(other) > TOUCHING


def contains(outer: Span, inner: Span) -> bool:
    return outer.start - TOUCHING <= inner.start and inner.end <= outer.end + TOUCHING


def coincide(one: Span, other: Span) -> bool:
    return contains(one, other) and contains(other, one)
