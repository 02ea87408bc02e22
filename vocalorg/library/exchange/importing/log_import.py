"""Turning the items that a file lists into claims, in the same way whatever the format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions.log import LONGEST_TEXT
from vocalorg.library.exchange.formats.marked_names import NameMarker, unmarked
from vocalorg.library.exchange.importing.claims import Claim, ImportRequest, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.importing.companion_files import CompanionNames
from vocalorg.library.exchange.importing.match_recordings import NoMatch
from vocalorg.library.exchange.importing.times import SLACK, clashing, same_span, span_in
from vocalorg.library.exchange.importing.written_names import NameReader, looks_garbled
from vocalorg.library.model.log import NO_ITEM, SHORTEST_ITEM, Item, ItemKind, log_of, tidy_text
from vocalorg.library.model.names import LONGEST_NAME
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Kind, Passage, Recording, State, Status
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.methods.protocol import LEAST_SINGING
from vocalorg.timeline import Segment, SegmentKind, Span, clock, spans_of, total_length

MOST_ITEMS = 50_000
"""The limit on the items of one recording."""
KINDS = {kind.value: kind for kind in ItemKind}

_GARBLED = "The file's text looks garbled. Say which encoding it is in."
_WHICH_CHANNEL = (
    "Each channel has its own programme, and the file does not say which it means. Set the recording to be "
    "heard as left, right or mix, and import again."
)


@dataclass(frozen=True, kw_only=True)
class WrittenItem:
    """An item as a file gives it. Its texts and times have not been checked."""

    start: float
    end: float | None = None
    """If it is None, the item runs until the next starts or the recording ends."""
    line: int = 0
    programme: int = 0
    kind: ItemKind | None = None
    title: str = ""
    note: str = ""
    singers: Sequence[str] = ()
    singers_if_sung: Sequence[str] = ()
    """The performers of the whole disc, who count if the item is a song and names none of its own."""
    suggested: Sequence[str] = ()
    draft: bool = False
    """Whether an export marked it as only the machine's draft."""
    removed: bool = False
    """Whether the file says that there is no item in this span."""

    @property
    def shown(self) -> str:
        """What to call it in the preview."""
        what = self.title or "; ".join(map(unmarked, self.singers)) or "an item"
        return f"{what}, at {clock(max(self.start, 0.0))}"


def kind_called(text: str) -> ItemKind | None:
    """Return the kind that a file names, or None if it names none. Any other word raises `ValueError`."""
    if text and text.casefold() not in KINDS:
        raise ValueError(f"“{text}” is not a kind of item. Write one of {', '.join(KINDS)}.")
    return KINDS.get(text.casefold())


@dataclass(frozen=True, slots=True, eq=False)
class _Placed(Passage):
    """A written item, with times that fit its recording."""

    written: WrittenItem


