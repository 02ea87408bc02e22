"""`vocalorg segments`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from vocalorg.cli.asking import outcome, probes, span
from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.printing import short, table


@command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
def segments(call: Call, files: Sequence[Path]) -> None:
    """Show where a file is sung, spoken or neither.

    A FILE need not be in the library, and is not added to it. The result includes people's corrections.
    """
    rows = []
    with call.library() as library:
        for probe in probes(call, library, files):
            found = () if probe.problem else library.search.waveform(probe).segments
            rows.append(
                {
                    "path": probe.path,
                    **outcome(probe),
                    "segments": [span(segment) | {"kind": segment.kind} for segment in found],
                    "parts": [span(part) | {"voice": part.voice_number + 1} for part in probe.parts],
                }
            )
    call.answer(rows, _lines(rows))


def _lines(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    for row in rows:
        if row["segments"]:
            yield f"{short(row['path'])}:"
            cells = ((f"{s['start']:.2f}", f"{s['end']:.2f}", s["kind"]) for s in row["segments"])
            yield from table([">Start", ">End", "Kind"], cells, indent="  ")
