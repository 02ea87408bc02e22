"""`vocalorg query`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.asking import WHY_NO_VOICE, outcome, probes, span
from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.pending import mind_pending
from vocalorg.cli.printing import short, table, times

if TYPE_CHECKING:
    from vocalorg.library import Library, Probe


@command()
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@click.option(
    "--top", type=click.IntRange(1), default=10, metavar="N", help="Matches to give; 10 by default."
)
@click.option("--right", multiple=True, type=PATH, metavar="FILE", help="A match that is this singer.")
@click.option("--wrong", multiple=True, type=PATH, metavar="FILE", help="A match that is somebody else.")
@click.option("--no-feedback", is_flag=True, help="Do not let the best matches refine the query.")
def query(
    call: Call,
    files: Sequence[Path],
    top: int,
    right: Sequence[Path],
    wrong: Sequence[Path],
    no_feedback: bool,
) -> None:
    """Find the recordings whose singer sounds like a file's.

    A FILE need not be in the library, and is not added to it. One with several voices is answered for each.
    Repeat --right and --wrong to refine a ranking; they name nothing.
    """
    with call.library() as library:
        mind_pending(call, library)
        rows = [
            answer(library, probe, top=top, right=right, wrong=wrong, feedback=not no_feedback)
            for probe in probes(call, library, files)
        ]
    call.answer(rows, described(rows))


def answer(
    library: "Library",
    probe: "Probe",
    *,
    top: int,
    right: Sequence[Path] = (),
    wrong: Sequence[Path] = (),
    feedback: bool = True,
) -> dict[str, Any]:
    from vocalorg.library.model.log import note_of, title_of

    voices, snapshot = [], library.snapshot()
    for part in probe.voices:
        marked = [[library.search.closest_part(part, path).id for path in paths] for paths in (right, wrong)]
        found = library.search.query(
            part, top=top, twin=probe.twin, right=marked[0], wrong=marked[1], blind_feedback=feedback
        )
        matches = [
            {"path": match.recording.path, **span(match.part), "score": match.score}
            | {"chance": match.chance, "strength": match.strength, "singers": snapshot.names(match.part)}
            | {"title": title_of(match.recording, match.part), "note": note_of(match.recording, match.part)}
            for match in found
        ]
        voices.append(span(part) | {"matches": matches})
    main = voices[0] if voices else {"matches": []}
    return {"query": probe.path, **outcome(probe), **main, "parts": voices[1:]}


def described(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    for number, row in enumerate(rows):
        if number:
            yield ""
        if row["status"] in WHY_NO_VOICE:
            yield f"{short(row['query'])}: {WHY_NO_VOICE[row['status']]}"
            continue
        for voice in [row, *row["parts"]]:
            where = (
                f", the voice at {times(voice['start'], voice['end'], voice.get('channel'))}"
                if row["parts"]
                else ""
            )
            yield f"{short(row['query'])}{where}:"
            if not voice["matches"]:
                yield "  The library has no other sung recording."
                continue
            matches = (
                (
                    m["strength"],
                    f"{m['score']:.2f}",
                    times(m["start"], m["end"], m.get("channel")),
                    "; ".join(m["singers"]),
                    " · ".join(filter(None, [short(m["path"]), m["title"]])),
                )
                for m in voice["matches"]
            )
            yield from table(["Match", ">Score", ">Time", "Singer", "File"], matches, indent="  ")
