"""`vocalorg add`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.models import HOW_TO_GET
from vocalorg.cli.printing import short
from vocalorg.errors import VocalorgError
from vocalorg.methods import METHODS, USING_SPEAKER_MODEL
from vocalorg.wording import counted

if TYPE_CHECKING:
    from vocalorg.library import Snapshot
    from vocalorg.library.library import Added

PROBLEMS_SHOWN = 10


@command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    help="Analyse with this method from now on. All names are kept.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Analyse N files at a time. The default is one for each core.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Use a Dask cluster whose workers see the same files.")
@click.option("--reread", is_flag=True, help="Read every file again, even if it seems unchanged.")
def add(
    call: Call,
    paths: Sequence[Path],
    method: str | None,
    jobs: int | None,
    scheduler: str | None,
    reread: bool,
) -> None:
    """Add folders and files, and analyse what is new.

    With no PATH, it looks again through all that the library holds. Nothing is ever written among the
    recordings. Stop at any time: the next run goes on from there.
    """
    from vocalorg.library.ingest.scanning import check_new_collection

    check_new_collection(call.folder, paths)
    with call.library(create=bool(paths)) as library, call.progress() as control:
        if not paths and not library.snapshot().folders:
            raise VocalorgError("The library is empty. Say what to add: vocalorg add FOLDER.")
        added = library.add(
            *paths, method=method, jobs=jobs, scheduler=scheduler, reread=reread, control=control
        )
        snapshot, model, unheard = library.snapshot(), library.speaker_model, len(library.improvable())
    problems = [{"path": e.path, "problem": e.problem} for e in snapshot.entries.values() if e.problem]
    warnings = [{"path": e.path, "warning": e.warning} for e in snapshot.entries.values() if e.warning]
    summary = {
        "library": str(call.folder),
        "method": snapshot.method,
        "speaker_model": model.name if model else None,
        "problems": problems,
        "warnings": warnings,
    }
    counts = asdict(added.scan) | asdict(added.tally) | {"statuses": snapshot.statuses}
    lines = [*described(added, snapshot)]
    if unheard:
        lines.append(
            f"The speaker model has not heard {counted(unheard, 'recording')}, whose files could not be read."
        )
    elif not model and snapshot.method in USING_SPEAKER_MODEL and added.tally.analysed:
        lines.append(HOW_TO_GET)
    call.answer(summary | counts, lines)


def described(added: "Added", snapshot: "Snapshot") -> Iterator[str]:
    from vocalorg.library.exchange.importing.stated_logs import files_with_logs

    scan, tally = added.scan, added.tally
    yield f"Found {counted(scan.found, 'audio file')}: {scan.new:,} new, {scan.changed:,} changed."
    if scan.skipped:
        yield f"Passed over {counted(len(scan.skipped), 'other file')}, such as {short(scan.skipped[0])}."
    if tally.analysed or tally.recognised:
        known = f", and recognised {tally.recognised:,} as known already" if tally.recognised else ""
        yield f"Analysed {tally.analysed:,} with {snapshot.method}{known}."
    if tally.improved:
        yield f"Analysed {counted(tally.improved, 'recording')} again with the speaker model."
    problems = [location for location in snapshot.entries.values() if location.problem]
    yield from (f"  {short(location.path)}: {location.problem}" for location in problems[:PROBLEMS_SHOWN])
    if len(problems) > PROBLEMS_SHOWN:
        yield f"  `vocalorg list --status unreadable` shows all {len(problems):,} problems."
    warned = [location for location in snapshot.entries.values() if location.warning]
    yield from (f"  {short(location.path)}: {location.warning}" for location in warned[:PROBLEMS_SHOWN])
    if len(warned) > PROBLEMS_SHOWN:
        yield f"  `vocalorg list` shows all {len(warned):,} warnings."
    if scan.new and (stated := files_with_logs(snapshot, scan.skipped)):
        yield (
            f"Found a cue sheet or markers in {counted(len(stated), 'file')}, such as {short(stated[0])}. "
            "`vocalorg import FILE` makes them a recording's log."
        )
    if snapshot.entries:
        statuses = ", ".join(f"{count:,} {status}" for status, count in snapshot.statuses.most_common())
        yield f"The library holds {counted(len(snapshot.entries), 'file')}: {statuses}."
