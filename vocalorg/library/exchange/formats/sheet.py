"""The names as a spreadsheet: ours with every column, or a person's own with a file and a singer."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.claims import Claim, ImportRequest, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.match_recordings import NoMatch, RecordingFinder
from vocalorg.library.exchange.scope import Exported, ExportRequest
from vocalorg.library.exchange.tables import Cell, Table, TableRow, read_table, time_cell, write_table
from vocalorg.library.exchange.times import span_in
from vocalorg.library.model.names import name_key, tidy_name
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Kind, Recording, State
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.timeline import Span

SUGGESTED = "suggested"
LOCATING_HEADINGS = {
    "path": ("path", "file path", "full path", "file", "file name", "audio file", "files", "recording"),
    "content_hash": ("content hash",),
    "identifier": (
        *("identifier", "archive identifier", "archive id", "catalogue number", "catalog number"),
        *("shelfmark", "call number", "accession number"),
    ),
}
"""The columns by which a sheet can point to a recording, and their spellings."""
HEADINGS = {
    **LOCATING_HEADINGS,
    "folder": ("folder", "folder name", "folder path", "subfolder", "directory", "dir"),
    "start": ("start", "start time"),
    "end": ("end", "end time"),
    "singer": ("singer", "singer name", "singers", "vocalist", "performer", "artist", "artist name"),
    "singer_id": ("singer id",),
    "state": ("state",),
    "who": ("who",),
    "when": ("when",),
}
"""The columns that are read, and their spellings."""
NOBODY = frozenset(
    {"unknown", "unknown artist", "unknown singer", "unidentified", "various", "various artists", "va"}
    | {"artist", "no artist", "none", "n/a", "#n/a", "?", "??", "???", "-", "–", "—"}
)
"""What people and programs write for want of a name. As a singer it would join everybody into one."""

_STATES = {SUGGESTED, *State}


def write_sheet(request: ExportRequest) -> Exported:
    return write_table(request.target, [column for column in HEADINGS if column != "folder"], _rows(request))


def _rows(request: ExportRequest) -> Iterator[Sequence[Cell]]:
    for credit in watched(request.credits, request.control, "Writing rows"):
        recording, singer, said = credit.recording, credit.singer, credit.decision
        start, end = time_cell(credit.passage.start), time_cell(credit.passage.end)
        whom = (singer.name, singer.uid) if singer else ("", "")
        how = (said.value, said.who, said.when) if said else (SUGGESTED if singer else "", "", "")
        for path in recording.paths:
            yield path, recording.content_hash, recording.identifier, start, end, *whom, *how


def read_sheet(request: ImportRequest) -> Source:
    path, snapshot, control = request.path, request.library.snapshot(), request.control
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods", ".numbers"):
        raise VocalorgError(f"{path} is a workbook. Save its sheet as “CSV UTF-8”, and import that.")
    table = read_table(path, HEADINGS, [LOCATING_HEADINGS, ["singer"]], encoding=request.encoding)
    # In a person's own sheet, "state" and "when" may be where and when the song was recorded.
    ours = any(record["state"].casefold() in _STATES for record in table.records)
    owners = _owners(snapshot, table.records)
    claims, left_out = [], []
    for record, found in located(snapshot, path, table, control):
        file, name = _path_in(record) or record["identifier"] or record["content_hash"], record["singer"]
        identifier = record["identifier"] if record["path"] or record["content_hash"] else ""
        if isinstance(found, Recording) and identifier not in ("", found.identifier):
            claims.append(Claim.about(found, found.whole, Kind.IDENTIFIER, identifier, line=record.line))
        state = record["state"].casefold() if ours else ""
        uid = record["singer_id"] if owners.get(record["singer_id"]) == name_key(name) else ""
        if (why := _why_no_decision(name, uid, state)) and not record.fault:
            left_out.append(Row(record.line, Verdict.SKIPPED, file, name, why))
        elif isinstance(found, NoMatch):
            left_out.append(Row(record.line, found.verdict, file, name, found.detail))
        else:
            try:
                span = span_of(table, record, found)
                singer = SingerRef(singer_in(record), uid)
                value, who, when = _provenance(record, state, retyped=uid != record["singer_id"])
                claims.append(
                    Claim.about(
                        found, span, Kind.SINGER, value, line=record.line, singer=singer, who=who, when=when
                    )
                )
            except (ValueError, VocalorgError) as error:
                left_out.append(Row(record.line, Verdict.INVALID, file, name, str(error), found.id))
    agreed, torn = _consistent(claims)
    return request.source(agreed, left_out + torn)


def located(
    snapshot: Snapshot, path: Path, table: Table, control: Control
) -> Iterator[tuple[TableRow, Recording | NoMatch]]:
    """Each row with the recording that it means."""
    finder = RecordingFinder(snapshot, os.path.dirname(os.path.abspath(path)), map(_path_in, table.records))
    for record in watched(table.records, control, "Finding the recordings"):
        if record.fault:
            yield record, NoMatch(Verdict.INVALID, record.fault)
        else:
            yield record, finder.find(_path_in(record), record["content_hash"], record["identifier"])


def _path_in(record: TableRow) -> str:
    """Return the row's file, joined to its folder if the sheet gives that in a column of its own."""
    folder, file = record["folder"], record["path"]
    return f"{folder}/{file}" if folder and file and not re.search(r"[\\/]", file) else file


