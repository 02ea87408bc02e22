"""Finding and replacing single rows of the catalogue, as edits, undo and redo do."""

import sqlite3
from collections.abc import Iterable

from vocalorg.library.storage.trails import Row

KEY_COLUMNS = {"marks": ("subject", "action"), "withdrawals": ("uid",), "former_singers": ("uid",)}
"""The columns that identify a row, for the tables in which that is not `id`."""


def _where(columns: Iterable[str]) -> str:
    return " AND ".join(f"{column} = :{column}" for column in columns)


def find_row(db: sqlite3.Connection, table: str, key: Row) -> Row | None:
    cursor = db.execute(f"SELECT * FROM {table} WHERE {_where(key)}", key)
    row = cursor.fetchone()
    return dict(zip([column[0] for column in cursor.description], row)) if row else None


def replace_row(db: sqlite3.Connection, table: str, before: Row | None, after: Row | None) -> int:
    """Replace the row `before` with the row `after`, either of which may be None. Returns the new id."""
    # Undoing later actions can leave a row of the ledger where a merge that is redone expects none.
    if old := (before or after) if table in KEY_COLUMNS else before:
        db.execute(f"DELETE FROM {table} WHERE {_where(KEY_COLUMNS.get(table, ['id']))}", old)
    if not after:
        return 0
    marks = ", ".join("?" * len(after))
    return (
        db.execute(f"INSERT INTO {table} ({', '.join(after)}) VALUES ({marks})", [*after.values()]).lastrowid
        or 0
    )
