"""`vocalorg back-up` and `vocalorg restore-backup`."""

from pathlib import Path

import click

from vocalorg.cli.call import PATH, Call, command
from vocalorg.cli.printing import table
from vocalorg.errors import VocalorgError


@command("back-up")
def back_up(call: Call) -> None:
    """Back up the catalogue now, and list its backups.

    vocalorg also does this by itself after every session that decides something.
    """
    with call.library() as library:
        library.back_up()
        backups = library.backups()
    rows = [{"path": str(backup.path), "when": backup.when.isoformat()} for backup in backups]
    cells = ((f"{backup.when.astimezone():%Y-%m-%d %H:%M}", backup.path) for backup in backups)
    call.answer(rows, table(["When", "Backup"], cells))


@command("restore-backup")
@click.argument("backup", required=False, type=PATH)
def restore_backup(call: Call, backup: Path | None) -> None:
    """Return to the latest backup, or to the one given.

    Close the window first. The catalogue that is replaced is kept beside the new one.
    """
    from vocalorg import library

    backup = backup or next((found.path for found in library.backups_of(call.folder)), None)
    if backup is None:
        raise VocalorgError(f"This computer has no backup of {call.folder}. If you have one, give its path.")
    kept = library.restore_backup(call.folder, backup)
    lines = [f"Restored {backup}.", *([f"The catalogue that was there is now {kept}."] if kept else [])]
    call.answer({"restored": str(backup.absolute()), "kept": kept and str(kept)}, lines)
