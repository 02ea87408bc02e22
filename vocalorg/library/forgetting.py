"""Erasing a singer or a recording for good: from the catalogue, its history, its backups and the cache."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

from vocalorg.errors import VocalorgError
from vocalorg.library.records import Kind, Recording, Singer
from vocalorg.library.store import Store


def forget_singer(store: Store, singer: Singer) -> None:
    def erase(db: sqlite3.Connection) -> None:
        for (key,) in db.execute("SELECT id FROM singers WHERE uid = ?", (singer.uid,)).fetchall():
            db.execute(
                "UPDATE actions SET label = 'Work on a singer since forgotten' "
                "WHERE id IN (SELECT action FROM changes WHERE singer = ?)",
                (key,),
            )
            db.execute("DELETE FROM changes WHERE singer = ?", (key,))
            db.execute("DELETE FROM decisions WHERE singer = ?", (key,))
            db.execute("DELETE FROM singers WHERE id = ?", (key,))

    _everywhere(store, erase)
    store.cache.save_memo("profiles", {})


def forget_recordings(store: Store, recordings: Sequence[Recording]) -> None:
    hashes = [recording.content_hash for recording in recordings]

    def erase(db: sqlite3.Connection) -> None:
        db.executemany("DELETE FROM recordings WHERE content_hash = ?", zip(hashes))
        db.executemany(
            "DELETE FROM decisions WHERE kind = ? AND value = ?", [(Kind.NOT_A_COPY, h) for h in hashes]
        )

    _everywhere(store, erase)
    store.cache.erase(hashes)


def _everywhere(store: Store, erase: Callable[[sqlite3.Connection], None]) -> None:
    def run(db: sqlite3.Connection) -> None:
        erase(db)
        db.execute("UPDATE actions SET redoable = 0 WHERE redoable")
        db.execute("DELETE FROM actions WHERE id NOT IN (SELECT action FROM changes)")

    with store.catalogue.writing() as db:
        run(db)
    store.worked = True
    for backup in store.catalogue.backups():
        try:
            with closing(sqlite3.connect(backup.path)) as db, db:
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
                run(db)
        except sqlite3.Error as error:
            raise VocalorgError(
                f"Forgotten in the library, but not in the backup {backup.path} ({error}). Delete that file."
            ) from error
