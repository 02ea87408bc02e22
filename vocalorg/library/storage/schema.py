"""The catalogue's tables. Its format version is the number of migrations that it has been through."""


def _touching(table: str, *subjects: str) -> list[str]:
    """Triggers that note what changed, so that any process can bring its snapshot up to date."""
    triggers = []
    for event, rows in {"INSERT": ["NEW"], "UPDATE": ["OLD", "NEW"], "DELETE": ["OLD"]}.items():
        body = "".join(
            f"DELETE FROM touches WHERE subject = {subject};"
            f"INSERT INTO touches (subject) SELECT {subject} WHERE {subject} IS NOT NULL;"
            for subject in dict.fromkeys(s.format(row) for row in rows for s in subjects)
        )
        triggers.append(f"CREATE TRIGGER {table}_{event.lower()} AFTER {event} ON {table} BEGIN {body} END")
    return triggers


_FIRST = [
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

MIGRATIONS: list[list[str]] = [_FIRST]
"""Statements that lead from each version to the next. Released ones never change."""
