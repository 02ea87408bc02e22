"""`vocalorg history`, `undo` and `redo`."""

import click

from vocalorg.cli.call import Call, command
from vocalorg.cli.printing import table


@command()
@click.option(
    "--last", type=click.IntRange(1, 10**9), default=20, metavar="N", help="Show the last N actions (20)."
)
def history(call: Call, last: int) -> None:
    """Show who decided what and when, newest first."""
    with call.library() as library:
        actions = library.history.actions(limit=last)
    rows = [
        {"action": a.label, "who": a.who, "when": a.when.isoformat(), "undone_by": a.undone_by}
        for a in actions
    ]
    cells = (
        (
            f"{a.when.astimezone():%Y-%m-%d %H:%M}",
            a.who,
            a.label + (f" (undone by {a.undone_by})" if a.undone_by else ""),
        )
        for a in actions
    )
    call.answer(rows, table(["When", "Who", "What"], cells) if rows else ["Nothing has been decided yet."])


@command()
def undo(call: Call) -> None:
    """Take back the latest action, made here or in the window."""
    with call.library() as library:
        label = library.history.undo()
    call.answer({"undone": label}, [f"Undone: {label}." if label else "There is nothing to undo."])


@command()
def redo(call: Call) -> None:
    """Repeat the action that was last undone."""
    with call.library() as library:
        label = library.history.redo()
    call.answer({"redone": label}, [f"Done again: {label}." if label else "There is nothing to redo."])
