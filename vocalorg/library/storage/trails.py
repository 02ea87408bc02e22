"""Keeping the ledger's trails as actions are done, undone and redone."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from vocalorg.library.model.ledger import (
    SINGER_FIELDS,
    Statement,
    Weight,
    derived_uid,
    question_of,
    singer_subject,
)
from vocalorg.library.model.records import Kind

Row = dict[str, Any]


class Change(NamedTuple):
    """One row of a table before and after an action. None stands for no row."""

    table: str
    before: Row | None
    after: Row | None


class Turn(NamedTuple):
    """One doing, undoing or redoing of the action with the uid `action`."""

    action: str
    who: str
    when: str
    backwards: bool = False


def stored_changes(db: sqlite3.Connection, action: int) -> list[Change]:
    """Return the changes of the action with this id, in the order in which they were made."""
    rows = db.execute("SELECT target, before, after FROM changes WHERE action = ? ORDER BY id", (action,))
    return [
        Change(table, before and json.loads(before), after and json.loads(after))
        for table, before, after in rows
    ]


def leave_marks(db: sqlite3.Connection, changes: Sequence[Change], turn: Turn) -> None:
    """Mark each subject that an action changes, and keep what is left of those that the turn removes."""
    marks = []
    successors = dict(_merges(changes))
    for (table, uid), (first, last) in _net_changes(changes).items():
        old, new = (last, first) if turn.backwards else (first, last)
        if table == "decisions":
            if weight := _decision_weight(first, last):
                marks.append((uid, weight))
            if new and not old:
                db.execute("DELETE FROM withdrawals WHERE uid = ?", (uid,))
            elif old and not new:
                question = question_of(old["kind"], old["value"])
                where = old["recording"], old.get("programme", 0), old["start"], old["end"]
                db.execute("REPLACE INTO withdrawals VALUES (?, ?, ?, ?, ?, ?)", (uid, *where, question))
        elif old and new:
            changed = (name for name in SINGER_FIELDS if old.get(name) != new.get(name))
            marks += [(singer_subject(uid, name), Weight.CHANGE) for name in changed]
        elif old or new:
            marks.append((singer_subject(uid), Weight.CHANGE if uid in successors else Weight.INCIDENTAL))
            db.execute("DELETE FROM former_singers WHERE uid = ?", (uid,))
            if old:
                db.execute("INSERT INTO former_singers VALUES (?, ?, 0)", (uid, successors.get(uid)))
    db.executemany(
        "INSERT INTO marks VALUES (?, ?, 1, ?, ?, ?) ON CONFLICT (subject, action) "
        "DO UPDATE SET turns = turns + 1, who = excluded.who, made = excluded.made",
        [(subject, turn.action, int(weight), turn.who, turn.when) for subject, weight in marks],
    )


def _net_changes(changes: Sequence[Change]) -> dict[tuple[str, str], tuple[Row | None, Row | None]]:
    """Return each decision's and singer's row before and after all the changes, by table and uid."""
    net: dict[tuple[str, str], tuple[Row | None, Row | None]] = {}
    for table, before, after in changes:
        if before:
            key = table, before["uid"]
            net[key] = net[key][0] if key in net else before, None
        if after:
            key = table, after["uid"]
            net[key] = net[key][0] if key in net else None, after
    return net


def _merges(changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    """Yield the uids of each singer whom `Edit.absorb` removed, and of the one who absorbed them."""
    for mark, removal in pairwise(changes):
        if mark.table == "singers" and mark.before and mark.before == mark.after and removal.before:
            yield removal.before["uid"], mark.before["uid"]


def _decision_weight(before: Row | None, after: Row | None) -> Weight:
    """Weigh a change of a decision. Passing to another singer is none: it follows from the singers' merge."""
    if not before or not after:
        return Weight.CHANGE if before or after else Weight.NONE
    if before.get("overruled_on") != after.get("overruled_on"):
        return Weight.CHANGE
    return Weight.INCIDENTAL if before["value"] != after["value"] else Weight.NONE


def start_trails(db: sqlite3.Connection) -> None:
    """Give the decisions of a format 1 catalogue their uids, and mark what its history changed or withdrew.

    The making of a decision gets no mark, so that libraries which shared a version 1 dump agree on it.
    """
    hashes = dict(db.execute("SELECT id, content_hash FROM recordings"))
    singers = dict(db.execute("SELECT id, uid FROM singers"))
    actions = db.execute(
        "SELECT id, uid, who, made FROM actions WHERE undone_by IS NULL ORDER BY id"
    ).fetchall()
    query = "SELECT coalesce(before, after) FROM changes WHERE target = 'singers'"
    singers |= {row["id"]: row["uid"] for row in (json.loads(state) for (state,) in db.execute(query))}
    uids: dict[tuple[int, Statement], str] = {}
    occurrences = Counter[Statement]()

    def identified(row: Row) -> Row:
        said = Statement(
            row["start"],
            row["end"],
            recording=hashes[row["recording"]],
            kind=Kind(row["kind"]),
            value=row["value"],
            singer=singers.get(row["singer"]),
            who=row["who"],
            when=row["made"],
        )
        if (row["id"], said) not in uids:
            uids[row["id"], said] = derived_uid(said, occurrences[said])
            occurrences[said] += 1
        return row | {"uid": uids[row["id"], said], "sequence": row["id"]}

    cursor = db.execute("SELECT * FROM decisions ORDER BY id")
    columns = [column[0] for column in cursor.description]
    standing = [identified(dict(zip(columns, row))) for row in cursor.fetchall()]
    db.executemany("UPDATE decisions SET uid = :uid, sequence = :sequence WHERE id = :id", standing)
    query = "SELECT id, before, after FROM changes WHERE target = 'decisions' ORDER BY id"
    for key, *states in db.execute(query).fetchall():
        states = [state and json.dumps(identified(json.loads(state))) for state in states]
        db.execute("UPDATE changes SET before = ?, after = ? WHERE id = ?", (*states, key))
    for key, uid, who, made in actions:
        changes = stored_changes(db, key)
        leave_marks(db, changes, Turn(uid, who, made))
        made_here = [name for (_, name), (first, _) in _net_changes(changes).items() if not first]
        db.executemany("DELETE FROM marks WHERE subject = ? AND action = ?", [(it, uid) for it in made_here])
