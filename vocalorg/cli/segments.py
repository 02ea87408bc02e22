"""`vocalorg segments`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from vocalorg.cli.asking import channel, outcome, probes, span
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
            found = () if probe.problem else library.search.waveform(probe).programmes
            rows.append(
                {
                    "path": probe.path,
                    **outcome(probe),
                    "segments": [
                        span(segment) | channel(waveform.programme) | {"kind": segment.kind}
                        for waveform in found
                        for segment in waveform.segments
                    ],
                    "parts": [span(part) | {"voice": part.voice_number + 1} for part in probe.parts],
                }
            )
    call.answer(rows, _lines(rows))


def _lines(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    for row in rows:
        for side, found in groupby(row["segments"], lambda segment: segment.get("channel")):
            yield short(row["path"]) + (f", {side} channel:" if side else ":")
            cells = ((f"{s['start']:.2f}", f"{s['end']:.2f}", s["kind"]) for s in found)
            yield from table([">Start", ">End", "Kind"], cells, indent="  ")
