"""One action while it is being made: the only way in which a person changes a library."""

import json
import secrets
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.attribution import mostly_inside, one_voice
from vocalorg.library.model.ledger import family_of
from vocalorg.library.model.names import name_key, other_spellings, tidy_name
from vocalorg.library.model.records import Decision, Kind, Passage, Recording, Singer, State
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.rows import KEY_COLUMNS, find_row, replace_row
from vocalorg.library.storage.trails import Change, Row, Turn, leave_marks


class Edit:
    """An action in the making. Everything that a person changes goes through one.

    `snapshot` is the library as it was when the action began; `label` describes it in the history.
    """

    def __init__(self, db: sqlite3.Connection, snapshot: Snapshot, who: str) -> None:
        self.db, self.snapshot, self.who = db, snapshot, who
        self.uid, self.when, self.label = _new_uid(), now(), ""
        self.is_merge = False
        """Whether the action merges a dump, and so writes the whole ledger itself, through `put`."""
        self.changes: list[Change] = []
        self._created: dict[str, Singer] = {}
        # What this action has decided and withdrawn, by the recording that the person had in hand.
        self._decided: dict[int, list[Decision]] = defaultdict(list)
        self._withdrawn: dict[int, list[Decision]] = defaultdict(list)
        self._withdrawn_rows: dict[int, Row | None] = {}

    def decisions_now(self, key: int) -> list[Decision]:
        """A recording's decisions, after what this action has done to that recording so far."""
        decisions = (*self.recording(key).decisions, *self._decided.get(key, ()))
        return [decision for decision in decisions if decision.id not in self._withdrawn_rows]

    def recording(self, key: int) -> Recording:
        """The recording as it was when the action began. It raises if the recording has been forgotten."""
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

    def new_singer(self, name: str | None, *, uid: str | None = None) -> Singer:
        """Add a singer, even if another has that name. With None, add a voice whose name is not known yet."""
        name, uid = None if name is None else tidy_name(name), uid or uuid.uuid4().hex[:12]
        key = self._insert("singers", {"uid": uid, "name": name, "notes": ""})
        singer = self._created[uid] = Singer(key, uid, name, "", name or f"Voice {key}")
        if name:
            self._created.setdefault(name_key(name), singer)
        return singer

    def change_singer(self, singer: Singer, **fields: str | None) -> None:
        """Set columns of a singer's record, such as `name` or `notes`."""
        before = self._row("singers", singer.id)
        if before and before["name"] is None and fields.get("name"):
            self.mark_unheard(singer)
        self._update("singers", singer.id, **fields)

    def respell(self, singer: Singer, name: str | None, *more: str | None) -> None:
        """Give a singer a preferred name and `more` spellings. The name that they had stays as a spelling."""
        row = self._row("singers", singer.id) or {}
        self.set_spellings(singer, name, [*json.loads(row["spellings"]), row["name"], *more])

    def set_spellings(self, singer: Singer, name: str | None, spellings: Iterable[str | None]) -> None:
        """Replace a singer's preferred name and all their other spellings."""
        # Names are stored as they are written, so that a search of the catalogue for one finds it.
        stored = json.dumps(other_spellings(name, spellings), ensure_ascii=False)
        self.change_singer(singer, name=name, spellings=stored)

    def absorb(self, singer: Singer, *, into: Singer) -> None:
        """Remove a singer who has proved to be another.

        Just before it the history gets a change of that other which changes nothing. By this mark,
        forgetting them finds their earlier names.
        """
        row = self._row("singers", into.id)
        self.changes.append(Change("singers", row, row))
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
        descent: Row | None = None,
    ) -> None:
        """Add a decision. `who` and `when` are for one that was first made elsewhere or earlier.

        `descent` holds the columns by which a repeated decision is tied to the first.
        """
        start, end, recording = passage.start, passage.end, passage.recording
        value, who, when = str(value), who or self.who, when or self.when
        where = {"recording": recording, "start": start, "end": end, "programme": passage.programme}
        what = {"kind": kind.value, "value": value, "singer": singer}
        (sequence,) = self.db.execute("SELECT coalesce(max(sequence), 0) + 1 FROM decisions").fetchone()
        origin = {"who": who, "made": when, "uid": _new_uid(), "sequence": sequence} | (descent or {})
        key = self._insert("decisions", where | what | origin)
        self._decided[recording].append(
            Decision(
                start,
                end,
                recording,
                programme=passage.programme,
                id=key,
                kind=kind,
                value=value,
                singer=singer,
                who=who,
                when=when,
                made_on=recording,
                sequence=sequence,
            )
        )

    def repeat(self, decision: Decision, passage: Passage, singer: int | None = None) -> None:
        """Say again what a decision says, in its maker's name, of another passage or singer."""
        singer = singer or decision.singer
        descent = {}
        if row := self._withdrawn_rows.get(decision.id) or self._row("decisions", decision.id):
            descent["first_singer"] = self._first_singer(row, singer)
            if passage.recording == decision.recording and decision.overlap(passage) >= passage.length:
                descent["uid"] = f"{family_of(row['uid'])}.{_new_uid()}"
        who, when = decision.who, decision.when
        self.decide(passage, decision.kind, decision.value, singer, who=who, when=when, descent=descent)

    def withdraw(self, decision: Decision) -> bool:
        """Take a decision back, for all copies. Returns False if this action has withdrawn it already.

        One that was made on another copy is only marked as overruled, so that it counts again on that copy
        if the two are set apart.
        """
        if is_first := decision.id not in self._withdrawn_rows:
            self._withdrawn_rows[decision.id] = self._row("decisions", decision.id)
        if decision.made_on == decision.recording:
            self._delete("decisions", decision.id)
        else:
            self._update("decisions", decision.id, overruled_on=decision.recording)
        self._withdrawn[decision.recording].append(decision)
        return is_first

    def reassign(self, decision: int, singer: Singer) -> None:
        """Make the decision with this id speak of another singer, and leave all else about it as it is."""
        if row := self._row("decisions", decision):
            first_singer = self._first_singer(row, singer.id)
            self._update("decisions", decision, singer=singer.id, first_singer=first_singer)

    def _first_singer(self, decision: Row, singer: int | None) -> str | None:
        """Return the uid of the singer whom a decision first named, if it is to speak of another."""
        if decision["first_singer"] or decision["singer"] == singer:
            return decision["first_singer"]
        return (self._row("singers", decision["singer"]) or {}).get("uid")

    def mark_unheard(self, singer: Singer) -> None:
        """Turn an unnamed singer's confirmed parts into accepted ones, as that singer is about to get a name.

        People confirmed only that those parts belong together, and nobody has confirmed the name.
        """
        query = "SELECT id FROM decisions WHERE singer = ? AND value = ?"
        for (key,) in self.db.execute(query, (singer.id, State.CONFIRMED.value)).fetchall():
            self._update("decisions", key, value=State.ACCEPTED.value)

    def _reconcile_copies(self, recording: Recording) -> None:
        """See that what this action did on one copy is what all copies show, and what this copy keeps."""
        decided = list(self._decided.get(recording.id, ()))
        changed = [*decided, *self._withdrawn.get(recording.id, ())]
        # What had given way to a decision that is now changed must not take that decision's place.
        for old in recording.overruled:
            could_return = old.overruled_on is None or old.made_on == recording.id
            if could_return and any(_competes(old, new) for new in changed) and self.withdraw(old):
                for part in recording.parts:
                    if old in part.names + part.rejections:
                        self.repeat(old, part)
        # A part takes its names from one copy, so a name that is added brings the other names to this copy.
        for part in recording.parts:
            added = [new for new in decided if new.is_name and mostly_inside(part, new)]
            if any(one_voice([p for p in recording.parts if mostly_inside(p, new)]) for new in added):
                for name in part.names:
                    if name.made_on != recording.id and name.id not in self._withdrawn_rows:
                        self.repeat(name, part)

    def put(self, table: str, key: Row, columns: Row | None) -> int:
        """Set columns of the row that `key` finds, which is added if need be. With None, delete that row.

        Returns the row's id, or 0 if it has none.
        """
        before = find_row(self.db, table, key)
        after = None if columns is None else (before or key) | columns
        if after != before:
            number = replace_row(self.db, table, before, after)
            if after and table not in KEY_COLUMNS:
                after["id"] = number
            self.changes.append(Change(table, before, after))
        return (after or {}).get("id", 0)

    def _update(self, table: str, key: int, **fields: str | int | None) -> None:
        before = self._row(table, key)
        if before and (after := before | fields) != before:
            replace_row(self.db, table, before, after)
            self.changes.append(Change(table, before, after))

    def _row(self, table: str, key: int) -> Row | None:
        return find_row(self.db, table, {"id": key})

    def _insert(self, table: str, row: Row) -> int:
        key = replace_row(self.db, table, None, row)
        self.changes.append(Change(table, None, {"id": key, **row}))
        return key

    def _delete(self, table: str, key: int) -> None:
        self.put(table, {"id": key}, None)

    def _remove_bereft_singers(self) -> None:
        """A mistyped name, once corrected, should not linger in the list of singers."""
        bereft = {before["singer"] for table, before, _ in self.changes if before and table == "decisions"}
        query = (
            "SELECT 1 FROM singers WHERE id = ? AND notes = '' AND spellings = '[]' AND authority = '' "
            "AND NOT EXISTS (SELECT 1 FROM decisions WHERE singer = singers.id)"
        )
        for singer in bereft - {None}:
            if self.db.execute(query, (singer,)).fetchone():
                self._delete("singers", singer)

    def finish(self) -> None:
        """Complete the action and enter it in the history."""
        if not self.is_merge:
            for key in sorted({*self._decided, *self._withdrawn}):
                if key in self.snapshot.performances:
                    self._reconcile_copies(self.recording(key))
            self._remove_bereft_singers()
            leave_marks(self.db, self.changes, Turn(self.uid, self.who, self.when))
        self.db.execute("UPDATE actions SET redoable = 0 WHERE redoable")
        action = self.db.execute(
            "INSERT INTO actions (label, who, made, uid, is_merge) VALUES (?, ?, ?, ?, ?)",
            (self.label, self.who, self.when, self.uid, self.is_merge),
        ).lastrowid
        rows = []
        for table, before, after in self.changes:
            row = before or after or {}
            singer = row["id"] if table == "singers" else row.get("singer")
            states = [state and json.dumps(state) for state in (before, after)]
            rows.append((action, table, row.get("recording"), singer, *states))
        self.db.executemany("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)


def _new_uid() -> str:
    return secrets.token_hex(8)


def now() -> str:
    """Return the time as decisions record it: ISO 8601, in UTC, to the second."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def _competes(old: Decision, new: Decision) -> bool:
    """Whether two decisions answer the same question about the same passage."""
    same_question = old.kind is new.kind and (old.singer == new.singer or (old.is_name and new.is_name))
    return same_question and (mostly_inside(old, new) or mostly_inside(new, old))
