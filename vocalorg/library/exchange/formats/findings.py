"""The answer to a query, as a sheet or as a one-page report to hand to whoever asked."""

import os
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from vocalorg.audio.transfer import SIDE_NAMES
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.scope import Exported
from vocalorg.library.exchange.exporting.tables import Cell, time_cell, write_table
from vocalorg.library.exchange.exporting.targets import Target
from vocalorg.library.model.log import title_of
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import AnyPath, Part, State, Status
from vocalorg.library.recognition.findings import Findings, Match
from vocalorg.timeline import clock
from vocalorg.wording import counted, percent

SHEET_SUFFIXES, REPORT_SUFFIXES = (".csv", ".xlsx"), (".html", ".htm")
HEADER = [
    "query",
    "query start",
    "query end",
    "answer",
    "rank",
    "match",
    "match identifier",
    "match title",
    "match start",
    "match end",
    "match channel",
    "named as",
    "strength",
    "likely",
    "remark",
]
"""None of these is a heading that an import of names would take up, since a match is no decision."""
REPORTED_MATCHES = 10
"""So many matches fit on one page."""
QUALIFIERS = {State.ACCEPTED: " (unheard)", State.IMPORTED: " (imported)"}


def require_findings_suffix(target: AnyPath) -> None:
    """Raise an error unless the file's name says whether a sheet or a report is wanted."""
    if Path(target).suffix.lower() not in SHEET_SUFFIXES + REPORT_SUFFIXES:
        raise VocalorgError(
            f"Cannot tell what to write to {readable(target)}. End its name with .csv or .xlsx for a "
            "sheet, or with .html for a report."
        )


def save_findings(
    library: LibraryAccess, target: AnyPath, findings: Sequence[Findings], *, overwrite: bool = False
) -> Exported:
    """Write a sheet (.csv, .xlsx) with a row for each match, or a report (.html) with a page for each voice.

    The report names files without their folders, and holds no notes. `overwrite` is as in `export`.
    """
    require_findings_suffix(target)
    file = Target(library, target, overwrite, [each.probe.path for each in findings])
    if file.path.suffix.lower() in SHEET_SUFFIXES:
        rows = ([row.get(heading, "") for heading in HEADER] for each in findings for row in _rows(each))
        return write_table(file, HEADER, rows)
    with file.writing() as draft:
        draft.write_text(_report(findings), encoding="utf-8", errors="replace")
    return Exported(file.path, 1, "report")


def _rows(findings: Findings) -> Iterator[dict[str, Cell]]:
    asked: dict[str, Cell] = {"query": findings.probe.path, "answer": findings.verdict}
    if part := findings.part:
        asked |= {"query start": time_cell(part.start), "query end": time_cell(part.end)}
    if not findings.matches:
        yield asked | {"remark": findings.explanation}
    for rank, match in enumerate(findings.matches, 1):
        yield asked | {
            "rank": rank,
            "match": match.recording.path,
            "match identifier": match.recording.identifier,
            "match title": _title(match),
            "match start": time_cell(match.part.start),
            "match end": time_cell(match.part.end),
            "match channel": SIDE_NAMES.get(match.part.programme, ""),
            "named as": _names(findings, match),
            "strength": _strength(findings, match),
            "likely": percent(match.chance),
            "remark": _remark(findings, match),
        }


def _title(match: Match) -> str:
    return title_of(match.recording, match.part) or match.recording.tags.title


def _names(findings: Findings, match: Match) -> str:
    """Return the names that people gave the match, saying which of them nobody has checked by ear."""
    singers = findings.snapshot.singers
    return "; ".join(
        singer.label + QUALIFIERS.get(name.state, "")
        for name in match.part.names
        if (singer := singers.get(name.singer or 0)) and singer.name
    )


def _strength(findings: Findings, match: Match) -> str:
    return "rejected" if findings.marks.get(match.part.id) is False else str(match.strength)


def _remark(findings: Findings, match: Match) -> str:
    singers = findings.snapshot.singers
    remarks = ["The same performance."] if match.same_performance else []
    if (right := findings.marks.get(match.part.id)) is not None:
        remarks.append(f"Judged by ear to be {'the same' if right else 'another'} singer.")
    rejected = (singers.get(decision.singer or 0) for decision in match.part.rejections)
    remarks += [f"{singer.label} was rejected here." for singer in rejected if singer and singer.name]
    return " ".join(remarks)


def _where(part: Part) -> str:
    side = f", {SIDE_NAMES[part.programme]}" if part.programme else ""
    return f"{clock(part.start)}–{clock(part.end)}{side}"


def _reported(findings: Findings) -> list[Match]:
    """Return the matches that fit the page. Those that a person judged are kept before the others."""
    kept = sorted(findings.matches, key=lambda match: match.part.id not in findings.marks)[:REPORTED_MATCHES]
    return [match for match in findings.matches if match in kept]


def _report(findings: Sequence[Findings]) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=counted,
        where=_where,
        title_of=_title,
        file_name=lambda path: readable(os.path.basename(path)),
    )
    environment.globals.update(names=_names, strength=_strength, remark=_remark, reported=_reported)
    pages = [
        {
            "findings": each,
            "searched": len({part.recording for part in each.snapshot.parts}),
            "pending": each.snapshot.statuses[Status.PENDING],
            "explanation": each.explanation.replace(readable(each.probe.path) + ": ", ""),
        }
        for each in findings
    ]
    return environment.get_template("findings.html").render(pages=pages, today=date.today())
