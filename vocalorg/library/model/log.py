"""A recording's log: its items in order, made of the machine's draft and of people's decisions.

A decision of `Kind.PART` fixes an item's span and kind, and is called its pin. Titles, notes and names hold
spans of their own, and belong to the item that lies there, so they outlive any set of parts.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from vocalorg.library.model.records import Decision, Kind, Part, Passage, Recording
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.timeline import Segment, SegmentKind, Span, overlay, spans_of, touching

SHORTEST_ITEM = 0.1
"""The least length, in seconds, that a person can give an item."""
SHORTEST_DRAFT = 2.0
"""Speech that lasts fewer seconds than this is not listed."""
BREATH = 3.0
"""Speech that stops for fewer seconds than this is listed as one item."""
TEXT_KINDS = (Kind.TITLE, Kind.NOTE)
NO_ITEM = "none"
"""The value of a pin that says that there is no item here, whatever the machine finds."""


class ItemKind(StrEnum):
    """What an item of a log is."""

    SONG = "song"
    SPEECH = "speech"
    OTHER = "other"

    @property
    def pin_value(self) -> str:
        """The value of the pin that makes an item of this kind. A song's is empty, as it was in format 1."""
        return "" if self is ItemKind.SONG else self.value


PINNED_KINDS = {kind.pin_value: kind for kind in ItemKind}
"""The kind of item that each value of a pin makes."""


@dataclass(frozen=True, slots=True)
class Item(Passage):
    """A row of a recording's log. The items of one programme never overlap."""

    kind: ItemKind
    part: Part | None = None
    """The part that a song is. It is None for other kinds, and if the machine hears too little singing."""
    pin: Decision | None = None
    """The decision that fixed the span and kind. It is None while they are the machine's."""
    texts: tuple[Decision, ...] = ()
    """The decisions that give the title and the note."""
    names: tuple[Decision, ...] = ()
    """The decisions that say who is heard in the item."""

    @property
    def title(self) -> str:
        return _joined(self.texts, Kind.TITLE)

    @property
    def note(self) -> str:
        return _joined(self.texts, Kind.NOTE)

    @property
    def singers(self) -> tuple[int, ...]:
        """The ids of the singers whom people have named in the item."""
        return tuple(dict.fromkeys(name.singer for name in self.names if name.singer is not None))

    @property
    def decided(self) -> bool:
        """Whether a person has placed, titled or named the item. If not, it is only the machine's draft."""
        return bool(self.pin or self.texts or self.names)


def tidy_text(kind: Kind, text: str) -> str:
    """Return a title or a note as it is stored. A title has one line, and a note may have several."""
    return " ".join(text.split()) if kind is Kind.TITLE else "\n".join(text.strip().splitlines())


def _joined(texts: Iterable[Decision], kind: Kind) -> str:
    """Return the title or the note that some decisions give. Joining items or copies may bring several."""
    between = " / " if kind is Kind.TITLE else "\n"
    return between.join(dict.fromkeys(text.value for text in texts if text.kind is kind))


def title_of(recording: Recording, passage: Passage | None = None) -> str:
    """Return the titles that the log gives within a passage, or in the whole recording."""
    return _joined(_texts_in(recording, passage), Kind.TITLE)


def note_of(recording: Recording, passage: Passage | None = None) -> str:
    """Return the notes that the log gives within a passage, or in the whole recording."""
    return _joined(_texts_in(recording, passage), Kind.NOTE)


def _texts_in(recording: Recording, passage: Passage | None) -> list[Decision]:
    near = touching(passage, recording.decisions) if passage else recording.decisions
    texts = [decision for decision in near if decision.kind in TEXT_KINDS]
    if passage:
        texts = [text for text in texts if text.overlap(passage) > min(text.length, passage.length) / 2]
    return sorted(texts, key=lambda text: text.start)


def speech_in(recording: Recording, segments: Sequence[Segment], programme: int = 0) -> list[Passage]:
    """Return the passages in which somebody talks, according to one programme's segments."""
    talks: list[Passage] = []
    for span in spans_of(segments, SegmentKind.SPEECH):
        start = talks.pop().start if talks and span.start - talks[-1].end < BREATH else span.start
        talks.append(Passage(start, span.end, recording.id, programme=programme))
    return talks


