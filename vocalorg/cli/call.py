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
from vocalorg.cli.shell import expanded, with_home

if TYPE_CHECKING:
    from vocalorg.library import Control, Library

PATH = click.Path(path_type=Path, readable=False)
"""A path that click does not check, since the library may know a file that is offline."""


@dataclass(frozen=True)
class Call:
    """One run of a command: the library that it was given, and the form in which to answer."""

    given_library: Path | None
    as_json: bool

    @property
    def folder(self) -> Path:
        from vocalorg.library.model.paths import default_library

        return self.given_library.resolve() if self.given_library else default_library()

    def library(self, *, create: bool = False) -> "Library":
        """Open the library. The default one is made if need be, but a missing `--library` is an error."""
        from vocalorg.library import Library

        return Library(self.folder, create=create or not self.given_library)

    @contextmanager
    def progress(self) -> Iterator["Control"]:
        """Show the progress of the work that is given the `Control`."""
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
        """Print a line on standard error, where it does not disturb the JSON."""
        click.echo(plain(text), err=True)


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function whose first argument is a `Call`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(**arguments: Any) -> None:
            for parameter in made.params:
                if parameter.type is PATH and parameter.name and (given := arguments[parameter.name]):
                    several = isinstance(given, tuple)
                    arguments[parameter.name] = expanded(given) if several else with_home(given)
            function(Call(arguments.pop("library"), arguments.pop("as_json")), **arguments)

        made = click.command(name)(run)
        made.params += [
            click.Option(
                ["--library"], type=PATH, metavar="DIR", help="Use this library instead of the default."
            ),
            click.Option(["--json", "as_json"], is_flag=True, help="Print the result as one JSON value."),
        ]
        return made

    return decorate
