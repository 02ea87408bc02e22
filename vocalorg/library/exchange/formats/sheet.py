"""The sheet of names, as CSV or a workbook: ours with every column, or a person's own."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from vocalorg.audio.transfer import SIDE_NAMES
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.exporting.tables import Cell, time_cell, write_table
from vocalorg.library.exchange.formats.sheet_log import TEXT_ROLES, SheetLog, credits_with_items
from vocalorg.library.exchange.importing.claims import Claim, ImportRequest, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.importing.columns import Role, chosen_roles
from vocalorg.library.exchange.importing.contradictions import without_contradictions
from vocalorg.library.exchange.importing.match_recordings import NoMatch
from vocalorg.library.exchange.importing.read_tables import TableRow
from vocalorg.library.exchange.importing.sheet_rows import LocatedRow, read_located_rows
from vocalorg.library.exchange.importing.written_names import NameReader
from vocalorg.library.model.names import name_key, tidy_name
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Kind, State
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.timeline import clock

SUGGESTED = "suggested"
HEADER = [
    "path",
    "content_hash",
    "identifier",
    "start",
    "end",
    "singer",
    "singer_id",
    "state",
    "who",
    "when",
    "relative_path",
    "times",
    "channel",
    "kind",
    "title",
    "note",
]

_STATES = {SUGGESTED, *State}


def write_sheet(request: ExportRequest) -> Exported:
    return write_table(request.target, HEADER, _rows(request))


def write_workbook(request: ExportRequest) -> Exported:
    return write_table(request.target, HEADER, _rows(request), workbook=True)


def _rows(request: ExportRequest) -> Iterator[Sequence[Cell]]:
    snapshot = request.snapshot
    # Finding an identifier goes through all of a recording's decisions, so it is done once for each.
    identifier_of = cache(lambda key: snapshot.recordings[key].identifier)
    for credit, logged in watched(list(credits_with_items(request)), request.control, "Writing rows"):
        recording, passage = credit.recording, credit.passage
        cells: dict[str, Cell] = {
            "content_hash": recording.content_hash,
            "identifier": identifier_of(recording.id),
            "start": time_cell(passage.start),
            "end": time_cell(passage.end),
            "times": f"{clock(passage.start)}–{clock(passage.end)}",
            "channel": SIDE_NAMES.get(passage.programme, ""),
            **logged,
        }
        if singer := credit.singer:
            cells |= {"singer": singer.name or "", "singer_id": singer.uid, "state": SUGGESTED}
        if decision := credit.decision:
            cells |= {"state": decision.value, "who": decision.who, "when": decision.when}
        for path in recording.paths:
            cells |= {"path": path, "relative_path": _relative_path(snapshot, path)}
            yield [cells.get(column, "") for column in HEADER]


def _relative_path(snapshot: Snapshot, path: str) -> str:
    """Return a file's path from the folder that was added, with forward slashes on every system."""
    folder = snapshot.folders.get(snapshot.locations_by_path[path].folder)
    return path.removeprefix(os.path.join(folder.path, "") if folder else "").replace(os.sep, "/")


def read_sheet(request: ImportRequest) -> Source:
    """Read the names, identifiers and items in a CSV file or in one sheet of a workbook."""
    snapshot = request.library.snapshot()
    table, rows = read_located_rows(
        snapshot,
        request.path,
        [Role.SINGER, *(role for role in TEXT_ROLES.values() if role in chosen_roles(request.columns))],
        request.control,
        encoding=request.encoding,
        columns=request.columns,
        sheet=request.sheet,
    )
    names, owners = NameReader(snapshot, request.answers), _owners(snapshot, table.rows)
    # In a person's own sheet, "state" and "when" may be where and when the song was recorded.
    ours = any(row[Role.STATE].casefold() in _STATES for row in table.rows)
    log = SheetLog(rows)
    claims, left_out = [*_identifier_claims(rows), *log.claims], log.left_out
    for row in watched(rows, request.control, "Reading the names"):
        cells = row.cells
        state = cells[Role.STATE].casefold() if ours else ""
        uid = (
            cells[Role.SINGER_ID] if owners.get(cells[Role.SINGER_ID]) == name_key(cells[Role.SINGER]) else ""
        )
        if not isinstance(outcome := _name_claims(row, names, state, uid), Row):
            claims += [replace(claim, pin=True) for claim in outcome] if log.places(row) else outcome
        elif cells[Role.SINGER] or cells.line not in log.lines:
            left_out.append(outcome)
    agreed, contradictory = without_contradictions(snapshot, claims)
    return request.source(agreed, left_out + contradictory, table.layout)


