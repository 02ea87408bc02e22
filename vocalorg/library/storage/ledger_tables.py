"""Reading the ledger from the catalogue."""

import json
import sqlite3
from collections import defaultdict

from vocalorg.library.model.ledger import (
    FormerSinger,
    Ledger,
    Mark,
    RecordingEntry,
    SingerRecord,
    Statement,
    Weight,
    Withdrawal,
    singer_subjects,
)
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Kind
from vocalorg.library.model.snapshot import Snapshot

_STATEMENTS = """
    SELECT decisions.uid, start, end, recording, programme, kind, value,
        coalesce(first_singer, singers.uid), who, made, overruled_on, sequence
    FROM decisions LEFT JOIN singers ON singers.id = singer ORDER BY sequence, decisions.id"""


def read_ledger(db: sqlite3.Connection, snapshot: Snapshot) -> Ledger:
    """Return the ledger of a catalogue. `snapshot` must be of the same transaction."""
    ledger = Ledger()
    hashes = {key: recording.content_hash for key, recording in snapshot.recordings.items()}
    for recording in snapshot.recordings.values():
        ledger.recordings[recording.content_hash] = RecordingEntry(
            recording.duration, readable(recording.path)
        )
    links = db.execute("SELECT first, second, delay FROM copies ORDER BY rowid")
    ledger.copies = [(hashes[first], hashes[second], delay) for first, second, delay in links]
    ledger.forgotten = {uid for (uid,) in db.execute("SELECT uid FROM forgotten")}
    for uid, successor, is_alias in db.execute("SELECT uid, successor, is_alias FROM former_singers"):
        if is_alias:
            ledger.aliases[uid] = successor
        else:
            ledger.singers[uid] = FormerSinger(successor)
    query = "SELECT uid, name, notes, spellings, authority FROM singers ORDER BY id"
    for uid, name, notes, spellings, authority in db.execute(query):
        ledger.singers[uid] = SingerRecord(name, notes, tuple(json.loads(spellings)), authority)
        ledger.aliases.pop(uid, None)
    for uid, key, programme, start, end, question in db.execute("SELECT * FROM withdrawals"):
        ledger.decisions[uid] = Withdrawal(
            start, end, recording=hashes[key], programme=programme, question=question
        )
    for uid, start, end, key, programme, kind, value, singer, who, made, overruled_on, sequence in db.execute(
        _STATEMENTS
    ):
        ledger.decisions[uid] = Statement(
            start,
            end,
            recording=hashes[key],
            programme=programme,
            kind=Kind(kind),
            value=value,
            singer=singer,
            who=who,
            when=made,
            overruled_on=hashes.get(overruled_on),
            sequence=sequence,
        )
    # Marks outlast a subject that is forgotten, or whose import is undone. They then say nothing.
    subjects = {*ledger.decisions, *(subject for uid in ledger.singers for subject in singer_subjects(uid))}
    trails: dict[str, dict[str, Mark]] = defaultdict(dict)
    for subject, action, turns, weight, who, made in db.execute("SELECT * FROM marks"):
        if subject in subjects:
            trails[subject][action] = Mark(turns, Weight(weight), who, made)
    ledger.trails.update(trails)
    return ledger
