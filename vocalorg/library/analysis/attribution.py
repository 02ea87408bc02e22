"""Which parts a decision applies to. Decisions hold spans, so they outlive any set of parts."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from vocalorg.library.analysis.part_models import PartModels
from vocalorg.library.model.performance import Performance
from vocalorg.library.model.records import Decision, Kind, Part
from vocalorg.timeline import Span

SHARED_KINDS = (
    Kind.SINGER,
    Kind.SEGMENT,
    Kind.PART,
    Kind.TITLE,
    Kind.NOTE,
    Kind.SKIP,
    Kind.CHANNELS,
    Kind.SPEED,
)
"""The kinds of decision that are about the sound, and so hold for every copy. The others are about a file."""
ADJOINING = 1.0
"""Seconds between two passages with the same name under which they count as one passage."""


class Attribution(NamedTuple):
    """The result of laying decisions over a recording's parts."""

    parts: tuple[Part, ...]
    """The parts, each with its names and rejections."""
    unplaced: tuple[Decision, ...] = ()
    """The names that fit no part."""
    superseded: tuple[Decision, ...] = ()
    """The decisions that gave way, on at least one part, to a newer one that was made on another copy."""


def mostly_inside(inner: Span, outer: Span) -> bool:
    """Whether more than half of `inner` lies within `outer`."""
    return inner.overlap(outer) > inner.length / 2


def one_voice(parts: Sequence[Part]) -> bool:
    """Whether these parts of one recording all have the same voice."""
    return len({part.voice_number for part in parts}) <= 1


def inherit(recording: int, performance: Performance, stored: Iterable[Decision]) -> list[Decision]:
    """Move the decisions that were made on any copy to one recording's own times, the oldest first."""
    found = []
    for decision in stored:
        if decision.recording == recording:
            found.append(decision)
        elif decision.kind in SHARED_KINDS:
            # Silence that only this copy has was not marked as sung.
            passage = performance.same_passage(
                decision, recording, to_the_ends=decision.kind is not Kind.SEGMENT
            )
            if passage:
                found.append(replace(decision, start=passage.start, end=passage.end, recording=recording))
    return sorted(found, key=lambda decision: (decision.sequence, decision.id))


def attribute(recording: int, models: PartModels, decisions: Sequence[Decision]) -> Attribution:
    """Make a recording's parts from their models, and give each its names and rejections."""
    parts = [
        Part(
            part.start,
            part.end,
            recording,
            part.sung,
            part.sample,
            part.voice_number,
            voice,
            programme=part.programme,
        )
        for part, voice in zip(models.parts, models.voices)
    ]
    said = [decision for decision in decisions if decision.kind is Kind.SINGER]
    if not said:
        return Attribution(tuple(parts))
    if models.programmes == (0,) and not any(decision.programme for decision in said):
        return _attribute(parts, said)
    homes = [_programmes_meant(decision, parts, models.programmes) for decision in said]
    results = [
        _attribute(
            [part for part in parts if part.programme == programme],
            [decision for decision, meant in zip(said, homes) if programme in meant],
        )
        for programme in models.programmes
    ]
    named = tuple(part for result in results for part in result.parts)
    # A name that fits no one programme means "sings somewhere here", until a part there has that singer.
    homeless = [
        name
        for name, meant in zip(said, homes)
        if name.is_name
        and not meant
        and not any(
            name.singer == other.singer for part in filter(name.overlap, named) for other in part.names
        )
    ]
    return Attribution(
        named,
        (*(name for result in results for name in result.unplaced), *homeless),
        tuple(dict.fromkeys(decision for result in results for decision in result.superseded)),
    )


def _programmes_meant(decision: Decision, parts: Sequence[Part], programmes: Sequence[int]) -> Sequence[int]:
    """Return the programmes, of those that are heard now, to which a decision about a singer applies."""
    if decision.programme in programmes:
        return [decision.programme]
    if decision.programme:
        return []
    if not decision.is_name:
        return programmes
    # The name was given to both channels together, so it is placed only if just one of them sings there.
    singing = {part.programme for part in parts if part.overlap(decision)}
    return list(singing) if len(singing) == 1 and len(programmes) > 1 else []


