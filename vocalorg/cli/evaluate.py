"""`vocalorg evaluate`."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.overwriting import OVERWRITE, settle_report

if TYPE_CHECKING:
    from vocalorg.evaluation import Evaluation

SHOWN = 5
"""How many unusable rows are printed. The report and `--json` give them all."""


@command()
@click.option(
    "--truth", multiple=True, type=PATH, metavar="FILE.csv", help="A sheet to test against; may be repeated."
)
@click.option("--report", type=PATH, metavar="FILE.html", help="Write the full report, with its charts.")
@OVERWRITE
def evaluate(call: Call, truth: Sequence[Path], report: Path | None, overwrite: bool) -> None:
    """Measure how far to trust the method on this library.

    It is tested on the recordings that people have named, each with its own name hidden. A truth sheet
    takes their place: columns `file` and `singer` for who sings, or `file`, `start` and `end` for where
    anybody does. Nothing in the library changes.
    """
    from vocalorg import evaluation

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("its name must end with .html.", param_hint="--report")
    with call.library() as library:
        overwrite = settle_report(library, report, overwrite=overwrite, inputs=truth)
        with call.progress() as control:
            found = evaluation.evaluate(library, *truth, control=control)
        if report:
            evaluation.write_report(library, found, report, overwrite=overwrite)
    call.answer(found.figures() | {"report": report and os.path.abspath(report)}, _lines(found, report))


def _lines(found: "Evaluation", report: Path | None) -> Iterator[str]:
    from vocalorg.evaluation import headlines
    from vocalorg.wording import counted

    if found.voices:
        yield f"{found.method}, on {found.voices.recordings:,} recordings by {found.voices.singers} singers:"
    for headline in headlines(found):
        yield f"  {headline.topic:<22}{headline.figure:>6} {headline.meaning}"
    for reason, count in found.left_out.items():
        yield f"Left out, {counted(count, 'name')}: {reason}."
    if found.unused_rows:
        yield f"{counted(len(found.unused_rows), 'row')} could not be used:"
        yield from (f"  {row}" for row in found.unused_rows[:SHOWN])
    yield f"The full report is {report}." if report else "--report FILE.html writes the full report."