class LogReader:
    """Collects what one file says of recordings' logs, and gives it to the import pipeline."""

    def __init__(self, request: ImportRequest) -> None:
        self._request = request
        self.snapshot = snapshot = request.library.snapshot()
        named = request.recording
        self.recording = snapshot.recordings.get(named.id, named) if named else None
        """The recording that the user says the file is about, if any."""
        self.companions = CompanionNames(snapshot)
        self._names, self._marker = NameReader(snapshot, request.answers), NameMarker(snapshot)
        self._links: dict[str, str] = {}
        self._claims: list[Claim] = []
        self._left_out: list[Row] = []
        self._garbled = False

    def source(self) -> Source:
        linked = dict.fromkeys(c.singer for c in self._claims if c.singer and c.singer.authority)
        return replace(self._request.source(self._claims, self._left_out), singers=list(linked))

    def check_encoding(self, text: str, content: bytes) -> None:
        """Hold back all that is not plain ASCII if `text` seems to be a wrong decoding of `content`."""
        is_unicode = text.isascii() or text.encode() in content or b"\0" in content
        lines = (line for line in text.splitlines() if not line.isascii())
        self._garbled = not (is_unicode or self._request.encoding) and any(map(looks_garbled, lines))

    def leave(self, line: int, verdict: Verdict, says: str, detail: str, *, file: str = "") -> None:
        """List something in the preview that gives no claim."""
        self._left_out.append(Row(line, verdict, readable(file), says, detail))

    def link(self, name: str, authority: str) -> None:
        """Note the authority link that the file gives for a name."""
        if authority and len(authority) <= LONGEST_NAME and authority.isprintable():
            self._links.setdefault(name, authority)

    def add(self, found: Recording | NoMatch, items: Sequence[WrittenItem], *, file: str = "") -> None:
        """Take items of one recording. If it was not found, they are listed under the name `file`."""
        if len(items) > MOST_ITEMS:
            raise VocalorgError(
                f"{readable(self._request.path)} has more than {MOST_ITEMS:,} items for one recording."
            )
        if isinstance(found, NoMatch):
            for item in items:
                self.leave(item.line, found.verdict, item.shown, found.detail, file=file)
            return
        by_programme = defaultdict(list)
        for item in items:
            by_programme[item.programme].append(item)
        placed = [one for key in sorted(by_programme) for one in self._placed(found, by_programme[key])]
        kindless = any(one.written.kind is None and not one.written.removed for one in placed)
        held, heard = SpanIndex(log_of(found)), self._segments(found) if kindless else {}
        for one in watched(placed, self._request.control, "Reading the items"):
            if not one.written.removed:
                one = replace(one, programme=found.placed(one).programme)
                if not one.programme and len(found.programmes) > 1:
                    self._leave_item(found, one.written, Verdict.AMBIGUOUS, _WHICH_CHANNEL)
                    continue
            same = (item for item in held.overlapping(one) if same_span(item, one) and item.overlap(one))
            segments = heard[one.programme].overlapping(one) if one.programme in heard else ()
            self._claims += self._item_claims(found, one, next(same, None), segments)

    def add_somewhere(self, found: Recording | NoMatch, names: Sequence[str], *, file: str = "") -> None:
        """Take names that the file gives for a recording as a whole."""
        for name in names:
            if isinstance(found, NoMatch):
                self.leave(0, found.verdict, unmarked(name), found.detail, file=file)
                continue
            for singer in self._singers(found, 0, name):
                self._claims.append(
                    Claim.about(found, found.whole, Kind.SINGER, State.IMPORTED, singer=singer)
                )

    def _leave_item(self, recording: Recording, item: WrittenItem, verdict: Verdict, detail: str) -> None:
        self._left_out.append(
            Row(item.line, verdict, readable(recording.path), item.shown, detail, recording.id)
        )

    def _placed(self, recording: Recording, items: Sequence[WrittenItem]) -> list[_Placed]:
        """Return the items of one programme that can be imported, and list the others with the reason."""
        ordered, placed = sorted(items, key=lambda item: item.start), []
        for item, following in zip_longest(ordered, ordered[1:]):
            end = item.end
            if end is None:
                end = min(following.start, recording.duration) if following else recording.duration
            try:
                span = self._span(recording, item, end)
            except ValueError as error:
                self._leave_item(recording, item, Verdict.INVALID, str(error))
                continue
            if item.draft:
                self._leave_item(recording, item, Verdict.SKIPPED, "The machine's draft is not a decision.")
            elif self._garbled and not "".join([item.title, item.note]).isascii():
                self._leave_item(recording, item, Verdict.AMBIGUOUS, _GARBLED)
            else:
                placed.append(_Placed(span.start, span.end, recording.id, item, programme=item.programme))
        clashes = clashing(placed)
        for one in filter(clashes.__contains__, placed):
            self._leave_item(recording, one.written, Verdict.AMBIGUOUS, "It overlaps another item.")
        placed = [one for one in placed if one not in clashes]
        # Rounding must not leave neighbours overlapping.
        return [
            replace(one, end=min(one.end, following.start)) if following else one
            for one, following in zip_longest(placed, placed[1:])
        ]

    def _span(self, recording: Recording, item: WrittenItem, end: float) -> Span:
        if item.start < -SLACK:
            raise ValueError("It starts before the recording does.")
        if max(len(item.title), len(item.note)) > LONGEST_TEXT:
            raise ValueError(f"A title or a note may have {LONGEST_TEXT:,} characters.")
        # `span_in` checks the times. Its span is not used, since it moves them to those of a part nearby.
        span_in(recording, item.start, end)
        span = Span(max(round(item.start, 3), 0.0), min(round(end, 3), recording.duration))
        if span.length < SHORTEST_ITEM - SLACK:
            raise ValueError(f"An item must last at least {SHORTEST_ITEM:g} s.")
        return span

    def _segments(self, recording: Recording) -> dict[int, SpanIndex[Segment]]:
        """Return what the machine hears on each programme, or nothing if it has not listened yet."""
        if recording.status is Status.PENDING:
            return {}
        try:
            waveform = self._request.library.search.waveform(recording)
        except VocalorgError:  # its analysis has left the cache, and its file is offline
            return {}
        return {key: SpanIndex(waveform.on(key).segments) for key in recording.programmes}

    def _item_claims(
        self, recording: Recording, placed: _Placed, held: Item | None, heard: Sequence[Segment]
    ) -> Iterator[Claim]:
        """Yield the claims for one item. `held` is the library's item with the same span, if there is one."""
        item = placed.written
        claim = partial(Claim.about, recording, placed, line=item.line)
        if item.removed:
            yield claim(Kind.PART, NO_ITEM)
            return
        kind = item.kind or (held.kind if held and held.decided else _likely_kind(placed, heard))
        texts = {Kind.TITLE: tidy_text(Kind.TITLE, item.title), Kind.NOTE: tidy_text(Kind.NOTE, item.note)}
        # A part that people have only named is exported as an item. Importing that again adds nothing.
        pin = bool(any(texts.values()) or not held or held.pin or not held.decided or held.kind is not kind)
        if pin:
            yield claim(Kind.PART, kind.pin_value)
        yield from (claim(what, text, pin=True) for what, text in texts.items() if text)
        for name in item.singers or (item.singers_if_sung if kind is ItemKind.SONG else ()):
            for singer in self._singers(recording, item.line, name):
                yield claim(Kind.SINGER, State.IMPORTED, singer=singer, pin=pin)
        for name in item.suggested:
            detail = "A suggestion is not a decision."
            self._left_out.append(Row(item.line, Verdict.SKIPPED, readable(recording.path), name, detail))

    def _singers(self, recording: Recording, line: int, written: str) -> list[SingerRef]:
        """Return the singers that a text names. If it names none, the preview is told why."""
        file, name, authority = readable(recording.path), unmarked(written), self._links.get(written, "")
        if self._garbled and not name.isascii():
            self._left_out.append(Row(line, Verdict.AMBIGUOUS, file, name, _GARBLED, recording.id))
            return []
        if singer := self._marker.singer(written):
            return [replace(singer, authority=authority)]
        reading = self._names.read(name)
        if not reading.names:
            self._left_out.append(reading.left_out(line, file, name, recording.id))
        return [SingerRef(one, authority="" if reading.names[1:] else authority) for one in reading.names]


def _likely_kind(placed: _Placed, heard: Sequence[Segment]) -> ItemKind:
    """Choose a kind for an item whose file gives none, so that an announcer is not taken for a singer."""
    if placed.written.singers or not heard:
        return ItemKind.SONG
    sung, spoken = (total_length(spans_of(heard, k, placed)) for k in (SegmentKind.VOCAL, SegmentKind.SPEECH))
    if spoken > sung and spoken >= min(LEAST_SINGING, placed.length / 2):
        return ItemKind.SPEECH
    is_sung = sung >= min(LEAST_SINGING, placed.length / 2)
    return ItemKind.SONG if is_sung or placed.written.singers_if_sung else ItemKind.OTHER
