"""The catalogue's tables. Its format version is the number of migrations that it has been through."""

import sqlite3
from collections.abc import Callable

from vocalorg.library.storage.trails import start_trails

Step = str | Callable[[sqlite3.Connection], None]
"""A statement, or a function for what SQL cannot do."""

_ROWS_OF_EVENT = {"INSERT": ["NEW"], "UPDATE": ["OLD", "NEW"], "DELETE": ["OLD"]}


def _trigger(table: str, event: str, *subjects: str, when: str | None = None) -> str:
    """Return a trigger that notes what changed, so that any process can bring its snapshot up to date."""
    body = "".join(
        f"DELETE FROM touches WHERE subject = {subject};"
        f"INSERT INTO touches (subject) SELECT {subject} WHERE {subject} IS NOT NULL;"
        for subject in dict.fromkeys(s.format(row) for row in _ROWS_OF_EVENT[event] for s in subjects)
    )
    condition = f" WHEN {when}" if when else ""
    return f"CREATE TRIGGER {table}_{event.lower()} AFTER {event} ON {table}{condition} BEGIN {body} END"


def _touching(table: str, *subjects: str) -> list[str]:
    """Return the triggers for every kind of change to a table."""
    return [_trigger(table, event, *subjects) for event in _ROWS_OF_EVENT]


