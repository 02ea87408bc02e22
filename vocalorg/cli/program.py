"""Choosing between a command and the window, and turning failures into one line."""

import os
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from vocalorg.cli.printing import plain
from vocalorg.cli.shell import expanded, prepare_output, with_home
from vocalorg.errors import VocalorgError

INTERRUPTED = 130
"""The exit status by which shells know Ctrl+C."""


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(path_type=Path), metavar="[FOLDER]...")
@click.option("--library", type=click.Path(path_type=Path), metavar="DIR", help="The library to open.")
@click.option("--demo", is_flag=True, help="Open a synthetic collection, in a library of its own.")
@click.pass_context
def window(context: click.Context, folders: Sequence[Path], library: Path | None, demo: bool) -> None:
    """Open the window, and add these folders to the library."""
    program = context.find_root().command
    assert isinstance(program, Program)
    folders = expanded(folders)
    for folder in folders:
        if folder.exists():
            continue
        if str(folder) in program.commands:
            raise click.UsageError(f"Put the command first: vocalorg {folder} --library DIR.")
        close = get_close_matches(str(folder), program.commands, 1)
        hint = f"Did you mean `vocalorg {close[0]}`?" if close else "`vocalorg --help` lists the commands."
        raise click.UsageError(f"“{folder}” is neither a command nor a folder. {hint}")
    context.exit(context.obj(folders, library and with_home(library), demo))


class Program(click.Group):
    """The `vocalorg` program. It opens the window unless its first argument is a command."""

    def __init__(self, *, sections: Mapping[str, Sequence[click.Command]], **settings: Any) -> None:
        super().__init__(commands=[c for section in sections.values() for c in section], **settings)
        self.sections = sections

    def main(self, *arguments: Any, **options: Any) -> Any:
        prepare_output()
        # Click would take every argument for a pattern, even a singer's name or "take [1].wav".
        return super().main(*arguments, windows_expand_args=False, **options)

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        own = words and words[0] in (*self.commands, *context.help_option_names, "--version")
        return super().parse_args(context, words if own else ["", *words])

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return super().get_command(context, name) if name else window

    def format_usage(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage("vocalorg", "[FOLDER]...")
        formatter.write_usage("vocalorg", "COMMAND [ARGUMENTS]...", prefix="   or: ")

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in self.sections.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<14}", c.get_short_help_str(70)) for c in section])

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except VocalorgError as error:
            raise click.ClickException(plain(str(error))) from error
        except click.UsageError as error:
            click.echo(f"Error: {plain(error.format_message())}", err=True)
            context.exit(error.exit_code)
        except BrokenPipeError:  # click ends quietly when a pager or `head` has seen enough
            raise
        except OSError as error:
            where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
            raise click.ClickException(plain(f"{where}{error.strerror or error}.")) from error
        except KeyboardInterrupt:
            click.echo("Stopped. What was finished is kept.", err=True)
            context.exit(INTERRUPTED)
