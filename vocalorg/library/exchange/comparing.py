"""Whether a claim about a recording is news, is known, or goes against what people have decided."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from vocalorg.library.analysis.attribution import mostly_inside, one_voice
from vocalorg.library.exchange.claims import Claim, SingerRef
from vocalorg.library.exchange.text import SLACK, same_span
from vocalorg.library.model.records import Decision, Kind, Part, Passage, Recording
from vocalorg.timeline import Span

SLIVER = 1.0
"""Seconds. Less than this of a replaced name is the difference between two boundaries, not a passage."""

SingerKey = int | SingerRef | None
"""A singer's id, or the billing of one who is still to be made."""


@dataclass(frozen=True, slots=True)
class Step:
    claim: Claim
    singer: SingerKey
    decide: bool
    """False if the library has the decision already."""
    pin: bool
    rivals: tuple[Decision, ...]


def compare(recording: Recording, claims: Sequence[tuple[Claim, SingerKey]], *, verbatim: bool) -> list[Step]:
    """A step for each claim about one recording."""
    held = recording.decisions if verbatim else ()
    unmatched = Counter[object]((d.kind, d.start, d.end, d.value, d.singer) for d in held)
    steps, seen = [], set()
    for claim, singer in claims:
        exact = claim.kind, claim.start, claim.end, claim.value, singer
        gist = claim.kind, claim.start, claim.end, claim.is_name if singer else claim.value, singer
        if unmatched[exact] or (gist in seen and not verbatim):
            unmatched[exact] -= verbatim
            steps.append(Step(claim, singer, False, False, ()))
            continue
        seen.add(gist)
        decide = not _known(recording, claim, singer)
        pin = claim.pin and not _pinned(recording, claim)
        rivals = [*_contradicted(recording, claim, singer)]
        if not decide:
            # A duet is no conflict, but a wider decision that agrees may have been overruled just here.
            loosely = not _said_exactly(recording, claim, singer)
            rivals = [d for d in rivals if loosely and d.singer == singer and mostly_inside(claim, d)]
        rivals += _overlapping(recording, claim, Kind.PART) if pin else ()
        # What the file also says is no rival: two names on a part are a duet.
        unsaid = [d for d in rivals if not any(_says(c, key, d) and _meet(c, claim) for c, key in claims)]
        steps.append(Step(claim, singer, decide, pin, tuple(unsaid)))
    return steps


def _covered(recording: Recording, span: Span) -> list[Part]:
    return [part for part in recording.parts if mostly_inside(part, span)]


def _somewhere(recording: Recording, said: Claim | Decision) -> bool:
    """Whether it is a name on several voices, which says only that the singer is among them."""
    pinned = isinstance(said, Claim) and said.pin
    return said.is_name and not pinned and not one_voice(_covered(recording, said))


def _said_exactly(recording: Recording, claim: Claim, singer: SingerKey) -> bool:
    return any(
        d.kind is claim.kind and same_span(d, claim) and _says(claim, singer, d) for d in recording.decisions
    )


def _pinned(recording: Recording, span: Span) -> bool:
    return any(d.kind is Kind.PART and same_span(d, span) for d in recording.decisions)


def _meet(first: Claim | Decision, second: Claim) -> bool:
    if first.kind is Kind.SINGER:
        return mostly_inside(first, second) or mostly_inside(second, first)
    return first.overlap(second) > SLACK


def _says(claim: Claim, singer: SingerKey, decision: Decision) -> bool:
    if decision.kind is Kind.PART:
        return (claim.pin or claim.kind is Kind.PART) and same_span(claim, decision)
    if decision.kind is Kind.SINGER:
        return singer == decision.singer and claim.is_name == decision.is_name
    return (claim.kind, claim.value) == (decision.kind, decision.value)


def _known(recording: Recording, claim: Claim, singer: SingerKey) -> bool:
    if claim.kind is Kind.SEGMENT:  # the latest has the last word, so an earlier like it settles nothing
        return False
    alike = [d for d in recording.decisions if d.kind is claim.kind and _says(claim, singer, d)]
    if claim.kind is not Kind.SINGER or not alike:
        return bool(alike)
    if (exact := _said_exactly(recording, claim, singer)) or claim.pin:
        return exact
    if _somewhere(recording, claim):
        return any(mostly_inside(d, claim) for d in alike)
    placed = [d for d in alike if not _somewhere(recording, d)]
    spans: Sequence[Span] = _covered(recording, claim) or [claim]
    return all(any(mostly_inside(span, d) for d in placed) for span in spans)


def _overlapping(recording: Recording, claim: Claim, kind: Kind) -> list[Decision]:
    return [d for d in recording.decisions if d.kind is kind and _meet(d, claim)]


def _contradicted(recording: Recording, claim: Claim, singer: SingerKey) -> Iterator[Decision]:
    if claim.kind is Kind.NOT_A_COPY:
        return
    for decision in _overlapping(recording, claim, claim.kind):
        if claim.kind is not Kind.SINGER:
            if not _says(claim, singer, decision):
                yield decision
        elif decision.singer == singer:
            name, refusal = (claim, decision) if claim.is_name else (decision, claim)
            denied = not _somewhere(recording, name) or mostly_inside(name, refusal)
            if claim.is_name != decision.is_name and denied:
                yield decision
        elif all(said.is_name and not _somewhere(recording, said) for said in (claim, decision)):
            yield decision


def remainder(recording: Recording, decision: Decision, winners: Iterable[Claim]) -> list[Passage]:
    """What is left of a decision where the claims that replace it do not reach."""
    holes: list[Span] = []
    for claim in winners:
        holes += [claim, *(_covered(recording, claim) if claim.kind is Kind.SINGER and not claim.pin else ())]
    rest, start = [], decision.start
    for hole in [*sorted(holes, key=lambda hole: hole.start), Span(decision.end, decision.end)]:
        if min(hole.start, decision.end) - start > SLACK:
            rest.append(Passage(start, min(hole.start, decision.end), decision.recording))
        start = max(start, hole.end)
    if decision.kind is not Kind.SINGER:
        return [] if decision.kind is Kind.IDENTIFIER else rest
    sung = recording.parts or (recording.whole,)
    return [passage for passage in rest if any(part.overlap(passage) > SLIVER for part in sung)]