def _identifier_claims(rows: Sequence[LocatedRow]) -> list[Claim]:
    """Return a claim for each new identifier that stands beside a file, however many rows repeat it."""
    claims, seen = [], set()
    for row in rows:
        cells, recording = row.cells, row.recording
        identifier = cells[Role.IDENTIFIER] if cells[Role.FILE] or cells[Role.CONTENT_HASH] else ""
        if recording and identifier and (recording.id, identifier) not in seen:
            seen.add((recording.id, identifier))
            if identifier != recording.identifier:
                claims.append(
                    Claim.about(recording, recording.whole, Kind.IDENTIFIER, identifier, line=cells.line)
                )
    return claims


def _name_claims(row: LocatedRow, names: NameReader, state: str, uid: str) -> list[Claim] | Row:
    """Return a claim for each singer that a row names, or else the preview's row that says why not."""
    cells, recording, span = row.cells, row.recording, row.span
    written, key = cells[Role.SINGER], recording.id if recording else None

    def left_out(verdict: Verdict, detail: str) -> Row:
        return Row(cells.line, verdict, row.file, written, detail, key)

    # A name that is as vocalorg wrote it, beside its singer's id, means that singer whatever it looks like.
    reading = None if state and uid else names.read(written)
    if cells.fault:
        return left_out(Verdict.INVALID, cells.fault)
    if state == SUGGESTED:
        return left_out(Verdict.SKIPPED, "A suggestion is not a decision. Empty its state to make it one.")
    if reading and not reading.names and (reading.verdict is Verdict.SKIPPED or recording):
        return reading.left_out(cells.line, row.file, written, key)
    if isinstance(span, NoMatch):
        return left_out(span.verdict, span.detail)
    assert recording is not None  # a row has a span only if it has a recording
    try:
        value, who, when = _provenance(cells, state, retyped=uid != cells[Role.SINGER_ID])
        if reading is None:
            singers = [SingerRef(tidy_name(written) if written else None, uid)]
        else:
            singers = [SingerRef(name, "" if reading.names[1:] else uid) for name in reading.names]
    except (ValueError, VocalorgError) as error:
        return left_out(Verdict.INVALID, str(error))
    return [
        Claim.about(recording, span, Kind.SINGER, value, line=cells.line, singer=singer, who=who, when=when)
        for singer in singers
    ]


def _provenance(row: TableRow, state: str, *, retyped: bool) -> tuple[str, str | None, str | None]:
    """Return a row's state, who and when. A name typed over another does not keep the earlier who or when."""
    if state and state not in _STATES:
        raise ValueError(f"“{row[Role.STATE]}” is not a state. Use {', '.join(State)}, or leave it empty.")
    if state and not retyped:
        return state, row[Role.WHO], _moment(row[Role.WHEN])
    return state if state in (State.ACCEPTED, State.REJECTED) else State.IMPORTED, None, None


def _moment(text: str) -> str | None:
    """Return a time in UTC, or None if a spreadsheet has rewritten it and may have swapped day and month."""
    try:
        return datetime.fromisoformat(text).astimezone(UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):
        return None


def _owners(snapshot: Snapshot, rows: Sequence[TableRow]) -> dict[str, str]:
    """Return the name that each singer id goes with. A row with another name was typed over, and loses it."""
    uses = Counter((row[Role.SINGER_ID], name_key(row[Role.SINGER])) for row in rows if row[Role.SINGER_ID])
    ids = Counter(name for _, name in uses)
    owners = dict(sorted(uses, key=lambda use: (uses[use], -ids[use[1]])))
    held = {singer.uid: name_key(singer.name or "") for singer in snapshot.singers.values()}
    # A voice that was exported without a name is still the same singer once it has one. But an empty cell
    # among others that bear the name was emptied, however many are.
    named = {uid for uid, name in uses if name}
    return {uid: held.get(uid, name) if uid in named else name for uid, name in owners.items()}
