"""Deciding whether a claim about a recording is new, is known, or contradicts what people have decided."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from vocalorg.audio.transfer import Channels
from vocalorg.library.analysis.attribution import mostly_inside, one_voice
from vocalorg.library.exchange.importing.claims import Claim, SingerRef
from vocalorg.library.exchange.importing.times import SLACK, same_span
from vocalorg.library.model.log import TEXT_KINDS
from vocalorg.library.model.records import WHOLE_KINDS, Decision, Kind, Part, Passage, Recording, programme_of
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.timeline import Span, outside

SLIVER = 1.0
"""What is left of a replaced name is dropped if it covers no more than this many seconds of any part."""

SingerKey = int | SingerRef | None
"""A singer's id in the library, or the file's reference to a singer who has yet to be made."""


@dataclass(frozen=True, slots=True)
class Step:
    """What an import would have to do for one claim."""

    claim: Claim
    singer: SingerKey
    decide: bool = False
    """Whether to store the decision. It is False if the library has it already."""
    pin: bool = False
    """Whether to make the claim's span a part of its own."""
    rivals: tuple[Decision, ...] = ()
    """The library's decisions that contradict the claim."""


class Comparison:
    """Compares a file's claims about one recording with the decisions that the library holds for it."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._parts = SpanIndex(recording.parts)
        self._decisions = SpanIndex(recording.decisions)
        self._several_voices: dict[tuple[float, float, int], bool] = {}
        self._applied = {
            (d.id, part.programme) for part in recording.parts for d in part.names + part.rejections
        }

    def steps(self, claims: Sequence[tuple[Claim, SingerKey]]) -> list[Step]:
        """Return a step for each claim. A repeated claim counts once."""
        if self.recording.programmes != (0,):
            claims = [(self._placed(claim), singer) for claim, singer in claims]
        claims = [*self._channels_implied([claim for claim, _ in claims]), *claims]
        singers, claimed = dict(claims), SpanIndex(claim for claim, _ in claims)

        def file_agrees(decision: Decision, claim: Claim) -> bool:
            return any(
                _says(other, singers[other], decision) and _meet(other, claim)
                for other in claimed.overlapping(claim)
            )

        steps, seen = [], set()
        for claim, singer in claims:
            where = claim.kind, claim.start, claim.end, claim.programme
            gist = *where, claim.is_name if singer else claim.value, singer
            if gist in seen:
                steps.append(Step(claim, singer))
            else:
                seen.add(gist)
                decide = not self._known(claim, singer)
                pin = claim.pin and not any(same_span(d, claim) for d in self._near(claim, Kind.PART))
                rivals = self._rivals(claim, singer, decide=decide, pin=pin)
                # A decision that the file repeats is no rival: two names on a part are a duet.
                rivals = [rival for rival in rivals if not file_agrees(rival, claim)]
                steps.append(Step(claim, singer, decide, pin, tuple(rivals)))
        return steps

    def remainder(self, decision: Decision, winners: Iterable[Claim]) -> list[Passage]:
        """Return the passages of a replaced decision that the claims which replace it do not reach."""
        holes: list[Span] = []
        for claim in winners:
            holes.append(claim)
            if claim.kind is Kind.SINGER and not claim.pin:
                holes += self._covered(claim)
        rest = [decision.between(s.start, s.end) for s in outside(decision, holes) if s.length > SLACK]
        if decision.kind in TEXT_KINDS:
            return [passage for passage in rest if passage.length > decision.length / 2]
        if decision.kind is Kind.PART:
            return [passage for passage in rest if passage.length > SLIVER]
        if decision.kind is not Kind.SINGER:
            return [] if decision.kind in WHOLE_KINDS else rest
        if not self.recording.parts:
            return [passage for passage in rest if passage.length > SLIVER]
        return [
            passage
            for passage in rest
            if any(part.overlap(passage) > SLIVER for part in self._parts.overlapping(passage))
        ]

    def _channels_implied(self, claims: Sequence[Claim]) -> Iterator[tuple[Claim, None]]:
        """Claim that the channels are apart if the file speaks of one that would otherwise not be heard."""
        recording = self.recording
        unheard = [claim for claim in claims if claim.programme not in (0, *recording.programmes)]
        if unheard and recording.transfer.channels is None:
            line = unheard[0].line
            yield Claim.about(recording, recording.whole, Kind.CHANNELS, Channels.APART, line=line), None

    def _placed(self, claim: Claim) -> Claim:
        """Put a claim that names no programme on the only one that it can mean, if there is just one."""
        if claim.kind in WHOLE_KINDS:
            return claim
        return replace(claim, programme=self.recording.placed(claim.passage_in(self.recording.id)).programme)

    def _covered(self, span: Span) -> list[Part]:
        return [part for part in self._parts.overlapping(span) if mostly_inside(part, span)]

    def _near(self, span: Span, kind: Kind) -> list[Decision]:
        programme = programme_of(span)
        return [
            d
            for d in self._decisions.overlapping(span, margin=SLACK)
            if d.kind is kind and (d.programme == programme or (d.id, programme) in self._applied)
        ]

    def _means_somewhere(self, said: Claim | Decision) -> bool:
        """Return whether this is a name on several voices, which says only that the singer is among them."""
        if not said.is_name or (isinstance(said, Claim) and said.pin):
            return False
        if (key := (said.start, said.end, said.programme)) not in self._several_voices:
            self._several_voices[key] = not one_voice(self._covered(said))
        return self._several_voices[key]

    def _said_exactly(self, claim: Claim, singer: SingerKey) -> bool:
        return any(same_span(d, claim) and _says(claim, singer, d) for d in self._near(claim, claim.kind))

    def _known(self, claim: Claim, singer: SingerKey) -> bool:
        """Return whether the library already says what the claim says."""
        if claim.kind is Kind.SEGMENT:  # later marks overlay earlier ones, so an equal one may be hidden
            return False
        if claim.kind is not Kind.SINGER:
            return any(_says(claim, singer, d) for d in self._near(claim, claim.kind))
        if (exact := self._said_exactly(claim, singer)) or claim.pin:
            return exact

        def alike(span: Span) -> list[Decision]:
            return [d for d in self._near(span, Kind.SINGER) if _says(claim, singer, d)]

        if self._means_somewhere(claim):
            return any(mostly_inside(d, claim) for d in alike(claim))
        spans: Sequence[Span] = self._covered(claim) or [claim]
        return all(
            any(mostly_inside(span, d) and not self._means_somewhere(d) for d in alike(span))
            for span in spans
        )

    def _rivals(self, claim: Claim, singer: SingerKey, *, decide: bool, pin: bool) -> list[Decision]:
        rivals = list(self._contradicted(claim, singer))
        if not decide:
            # The library agrees, so another singer here is a duet. But if it agrees only through a wider
            # decision, a narrower one about the same singer may have overruled that just here.
            exact = self._said_exactly(claim, singer)
            rivals = [d for d in rivals if not exact and d.singer == singer and mostly_inside(claim, d)]
        if pin:
            rivals += [d for d in self._near(claim, Kind.PART) if _meet(d, claim)]
        return rivals

    def _contradicted(self, claim: Claim, singer: SingerKey) -> Iterator[Decision]:
        if claim.kind is Kind.NOT_A_COPY:
            return
        for decision in self._near(claim, claim.kind):
            if not _meet(decision, claim):
                continue
            if claim.kind is not Kind.SINGER:
                if not _says(claim, singer, decision):
                    yield decision
            elif decision.singer == singer:
                name, rejection = (claim, decision) if claim.is_name else (decision, claim)
                denied = not self._means_somewhere(name) or mostly_inside(name, rejection)
                if claim.is_name != decision.is_name and denied:
                    yield decision
            elif all(said.is_name and not self._means_somewhere(said) for said in (claim, decision)):
                yield decision


def _meet(first: Claim | Decision, second: Claim | Decision) -> bool:
    """Return whether two statements overlap enough to be about the same passage."""
    if first.kind is Kind.SINGER:
        return mostly_inside(first, second) or mostly_inside(second, first)
    return first.overlap(second) > SLACK


def _says(claim: Claim, singer: SingerKey, decision: Decision) -> bool:
    """Return whether a claim and a decision say the same thing. Only in the log does the span matter."""
    if decision.kind is Kind.PART:
        agrees = claim.value == decision.value if claim.kind is Kind.PART else claim.pin
        return agrees and same_span(claim, decision)
    if decision.kind in TEXT_KINDS and not (same_span if claim.pin else _meet)(claim, decision):
        return False
    if decision.kind is Kind.SINGER:
        return singer == decision.singer and claim.is_name == decision.is_name
    return (claim.kind, claim.value) == (decision.kind, decision.value)
