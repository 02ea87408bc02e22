"""`vocalorg query`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.asking import WHY_NO_VOICE, outcome, probes, span
from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.overwriting import OVERWRITE, settle_report
from vocalorg.cli.pending import mind_pending
from vocalorg.cli.printing import short, table, times

if TYPE_CHECKING:
    from vocalorg.library import Library, Probe
    from vocalorg.library.recognition.findings import Findings


@command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option(
    "--top", type=click.IntRange(1), default=10, metavar="N", help="Matches to give; 10 by default."
)
@click.option("--right", multiple=True, type=PATH, metavar="FILE", help="A match that is this singer.")
@click.option("--wrong", multiple=True, type=PATH, metavar="FILE", help="A match that is somebody else.")
@click.option("--no-feedback", is_flag=True, help="Do not let the best matches refine the query.")
@click.option(
    "--report",
    "reports",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Also save the answer: as a sheet (.csv, .xlsx), or as a one-page report (.html). May be repeated.",
)
@OVERWRITE
def query(
    call: Call,
    files: Sequence[Path],
    top: int,
    right: Sequence[Path],
    wrong: Sequence[Path],
    no_feedback: bool,
    reports: Sequence[Path],
    overwrite: bool,
) -> None:
    """Find the recordings whose singer sounds like a file's.

    A FILE need not be in the library, and is not added to it. One with several voices is answered for each.
    Repeat --right and --wrong to refine a ranking; they name nothing.
    """
    from vocalorg.library.exchange.formats.findings import require_findings_suffix, save_findings

    for report in reports:
        require_findings_suffix(report)
    with call.library() as library:
        mind_pending(call, library)
        agreed = {
            report: settle_report(library, report, overwrite=overwrite, inputs=files) for report in reports
        }
        found = [
            findings_of(library, probe, top=top, right=right, wrong=wrong, feedback=not no_feedback)
            for probe in probes(call, library, files)
        ]
        voices = [voice for of_file in found for voice in of_file]
        for report, may_replace in agreed.items():
            call.remark(save_findings(library, report, voices, overwrite=may_replace).summary)
    rows = [*map(row_of, found)]
    call.answer(rows, described(rows))


def findings_of(
    library: "Library",
    probe: "Probe",
    *,
    top: int,
    right: Sequence[Path] = (),
    wrong: Sequence[Path] = (),
    feedback: bool = True,
) -> list["Findings"]:
    """Return the findings for each voice in a file, or one that has no voice if nobody sings."""
    search, found = library.search, []
    for part in probe.voices:
        marked = [[search.closest_part(part, path).id for path in paths] for paths in (right, wrong)]
        found.append(
            search.findings(probe, part, top=top, right=marked[0], wrong=marked[1], blind_feedback=feedback)
        )
    found = found or [search.findings(probe, None)]
    # What is needed only to draw and to search would fill the memory when a whole folder is asked about.
    return [replace(each, probe=replace(probe, waveform=None, fingerprint=None)) for each in found]


def row_of(found: Sequence["Findings"]) -> dict[str, Any]:
    """Return the JSON for one file, given the findings for its voices."""
    from vocalorg.library.model.log import note_of, title_of

    voices = []
    for findings in found:
        matches = [
            {"path": match.recording.path, **span(match.part), "score": match.score}
            | {"chance": match.chance, "strength": match.strength}
            | {"singers": findings.snapshot.names(match.part), "same_performance": match.same_performance}
            | {"title": title_of(match.recording, match.part), "note": note_of(match.recording, match.part)}
            | {"rejected": findings.marks.get(match.part.id) is False}
            for match in findings.matches
        ]
        voices.append((span(findings.part) if findings.part else {}) | {"matches": matches})
    probe = found[0].probe
    return {"query": probe.path, **outcome(probe), **voices[0], "parts": voices[1:]}


def described(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    for number, row in enumerate(rows):
        if number:
            yield ""
        if row["status"] in WHY_NO_VOICE:
            yield f"{short(row['query'])}: {WHY_NO_VOICE[row['status']]}"
            continue
        for voice in [row, *row["parts"]]:
            where = (
                f", the voice at {times(voice['start'], voice['end'], voice.get('channel'))}"
                if row["parts"]
                else ""
            )
            yield f"{short(row['query'])}{where}:"
            if not voice["matches"]:
                yield "  The library has no other sung recording."
                continue
            matches = (
                (
                    "rejected" if m["rejected"] else m["strength"],
                    f"{m['score']:.2f}",
                    times(m["start"], m["end"], m.get("channel")),
                    "; ".join(m["singers"]),
                    " · ".join(
                        filter(
                            None,
                            [short(m["path"]), m["title"], m["same_performance"] and "the same performance"],
                        )
                    ),
                )
                for m in voice["matches"]
            )
            yield from table(["Match", ">Score", ">Time", "Singer", "File"], matches, indent="  ")
