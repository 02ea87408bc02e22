"""`vocalorg export`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.overwriting import OVERWRITE, asking_to_overwrite
from vocalorg.cli.pending import mind_pending
from vocalorg.cli.tag import AT, passage_at
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Grouping, Passage


@command()
@click.argument("target", required=False, type=PATH)
@click.option(
    "--format", "format_name", metavar="NAME", help="What to write, if TARGET's suffix does not say."
)
@click.option("--formats", "listing", is_flag=True, help="List the formats instead.")
@click.option("--singer", metavar="NAME", help="Export only this singer.")
@click.option("--cluster", type=int, metavar="N", help="Export only this cluster's members.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Export only this file; may be repeated.",
)
@AT
@click.option("--suggestions", is_flag=True, help="Include unconfirmed suggestions, marked as such.")
@click.option("--voice-alone", is_flag=True, help="Turn the accompaniment down in excerpts.")
@OVERWRITE
def export(
    call: Call,
    target: Path | None,
    format_name: str | None,
    listing: bool,
    singer: str | None,
    cluster: int | None,
    files: Sequence[Path],
    at: float | None,
    suggestions: bool,
    voice_alone: bool,
    overwrite: bool,
) -> None:
    """Write names, logs, playlists, labels, excerpts or sorted copies.

    TARGET's suffix chooses: .csv for a sheet of names, .json for a dump of all decisions, .m3u8 for a
    playlist, .txt for Audacity labels, .wav or .flac for an excerpt, and .cue, .TextGrid or .xml (PBCore)
    for the log. Other formats fill a folder.

    Nothing is ever written inside a collection. A file is replaced only if this library wrote it and nobody
    has changed it since, unless you give --overwrite.
    """
    from vocalorg.library import exchange

    if listing:
        return _list_formats(call)
    if target is None:
        raise click.UsageError("Say where to write, as in `vocalorg export names.csv`.")
    if (files and cluster is not None) or (at is not None and not files):
        raise click.UsageError("--at needs --file, and --file does not go with --cluster.")
    with call.library() as library:
        if suggestions or cluster is not None or format_name == "cluster-playlists":
            mind_pending(call, library)
        snapshot = library.snapshot()
        grouping = None
        if cluster is not None:
            with call.progress() as control:
                grouping = library.clusters.find(control=control)
        chosen = [passage_at(snapshot.known_recording(file), at) for file in files] or None
        scope = exchange.Scope(
            passages=_members(grouping, cluster) if grouping else chosen,
            singer=None if singer is None else snapshot.known_singer(singer),
            suggestions=suggestions,
            grouping=grouping,
            voice_alone=voice_alone,
        )

        def write(agreed: bool) -> exchange.Exported:
            with call.progress() as control:
                return exchange.export(library, target, format_name, scope, overwrite=agreed, control=control)

        done = asking_to_overwrite(write, overwrite=overwrite)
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
    from vocalorg.library.exchange import EXPORT_FORMATS

    rows = [
        {"name": row.name, "suffixes": row.suffixes, "title": row.title} for row in EXPORT_FORMATS.values()
    ]
    cells = [(row.name, " ".join(row.suffixes) or "folder", row.title) for row in EXPORT_FORMATS.values()]
    call.answer(rows, table(["Format", "Target", "Holds"], cells))
