"""The desktop window. A view shows a model and emits intentions, and its controller carries them out."""

from collections.abc import Sequence
from pathlib import Path


def run(folders: Sequence[Path], *, library: Path | None = None, demo: bool = False) -> int:
    """Open the window, add these folders, and return the exit status once it is closed."""
    from vocalorg.gui import application

    return application.run(folders, library=library, demo=demo)
