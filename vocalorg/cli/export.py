"""`vocalorg export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.pending import mind_pending
from vocalorg.cli.tag import AT, passage_at
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Grouping, Passage


@command()
@click.argument("target", required=False, type=PATH)
@click.option("--format", "kind", metavar="NAME", help="What to write, if TARGET's suffix does not say.")
@click.option("--formats", "listing", is_flag=True, help="List the formats instead.")
@click.option("--singer", metavar="NAME", help="Only this singer.")
@click.option("--cluster", type=int, metavar="N", help="Only this cluster's members.")
@click.option(
    "--file", "files", multiple=True, type=PATH, metavar="FILE", help="Only this file; may be repeated."
)
@AT
@click.option("--suggestions", is_flag=True, help="Also the machine's suggestions, marked as such.")
def export(
    call: Call,
    target: Path | None,
    kind: str | None,
    listing: bool,
    singer: str | None,
    cluster: int | None,
    files: Sequence[Path],
    at: float | None,
    suggestions: bool,
) -> None:
    """Write names, playlists, labels, excerpts or sorted copies.

    TARGET's suffix chooses: .csv for a sheet of names, .json for a dump of all decisions, .m3u8 for a
    playlist, .txt for Audacity labels, .wav or .flac for an excerpt. Other formats fill a folder. Nothing
    is ever written inside a collection.
    """
    from vocalorg.library import exchange

    if listing:
        return _list_formats(call)
    if target is None:
        raise click.UsageError("Say where to write, as in `vocalorg export names.csv`.")
    if (files and cluster is not None) or (at is not None and not files):
        raise click.UsageError("--at needs --file, and --file does not go with --cluster.")
    with call.library() as library, call.progress() as control:
        if suggestions or cluster is not None or kind == "cluster-playlists":
            mind_pending(call, library)
        snapshot = library.snapshot()
        grouping = None if cluster is None else library.clusters.find(control=control)
        chosen = [passage_at(snapshot.known_recording(file), at) for file in files] or None
        scope = exchange.Scope(
            _members(grouping, cluster) if grouping else chosen,
            None if singer is None else snapshot.known_singer(singer),
            suggestions,
            grouping,
        )
        done = exchange.export(library, target, kind, scope, control=control)
    summary = {
        "path": str(done.target),
        "written": done.count,
        "unit": done.noun,
        "already_there": done.already,
    }
    call.answer(summary | {"skipped": done.skipped}, [*done.skipped, done.summary])


def _members(grouping: "Grouping", number: int | None) -> Sequence["Passage"]:
    for cluster in grouping.clusters:
        if cluster.number == number:
            return cluster.members
    raise VocalorgError(f"There is no cluster {number}. `vocalorg cluster` lists them.")


def _list_formats(call: Call) -> None:
    from vocalorg.cli.printing import table
    from vocalorg.library.exchange import FORMATS

    rows = [{"name": row.name, "suffixes": row.suffixes, "title": row.title} for row in FORMATS.values()]
    cells = [(row.name, " ".join(row.suffixes) or "folder", row.title) for row in FORMATS.values()]
    call.answer(rows, table(["Format", "Target", "Holds"], cells))