_FIRST: list[Step] = [
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "INSERT INTO settings VALUES ('uid', lower(hex(randomblob(8))))",
    # Paths are bytes, since file names need not be UTF-8.
    """CREATE TABLE folders (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path BLOB NOT NULL UNIQUE,
        whole INTEGER NOT NULL,
        hidden INTEGER NOT NULL DEFAULT 0)""",
    """CREATE TABLE recordings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        content_hash TEXT NOT NULL UNIQUE,
        duration REAL NOT NULL,
        title TEXT NOT NULL DEFAULT '',
        artist TEXT NOT NULL DEFAULT '',
        album TEXT NOT NULL DEFAULT '',
        description TEXT NOT NULL DEFAULT '',
        identifier TEXT NOT NULL DEFAULT '',
        replaces INTEGER REFERENCES recordings ON DELETE SET NULL)""",
    "CREATE INDEX recordings_replacing ON recordings (replaces) WHERE replaces IS NOT NULL",
    # `unread`: new or changed since it was last read. `replaced`: the path now holds other audio.
    """CREATE TABLE locations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        folder INTEGER NOT NULL REFERENCES folders,
        path BLOB NOT NULL,
        size INTEGER NOT NULL DEFAULT 0,
        mtime_ns INTEGER NOT NULL DEFAULT 0,
        ends_hash TEXT,
        recording INTEGER REFERENCES recordings ON DELETE CASCADE,
        problem TEXT,
        unread INTEGER NOT NULL DEFAULT 1,
        online INTEGER NOT NULL DEFAULT 1,
        hidden INTEGER NOT NULL DEFAULT 0,
        replaced INTEGER NOT NULL DEFAULT 0)""",
    "CREATE UNIQUE INDEX locations_by_path ON locations (folder, path) WHERE NOT replaced",
    "CREATE INDEX locations_by_recording ON locations (recording)",
    """CREATE TABLE singers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL UNIQUE,
        name TEXT,
        notes TEXT NOT NULL)""",
    """CREATE TABLE decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        start REAL NOT NULL,
        end REAL NOT NULL,
        kind TEXT NOT NULL,
        value TEXT NOT NULL,
        singer INTEGER REFERENCES singers DEFERRABLE INITIALLY DEFERRED,
        who TEXT NOT NULL,
        made TEXT NOT NULL)""",
    "CREATE INDEX decisions_by_recording ON decisions (recording)",
    "CREATE INDEX decisions_by_singer ON decisions (singer)",
    """CREATE TABLE actions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        label TEXT NOT NULL,
        who TEXT NOT NULL,
        made TEXT NOT NULL,
        undone_by TEXT,
        redoable INTEGER NOT NULL DEFAULT 0)""",
    # `before` and `after` are the row as JSON, or NULL where it did not exist.
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY,
        action INTEGER NOT NULL REFERENCES actions ON DELETE CASCADE,
        target TEXT NOT NULL,
        recording INTEGER REFERENCES recordings ON DELETE CASCADE,
        singer INTEGER,
        before TEXT,
        after TEXT)""",
    "CREATE INDEX changes_by_action ON changes (action)",
    "CREATE INDEX changes_by_recording ON changes (recording)",
    # A subject is a recording's id, a location's id negated, or 0 for anything else.
    "CREATE TABLE touches (revision INTEGER PRIMARY KEY AUTOINCREMENT, subject INTEGER NOT NULL UNIQUE)",
    *_touching("recordings", "{}.id"),
    *_touching("locations", "-{}.id", "{}.recording"),
    *_touching("decisions", "{}.recording"),
    *(
        trigger
        for table in ("settings", "folders", "singers", "actions")
        for trigger in _touching(table, "0")
    ),
]

# Every column that is added to `singers` or `decisions` has a default, so that the rows which a format 1
# history holds can still be put back by undo and redo.
_SECOND: list[Step] = [
    # With size and time, these two tell a scan that a file was swapped or rewritten. NULL is "not yet known".
    "ALTER TABLE locations ADD COLUMN file_id INTEGER",
    "ALTER TABLE locations ADD COLUMN ctime_ns INTEGER",
    # No snapshot shows them, and a share may change them at every mount. Update them in their own statement.
    "DROP TRIGGER locations_update",
    _trigger(
        "locations",
        "UPDATE",
        "-{}.id",
        "{}.recording",
        when="OLD.file_id IS NEW.file_id AND OLD.ctime_ns IS NEW.ctime_ns",
    ),
    # What is amiss with a file that could be read all the same, such as that it is cut short.
    "ALTER TABLE locations ADD COLUMN warning TEXT",
    # What the file says of itself, as JSON: its format, rate, depth, channels and broadcast fields.
    "ALTER TABLE locations ADD COLUMN details TEXT",
    # The files that a scan passed over, so that every file found is accounted for.
    """CREATE TABLE left_out (
        folder INTEGER NOT NULL REFERENCES folders,
        path BLOB NOT NULL,
        reason TEXT NOT NULL,
        PRIMARY KEY (folder, path))""",
    *_touching("left_out", "'left out'"),
    # Two recordings of one performance. A moment of `first` comes `delay` seconds later in `second`. These
    # are not left to the cache, since decisions reach a copy through them after the original file is gone.
    """CREATE TABLE copies (
        first INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        second INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        delay REAL NOT NULL,
        PRIMARY KEY (first, second))""",
    "CREATE INDEX copies_by_second ON copies (second)",
    *_touching("copies", "{}.first", "{}.second"),
    # The recordings whose copies have been looked for. A restored backup has it agree with the links.
    "CREATE TABLE compared (recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE)",
    # The copy on which a person changed or cleared this decision. It is kept in case the two are no copies.
    "ALTER TABLE decisions ADD COLUMN overruled_on INTEGER",
    "CREATE INDEX locations_replaced ON locations (folder, path) WHERE replaced",
    # A decision's id in every library that it reaches, and its place in the order in which they apply.
    "ALTER TABLE decisions ADD COLUMN uid TEXT",
    "CREATE UNIQUE INDEX decisions_by_uid ON decisions (uid)",
    "ALTER TABLE decisions ADD COLUMN sequence INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX decisions_by_sequence ON decisions (sequence)",
    # The uid of the singer who was named, if they have since been merged into `singer`.
    "ALTER TABLE decisions ADD COLUMN first_singer TEXT",
    "ALTER TABLE decisions ADD COLUMN programme INTEGER NOT NULL DEFAULT 0",
    # The next three tables hold the rest of the ledger, which `model/ledger.py` describes.
    """CREATE TABLE withdrawals (
        uid TEXT PRIMARY KEY,
        recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        programme INTEGER NOT NULL,
        start REAL NOT NULL,
        end REAL NOT NULL,
        question TEXT NOT NULL)""",
    "CREATE INDEX withdrawals_by_recording ON withdrawals (recording)",
    "CREATE TABLE former_singers (uid TEXT PRIMARY KEY, successor TEXT, is_alias INTEGER NOT NULL)",
    """CREATE TABLE marks (
        subject TEXT NOT NULL,
        action TEXT NOT NULL,
        turns INTEGER NOT NULL,
        weight INTEGER NOT NULL,
        who TEXT NOT NULL,
        made TEXT NOT NULL,
        PRIMARY KEY (subject, action)) WITHOUT ROWID""",
    # An action that merges a dump leaves no marks of its own: it brings those of other libraries.
    "ALTER TABLE actions ADD COLUMN uid TEXT",
    "ALTER TABLE actions ADD COLUMN is_merge INTEGER NOT NULL DEFAULT 0",
    "UPDATE actions SET uid = lower(hex(randomblob(8))), is_merge = label LIKE 'Restore %'",
    "CREATE INDEX actions_to_redo ON actions (id) WHERE redoable",
    start_trails,
    # A change to one singer has a subject of its own, "singer 12", so that only that singer is read again.
    *(f"DROP TRIGGER singers_{event.lower()}" for event in _ROWS_OF_EVENT),
    *_touching("singers", "('singer ' || {}.id)"),
    # A singer's other spellings, as a JSON list, and their record in an authority file.
    "ALTER TABLE singers ADD COLUMN spellings TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE singers ADD COLUMN authority TEXT NOT NULL DEFAULT ''",
    # The ids of singers and recordings that were forgotten, which an import must not bring back unasked.
    # `finished` is 0 until they are gone from the backups and the cache too.
    """CREATE TABLE forgotten (
        kind TEXT NOT NULL,
        uid TEXT NOT NULL,
        finished INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (kind, uid))""",
    # The files that this library exported, and so may replace. Both are digests, as a path can hold a name.
    "CREATE TABLE exports (path_digest TEXT PRIMARY KEY, content_digest TEXT NOT NULL)",
    # Format 1 misread some files, refused others and kept no warnings, so every file is read once more.
    "UPDATE locations SET unread = 1 WHERE NOT replaced",
]

MIGRATIONS: list[list[Step]] = [_FIRST, _SECOND]
"""The steps that lead from each version to the next. Released ones never change."""
