"""Finding the recording and the passage that each row of a sheet is about."""

import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vocalorg.audio.transfer import programme_called
from vocalorg.library.exchange.importing.claims import Verdict
from vocalorg.library.exchange.importing.columns import LOCATING, ColumnChoices, Role, folder_kind
from vocalorg.library.exchange.importing.match_recordings import FileRef, NoMatch, RecordingFinder
from vocalorg.library.exchange.importing.read_tables import Table, TableRow, read_table
from vocalorg.library.exchange.importing.times import span_in, time_range
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import ProgrammeSpan, Recording
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.timeline import Span

_TIME_ROLES = (Role.START, Role.END, Role.TIMES)


@dataclass(frozen=True)
class LocatedRow:
    """A row of a sheet, with the recording and the span that it is about, or the reason for having none."""

    cells: TableRow
    file: str
    """How the row itself refers to its recording."""
    recording: Recording | None
    span: Span | NoMatch

    @property
    def has_times(self) -> bool:
        return any(self.cells[role] for role in _TIME_ROLES)


def read_located_rows(
    snapshot: Snapshot,
    path: Path,
    about: Sequence[Role],
    control: Control,
    *,
    encoding: str | None = None,
    columns: ColumnChoices | None = None,
    sheet: str | None = None,
) -> tuple[Table, list[LocatedRow]]:
    """Read a sheet that points to recordings and has a column for one of the roles in `about`."""
    kinds = _folder_kinds(snapshot)
    table = read_table(
        path, [LOCATING, about], encoding=encoding, columns=columns, sheet=sheet, folder_kinds=kinds
    )
    references = [_reference(row) for row in table.rows]
    finder = RecordingFinder(snapshot, os.path.dirname(os.path.abspath(path)), references)
    found = [
        NoMatch(Verdict.INVALID, row.fault) if row.fault else finder.find(reference)
        for row, reference in zip(watched(table.rows, control, "Finding the recordings"), references)
    ]
    return table, [
        LocatedRow(row, reference.shown, recording if isinstance(recording, Recording) else None, span)
        for row, reference, recording, span in zip(table.rows, references, found, _spans(table, found))
    ]


def _folder_kinds(snapshot: Snapshot) -> set[str]:
    """Return the `folder_kind` of every folder in the collection, from those that were added downwards."""
    above = {key: len(os.path.dirname(folder.path)) for key, folder in snapshot.folders.items()}
    folders = {os.path.dirname(file.path[above.get(file.folder, 0) :]) for file in snapshot.entries.values()}
    return {folder_kind(name) for folder in folders for name in folder.split(os.sep) if name}


def _reference(row: TableRow) -> FileRef:
    return FileRef(
        path=row[Role.FILE],
        folders=tuple(row.cells.get(Role.FOLDER, ())),
        identifier=row[Role.IDENTIFIER],
        content_hash=row[Role.CONTENT_HASH],
    )


def _spans(table: Table, found: Sequence[Recording | NoMatch]) -> Iterator[Span | NoMatch]:
    """Yield each row's span. A row with no times is about the whole, and one with no end runs to the next."""
    starts: dict[tuple[int, int], list[float]] = defaultdict(list)
    for row, recording in zip(table.rows, found):
        with suppress(ValueError):
            if isinstance(recording, Recording) and (start := _times(table, row)[0]) is not None:
                starts[recording.id, _programme(row, recording)].append(start)
    for times in starts.values():
        times.sort()
    row_counts = Counter(recording.id for recording in found if isinstance(recording, Recording))
    undecided = next((column.heading for column in table.layout.columns if column.may_hold_times), None)
    for row, recording in zip(table.rows, found):
        if isinstance(recording, NoMatch):
            yield recording
        elif undecided and (row_counts[recording.id] > 1 or len(recording.parts) > 1):
            detail = (
                f"“{undecided}” may say where it is in the recording. Give that column a role, or ignore it."
            )
            yield NoMatch(Verdict.AMBIGUOUS, detail)
        else:
            try:
                (start, end), programme = _times(table, row), _programme(row, recording)
                if end is None and start is not None:
                    others = starts[recording.id, programme]
                    later = bisect_right(others, start)
                    end = min([*others[later : later + 1], recording.duration])
                span = span_in(recording, start or 0.0, recording.duration if end is None else end)
                yield ProgrammeSpan(span.start, span.end, programme=programme)
            except ValueError as error:
                yield NoMatch(Verdict.INVALID, str(error))


def _programme(row: TableRow, recording: Recording) -> int:
    """Return the programme that a row names. In a person's sheet, it matters only on a half-track tape."""
    is_relevant = recording.programmes != (0,) or row[Role.SINGER_ID]
    return programme_called(row[Role.CHANNEL]) if is_relevant else 0


def _times(table: Table, row: TableRow) -> tuple[float | None, float | None]:
    """Return the start and the end that a row gives, or raise `ValueError` if a time cannot be read."""
    if row[Role.TIMES]:
        return time_range(row[Role.TIMES])
    start, end = table.time(row, Role.START), table.time(row, Role.END)
    if end is None and start is not None and (length := table.time(row, Role.DURATION)) is not None:
        end = start + length
    return start, end
