"""`vocalorg list`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.call import Call, command
from vocalorg.cli.printing import short, table

if TYPE_CHECKING:
    from vocalorg.library import Location, Snapshot

STATUSES = ("pending", "analysed", "no-vocals", "too-short", "unreadable", "offline")


@command("list")
@click.option("--status", type=click.Choice(STATUSES), help="List only the files with this status.")
@click.option("--singer", metavar="NAME", help="List only the files in which this singer is named.")
def list_(call: Call, status: str | None, singer: str | None) -> None:
    """List every file, with the names that people gave it."""
    with call.library() as library:
        snapshot = library.snapshot()
    entries = [location for location in snapshot.entries.values() if status in (None, location.status)]
    if singer is not None:
        theirs = {r.id for r in snapshot.recordings_by_singer.get(snapshot.known_singer(singer).id, ())}
        entries = [location for location in entries if location.recording in theirs]
    rows = [_row(location, snapshot) for location in sorted(entries, key=lambda location: location.path)]
    call.answer(rows, _lines(rows))


def _row(location: "Location", snapshot: "Snapshot") -> dict[str, Any]:
    row = {
        "path": location.path,
        "status": location.status,
        "problem": location.problem,
        "warning": location.warning,
        "details": asdict(details) if (details := location.details) else None,
    }
    if location.recording is None:
        return row | {"duration": 0.0, "singers": []}
    recording = snapshot.recordings[location.recording]
    fellows = snapshot.copies.get(recording.id, (recording.id,))
    return row | {
        "duration": 0.0 if location.problem else round(recording.duration, 3),
        "singers": snapshot.names(recording),
        "sung": round(recording.sung, 2),
        "parts": len(recording.parts),
        "channels": recording.channels,
        "speed": recording.transfer.speed,
        "copies": [
            path for key in fellows for path in snapshot.recordings[key].paths if path != location.path
        ],
        "content_hash": recording.content_hash,
        "identifier": recording.identifier,
        "title": recording.tags.title,
        "artist": recording.tags.artist,
        "album": recording.tags.album,
        "description": recording.tags.description,
    }


def _lines(rows: list[dict[str, Any]]) -> Iterator[str]:
    from vocalorg.timeline import clock

    if not rows:
        yield "No files."
        return
    yield from table(
        ["Status", ">Length", "Singers", "File"],
        (
            (
                row["status"],
                clock(row["duration"]) if row["duration"] else "",
                "; ".join(row["singers"]),
                ": ".join(filter(None, [short(row["path"]), row["problem"], row["warning"]])),
            )
            for row in rows
        ),
    )
