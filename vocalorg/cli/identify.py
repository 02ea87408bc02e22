"""`vocalorg identify`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.asking import WHY_NO_VOICE, outcome, probes, span
from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.pending import require_voices
from vocalorg.cli.printing import short, table, times

if TYPE_CHECKING:
    from vocalorg.library import Library, Probe, Singer


@command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
def identify(call: Call, files: Sequence[Path]) -> None:
    """Say which named singer a file is, or that it is nobody known.

    A FILE need not be in the library, and is not added to it. Nothing is named: `vocalorg tag` does that.
    """
    with call.library() as library:
        named = [singer for singer in library.snapshot().singers.values() if singer.name]
        require_voices(library, named)
        rows = [_answer(library, probe, named) for probe in probes(call, library, files)]
        if not library.voices().named:
            call.remark("No singer's voice is known yet. Name a recording with `vocalorg tag NAME FILE`.")
    call.answer(rows, table(["Singer", "Closest", ">Time", "File"], _lines(rows)))


def _answer(library: "Library", probe: "Probe", named: Sequence["Singer"]) -> dict[str, Any]:
    voices = []
    for part in probe.voices:
        identity = library.search.identify(part)
        candidates: list[dict[str, Any]] = [
            {"singer": c.singer.label, "score": c.score, "strength": c.strength, "rejected": c.rejected}
            for c in identity.candidates
        ]
        scored = {candidate.singer.id for candidate in identity.candidates}
        candidates += [
            {"singer": s.label, "score": None, "strength": None, "rejected": False}
            for s in named
            if s.id not in scored
        ]
        voices.append(
            span(part) | {"singer": identity.singer and identity.singer.label, "candidates": candidates}
        )
    main = voices[0] if voices else {"singer": None, "candidates": []}
    return {"path": probe.path, **outcome(probe), **main, "parts": voices[1:]}


def _lines(rows: Sequence[dict[str, Any]]) -> Iterator[Sequence[str]]:
    for row in rows:
        if row["status"] in WHY_NO_VOICE:
            yield f"({WHY_NO_VOICE[row['status']]})", "", "", short(row["path"])
            continue
        for voice in [row, *row["parts"]]:
            standing = [c for c in voice["candidates"] if c["strength"] and not c["rejected"]]
            closest = [f"{c['singer']} ({c['strength']})" for c in standing[:2]]
            closest += [f"{c['singer']} (rejected)" for c in voice["candidates"] if c["rejected"]]
            where = times(voice["start"], voice["end"], voice.get("channel"))
            yield voice["singer"] or "(nobody known)", ", ".join(closest), where, short(row["path"])
