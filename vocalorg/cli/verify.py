"""`vocalorg verify`."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.asking import WHY_NO_VOICE, outcome, probes, span
from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.overwriting import OVERWRITE, settle_report
from vocalorg.cli.pending import require_voices
from vocalorg.cli.printing import short, table, times

if TYPE_CHECKING:
    from vocalorg.library import Probe


@command()
@click.argument("name")
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option("--threshold", type=float, metavar="T", help="The chance that makes a match; 0.6 by default.")
@click.option("--report", type=PATH, metavar="FILE.csv", help="Also save the answers as a sheet.")
@OVERWRITE
def verify(
    call: Call,
    name: str,
    paths: Sequence[Path],
    threshold: float | None,
    report: Path | None,
    overwrite: bool,
) -> None:
    """Check files and folders for one singer, and say where they sing.

    The files need not be in the library, and are not added to it.
    """
    from vocalorg.library import exchange

    if threshold is not None and not math.isfinite(threshold):
        raise click.BadParameter("it must be a number.", param_hint="--threshold")
    with call.library() as library:
        singer, search = library.snapshot().known_singer(name), library.search
        require_voices(library, [singer])
        overwrite = settle_report(library, report, overwrite=overwrite, inputs=paths)
        bar = search.threshold(singer) if threshold is None else threshold
        if not search.has_profile(singer):
            call.remark(f"The voice of “{singer.label}” is not known. Name a part in which they sing alone.")
        checks = search.check(singer, probes(call, library, paths))
        if report:
            exchange.save_verification(library, report, singer, checks, threshold=bar, overwrite=overwrite)
    rows = [_answer(check.probe, check.scores, bar) for check in checks]
    call.answer(rows, _lines(rows, singer.label, bar))


def _answer(probe: "Probe", scores: Sequence[float], bar: float) -> dict[str, Any]:
    parts = [span(part) | {"score": score, "match": score >= bar} for part, score in zip(probe.parts, scores)]
    parts.sort(key=lambda part: -part["score"])
    best = parts[0] if parts else {"score": None, "match": False}
    return {"path": probe.path, **outcome(probe), **best, "threshold": bar, "parts": parts[1:]}


def _lines(rows: Sequence[dict[str, Any]], singer: str, bar: float) -> Iterator[str]:
    cells = []
    for row in sorted(rows, key=lambda row: math.inf if row["score"] is None else -row["score"]):
        if row["score"] is None:
            cells.append((WHY_NO_VOICE.get(row["status"], "cannot tell"), "", "", short(row["path"])))
            continue
        for part in [row, *(part for part in row["parts"] if part["match"])]:
            verdict, where = (
                "yes" if part["match"] else "no",
                times(part["start"], part["end"], part.get("channel")),
            )
            cells.append((verdict, f"{part['score']:.2f}", where, short(row["path"])))
    yield from table(["Match", ">Score", ">Time", "File"], cells)
    yield f"{singer} is in {sum(row['match'] for row in rows):,} of {len(rows):,}, at a threshold of {bar:g}."
