"""The `--overwrite` option, which every command that writes a file shares."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from vocalorg.cli.printing import plain
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Library

T = TypeVar("T")

OVERWRITE = click.option(
    "--overwrite", is_flag=True, help="Replace a file even if it may hold somebody's work."
)


def asking_to_overwrite(write: Callable[[bool], T], *, overwrite: bool) -> T:
    """Call `write(overwrite)`. If a file is in the way, ask on a terminal, and otherwise fail."""
    from vocalorg.library.exchange import TargetExistsError

    try:
        return write(overwrite)
    except TargetExistsError as error:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise VocalorgError(f"{error.reason} Choose another name, or give --overwrite.") from error
        if not click.confirm(plain(f"{error.reason} Replace it?"), err=True):
            raise VocalorgError("Nothing was written.") from error
    return write(True)


def settle_report(
    library: "Library", report: Path | None, *, overwrite: bool, inputs: Sequence[Path] = ()
) -> bool:
    """Check that a report can be written before the work starts, and return the `overwrite` to use."""
    from vocalorg.library.exchange.exporting.targets import Target

    def check(agreed: bool) -> bool:
        if report:
            Target(library, report, agreed, inputs).check()
        return agreed

    return asking_to_overwrite(check, overwrite=overwrite)
