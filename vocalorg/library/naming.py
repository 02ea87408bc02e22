"""Saying who sings in a passage, and who does not."""

from collections.abc import Callable, Iterable

from vocalorg.library.attribution import mostly_inside, one_voice
from vocalorg.library.history import Edit
from vocalorg.library.records import Decision, Kind, Part, Passage, Singer, State


def covered_parts(edit: Edit, passage: Passage) -> list[Part]:
    return [part for part in edit.recording(passage.recording).parts if mostly_inside(part, passage)]


def distinct(passages: Iterable[Passage]) -> list[Passage]:
    return list({(p.recording, p.start, p.end): p for p in passages}.values())


def withdraw(edit: Edit, passages: Iterable[Passage], chosen: Callable[[Decision], bool]) -> int:
    """Take the chosen decisions off these passages. One that reaches further keeps its other parts.

    Returns how many recordings changed.
    """
    changed = set()
    by_recording: dict[int, list[Passage]] = {}
    for passage in passages:
        by_recording.setdefault(passage.recording, []).append(passage)
    for key, spans in by_recording.items():
        recording = edit.recording(key)
        for decision in recording.decisions:
            if decision.kind is not Kind.SINGER or not chosen(decision):
                continue
            applied = [part for part in recording.parts if decision in part.names + part.rejections]
            kept = [part for part in applied if not any(mostly_inside(part, span) for span in spans)]
            # One that applies to no part goes only if the passage is all that it speaks of.
            within = any(decision.overlap(span) >= 0.9 * decision.length for span in spans)
            if (len(kept) < len(applied) or (within and not applied)) and edit.withdraw(decision):
                changed.add(key)
                for part in kept:
                    edit.repeat(decision, part)
    return len(changed)


def name(
    edit: Edit,
    passages: Iterable[Passage],
    singer: Singer,
    state: State = State.CONFIRMED,
    *,
    also: bool = False,
) -> int:
    """Give passages a singer, in place of the names they had unless `also`. Returns how many changed."""
    exact, loose = [], []
    for passage in distinct(passages):
        parts = covered_parts(edit, passage)
        unplaced = [
            decision
            for decision in edit.recording(passage.recording).unplaced
            if (decision.start, decision.end) == (passage.start, passage.end)
        ]
        if not one_voice(parts):
            # It means "sings somewhere here", which contradicts no other name.
            if not any(decision.singer == singer.id for decision in unplaced):
                loose.append(passage)
        elif not all(
            any(d.singer == singer.id and d.state is state for d in names) and (also or len(names) == 1)
            for names in [part.names for part in parts] or [tuple(unplaced)]
        ):
            exact.append(passage)
    withdraw(edit, exact, lambda d: d.singer == singer.id or (d.is_name and not also))
    for passage in exact + loose:
        edit.decide(passage, Kind.SINGER, state, singer.id)
    return len(exact) + len(loose)


def reject(edit: Edit, passages: Iterable[Passage], singer: Singer) -> int:
    """Say that a singer is not in these passages. Returns how many changed."""
    fresh = []
    for passage in distinct(passages):
        parts = covered_parts(edit, passage)
        if not parts or not all(any(d.singer == singer.id for d in part.rejections) for part in parts):
            fresh.append(passage)
    withdraw(edit, fresh, lambda decision: decision.singer == singer.id)
    for passage in fresh:
        edit.decide(passage, Kind.SINGER, State.REJECTED, singer.id)
    return len(fresh)
