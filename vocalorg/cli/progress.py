"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import click

from vocalorg.cli.printing import plain
from vocalorg.library import Control, Progress
from vocalorg.timeline import clock

LINE_EVERY = 10.0
"""The seconds between two lines of progress, where standard error is not a terminal."""


@contextmanager
def shown_progress() -> Iterator[Control]:
    """Give a `Control` whose progress is shown. Leaving the block cancels it, so that its threads end."""
    display: AbstractContextManager[Callable[[Progress], None]] = _bar() if sys.stderr.isatty() else _lines()
    with display as show:
        control = Control(show)
        try:
            yield control
        finally:
            control.cancel()


def _words(progress: Progress) -> str:
    left = "" if progress.seconds_left is None else f", {clock(progress.seconds_left)} left"
    count = f"{progress.stage} {progress.done:,} of {progress.total:,}{left}" if progress.total else ""
    return plain(f"{count}  {os.path.basename(progress.current)}".strip())


@contextmanager
def _bar() -> Iterator[Callable[[Progress], None]]:
    from rich import progress as bars
    from rich.console import Console
    from rich.table import Column

    words = bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = bars.BarColumn(24), bars.TaskProgressColumn(), words
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, expand=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda progress: bar.update(
            task, description=_words(progress), total=1, completed=progress.share
        )


@contextmanager
def _lines() -> Iterator[Callable[[Progress], None]]:
    shown = time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal shown
        if time.monotonic() - shown > LINE_EVERY:
            shown = time.monotonic()
            click.echo(f"{progress.share:4.0%}  {_words(progress)}", err=True)

    yield show