def span_of(table: Table, record: TableRow, recording: Recording) -> Span:
    """The whole recording, unless the row gives times."""
    return span_in(recording, table.time(record, "start", 0.0), table.time(record, "end", recording.duration))


def singer_in(record: TableRow) -> str | None:
    if len(record["singer"].splitlines()) > 1:
        raise ValueError(
            "The singer's cell has several lines. Give each singer a row, and close every quote."
        )
    return tidy_name(record["singer"]) if record["singer"] else None


def _why_no_decision(name: str, uid: str, state: str) -> str | None:
    if state == SUGGESTED:
        return "A suggestion is not a decision. Empty its state to make it one."
    if (state and uid) or (name and name_key(name) not in NOBODY):
        return None
    return "It names no singer."


def _provenance(record: TableRow, state: str, *, retyped: bool) -> tuple[str, str | None, str | None]:
    """The state, who and when. Whoever gave the earlier name did not give one that was typed over it."""
    if state and state not in _STATES:
        raise ValueError(f"“{record['state']}” is not a state. Use {', '.join(State)}, or leave it empty.")
    if state and not retyped:
        return state, record["who"], _moment(record["when"])
    return state if state in (State.ACCEPTED, State.REJECTED) else State.IMPORTED, None, None


def _moment(text: str) -> str | None:
    """None for a time that a spreadsheet has rewritten, since its day and month may be either way round."""
    try:
        return datetime.fromisoformat(text).astimezone(UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):
        return None


def _owners(snapshot: Snapshot, records: Sequence[TableRow]) -> dict[str, str]:
    """The name that each singer id goes with. A row with another name was typed over, and loses the id."""
    uses = Counter(
        (record["singer_id"], name_key(record["singer"])) for record in records if record["singer_id"]
    )
    ids = Counter(name for _, name in uses)
    owners = dict(sorted(uses, key=lambda use: (uses[use], -ids[use[1]])))
    held = {singer.uid: name_key(singer.name or "") for singer in snapshot.singers.values()}
    # A voice that was exported without a name is still the same singer once it has one. But an empty cell
    # among others that bear the name was emptied, however many are.
    named = {uid for uid, name in uses if name}
    return {uid: held.get(uid, name) if uid in named else name for uid, name in owners.items()}


def _consistent(claims: Sequence[Claim]) -> tuple[list[Claim], list[Row]]:
    """Set aside rows that contradict each other."""

    def subject(claim: Claim) -> tuple[object, ...]:
        singer = claim.singer and (claim.singer.uid or name_key(claim.singer.name or ""))
        return claim.content_hash, claim.kind, claim.start, claim.end, singer

    answers: dict[tuple[object, ...], dict[object, int]] = defaultdict(dict)
    subjects = [*map(subject, claims)]
    for claim, key in zip(claims, subjects):
        answers[key].setdefault(claim.is_name if claim.singer else claim.value, claim.line)
    agreed, torn = [], []
    for claim, key in zip(claims, subjects):
        if len(answers[key]) == 1:
            agreed.append(claim)
        else:
            first, second, *_ = answers[key].values()
            says = (claim.singer.name or "") if claim.singer else f"identifier {claim.value}"
            detail = f"Lines {first} and {second} contradict each other."
            torn.append(Row(claim.line, Verdict.AMBIGUOUS, claim.file, says, detail))
    return agreed, torn
