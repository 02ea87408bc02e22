"""Reading and editing the logs of recordings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.part_models import corrected_segments
from vocalorg.library.decisions import naming
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.decisions.history import History
from vocalorg.library.decisions.placing import pin, rearrange
from vocalorg.library.model.log import (
    NO_ITEM,
    SHORTEST_ITEM,
    Item,
    ItemKind,
    coincide,
    log_around,
    log_of,
    speech_in,
    tidy_text,
)
from vocalorg.library.model.records import Kind, Passage, Recording, Singer, State
from vocalorg.library.storage.store import Store
from vocalorg.timeline import Span, clock, touching

LONGEST_TEXT = 10_000
"""The number of characters that a title or a note may have."""


class Log:
    """The logs of a library's recordings. Each edit is one undo step, and holds for every copy.

    An item that is made longer takes the time from its neighbours. An edit that would leave nothing of an
    item that a person has decided is refused.
    """

    def __init__(self, store: Store, history: History) -> None:
        self._store, self._history = store, history

    def items(self, recording: Recording) -> list[Item]:
        """Return a recording's whole log, with the machine's draft of its songs and announcements."""
        analysis = self._store.cache.analysis(recording.content_hash, recording.transfer)
        speech = [
            talk
            for each in (analysis.programmes if analysis else ())
            for talk in speech_in(recording, corrected_segments(each, recording.decisions), each.programme)
        ]
        return log_of(recording, speech)

    def prepare(self, recording: Recording) -> None:
        """Do now the slow work that the first edit of a long recording would otherwise wait for."""
        performance = (snapshot := self._store.snapshot()).performances.get(recording.id)
        for copy in [snapshot.recordings[key] for key in performance.spans] if performance else [recording]:
            self._store.loader.modellers.prepare(copy.content_hash, copy.decisions)

    def add(
        self,
        passage: Passage,
        kind: ItemKind = ItemKind.SONG,
        *,
        title: str = "",
        note: str = "",
        singers: Sequence[Singer | str] = (),
    ) -> None:
        """Make a passage an item, whatever the machine hears in it."""
        with self._editing(passage) as (edit, log):
            span = _checked(edit, passage)
            new = Item(span.start, span.end, span.recording, programme=span.programme, kind=ItemKind(kind))
            rearrange(edit, log, old=[], new=[new])
            _set_text(edit, new, Kind.TITLE, title)
            _set_text(edit, new, Kind.NOTE, note)
            for singer in dict.fromkeys(map(edit.singer, singers)):
                edit.decide(new, Kind.SINGER, State.CONFIRMED, singer.id)
            edit.label = f"Add an item at {clock(new.start)}"

    def move(self, item: Item, *, start: float | None = None, end: float | None = None) -> None:
        """Move an item's start, its end or both. Its part, title, note and names go with it."""
        with self._editing(item, start, end) as (edit, log):
            item = _current(item, log)
            wanted = item.between(item.start if start is None else start, item.end if end is None else end)
            span = _checked(edit, wanted)
            if (span.start, span.end) != (item.start, item.end):
                rearrange(edit, log, old=[item], new=[replace(item, start=span.start, end=span.end)])
            edit.label = f"Move an item to {clock(span.start)}–{clock(span.end)}"

    def set_kind(self, item: Item, kind: ItemKind) -> None:
        """Say what an item is, and so accept it if it was a draft. Only a song counts as sung."""
        with self._editing(item) as (edit, log):
            item = _current(item, log)
            if not item.pin or item.kind != kind:
                rearrange(edit, log, old=[item], new=[replace(item, kind=ItemKind(kind))])
            edit.label = f"Log {clock(item.start)}–{clock(item.end)} as {kind}"

    def describe(self, item: Item, *, title: str | None = None, note: str | None = None) -> None:
        """Give an item a title, a note or both. An empty text removes one, and None leaves it as it is."""
        with self._editing(item) as (edit, log):
            item = _current(item, log)
            given = {Kind.TITLE: (title, item.title), Kind.NOTE: (note, item.note)}
            changed = {
                kind: new
                for kind, (new, old) in given.items()
                if new is not None and tidy_text(kind, new) != old
            }
            if changed and not item.pin:
                rearrange(edit, log, old=[item], new=[item])
            for kind, text in changed.items():
                _set_text(edit, item, kind, text)
            edit.label = f"Change the {' and '.join(changed)} of the item at {clock(item.start)}"

    def set_singers(self, item: Item, singers: Sequence[Singer | str]) -> None:
        """Say who is heard in an item. A name that it has already stays as it was given."""
        with self._editing(item) as (edit, log):
            item = _current(item, log)
            wanted = list(dict.fromkeys(map(edit.singer, singers)))
            added = [singer for singer in wanted if singer.id not in item.singers]
            dropped = set(item.singers) - {singer.id for singer in wanted}
            if item.part:
                naming.withdraw(edit, [item], lambda said: said.is_name and said.singer in dropped)
                for singer in added:
                    naming.name(edit, [item], singer, also=True)
            elif added or dropped:
                kept = tuple(name for name in item.names if name.singer not in dropped)
                rearrange(edit, log, old=[item], new=[replace(item, names=kept)])
                for singer in added:
                    edit.decide(item, Kind.SINGER, State.CONFIRMED, singer.id)
            whom = " and ".join(f"“{singer.label}”" for singer in wanted)
            where = f"{clock(item.start)}–{clock(item.end)}"
            edit.label = f"Name {where} {whom}" if wanted else f"Clear the names of {where}"

    def split(self, item: Item, at: float) -> None:
        """Make two items of one. Both keep its kind and names, and the first its title and note."""
        with self._editing(item) as (edit, log):
            item, at = _current(item, log), round(at, 3)
            if not item.start + SHORTEST_ITEM <= at <= item.end - SHORTEST_ITEM:
                raise VocalorgError(
                    f"Choose a time inside the item, between {clock(item.start)} and {clock(item.end)}."
                )
            rearrange(edit, log, old=[item], new=[replace(item, end=at), replace(item, start=at, texts=())])
            edit.label = f"Split an item at {clock(at)}"

    def join(self, items: Sequence[Item]) -> None:
        """Make one item of these and whatever lies between them, with all their names, titles and notes.

        It has the kind of the longest.
        """
        if len(items) < 2 or len({(item.recording, item.programme) for item in items}) != 1:
            raise VocalorgError("Choose two or more items of one recording, on one programme, to join.")
        with self._editing(items[0], *(time for item in items for time in (item.start, item.end))) as (
            edit,
            log,
        ):
            chosen = [_current(item, log) for item in items]
            span = chosen[0].between(min(item.start for item in chosen), max(item.end for item in chosen))
            old = sorted({*chosen, *filter(span.overlap, log)}, key=lambda item: item.start)
            joined = replace(
                max(old, key=lambda item: item.length),
                start=span.start,
                end=span.end,
                texts=tuple(text for item in old for text in item.texts),
                names=tuple(name for item in old for name in item.names),
            )
            rearrange(edit, log, old=old, new=[joined])
            for kind, text in [(Kind.TITLE, joined.title), (Kind.NOTE, joined.note)]:
                if len({said.value for said in joined.texts if said.kind is kind}) > 1:
                    _set_text(edit, joined, kind, text)
            edit.label = f"Join {len(old)} items"

    def remove(self, item: Item) -> None:
        """Take an item out of the log, with its title, note and names. No draft takes its place."""
        with self._editing(item) as (edit, log):
            item = _current(item, log)
            rearrange(edit, log, old=[item], new=[])
            pin(edit, item, NO_ITEM)
            edit.label = f"Remove the item at {clock(item.start)}"

    @contextmanager
    def _editing(self, passage: Passage, *times: float | None) -> Iterator[tuple[Edit, list[Item]]]:
        """Begin an action, and yield it with the items around a passage and times, less speech drafts."""
        edges = [passage.start, passage.end, *(time for time in times if time is not None)]
        recording = self._store.snapshot().recordings.get(passage.recording)
        if (
            recording
            and recording.parts
            and not self._store.cache.path_of(recording.content_hash, recording.transfer).exists()
        ):
            # Parts are modelled again from the analysis. Without it they wait until the file is back.
            with suppress(VocalorgError):
                self._store.analysis(recording)
        with self._history.edit() as edit:
            yield edit, log_around(edit.recording(passage.recording), Span(min(edges), max(edges)))