def _attribute(parts: list[Part], said: Sequence[Decision]) -> Attribution:
    """Give the parts of one programme their names and rejections."""
    starts, ends = [part.start for part in parts], [part.end for part in parts]

    def overlapping(span: Span) -> range:
        return range(bisect_right(ends, span.start), bisect_left(starts, span.end))

    # Most decisions have the very span of a part. They take a short cut, since a long log has thousands.
    places = {span: n for n, span in enumerate(zip(starts, ends))}
    exact = [places.get((decision.start, decision.end)) for decision in said]
    hosts = [
        next((n for n in overlapping(d) if mostly_inside(d, parts[n])), None) if place is None else place
        for d, place in zip(said, exact)
    ]
    hosted: list[list[Decision]] = [[] for _ in parts]
    for decision, host in zip(said, hosts):
        if host is not None:
            hosted[host].append(decision)
    applying: list[list[Decision]] = [[] for _ in parts]
    unplaced: dict[Decision, int | None] = {}
    superseded: list[Decision] = []
    for decision, host, place in zip(said, hosts, exact):
        if place is not None and len(hosted[place]) == 1:
            applying[place].append(decision)
            continue
        reach = decision if host is None else _reach(decision, hosted[host])
        covered = [n for n in overlapping(reach) if mostly_inside(parts[n], reach)]
        if decision.is_name and not (
            covered
            and one_voice([parts[n] for n in covered])
            and not any(_disputed(decision, reach, hosted[n]) for n in covered)
        ):
            unplaced[decision] = None if covered else host
            continue
        for n in covered:
            applying[n].append(decision)
    for n, candidates in enumerate(applying):
        if candidates:
            verdicts, lost = _verdicts(candidates)
            superseded += lost
            names = tuple(decision for decision in verdicts if decision.is_name)
            rejections = tuple(decision for decision in verdicts if not decision.is_name)
            parts[n] = replace(parts[n], names=names, rejections=rejections)
    if not parts and len({name.made_on for name in unplaced}) > 1:
        # With no parts to go by, names for the same span on different copies compete as they would on a part.
        superseded += [d for d in unplaced if d in _verdicts(_same_span(d, unplaced))[1]]
    # A name for a short passage of a part adds nothing if that part has the singer anyway.
    stray = tuple(
        name
        for name, host in unplaced.items()
        if (parts or name not in superseded)
        and (host is None or all(other.singer != name.singer for other in parts[host].names))
    )
    return Attribution(tuple(parts), stray, tuple(dict.fromkeys(superseded)))


def _age(decision: Decision) -> tuple[str, int]:
    return decision.when, decision.id


def _verdicts(candidates: Sequence[Decision]) -> tuple[list[Decision], list[Decision]]:
    """Of the decisions on one part, return those that stand, and those that lose to another copy's.

    On one copy the narrowest decision about a singer has the last word, and among equals the newest. Between
    copies the newest has it, and the copy that was named last gives the part all its names.
    """
    if len(candidates) == 1:
        return list(candidates), []
    on_each_copy = {
        (d.made_on, d.singer): d for d in sorted(candidates, key=lambda d: (-round(d.length), d.id))
    }
    if len({made_on for made_on, _ in on_each_copy}) <= 1:
        return list(on_each_copy.values()), []
    by_age = sorted(on_each_copy.values(), key=_age)
    named_last = next((d.made_on for d in reversed(by_age) if d.is_name), None)
    standing = list({d.singer: d for d in by_age if not d.is_name or d.made_on == named_last}.values())
    return standing, [decision for decision in by_age if decision not in standing]


def _same_span(name: Decision, names: Iterable[Decision]) -> list[Decision]:
    return [other for other in names if mostly_inside(name, other) and mostly_inside(other, name)]


def _reach(decision: Decision, in_same_part: Sequence[Decision]) -> Span:
    """The decision's span, joined to adjoining passages of the same part of which the same was said.

    The two halves of a named song thus still name it when they become one part again.
    """
    if len(in_same_part) == 1:
        return decision
    alike = [d for d in in_same_part if (d.singer, d.is_name) == (decision.singer, decision.is_name)]
    start, end = decision.start, decision.end
    for other in sorted(alike, key=lambda other: other.start):
        end = max(end, other.end) if other.start <= end + ADJOINING else end
    for other in sorted(alike, key=lambda other: -other.end):
        start = min(start, other.start) if other.end >= start - ADJOINING else start
    return Span(start, end)


def _disputed(name: Decision, reach: Span, in_part: Sequence[Decision]) -> bool:
    """Whether a part has grown over a passage that was given to somebody else, or denied this singer."""
    return any(
        (other.singer != name.singer) == other.is_name and not mostly_inside(other, reach)
        for other in in_part
    )
