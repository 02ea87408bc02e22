"""Saying who sings in a passage, and who does not."""

from collections.abc import Callable, Iterable

from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.attribution import mostly_inside, one_voice
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.model.records import Decision, Kind, Part, Passage, Recording, Singer, State, Status

NEARLY_ALL = 0.9
"""The share of a span that counts as all of it, since a part leaves out the silence around a song."""


def covered_parts(edit: Edit, passage: Passage) -> list[Part]:
    """The parts that lie mostly inside a passage."""
    return [part for part in edit.recording(passage.recording).parts if mostly_inside(part, passage)]


def is_within(decision: Decision, span: Passage) -> bool:
    """Whether the span is all that the decision speaks of."""
    is_on_it = span.programme in (0, decision.programme)
    return is_on_it and decision.overlap(span) >= NEARLY_ALL * decision.length


def _require_known_voices(recording: Recording, passage: Passage) -> None:
    """Until it is analysed, nothing says whether a wider name replaces those of its parts or joins them."""
    if recording.status is Status.PENDING and any(
        name.overlap(passage) and name.length < NEARLY_ALL * passage.length for name in recording.unplaced
    ):
        raise VocalorgError(
            f"{recording.path} has names on some of its parts, and is waiting to be analysed again. "
            "Connect its disk, let the analysis finish, and try again."
        )


def distinct(edit: Edit, passages: Iterable[Passage]) -> list[Passage]:
    """The passages in their order, without repeats, and each on the programme that it must mean."""
    placed = (edit.recording(passage.recording).placed(passage) for passage in passages)
    return list({(p.recording, p.start, p.end, p.programme): p for p in placed}.values())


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
        if performance := edit.snapshot.performances.get(key):
            # A decision must not be kept for a part from which this call removes it on another copy.
            everywhere = [span for copy in performance.spans for span in by_recording.get(copy, ())]
            spans = [span for other in everywhere if (span := performance.same_passage(other, key))]
        applied_to: dict[int, list[Part]] = {}
        for part in recording.parts:
            for decision in part.names + part.rejections:
                applied_to.setdefault(decision.id, []).append(part)
        for decision in recording.decisions:
            if decision.kind is not Kind.SINGER or not chosen(decision):
                continue
            applied = applied_to.get(decision.id, [])
            kept = [part for part in applied if not any(mostly_inside(part, span) for span in spans)]
            # One that applies to no part goes only if the passage is all that it speaks of.
            within = any(is_within(decision, span) for span in spans)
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
    exact, loose, denied = [], [], []
    for passage in distinct(edit, passages):
        _require_known_voices(edit.recording(passage.recording), passage)
        parts = covered_parts(edit, passage)
        unplaced = [
            decision
            for decision in edit.recording(passage.recording).unplaced
            if (decision.start, decision.end, decision.programme)
            == (passage.start, passage.end, passage.programme)
        ]
        is_on_both = passage.programme not in edit.recording(passage.recording).programmes
        if is_on_both or not one_voice(parts):
            # It means "sings somewhere here", which contradicts no other name.
            if parts and all(_rejected(part, singer) for part in parts):
                denied.append(passage)
            elif not any(decision.singer == singer.id for decision in unplaced):
                loose.append(passage)
        elif not all(
            any(d.singer == singer.id and d.state is state for d in names) and (also or len(names) == 1)
            for names in [part.names for part in parts] or [tuple(unplaced)]
        ) or _only_inherited(edit.recording(passage.recording), parts, singer):
            exact.append(passage)
    withdraw(edit, exact, lambda d: d.singer == singer.id or (d.is_name and not also))
    withdraw(edit, denied, lambda d: d.singer == singer.id)  # "in none of these" gives way to "in one"
    changed = exact + loose + denied
    for passage in changed:
        edit.decide(passage, Kind.SINGER, state, singer.id)
    return len(changed)


def _only_inherited(recording: Recording, parts: Iterable[Part], singer: Singer) -> bool:
    """Whether any of the parts has this singer only from a copy, and would lose the name if set apart."""
    own = [
        decision
        for decision in (*recording.decisions, *recording.overruled)
        if decision.made_on == recording.id and decision.singer == singer.id and decision.is_name
    ]
    return any(
        name.singer == singer.id and name.made_on != recording.id and not any(part.overlap(d) for d in own)
        for part in parts
        for name in part.names
    )


def _rejected(part: Part, singer: Singer) -> bool:
    return any(decision.singer == singer.id for decision in part.rejections)


def reject(edit: Edit, passages: Iterable[Passage], singer: Singer) -> int:
    """Say that a singer is not in these passages. Returns how many changed."""
    fresh = []
    for passage in distinct(edit, passages):
        parts = covered_parts(edit, passage)
        unplaced = edit.recording(passage.recording).unplaced
        somewhere = any(name.singer == singer.id and is_within(name, passage) for name in unplaced)
        if somewhere or not parts or not all(_rejected(part, singer) for part in parts):
            fresh.append(passage)
    withdraw(edit, fresh, lambda decision: decision.singer == singer.id)
    for passage in fresh:
        edit.decide(passage, Kind.SINGER, State.REJECTED, singer.id)
    return len(fresh)
