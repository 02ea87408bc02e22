"""Carry people's decisions over from a recording that a catalogue of format 1 misread.

Format 1 lost links of joined Ogg files, heard a video's first track from its first sample, and took equal
silences for one recording. Such a file now has another content hash, and so is another recording. A decision
follows it only as far as it is certainly about the same sound. Any other stays with the former recording,
where it is treated like a name on an overwritten file.
"""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from vocalorg.audio.readers.former import FormerReading, Stretch
from vocalorg.library.model.ledger import digest
from vocalorg.library.model.records import Kind
from vocalorg.timeline import Span

SLIVER = 0.25
"""A decision that reaches fewer seconds than this into a stretch was not meant for it."""

Row = dict[str, Any]


def carry_decisions(db: sqlite3.Connection, former: FormerReading, *, location: int, recording: int) -> None:
    """Give `recording` the decisions of the file's former reading. Call it before `location` is updated.

    While other files still belong to the former recording, the decisions are copied. With its last file
    they move, and take their history along, so that undo still works.
    """
    found = db.execute("SELECT id FROM recordings WHERE content_hash = ?", (former.content_hash,)).fetchone()
    if not found or db.execute("SELECT 1 FROM changes WHERE recording = ?", (recording,)).fetchone():
        return  # What a person has said of the present recording is newer.
    (old,) = found
    earlier, ends_hash = db.execute(
        "SELECT recording, ends_hash FROM locations WHERE id = ?", (location,)
    ).fetchone()
    others = _rows(db, "SELECT * FROM locations WHERE recording = ? AND id != ?", old, location)
    has_moved_here = earlier is None and not any(other["online"] for other in others)
    if earlier != old and not has_moved_here:
        return
    is_only_file = all(not former.is_still_silent and other["ends_hash"] == ends_hash for other in others)
    is_last_file = all(other["replaced"] for other in others)
    query = "SELECT duration, content_hash FROM recordings WHERE id = ?"
    duration, present_hash = db.execute(query, (recording,)).fetchone()

    def carried(decision: Row) -> list[Row]:
        spans = _present_spans(decision, former, Span(0.0, duration), is_only_file=is_only_file)
        return [decision | {"recording": recording, "start": span.start, "end": span.end} for span in spans]

    for decision in _rows(db, "SELECT * FROM decisions WHERE recording = ? ORDER BY id", old):
        for number, row in enumerate(carried(decision)):
            keeps_id = is_last_file and number == 0
            # A colleague's library that reads the same file gives the new decision the same uid.
            uid = digest(decision["uid"], row["start"], row["end"], present_hash)
            _put(db, row if keeps_id else row | {"id": None, "uid": uid})
    if is_last_file:
        for change in _rows(db, "SELECT * FROM changes WHERE recording = ? AND target = 'decisions'", old):
            for side in "before", "after":
                if change[side] and (rows := carried(json.loads(change[side]))):
                    db.execute(
                        f"UPDATE changes SET recording = ?, {side} = ? WHERE id = ?",
                        (recording, json.dumps(rows[0]), change["id"]),
                    )


def _present_spans(decision: Row, former: FormerReading, whole: Span, *, is_only_file: bool) -> list[Span]:
    """Return where a decision belongs on the present timeline, which may be nowhere."""
    # An identifier is about the file, and so is a name that was given when there was nothing to hear.
    is_about_file = decision["kind"] == Kind.IDENTIFIER or (
        former.heard_silence and decision["kind"] == Kind.SINGER
    )
    if is_about_file:
        return [whole] if is_only_file else []
    return _shifted(Span(decision["start"], decision["end"]), former.stretches, whole)


def _shifted(span: Span, stretches: Sequence[Stretch], whole: Span) -> list[Span]:
    """Cut a span of the former timeline to the stretches, shift each piece, and join those that meet."""
    pieces: list[Span] = []
    for stretch in stretches:
        if span.overlap(stretch) < min(SLIVER, span.length / 2):
            continue
        start = max(span.start, stretch.start) + stretch.shift
        end = min(min(span.end, stretch.end) + stretch.shift, whole.end)
        if pieces and start - pieces[-1].end < SLIVER:
            start = pieces.pop().start
        pieces.append(Span(round(start, 3), round(end, 3)))
    return pieces


def _put(db: sqlite3.Connection, decision: Row) -> None:
    """Store a decision in place of the one with its id, and of the copy that a duplicate file brought."""
    db.execute("DELETE FROM decisions WHERE id = :id OR uid = :uid", decision)
    db.execute(
        "DELETE FROM decisions WHERE recording = :recording AND (start, end, kind, value, singer, who, made) "
        "IS (:start, :end, :kind, :value, :singer, :who, :made)",
        decision,
    )
    values = ", ".join(f":{column}" for column in decision)
    db.execute(f"INSERT INTO decisions ({', '.join(decision)}) VALUES ({values})", decision)


def _rows(db: sqlite3.Connection, query: str, *values: int) -> list[Row]:
    cursor = db.execute(query, values)
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row)) for row in cursor.fetchall()]
