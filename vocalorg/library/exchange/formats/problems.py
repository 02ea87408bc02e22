"""The list of files that could not be analysed or that have a warning, as a CSV file."""

from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.exporting.tables import write_table
from vocalorg.library.model.records import Location, Status

REASONS = {
    Status.UNREADABLE: "It could not be read.",
    Status.OFFLINE: "It was not there at the last scan. Its names are kept.",
    Status.TOO_SHORT: "It is too short to tell who sings.",
}
"""The statuses that are problems, each with its explanation for a file that has none of its own."""


def problem_of(location: Location) -> str:
    """Say what is amiss with a file, or return "" if nothing is."""
    return location.problem or location.warning or REASONS.get(location.status, "")


def write_problems(request: ExportRequest) -> Exported:
    rows = sorted(
        (location.path, location.status, problem_of(location))
        for location in request.snapshot.entries.values()
        if location.status in REASONS or location.needs_attention
    )
    return write_table(request.target, ["path", "status", "problem"], rows)
