"""`vocalorg import`."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.printing import short, table

if TYPE_CHECKING:
    from vocalorg.library import Control, Library
    from vocalorg.library.exchange import Import

SHOWN = 40
"""Rows printed for people. `--report` and `--json` give them all."""

DRY_RUN = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
REPLACE = click.option("--replace", is_flag=True, help="Where the library says otherwise, overrule it.")
REPORT = click.option("--report", type=PATH, metavar="FILE.csv", help="Save what became of every row.")


@command("import")
@click.argument("file", type=PATH)
@DRY_RUN
@REPLACE
@REPORT
@click.option("--recording", type=PATH, metavar="FILE", help="The audio file that the labels are about.")
@click.option("--encoding", metavar="NAME", help="Such as cp1251, if not UTF-8, UTF-16 or Windows-1252.")
def import_(
    call: Call,
    file: Path,
    dry_run: bool,
    replace: bool,
    report: Path | None,
    recording: Path | None,
    encoding: str | None,
) -> None:
    """Read names from a sheet, a dump or Audacity labels.

    A sheet needs a column of files and one of singers. Rows that fit no recording or several, or that go
    against what the library has, are listed and left. `vocalorg undo` takes the whole import back.
    """
    from vocalorg.library import exchange
    from vocalorg.library.exchange.formats.dump import read_dump

    def read(library: "Library", control: "Control") -> "Import":
        about = library.snapshot().known_recording(recording) if recording else None
        return exchange.preview(library, file, recording=about, encoding=encoding, control=control)

    # A dump is all that a new library needs, whereas a sheet needs recordings.
    restoring = file.suffix.lower() == ".json" and file.is_file() and not dry_run
    if report and report.resolve() == file.resolve():
        raise click.UsageError("The report would overwrite the file being imported. Give it another name.")
    if restoring and not call.folder.exists():
        read_dump(file)  # one that is refused leaves no empty library behind
    carry_out(call, read, dry_run=dry_run, replace=replace, report=report, create=restoring)


def carry_out(
    call: Call,
    read: Callable[["Library", "Control"], "Import"],
    *,
    dry_run: bool,
    replace: bool,
    report: Path | None,
    create: bool = False,
) -> None:
    from vocalorg.library import exchange
    from vocalorg.library.exchange.targets import checked_file

    with call.library(create=create) as library, call.progress() as control:
        if report:
            checked_file(library, report)
        seen = read(library, control)
        if not dry_run:
            seen = exchange.apply(library, seen, replace=replace, control=control)
        if report:
            exchange.save_import_report(library, report, seen)
    quiet = (exchange.Verdict.UNCHANGED, exchange.Verdict.SKIPPED)
    counts = {verdict: seen.counts[verdict] for verdict in exchange.Verdict}
    rows = [asdict(row) for row in seen.rows if row.verdict not in quiet]
    call.answer(
        {"applied": seen.applied, **counts, "new_singers": seen.new_singers, "rows": rows}, _lines(seen)
    )


def _lines(seen: "Import") -> Iterator[str]:
    from vocalorg.library.exchange import Verdict
    from vocalorg.wording import counted

    news = Verdict.REPLACED if seen.applied else Verdict.NEW
    rows = [*seen.problems, *(row for row in seen.rows if row.verdict is news)]
    if rows:
        cells = [(row.line or "", row.verdict, short(row.file), row.says, row.detail) for row in rows[:SHOWN]]
        yield from table([">Line", "Result", "File", "Says", ""], cells)
    if len(rows) > SHOWN:
        yield f"… and {len(rows) - SHOWN:,} more. --report FILE.csv saves them all."
    if seen.new_singers:
        names = ", ".join(seen.new_singers[:SHOWN]) + (", …" if seen.new_singers[SHOWN:] else "")
        yield f"{counted(len(seen.new_singers), 'new singer')}: {names}"
    yield seen.summary if seen.applied else f"{seen.summary} Nothing was changed."
    if seen.counts[Verdict.CONFLICT]:
        yield "In a conflict the library's word stands, unless you give --replace."