def _current(item: Item, log: Sequence[Item]) -> Item:
    """Return an item as it is now, since the caller may have read it before the last edit."""
    overlapping = [*filter(item.overlap, log)]
    if found := next((other for other in overlapping if coincide(item, other)), None):
        return found
    if item.kind is ItemKind.SPEECH and not item.decided and not overlapping:
        return item
    raise VocalorgError(f"The item at {clock(item.start)} has changed meanwhile. Choose it again.")


def _checked(edit: Edit, passage: Passage) -> Passage:
    """Cut a passage to the length of its recording, and refuse one that is too short to be an item."""
    recording = edit.recording(passage.recording)
    span = Span(max(round(passage.start, 3), 0.0), min(round(passage.end, 3), recording.duration))
    if not round(span.length, 3) >= SHORTEST_ITEM:
        raise VocalorgError(
            f"An item must end after it starts, and lie within the recording's {clock(recording.duration)}."
        )
    return recording.placed(passage.between(span.start, span.end))


def _set_text(edit: Edit, item: Item, kind: Kind, text: str) -> None:
    """Replace an item's title or note, including any that this action has just restated."""
    text = tidy_text(kind, text)
    if len(text) > LONGEST_TEXT:
        raise VocalorgError(f"A {kind} may have {LONGEST_TEXT:,} characters, and this one has {len(text):,}.")
    for decision in touching(item, edit.decisions_now(item.recording)):
        if decision.kind is kind and (decision in item.texts or coincide(decision, item)):
            edit.withdraw(decision)
    if text:
        edit.decide(item, kind, text)