def log_of(recording: Recording, speech: Sequence[Passage] = ()) -> list[Item]:
    """Return a recording's items in order of time.

    `speech` comes from `speech_in`, and adds the machine's draft of the announcements. Every other item,
    and so every decided one, is the same without it.
    """
    pins = [decision for decision in recording.decisions if decision.kind is Kind.PART]
    texts = [decision for decision in recording.decisions if decision.kind in TEXT_KINDS]
    items = []
    for programme in recording.programmes:
        on_it = (0, programme)
        items += _programme_log(
            Passage(0.0, recording.duration, recording.id, programme=programme),
            parts=[part for part in recording.parts if part.programme in on_it],
            speech=[talk for talk in speech if talk.programme in on_it],
            pins=[pin for pin in pins if pin.programme in on_it],
            texts=[text for text in texts if text.programme in on_it],
            unplaced=[name for name in recording.unplaced if name.programme in on_it],
        )
    return sorted(items, key=lambda item: (item.start, item.programme))


def log_around(recording: Recording, span: Span) -> list[Item]:
    """Return the items of `log_of` that overlap a span. On a long tape this is much quicker."""
    # Which item a title belongs to depends on all that the title overlaps, so the search widens twice.
    wide = span
    for _ in range(2):
        found = [wide, *touching(wide, recording.decisions), *touching(wide, recording.parts)]
        wide = Span(min(one.start for one in found), max(one.end for one in found))
    nearby = replace(
        recording,
        decisions=tuple(touching(wide, recording.decisions)),
        parts=tuple(touching(wide, recording.parts)),
        unplaced=tuple(touching(wide, recording.unplaced)),
    )
    return touching(span, log_of(nearby))


@dataclass(frozen=True, slots=True)
class _Row(Span):
    """The place of an item, with what put it there: a pin, a part, a title or a note, or else speech."""

    source: Decision | Part | None = None


def _programme_log(
    whole: Passage,
    *,
    parts: Sequence[Part],
    speech: Sequence[Passage],
    pins: Sequence[Decision],
    texts: Sequence[Decision],
    unplaced: Sequence[Decision],
) -> list[Item]:
    drafts = [_Row(part.start, part.end, part) for part in parts]
    placed = overlay(drafts, (_Row(pin.start, pin.end, pin) for pin in pins))
    rows, texts_of = _with_texts([row for row in placed if _is_listed(row)], texts)
    gaps = [row for row in placed if not _is_listed(row)]
    talks = overlay([_Row(talk.start, talk.end) for talk in speech], [*gaps, *rows]) if speech else []
    rows += [talk for talk in talks if talk.source is None and talk.length >= SHORTEST_DRAFT]
    parts_by_span = {(part.start, part.end): part for part in parts}
    loose_names = SpanIndex(unplaced)
    items = []
    for row in rows:
        source, part = row.source, parts_by_span.get((row.start, row.end))
        pin = source if isinstance(source, Decision) and source.kind is Kind.PART else None
        kind = PINNED_KINDS[pin.value] if pin else ItemKind.SONG if source else ItemKind.SPEECH
        if part:
            names = part.names
        else:
            names = tuple(name for name in loose_names.overlapping(row) if source and coincide(name, row))
        items.append(
            Item(
                row.start,
                row.end,
                whole.recording,
                programme=whole.programme,
                kind=kind,
                part=part,
                pin=pin,
                texts=tuple(texts_of.get(row.start, ())),
                names=names,
            )
        )
    return items


def _is_listed(row: _Row) -> bool:
    """Whether a row is an item, and neither a gap nor a sliver that a later pin has left of an earlier."""
    if not isinstance(row.source, Decision):
        return True
    is_sliver = row.length < min(SHORTEST_DRAFT, row.source.length / 2)
    return row.source.value in PINNED_KINDS and not is_sliver


def _with_texts(
    rows: list[_Row], texts: Sequence[Decision]
) -> tuple[list[_Row], dict[float, list[Decision]]]:
    """Give each title and note to the row that it overlaps most. One that overlaps none makes a new row.

    Returns all the rows, and the texts by the start of their row.
    """
    texts_of = defaultdict(list)
    exact, index = {(row.start, row.end): row for row in rows}, SpanIndex(rows)
    added: list[_Row] = []
    for text in sorted(texts, key=lambda text: text.start):
        row = exact.get((text.start, text.end))
        if row is None:
            near = filter(text.overlap, [*index.overlapping(text), *added[-1:]])
            row = max(near, key=text.overlap, default=None)
        if row is None:
            row = _Row(text.start, text.end, text)
            added.append(row)
        texts_of[row.start].append(text)
    return rows + added, texts_of


def coincide(first: Span, second: Span) -> bool:
    """Whether more than half of each of two spans lies within the other."""
    return first.overlap(second) > max(first.length, second.length) / 2
