"""The columns `kind`, `title` and `note` of a sheet, which carry the items of logs out and in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.decisions.log import LONGEST_TEXT
from vocalorg.library.exchange.exporting.log_export import removed_from
from vocalorg.library.exchange.exporting.scope import Credit, ExportRequest
from vocalorg.library.exchange.importing.claims import Claim, Row, Verdict
from vocalorg.library.exchange.importing.columns import Role
from vocalorg.library.exchange.importing.sheet_rows import LocatedRow
from vocalorg.library.exchange.importing.times import clashing, same_span
from vocalorg.library.model.log import NO_ITEM, Item, ItemKind, log_of, tidy_text
from vocalorg.library.model.records import Kind, Passage, Recording, programme_of
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.timeline import Span

REMOVED = "removed"
"""The kind in the row of a span from which a person has removed the item."""
PIN_VALUES = {kind.value: kind.pin_value for kind in ItemKind} | {REMOVED: NO_ITEM}
TEXT_ROLES = {Kind.TITLE: Role.TITLE, Kind.NOTE: Role.NOTE}


def credits_with_items(request: ExportRequest) -> Iterator[tuple[Credit, dict[str, str]]]:
    """Yield an export's credits with the cells of their items, and one more for each item that has none."""
    credits: dict[int, list[Credit]] = defaultdict(list)
    for credit in request.credits:
        credits[credit.recording.id].append(credit)
    for key, passages in request.chosen.items():
        recording = request.snapshot.recordings[key]
        cells = dict(_logged_cells(recording)) if recording.decisions else {}
        for credit in credits[key]:
            yield credit, cells.get(_plain(credit.passage), {})
        listed = {_plain(credit.passage) for credit in credits[key]}
        for passage in cells if request.scope.singer is None else ():
            if passage not in listed and any(mostly_inside(passage, chosen) for chosen in passages):
                yield Credit(recording, passage), cells[passage]


def _plain(passage: Passage) -> Passage:
    return passage.between(passage.start, passage.end)


def _logged_cells(recording: Recording) -> Iterator[tuple[Passage, dict[str, str]]]:
    """Yield the cells of each item that a person has placed or titled. Only a placed one has a kind."""
    for item in log_of(recording):
        if item.pin or item.texts:
            yield (
                _plain(item),
                {"kind": item.kind if item.pin else "", "title": item.title, "note": item.note},
            )
    for passage in removed_from(recording):
        yield _plain(passage), {"kind": REMOVED}


class SheetLog:
    """What the rows of an imported sheet say of logs. The rows of one passage speak of one item."""

    def __init__(self, rows: Sequence[LocatedRow]) -> None:
        self.claims: list[Claim] = []
        self.left_out: list[Row] = []
        self.lines: set[int] = set()
        """The lines that give a kind, a title or a note."""
        self._placed: set[Passage] = set()
        by_recording: dict[int, dict[Passage, list[LocatedRow]]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            if (passage := _passage_of(row)) and any(_values(row).values()):
                by_recording[passage.recording][passage].append(row)
                self.lines.add(row.cells.line)
        for items in by_recording.values():
            self._read(items)

    def places(self, row: LocatedRow) -> bool:
        """Return whether the sheet makes this row's passage an item, so that its names are that item's."""
        return _passage_of(row) in self._placed

    def _read(self, items: dict[Passage, list[LocatedRow]]) -> None:
        recording = next(iter(items.values()))[0].recording
        assert recording is not None
        log = log_of(recording)
        index, clashes = SpanIndex(log), clashing([p for p, rows in items.items() if rows[0].has_times])
        for passage, rows in items.items():
            held = next(
                (i for i in index.overlapping(passage) if same_span(i, passage) and i.overlap(passage)), None
            )
            timed, said = any(row.has_times for row in rows), _said(rows, held)
            if passage in clashes:
                self._leave(rows, Verdict.AMBIGUOUS, "Its item overlaps another, and is not logged.")
            elif not timed and (len(log) > 1 or len(items) > 1 or len(said[Kind.TITLE]) > 1):
                self._leave(rows, Verdict.SKIPPED, "The recording has several items. Give this one's times.")
            elif len(said[Kind.TITLE]) > 1 or len(said[Kind.PART]) > 1:
                self._leave(rows, Verdict.AMBIGUOUS, "Another row gives this item another title or kind.")
            elif any(len("\n".join(texts)) > LONGEST_TEXT for texts in said.values()):
                self._leave(rows, Verdict.INVALID, f"A title or a note may have {LONGEST_TEXT:,} characters.")
            else:
                self._claim(recording, passage, rows[0].cells.line, said, held, timed=timed)

    def _claim(
        self,
        recording: Recording,
        passage: Passage,
        line: int,
        said: dict[Kind, list[str]],
        held: Item | None,
        *,
        timed: bool,
    ) -> None:
        texts = {kind: "\n".join(said[kind]) for kind in TEXT_ROLES if said[kind]}
        known = [kind for kind, text in texts.items() if held and _held_values(held)[kind] == text]
        pin = timed and bool(said[Kind.PART] or len(known) < len(texts))
        if pin:
            self._placed.add(passage)
        for kind in said[Kind.PART] if timed else ():
            self.claims.append(Claim.about(recording, passage, Kind.PART, PIN_VALUES[kind], line=line))
        for kind, text in texts.items():
            self.claims.append(Claim.about(recording, passage, kind, text, line=line, pin=pin))

    def _leave(self, rows: Sequence[LocatedRow], verdict: Verdict, detail: str) -> None:
        for row in rows:
            values = _values(row)
            says = values[Kind.TITLE] or " ".join(values[Kind.NOTE].split()) or values[Kind.PART]
            key = row.recording.id if row.recording else None
            self.left_out.append(Row(row.cells.line, verdict, row.file, says, detail, key))


def _passage_of(row: LocatedRow) -> Passage | None:
    if row.recording is None or not isinstance(row.span, Span):
        return None
    return Passage(row.span.start, row.span.end, row.recording.id, programme=programme_of(row.span))


def _values(row: LocatedRow) -> dict[Kind, str]:
    """Return a row's kind, title and note. Any other word for a kind, such as a genre, is not read."""
    kind = row.cells[Role.KIND].casefold()
    texts = {about: tidy_text(about, row.cells[role]) for about, role in TEXT_ROLES.items()}
    return {Kind.PART: kind if kind in PIN_VALUES else "", **texts}


def _held_values(item: Item) -> dict[Kind, str]:
    return {Kind.PART: item.kind, Kind.TITLE: item.title, Kind.NOTE: item.note}


def _said(rows: Sequence[LocatedRow], held: Item | None) -> dict[Kind, list[str]]:
    """Return the different kinds, titles and notes that some rows give one item.

    A duet has two rows. A value that was typed over in one of them outweighs the library's in the other.
    """
    said, values = {}, [_values(row) for row in rows]
    for kind in (Kind.PART, *TEXT_ROLES):
        given = list(dict.fromkeys(row[kind] for row in values if row[kind]))
        said[kind] = [value for value in given if not held or value != _held_values(held)[kind]] or given
    return said
