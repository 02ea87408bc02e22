"""`vocalorg cluster`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.asking import span
from vocalorg.cli.call import Call, command
from vocalorg.cli.pending import mind_pending
from vocalorg.cli.printing import short, table, times

if TYPE_CHECKING:
    from vocalorg.library import Cluster, Grouping, Part


@command()
@click.option("--count", type=click.IntRange(1), metavar="K", help="Make this many, and place every part.")
@click.option(
    "--grain", type=click.IntRange(-5, 5), default=0, metavar="G", help="From -5, coarser, to 5, finer."
)
def cluster(call: Call, count: int | None, grain: int) -> None:
    """Group the recordings by singer.

    A song is one part, and a long tape several. Without --count, vocalorg chooses how many clusters to
    make, and leaves alone a part that sounds like no other. Names that people gave are respected.
    """
    with call.library() as library, call.progress() as control:
        mind_pending(call, library)
        grouping = library.clusters.find(count=count, grain=grain, control=control)
    call.answer(rows(grouping) if call.as_json else None, described(grouping))


def rows(grouping: "Grouping") -> list[dict[str, Any]]:
    """Make a row for each part of each file. A copy's rows repeat those of the file that was clustered."""
    snapshot, found = grouping.snapshot, []
    groups = [(cluster.number, cluster.members, cluster.sure) for cluster in grouping.clusters]
    for number, parts, sure in [*groups, (None, grouping.alone, len(grouping.alone))]:
        for place, part in enumerate(parts):
            suggestion = grouping.suggestions.get(part.id)
            row = {
                "cluster": number,
                "doubtful": place >= sure,
                "singers": snapshot.names(part),
                "suggested": suggestion and suggestion.singer.name,
            }
            recording = snapshot.recordings[part.recording]
            for key in snapshot.copies.get(recording.id, (recording.id,)):
                if same := snapshot.same_part(part, key):
                    for path in snapshot.recordings[key].paths:
                        copy_of = None if path == recording.path else recording.path
                        found.append({"path": path} | span(same) | row | {"copy_of": copy_of})
    return found


def described(grouping: "Grouping") -> Iterator[str]:
    from vocalorg.wording import counted

    for cluster in grouping.clusters:
        yield f"Cluster {cluster.number}: {counted(len(cluster.members), 'part')}{_about(cluster)}"
        yield from _members(grouping, cluster.members, cluster.sure)
        yield ""
    if grouping.alone:
        yield f"Like no other: {counted(len(grouping.alone), 'part')}"
        yield from _members(grouping, grouping.alone, len(grouping.alone))
        yield ""
    parts = len(grouping.snapshot.parts)
    yield f"{counted(len(grouping.clusters), 'cluster')} among {counted(parts, 'sung part')}."


def _about(cluster: "Cluster") -> str:
    who = f", {cluster.singer.label}" if cluster.singer else ""
    if cluster.suggested:
        who += f", perhaps {cluster.suggested.label}"
    return who + (" (all from one folder: it may be the tape that matches)" if cluster.folder else "")


def _members(grouping: "Grouping", parts: Sequence["Part"], sure: int) -> Iterator[str]:
    snapshot = grouping.snapshot
    lines = table(
        [">Time", "File"],
        (
            (
                times(**span(part)),
                short(snapshot.recordings[part.recording].path) + ("  (doubtful)" if place >= sure else ""),
            )
            for place, part in enumerate(parts)
        ),
        indent="  ",
    )
    next(lines)
    return lines
