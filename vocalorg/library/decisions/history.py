"""Actions: each is one transaction and one undo step, with who did it and when."""

import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from vocalorg.errors import VocalorgError
from vocalorg.library.model.names import name_key, tidy_name
from vocalorg.library.model.records import Action, Decision, Kind, Passage, Recording, Singer
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.store import Store

Row = dict[str, Any]


class Edit:
    """An action in the making. Everything that a person changes goes through one.

    `snapshot` is the library as it was when the action began; `label` describes it in the history.
    """

    def __init__(self, db: sqlite3.Connection, snapshot: Snapshot, who: str) -> None:
        self.db, self.snapshot, self.who = db, snapshot, who
        self.when = datetime.now(UTC).isoformat(timespec="seconds")
        self.label = ""
        self.changes: list[tuple[str, Row | None, Row | None]] = []
        self._created: dict[str, Singer] = {}

    def recording(self, key: int) -> Recording:
        if key not in self.snapshot.recordings:
            raise VocalorgError("That recording is no longer in the library.")
        return self.snapshot.recordings[key]

    def singer(self, singer: Singer | str) -> Singer:
        """The singer as they are now. A name that nobody has yet makes a new one."""
        if isinstance(singer, Singer):
            if found := self.snapshot.singers.get(singer.id) or self._created.get(singer.uid):
                return found
            raise VocalorgError(f"“{singer.label}” is no longer in the library.")
        return (
            self.snapshot.singer_called(singer)
            or self._created.get(name_key(singer))
            or self.new_singer(singer)
        )

    def new_singer(self, name: str | None, *, notes: str = "", uid: str | None = None) -> Singer:
        name, uid = None if name is None else tidy_name(name), uid or uuid.uuid4().hex[:12]
        key = self._insert("singers", {"uid": uid, "name": name, "notes": notes})
        singer = self._created[uid] = Singer(key, uid, name, notes, name or f"Voice {key}")
        if name:
            self._created.setdefault(name_key(name), singer)
        return singer

    def change_singer(self, singer: Singer, **fields: str | None) -> None:
        before = self._row("singers", singer.id)
        if before and (after := before | fields) != before:
            _apply(self.db, "singers", before, after)
            self.changes.append(("singers", before, after))

    def absorb(self, singer: Singer, *, into: Singer) -> None:
        """Remove a singer who has proved to be another.

        Just before it the history gets a change of that other which changes nothing. By this mark,
        forgetting them finds their earlier names.
        """
        row = self._row("singers", into.id)
        self.changes.append(("singers", row, row))
        self._delete("singers", singer.id)

    def decide(
        self,
        passage: Passage,
        kind: Kind,
        value: str = "",
        singer: int | None = None,
        *,
        who: str | None = None,
        when: str | None = None,
    ) -> None:
        """Add a decision. `who` and `when` are for one that was first made elsewhere or earlier."""
        where = {"recording": passage.recording, "start": passage.start, "end": passage.end}
        what = {"kind": kind.value, "value": str(value), "singer": singer}
        self._insert("decisions", where | what | {"who": who or self.who, "made": when or self.when})

    def repeat(self, decision: Decision, passage: Passage, singer: int | None = None) -> None:
        """Say again what a decision says, in its maker's name, of another passage or singer."""
        singer = singer or decision.singer
        self.decide(passage, decision.kind, decision.value, singer, who=decision.who, when=decision.when)

    def withdraw(self, decision: Decision) -> bool:
        """Returns False if this action has withdrawn it already."""
        return self._delete("decisions", decision.id)

    def _row(self, table: str, key: int) -> Row | None:
        cursor = self.db.execute(f"SELECT * FROM {table} WHERE id = ?", (key,))
        row = cursor.fetchone()
        return dict(zip([column[0] for column in cursor.description], row)) if row else None

    def _insert(self, table: str, row: Row) -> int:
        key = _apply(self.db, table, None, row)
        self.changes.append((table, None, {"id": key, **row}))
        return key

    def _delete(self, table: str, key: int) -> bool:
        if before := self._row(table, key):
            _apply(self.db, table, before, None)
            self.changes.append((table, before, None))
        return before is not None

    def finish(self) -> None:
        # A mistyped name, once corrected, should not linger in the list of singers.
        bereft = {before["singer"] for table, before, _ in self.changes if before and table == "decisions"}
        query = (
            "SELECT 1 FROM singers WHERE id = ? AND notes = '' "
            "AND NOT EXISTS (SELECT 1 FROM decisions WHERE singer = singers.id)"
        )
        for singer in bereft - {None}:
            if self.db.execute(query, (singer,)).fetchone():
                self._delete("singers", singer)
        self.db.execute("UPDATE actions SET redoable = 0 WHERE redoable")
        action = self.db.execute(
            "INSERT INTO actions (label, who, made) VALUES (?, ?, ?)", (self.label, self.who, self.when)
        ).lastrowid
        rows = []
        for table, before, after in self.changes:
            row = before or after or {}
            singer = row["id"] if table == "singers" else row["singer"]
            states = [state and json.dumps(state) for state in (before, after)]
            rows.append((action, table, row.get("recording"), singer, *states))
        self.db.executemany("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)


def _apply(db: sqlite3.Connection, table: str, before: Row | None, after: Row | None) -> int:
    if before:
        db.execute(f"DELETE FROM {table} WHERE id = ?", (before["id"],))
    if not after:
        return 0
    marks = ", ".join("?" * len(after))
    return (
        db.execute(f"INSERT INTO {table} ({', '.join(after)}) VALUES ({marks})", [*after.values()]).lastrowid
        or 0
    )


class History:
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

    def actions(self, *, recording: int | None = None, limit: int = 200) -> list[Action]:
        """Newest first, of the library or of one recording."""
        about = "WHERE id IN (SELECT action FROM changes WHERE recording = :recording)" if recording else ""
        with self._store.catalogue.reading() as db:
            rows = db.execute(
                f"SELECT id, label, who, made, undone_by FROM actions {about} ORDER BY id DESC LIMIT :limit",
                {"recording": recording, "limit": limit},
            ).fetchall()
        return [
            Action(key, label, who, datetime.fromisoformat(made), by) for key, label, who, made, by in rows
        ]

    def undo(self) -> str | None:
        """Take back the latest action, and return its label; None if there is none."""
        return self._replay("undone_by IS NULL ORDER BY id DESC", backwards=True)

    def redo(self) -> str | None:
        return self._replay("redoable ORDER BY id", backwards=False)

    def _replay(self, choice: str, *, backwards: bool) -> str | None:
        with self._store.catalogue.writing() as db:
            action = db.execute(f"SELECT id, label FROM actions WHERE {choice} LIMIT 1").fetchone()
            if not action:
                return None
            query = "SELECT target, before, after FROM changes WHERE action = ? ORDER BY id"
            step = -1 if backwards else 1
            for table, *states in db.execute(query, action[:1]).fetchall()[::step]:
                _apply(db, table, *[state and json.loads(state) for state in states][::step])
            db.execute(
                "UPDATE actions SET undone_by = ?, redoable = ? WHERE id = ?",
                (self._store.person if backwards else None, backwards, action[0]),
            )
        self._store.worked = True
        return action[1]
