"""`vocalorg import`."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.overwriting import OVERWRITE, settle_report
from vocalorg.cli.printing import short, table
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Control, Library, Snapshot
    from vocalorg.library.exchange import Import, Row

SHOWN = 40
"""How many rows are printed. `--report` and `--json` give them all."""
ALL = "all"
"""The key that stands for every conflict that is given no other choice."""

DRY_RUN = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
REPLACE = click.option("--replace", is_flag=True, help="Replace the library's decisions where they conflict.")
ENCODING = click.option("--encoding", metavar="NAME", help="The code page of the text, such as cp1251.")
NAME = click.option(
    "--name",
    "answers",
    multiple=True,
    metavar="TEXT=NAMES",
    callback=lambda _context, _option, given: _answers(given),
    help="Say who an unclear name means, as in 'A & B=A; B'. TEXT alone takes it as written.",
)
REPORT = click.option("--report", type=PATH, metavar="FILE.csv", help="Save what became of every row.")


@command("import")
@click.argument("file", type=PATH)
@DRY_RUN
@REPLACE
@click.option(
    "--take", multiple=True, metavar="KEY", help="Settle this conflict of a dump as the file has it."
)
@click.option(
    "--keep",
    multiple=True,
    metavar="KEY",
    help="Settle this conflict as the library has it, or all with 'all'.",
)
@REPORT
@OVERWRITE
@click.option(
    "--recording", type=PATH, metavar="FILE", help="The audio file that the labels or the log are about."
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=HEADING",
    callback=lambda _context, _option, given: _columns(given),
    help="Read a column as file, folder, identifier, singer, start, end, duration or times, or ignore it.",
)
@click.option("--sheet", metavar="NAME", help="Read this sheet of a workbook.")
@NAME
@ENCODING
def import_(
    call: Call,
    file: Path,
    dry_run: bool,
    replace: bool,
    take: Sequence[str],
    keep: Sequence[str],
    report: Path | None,
    overwrite: bool,
    recording: Path | None,
    columns: dict[str, list[str]],
    sheet: str | None,
    answers: dict[str, str],
    encoding: str | None,
) -> None:
    """Read names and logs from a sheet, a dump, a cue sheet or other labels.

    A sheet (.csv, .xlsx or .ods) needs a column of files or shelf marks, and one of singers. Rows that match
    no recording, match several, or conflict with the library are listed and not imported.

    A dump (.json) is merged: what only one side changed is taken, and what both changed is a conflict.
    `vocalorg undo` takes the whole import back.

    A cue sheet (.cue), a Praat .TextGrid or PBCore (.xml) gives a recording's log. So does an audio file,
    if it holds markers or a cue sheet.
    """
    from vocalorg.library import exchange
    from vocalorg.library.exchange.formats.dump import parse_dump

    def read(library: "Library", control: "Control") -> "Import":
        about = library.snapshot().known_recording(recording) if recording else None
        try:
            return exchange.preview(
                library,
                file,
                recording=about,
                encoding=encoding,
                columns=columns,
                sheet=sheet,
                answers=answers,
                control=control,
            )
        except exchange.ColumnsNeededError as error:
            raise VocalorgError(f"{error} For example: --column 'singer=HEADING'.") from error

    if both := {*take} & {*keep}:
        raise click.UsageError(f"“{min(both)}” is given to both --take and --keep.")
    if replace and ALL in keep:
        raise click.UsageError("--replace and --keep all contradict each other.")
    # A dump is all that a new library needs, whereas a sheet needs recordings.
    restoring = file.suffix.lower() == ".json" and file.is_file() and not dry_run
    if restoring and not call.folder.exists():
        parse_dump(file)  # so that a dump which is refused leaves no empty library behind
    run_import(
        call,
        read,
        dry_run=dry_run,
        replace=replace,
        report=report,
        overwrite=overwrite,
        inputs=[file],
        create=restoring,
        choices=dict.fromkeys(keep, "library") | dict.fromkeys(take, "file"),
    )


def _columns(given: Sequence[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for choice in given:
        role, equals, heading = choice.partition("=")
        if not equals:
            raise click.BadParameter(f"“{choice}” must be ROLE=HEADING, as in singer=Informant.")
        columns.setdefault(role, []).append(heading.strip())
    return columns


def _answers(given: Sequence[str]) -> dict[str, str]:
    pairs = (answer.rpartition("=") for answer in given)
    return {written if equals else meant: meant for written, equals, meant in pairs}


def run_import(
    call: Call,
    read: Callable[["Library", "Control"], "Import"],
    *,
    dry_run: bool,
    replace: bool,
    report: Path | None,
    overwrite: bool,
    inputs: Sequence[Path] = (),
    create: bool = False,
    choices: Mapping[str, str] | None = None,
) -> None:
    """Preview an import with `read`, apply it unless `dry_run`, save its report, and print the outcome."""
    from vocalorg.library import exchange

    with call.library(create=create) as library:
        overwrite = settle_report(library, report, overwrite=overwrite, inputs=inputs)
        with call.progress() as control:
            outcome = read(library, control)
            if not dry_run:
                each = _choice_for_each(outcome, choices or {})
                outcome = exchange.apply(library, outcome, replace=replace, choices=each, control=control)
        if report:
            exchange.save_import_report(library, report, outcome, overwrite=overwrite)
        snapshot = library.snapshot()
    quiet = (exchange.Verdict.UNCHANGED, exchange.Verdict.SKIPPED)
    counts = {verdict.value: outcome.counts[verdict] for verdict in exchange.Verdict}
    rows = [asdict(row) for row in outcome.rows if row.verdict not in quiet]
    layout = outcome.source.layout or exchange.SheetLayout(())
    reading = {
        "columns": [{"heading": column.heading, "role": column.role} for column in layout.columns],
        "sheet": layout.sheet or None,
        "remarks": layout.remarks,
    }
    summary: dict[str, object] = {
        "applied": outcome.applied,
        **counts,
        "new_singers": outcome.new_singers,
        "rows": rows,
    }
    call.answer(summary | reading, _lines(outcome, snapshot))


def _choice_for_each(previewed: "Import", choices: Mapping[str, str]) -> dict[str, str]:
    """Return the choices with `ALL` spelt out. It never stands for what was forgotten."""
    from vocalorg.library.exchange import Verdict

    conflicts = [row.key for row in previewed.rows if row.key and row.verdict is Verdict.CONFLICT]
    named = {key: side for key, side in choices.items() if key != ALL}
    return dict.fromkeys(conflicts, choices[ALL]) | named if ALL in choices else named


def _conflict_lines(row: "Row", snapshot: "Snapshot") -> Iterator[str]:
    from vocalorg.timeline import clock

    yield f"{row.key}  {row.verdict}  {short(row.file)}".rstrip()
    yield f"    {row.detail}"
    yield f"    The file has {row.says}."
    if row.passage and (recording := snapshot.recordings.get(row.passage.recording)):
        yield f"    Listen to {short(recording.path)}, {clock(row.passage.start)}–{clock(row.passage.end)}."


def _lines(outcome: "Import", snapshot: "Snapshot") -> Iterator[str]:
    from vocalorg.library.exchange import Role, Verdict
    from vocalorg.wording import counted

    if layout := outcome.source.layout:
        unread = (None, Role.IGNORE, Role.ALBUM)
        roles = (
            f"“{column.heading}” as {column.role}" for column in layout.columns if column.role not in unread
        )
        yield f"Columns read: {', '.join(roles)}. --column ROLE=HEADING changes that."
        yield from layout.remarks
    news = Verdict.REPLACED if outcome.applied else Verdict.NEW
    rows = [
        *(row for row in outcome.problems if not row.key),
        *(r for r in outcome.rows if r.verdict is news),
    ]
    if rows:
        cells = [(row.line or "", row.verdict, short(row.file), row.says, row.detail) for row in rows[:SHOWN]]
        yield from table([">Line", "Result", "File", "Says", ""], cells)
    if len(rows) > SHOWN:
        yield f"… and {len(rows) - SHOWN:,} more. --report FILE.csv saves them all."
    to_choose = [row for row in outcome.problems if row.key]
    for row in to_choose[:SHOWN]:
        yield from _conflict_lines(row, snapshot)
    if len(to_choose) > SHOWN:
        yield f"… and {len(to_choose) - SHOWN:,} more to choose. --report FILE.csv saves them all."
    if outcome.new_singers:
        names = "; ".join(outcome.new_singers[:SHOWN]) + ("; …" if outcome.new_singers[SHOWN:] else "")
        yield f"{counted(len(outcome.new_singers), 'new singer')}: {names}"
    yield outcome.summary if outcome.applied else f"{outcome.summary} Nothing was changed."
    if outcome.questions:
        first = outcome.questions[0]
        example = shlex.quote(f"{first.written}={next(iter(first.choices), '')}")
        yield f"To import a name that was held back, say who is meant, as in: --name {example}"
    if to_choose:
        key = to_choose[0].key
        yield f"To settle one, import again with --take {key} for the file, or --keep {key} for the library."
    elif outcome.counts[Verdict.CONFLICT]:
        yield "Conflicting rows are not imported unless you give --replace."
