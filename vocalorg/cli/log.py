"""`vocalorg log`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.asking import outcome, probes, span
from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.printing import short, table, times

if TYPE_CHECKING:
    from vocalorg.library import Item, Library, Probe, Snapshot


@command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
def log(call: Call, files: Sequence[Path]) -> None:
    """Show who sings what in a file, from when to when.

    Items that no person has edited are the machine's draft. A FILE need not be in the library, and is not
    added to it.
    """
    with call.library() as library:
        rows = [_row(library, probe) for probe in _probes(call, library, files)]
    call.answer(rows, _lines(rows))


def _probes(call: Call, library: "Library", files: Sequence[Path]) -> list["Probe"]:
    """Read the files. Those of the library that are offline come last, since their logs need no reading."""
    from vocalorg.library import Probe, Status

    snapshot = library.snapshot()
    offline = {file: snapshot.recording_at(file) for file in files if not file.exists()}
    others = [file for file in files if not offline.get(file)]
    return [
        *(probes(call, library, others) if others else ()),
        *(Probe(str(file.absolute()), Status.OFFLINE, recording=r) for file, r in offline.items() if r),
    ]


def _row(library: "Library", probe: "Probe") -> dict[str, Any]:
    items = library.log_of(probe)
    snapshot = library.snapshot()
    return {"path": probe.path, **outcome(probe), "items": [_item(snapshot, item) for item in items]}


def _item(snapshot: "Snapshot", item: "Item") -> dict[str, Any]:
    singers = [snapshot.singers[key] for key in item.singers if key in snapshot.singers]
    return span(item) | {
        "kind": item.kind,
        "title": item.title,
        "note": item.note,
        "singers": [singer.label for singer in singers if singer.name],
        "draft": not item.decided,
    }


def _lines(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    for row in rows:
        if row["items"]:
            yield f"{short(row['path'])}:"
            yield from table(
                [">Time", "Kind", "Singers", "Title", "Note"], map(_cells, row["items"]), indent="  "
            )
        elif not row["problem"]:
            yield f"{short(row['path'])}: nothing is logged, and nobody sings or talks"


def _cells(item: dict[str, Any]) -> list[str]:
    return [
        times(item["start"], item["end"], item.get("channel")),
        f"{item['kind']} (draft)" if item["draft"] else item["kind"],
        "; ".join(item["singers"]),
        item["title"],
        " · ".join(item["note"].splitlines()),
    ]
