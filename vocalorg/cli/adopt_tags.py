"""`vocalorg adopt-tags` and `vocalorg check-tags`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.import_ import DRY_RUN, ENCODING, NAME, REPLACE, REPORT, run_import
from vocalorg.cli.overwriting import OVERWRITE
from vocalorg.cli.pending import mind_pending
from vocalorg.cli.printing import short

if TYPE_CHECKING:
    from vocalorg.library import Control, Library
    from vocalorg.library.exchange import Import


@command("adopt-tags")
@click.argument("files", nargs=-1, type=PATH, metavar="[FILE]...")
@DRY_RUN
@REPLACE
@REPORT
@OVERWRITE
@NAME
@ENCODING
def adopt_tags(
    call: Call,
    files: Sequence[Path],
    dry_run: bool,
    replace: bool,
    report: Path | None,
    overwrite: bool,
    answers: dict[str, str],
    encoding: str | None,
) -> None:
    """Take embedded artist tags as singers' names.

    With no FILE, it reads the tags of the whole library. A tag may name a band or be wrong, and
    `vocalorg check-tags` finds those that seem so.
    """
    from vocalorg.library import exchange

    def read(library: "Library", control: "Control") -> "Import":
        chosen = [*map(library.snapshot().known_recording, files)] or None
        return exchange.preview_tags(library, chosen, encoding=encoding, answers=answers, control=control)

    run_import(call, read, dry_run=dry_run, replace=replace, report=report, overwrite=overwrite)


@command("check-tags")
def check_tags(call: Call) -> None:
    """Find artist tags that may be wrong, by comparing voices."""
    from vocalorg.library import exchange

    with call.library() as library, call.progress() as control:
        mind_pending(call, library)
        found = exchange.disagreements(library, control=control)
    rows = [
        {"path": one.recording.path, "artist": one.recording.tags.artist, "similarity": one.similarity}
        | {"sounds_like": one.sounds_like, "rival_similarity": one.rival_similarity}
        for one in found
    ]
    lines = [f"{short(one.recording.path)}: {one.reason}" for one in found]
    call.answer(rows, lines or ["No artist tag disagrees with its recording's voice."])
