"""Putting items of a log in the place of others, so that what was said of each stays with it."""

from collections.abc import Sequence
from dataclasses import replace

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.model.log import SHORTEST_ITEM, Item, ItemKind
from vocalorg.library.model.records import Decision, Kind, Passage
from vocalorg.timeline import Span, clock, outside, touching


def pin(edit: Edit, passage: Passage, value: str = "") -> None:
    """Make a passage one item, of the kind that `value` stands for, and cut back earlier pins."""
    unpin(edit, passage)
    edit.decide(passage, Kind.PART, value)


def rearrange(edit: Edit, log: Sequence[Item], *, old: Sequence[Item], new: Sequence[Item]) -> None:
    """Pin the `new` items in place of the `old` ones, and cut back the neighbours that they overlap.

    Each new item gets the texts and names that it lists, and the rejections of the part that it lists.
    """
    old, new, taken = list(old), list(new), list(new)
    for item in log:
        if any(map(item.overlap, taken)) and item.decided and item not in old:
            old.append(item)
            new += _what_is_left(item, taken)
    for item in old:
        if not any(_same_span(item, other) for other in new):
            unpin(edit, item)
    for item in new:
        if not (item.pin and _same_span(item.pin, item) and item.pin.value == item.kind.pin_value):
            pin(edit, item, item.kind.pin_value)
    _restate(edit, old, new)


def _what_is_left(item: Item, taken: Sequence[Span]) -> list[Item]:
    """Return the pieces of an item that lie outside some spans. The longest keeps the title and note."""
    rests = [rest for rest in outside(item, taken) if rest.length >= SHORTEST_ITEM]
    if not rests:
        raise VocalorgError(
            f"That would leave nothing of the item at {clock(item.start)}–{clock(item.end)}. "
            "Join the two, or remove that item first."
        )
    longest = max(rests, key=lambda rest: rest.length)
    return [
        replace(item, start=rest.start, end=rest.end, texts=item.texts if rest is longest else ())
        for rest in rests
    ]


def unpin(edit: Edit, passage: Passage, *, only: ItemKind | None = None) -> None:
    """Cut a passage out of the pins that overlap it, or `only` out of those of one kind."""
    near = touching(passage, edit.decisions_now(passage.recording))
    for decision in [d for d in near if d.kind is Kind.PART and d.overlap(passage)]:
        if only is None or decision.value == only.pin_value:
            edit.withdraw(decision)
            for rest in outside(decision, [passage]):
                if rest.length >= SHORTEST_ITEM:
                    edit.repeat(decision, decision.between(rest.start, rest.end))


def _restate(edit: Edit, old: Sequence[Item], new: Sequence[Item]) -> None:
    """Give what was said of the old items the spans of the new. What has the right span already is left."""
    wanted = [(decision, item) for item in new for decision in _said_of(item)]
    in_place = {decision for decision, item in wanted if _same_span(decision, item)}
    old_parts = {item.part.id for item in old if item.part}
    for decision in dict.fromkeys(decision for item in old for decision in _all_said_of(item)):
        if decision not in in_place:
            edit.withdraw(decision)
            # A name for several parts with one voice stays on the others.
            for part in touching(decision, edit.recording(decision.recording).parts):
                if part.id not in old_parts and decision in part.names + part.rejections:
                    edit.repeat(decision, part)
    for decision, item in wanted:
        if not _same_span(decision, item):
            edit.repeat(decision, item)


def _all_said_of(item: Item) -> tuple[Decision, ...]:
    return *item.texts, *item.names, *(item.part.rejections if item.part else ())


def _said_of(item: Item) -> list[Decision]:
    """Return an item's texts, names and rejections, each once. A name outweighs a rejection of its singer."""
    once: dict[object, Decision] = {}
    for decision in _all_said_of(item):
        once.setdefault(decision.singer or (decision.kind, decision.value), decision)
    return list(once.values())


def _same_span(first: Span, second: Span) -> bool:
    return (first.start, first.end) == (second.start, second.end)
