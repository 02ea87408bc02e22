"""`vocalorg transfer`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.printing import short, table

AUTOMATIC = "auto"


@command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option(
    "--channels",
    type=click.Choice([AUTOMATIC, "mix", "left", "right", "apart"]),
    help="Hear the mix, one channel, or each apart as on a half-track tape.",
)
@click.option("--speed", metavar="SPEED", help="Such as 104%, +4%, -2.5%, half, double or normal.")
def transfer(call: Call, files: Sequence[Path], channels: str | None, speed: str | None) -> None:
    """Show or correct a transfer's channels and speed.

    The files are analysed again as they are now to be heard, and are not changed. Times stay those of the
    file. `vocalorg undo` takes a correction back.
    """
    from vocalorg.audio.transfer import Channels, speed_called

    factor = None if speed is None else speed_called(speed)
    with call.library() as library, call.progress() as control:
        keys = [recording.id for recording in library.recordings_of(files, control=control)]
        if channels:
            library.corrections.set_channels(keys, None if channels == AUTOMATIC else Channels(channels))
        if factor:
            library.corrections.set_speed(keys, factor)
        snapshot = library.snapshot()
        copies = [snapshot.recordings[copy] for key in keys for copy in snapshot.copies.get(key, (key,))]
        library.analyse(control=control, only={path for copy in copies for path in copy.paths})
        snapshot = library.snapshot()
    recordings = [snapshot.recordings[key] for key in keys]
    rows = [
        {
            "path": snapshot.listed(file),
            "channels": recording.channels,
            "channels_chosen": recording.transfer.channels is not None,
            "speed": recording.transfer.speed,
            "parts": len(recording.parts),
        }
        for file, recording in zip(files, recordings)
    ]
    call.answer(rows, _lines(rows))


def _lines(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    from vocalorg.audio.transfer import speed_text

    cells = (
        (
            f"{row['channels']}, {'as chosen' if row['channels_chosen'] else 'as found'}",
            speed_text(row["speed"]),
            row["parts"],
            short(row["path"]),
        )
        for row in rows
    )
    yield from table(["Channels", ">Speed", ">Parts", "File"], cells)
