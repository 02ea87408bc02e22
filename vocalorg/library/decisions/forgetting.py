"""Erasing a singer or a recording for good: from the catalogue, its history, its backups and the cache."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing

from vocalorg.errors import VocalorgError
from vocalorg.library.model.records import Kind, Recording, Singer
from vocalorg.library.storage.backups import check, replaced_catalogues
from vocalorg.library.storage.store import Store

_KEYS = """
    SELECT id FROM singers WHERE uid = :uid
    UNION SELECT singer FROM changes
    WHERE target = 'singers' AND json_extract(coalesce(before, after), '$.uid') = :uid"""
_ABSORBED = """
    SELECT json_extract(next.before, '$.uid')
    FROM changes AS mark JOIN changes AS next ON next.id = mark.id + 1
    JOIN actions ON actions.id = mark.action
    WHERE mark.target = 'singers' AND mark.before = mark.after AND undone_by IS NULL
    AND json_extract(mark.before, '$.uid') = ? AND next.action = mark.action AND next.target = 'singers'"""


def forget_singer(store: Store, singer: Singer) -> None:
    """Also under the names that were merged into theirs."""
    uids = [singer.uid]
    with store.catalogue.reading() as db:
        for uid in uids:  # it grows as earlier merges are found
            uids += [other for (other,) in db.execute(_ABSORBED, (uid,)) if other and other not in uids]

    def erase(db: sqlite3.Connection) -> None:
        for (key,) in [row for uid in uids for row in db.execute(_KEYS, {"uid": uid})]:
            db.execute(
                "UPDATE actions SET label = 'Work on a singer since forgotten' "
                "WHERE id IN (SELECT action FROM changes WHERE singer = ?)",
                (key,),
            )
            db.execute("DELETE FROM changes WHERE singer = ?", (key,))
            db.execute("DELETE FROM decisions WHERE singer = ?", (key,))
            db.execute("DELETE FROM singers WHERE id = ?", (key,))

    _everywhere(store, erase, lambda: store.cache.save_memo("profiles", {}))


def forget_recordings(store: Store, recordings: Sequence[Recording]) -> None:
    hashes = [recording.content_hash for recording in recordings]

    def erase(db: sqlite3.Connection) -> None:
        db.executemany("DELETE FROM recordings WHERE content_hash = ?", zip(hashes))
        db.executemany(
            "DELETE FROM decisions WHERE kind = ? AND value = ?", [(Kind.NOT_A_COPY, h) for h in hashes]
        )

    _everywhere(store, erase, lambda: store.cache.erase(hashes))


def _everywhere(
    store: Store, erase: Callable[[sqlite3.Connection], None], clear_cache: Callable[[], None]
) -> None:
    def run(db: sqlite3.Connection) -> None:
        erase(db)
        db.execute("UPDATE actions SET redoable = 0 WHERE redoable")
        db.execute("DELETE FROM actions WHERE id NOT IN (SELECT action FROM changes)")

    with store.catalogue.writing() as db:
        run(db)
    store.worked = True
    failures = []
    for path in [*(b.path for b in store.catalogue.backups()), *replaced_catalogues(store.catalogue.folder)]:
        try:
            with closing(sqlite3.connect(path)) as db, db:
                check(db)  # a damaged file is kept for rescue, which writing in it could spoil
                db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
                run(db)
        except sqlite3.Error as error:
            failures.append(f"{path} ({error})")
    clear_cache()
    if failures:
        raise VocalorgError(
            f"Forgotten everywhere but in {' and '.join(failures)}. Delete what you no longer need."
        )
