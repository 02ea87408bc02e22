"""The list of actions, with undo and redo. Each action is one transaction, with who did it and when."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from vocalorg.library.decisions.edit import Edit, now
from vocalorg.library.model.ledger import Ledger
from vocalorg.library.model.records import Action
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.ledger_tables import read_ledger
from vocalorg.library.storage.rows import replace_row
from vocalorg.library.storage.store import Store
from vocalorg.library.storage.trails import Turn, leave_marks, stored_changes


class History:
    """The list of what people did to a library, with undo and redo. Every change begins with `edit`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @contextmanager
    def edit(self) -> Iterator[Edit]:
        """Begin an action. One that changes nothing leaves no trace."""
        with self._store.catalogue.writing() as db:
            edit = Edit(db, self._store.snapshot(), self._store.person)
            yield edit
            if edit.changes:
                edit.finish()
        self._store.worked |= bool(edit.changes)

    def ledger(self) -> tuple[Snapshot, Ledger]:
        """Return the library as it is now, together with its ledger, for writing or merging a dump."""
        with self._store.catalogue.reading() as db:
            snapshot = self._store.snapshot()
            return snapshot, read_ledger(db, snapshot)

    def actions(self, *, recording: int | None = None, limit: int = 200) -> list[Action]:
        """List the library's actions, or those on one recording and its copies, newest first."""
        about, recordings = "", []
        if recording:
            performance = self._store.snapshot().performances.get(recording)
            recordings = list(performance.spans) if performance else [recording]
            about = "WHERE id IN (SELECT action FROM changes JOIN json_each(:ids) ON recording = value)"
        with self._store.catalogue.reading() as db:
            rows = db.execute(
                f"SELECT id, label, who, made, undone_by FROM actions {about} ORDER BY id DESC LIMIT :limit",
                {"ids": json.dumps(recordings), "limit": limit},
            ).fetchall()
        return [
            Action(key, label, who, datetime.fromisoformat(made), by) for key, label, who, made, by in rows
        ]

    def undo(self) -> str | None:
        """Take back the latest action, and return its label; None if there is none."""
        return self._replay("undone_by IS NULL ORDER BY id DESC", backwards=True)

    def undo_back_to(self, action: Action) -> int:
        """Take back an action and every later one, in one transaction. Return how many were undone."""
        choice, undone = f"undone_by IS NULL AND id >= {action.id:d} ORDER BY id DESC", 0
        with self._store.catalogue.writing():
            while self._replay(choice, backwards=True) is not None:
                undone += 1
        return undone

    def redo(self) -> str | None:
        """Carry out again the action that was undone last, and return its label; None if there is none."""
        return self._replay("redoable ORDER BY id", backwards=False)

    def _replay(self, choice: str, *, backwards: bool) -> str | None:
        with self._store.catalogue.writing() as db:
            query = f"SELECT id, label, uid, is_merge FROM actions WHERE {choice} LIMIT 1"
            if not (action := db.execute(query).fetchone()):
                return None
            key, label, uid, is_merge = action
            changes, step = stored_changes(db, key), -1 if backwards else 1
            for table, *states in changes[::step]:
                replace_row(db, table, *states[::step])
            # Undoing a merge is as if the dump had never come. It must not withdraw a colleague's work.
            if not is_merge:
                leave_marks(db, changes, Turn(uid, self._store.person, now(), backwards))
            db.execute(
                "UPDATE actions SET undone_by = ?, redoable = ? WHERE id = ?",
                (self._store.person if backwards else None, backwards, key),
            )
        self._store.worked = True
        return label
