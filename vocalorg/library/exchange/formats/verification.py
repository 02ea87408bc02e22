"""The report of a check of files for one singer, as a CSV file."""

from collections.abc import Iterable, Iterator

from vocalorg.audio.transfer import SIDE_NAMES
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.scope import Exported
from vocalorg.library.exchange.exporting.tables import Cell, score_cell, time_cell, write_table
from vocalorg.library.exchange.exporting.targets import Target
from vocalorg.library.exchange.formats.problems import REASONS
from vocalorg.library.model.records import AnyPath, Singer, Status
from vocalorg.library.recognition.search import Check

HEADER = ["path", "singer", "match", "score", "threshold", "start", "end", "note"]


def save_verification(
    library: LibraryAccess,
    target: AnyPath,
    singer: Singer,
    checks: Iterable[Check],
    *,
    threshold: float,
    overwrite: bool = False,
) -> Exported:
    """Write a row for each file's best part and for every other part that matches, likeliest files first.

    `overwrite` is as in `export`.
    """
    ordered = sorted(checks, key=lambda check: -check.best)
    rows = (
        [({"path": check.probe.path, "singer": singer.label} | cells).get(column, "") for column in HEADER]
        for check in ordered
        for cells in _findings(check, threshold)
    )
    inputs = [check.probe.path for check in ordered]
    return write_table(Target(library, target, overwrite, inputs), HEADER, rows)


def _findings(check: Check, threshold: float) -> Iterator[dict[str, Cell]]:
    probe = check.probe
    scored = sorted(zip(check.scores, probe.parts), key=lambda pair: -pair[0])
    if probe.status is Status.NO_VOCALS:
        yield {"match": "no", "note": "No singing was found in it."}
    elif not scored:
        yield {"note": probe.problem or REASONS.get(probe.status, "")}
    for score, part in scored[:1] + [pair for pair in scored[1:] if pair[0] >= threshold]:
        yield {
            "match": "yes" if score >= threshold else "no",
            "score": score_cell(score),
            "threshold": score_cell(threshold),
            "start": time_cell(part.start),
            "end": time_cell(part.end),
            "note": f"On the {SIDE_NAMES[part.programme]} channel." if part.programme else "",
        }
