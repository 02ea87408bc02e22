"""What every command shares: `--library`, `--json`, and a way to answer in either form."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vocalorg.cli.printing import plain

if TYPE_CHECKING:
    from vocalorg.library import Control, Library

PATH = click.Path(path_type=Path, readable=False)
"""The library says what is wrong with a path, since a file that is offline may still be known to it."""


@dataclass(frozen=True)
class Call:
    given_library: Path | None
    as_json: bool

    @property
    def folder(self) -> Path:
        from vocalorg.library.model.paths import default_library

        return self.given_library.resolve() if self.given_library else default_library()

    def library(self, *, create: bool = False) -> "Library":
        """The user's own library always exists. Another that does not is more likely a slip."""
        from vocalorg.library import Library

        return Library(self.folder, create=create or not self.given_library)

    @contextmanager
    def progress(self) -> Iterator["Control"]:
        from vocalorg.cli.progress import shown_progress

        with shown_progress() as control:
            yield control

    def answer(self, value: Any, lines: Iterable[str]) -> None:
        """Print the JSON value or the lines for people, whichever was asked for."""
        if self.as_json:
            click.echo(json.dumps(value, allow_nan=False))
        else:
            click.echo("\n".join(map(plain, lines)))

    def remark(self, text: str) -> None:
        click.echo(plain(text), err=True)


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function whose first argument is a `Call`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(library: Path | None, as_json: bool, **arguments: Any) -> None:
            function(Call(library, as_json), **arguments)

        made = click.command(name)(run)
        made.params += [
            click.Option(["--library"], type=PATH, metavar="DIR", help="The library, if not your own."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON value instead."),
        ]
        return made

    return decorate
