"""The `vocalorg` program: it joins the command to the window, which know nothing of each other."""

from collections.abc import Sequence
from pathlib import Path

from vocalorg.cli import commands


def open_window(folders: Sequence[Path], library: Path | None, demo: bool) -> int:
    from vocalorg.gui import run

    return run(folders, library=library, demo=demo)


def main() -> None:
    commands.main(prog_name="vocalorg", obj=open_window)


if __name__ == "__main__":
    main()
