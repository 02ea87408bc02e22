"""Lists to keep or pass on, as CSV: problems, doubtful tags, a verification, an import."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from vocalorg.library.exchange.claims import Import
from vocalorg.library.exchange.formats.artist_tags import disagreements
from vocalorg.library.exchange.scope import Exported, ExportRequest
from vocalorg.library.exchange.tables import Cell, rounded, write_table
from vocalorg.library.library import Library
from vocalorg.library.model.records import AnyPath, Singer, Status
from vocalorg.library.recognition.search import Probe

_REASONS = {
    Status.UNREADABLE: "It could not be read.",
    Status.OFFLINE: "It was not there at the last scan. Its names are kept.",
    Status.TOO_SHORT: "It is too short to tell who sings.",
    Status.NO_VOCALS: "No singing was found in it.",
}
_UNSCORED = (Status.UNREADABLE, Status.OFFLINE, Status.TOO_SHORT)


@dataclass(frozen=True)
class Check:
    """A file that was checked for a singer."""

    probe: Probe
    """Its waveform is not needed, and may be dropped to save memory."""
    scores: Sequence[float]
    """As `Search.verify` gives them, one for each of the probe's parts."""


def write_problems(request: ExportRequest) -> Exported:
    entries = sorted(
        (e for e in request.snapshot.entries.values() if e.status in _UNSCORED), key=lambda e: e.path
    )
    rows = [
        (location.path, location.status, location.problem or _REASONS[location.status])
        for location in entries
    ]
    return write_table(request.library, request.target, ["path", "status", "problem"], rows)


def write_disagreements(request: ExportRequest) -> Exported:
    header = ["path", "artist_tag", "similarity_to_tag", "sounds_like", "similarity_to_that", "named"]
    rows = [
        (
            *(found.recording.path, found.recording.tags.artist, _score(found.similarity), found.sounds_like),
            *(_score(found.rival_similarity), "; ".join(request.snapshot.labels(found.recording))),
        )
        for found in disagreements(request.library, control=request.control)
    ]
    return write_table(request.library, request.target, header, rows)


def save_verification(
    library: Library, target: AnyPath, singer: Singer, checks: Iterable[Check], *, threshold: float
) -> Exported:
    """A row for each file's best part and for every other that matches, the likeliest files first."""

    def rows(check: Check) -> Iterator[Sequence[Cell]]:
        probe = check.probe
        scored = sorted(zip(check.scores, probe.parts), key=lambda pair: -pair[0])
        if not scored:
            why = probe.problem or _REASONS.get(probe.status, "")
            yield probe.path, singer.label, "no" if probe.status is Status.NO_VOCALS else "", *[""] * 4, why
        for score, part in scored[:1] + [pair for pair in scored[1:] if pair[0] >= threshold]:
            verdict, times = "yes" if score >= threshold else "no", map(rounded, (part.start, part.end))
            yield probe.path, singer.label, verdict, _score(score), _score(threshold), *times, ""

    header = ["path", "singer", "match", "score", "threshold", "start", "end", "note"]
    ordered = sorted(checks, key=lambda check: -max(check.scores, default=float("-inf")))
    return write_table(library, target, header, (row for check in ordered for row in rows(check)))


def save_import_report(library: Library, target: AnyPath, seen: Import) -> Exported:
    """Every row of a preview or of a finished import, problems first."""
    rows = ((row.line or "", row.verdict, row.file, row.says, row.detail) for row in seen.rows)
    return write_table(library, target, ["line", "verdict", "file", "says", "detail"], rows)


def _score(value: float | None) -> float | None:
    return None if value is None else round(value, 4)
