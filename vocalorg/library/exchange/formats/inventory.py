"""The inventory: a table with a row for every file that was found, whether or not it is audio."""

from collections.abc import Iterator

from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.exporting.tables import Cell, time_cell, write_table
from vocalorg.library.exchange.formats.problems import problem_of
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Location
from vocalorg.library.model.snapshot import Snapshot

LEFT_OUT = "left-out"
"""The status of a file that a scan passed over."""
MOST_COPIES_LISTED = 20
"""A row names no more copies than this, or a thousand equal files would make a million paths."""
HEADER = (
    *("path", "status", "problem", "format", "codec", "rate", "depth", "channels", "duration"),
    *("content_hash", "identifier", "copies", "copy_paths", "singers"),
)


def write_inventory(request: ExportRequest) -> Exported:
    return write_table(request.target, HEADER, _rows(request))


def _rows(request: ExportRequest) -> Iterator[list[Cell]]:
    snapshot = request.snapshot
    locations = snapshot.locations_by_path
    for path in watched(sorted({*locations, *snapshot.left_out}), request.control, "Listing files"):
        if path in locations:
            cells = _cells(snapshot, locations[path])
        else:
            cells = {"status": LEFT_OUT, "problem": snapshot.left_out[path]}
        yield [path, *map(cells.get, HEADER[1:])]


def _cells(snapshot: Snapshot, location: Location) -> dict[str, Cell]:
    cells: dict[str, Cell] = {"status": location.status, "problem": problem_of(location)}
    if details := location.details:
        cells |= {name: getattr(details, name) for name in ("format", "codec", "rate", "depth", "channels")}
    if recording := snapshot.recordings.get(location.recording or 0):
        copies = [snapshot.recordings[key] for key in snapshot.copies.get(recording.id, [recording.id])]
        paths = [path for copy in copies for path in copy.paths[: MOST_COPIES_LISTED + 1]]
        cells |= {
            "duration": time_cell(recording.duration),
            "content_hash": recording.content_hash,
            "identifier": recording.identifier,
            "copies": sum(len(copy.paths) for copy in copies) - 1,
            "copy_paths": "; ".join([path for path in paths if path != location.path][:MOST_COPIES_LISTED]),
            "singers": "; ".join(snapshot.labels(recording)),
        }
    return cells
