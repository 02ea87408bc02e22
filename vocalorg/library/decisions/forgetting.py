"""Forgetting singers and recordings for good: in the catalogue, its history, its copies, the cache and logs.

First the ids of what is to go are stored in the table `forgotten`. The catalogue is erased last, so that
after an interruption it still says which names those ids bore, and the next start can finish the work.
"""

import json
import logging
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions.copies import hand_over
from vocalorg.library.model.paths import window_log
from vocalorg.library.model.records import Recording, Singer, State
from vocalorg.library.storage.backups import check, copies_of_catalogue, replaced_catalogues
from vocalorg.library.storage.connections import connect_existing
from vocalorg.library.storage.erasing import Erasure, SingerHistory, encodings_of
from vocalorg.library.storage.store import Store

SINGER, RECORDING = "singer", "recording"
"""The values of `forgotten.kind`. A singer's id there is their uid, and a recording's its content hash."""

log = logging.getLogger(__name__)


def forget_singer(store: Store, singer: Singer) -> None:
    """Erase a singer, with those who were merged into them and every name that they have borne."""
    with store.catalogue.writing() as db:
        _begin(db, SINGER, SingerHistory(db).with_merged([singer.uid]))
    _finish(store)


def forget_recordings(store: Store, recordings: Sequence[Recording]) -> None:
    """Erase recordings, and the singers who are named in no other."""
    with store.catalogue.writing() as db:
        hashes = [recording.content_hash for recording in hand_over(db, store.snapshot(), recordings)]
        _begin(db, SINGER, _singers_only_in(db, hashes))
        _begin(db, RECORDING, hashes)
    _finish(store)


def finish_interrupted(store: Store) -> None:
    """Finish any forgetting that was begun and not finished. A failure is logged and tried again later."""
    if store.catalogue.read_only:
        return
    try:
        # A backup that was restored after the interruption may not know of the forgetting.
        for path in replaced_catalogues(store.catalogue.folder):
            with suppress(sqlite3.Error), closing(connect_existing(path, "ro")) as replaced:
                for kind in (SINGER, RECORDING):
                    if uids := _unfinished(replaced, kind):
                        with store.catalogue.writing() as db:
                            _begin(db, kind, uids)
        with store.catalogue.reading() as db:
            begun = _unfinished(db, SINGER) or _unfinished(db, RECORDING)
        if begun:
            _finish(store)
    except VocalorgError as error:
        log.warning("%s", error)


def _begin(db: sqlite3.Connection, kind: str, uids: Collection[str]) -> None:
    db.executemany("REPLACE INTO forgotten VALUES (?, ?, 0)", [(kind, uid) for uid in uids])


def _unfinished(db: sqlite3.Connection, kind: str) -> set[str]:
    return {uid for (uid,) in db.execute("SELECT uid FROM forgotten WHERE kind = ? AND NOT finished", [kind])}


def _mark_finished(db: sqlite3.Connection, erasure: Erasure) -> None:
    rows = [(SINGER, uid) for uid in erasure.singers] + [(RECORDING, key) for key in erasure.recordings]
    db.executemany("REPLACE INTO forgotten VALUES (?, ?, 1)", rows)


def _singers_only_in(db: sqlite3.Connection, hashes: Sequence[str]) -> set[str]:
    """Find the singers whom only these recordings name, or, for one who is gone already, ever named."""
    here = "recording IN (SELECT id FROM recordings WHERE content_hash IN (SELECT value FROM json_each(?)))"

    def only_here(table: str, condition: str = "1") -> set[int]:
        query = (
            f"SELECT singer FROM {table} WHERE singer IS NOT NULL AND recording IS NOT NULL "
            f"GROUP BY singer HAVING min({here}) AND max({condition})"
        )
        return {key for (key,) in db.execute(query, [json.dumps(hashes)])}

    # A singer of whom these recordings only say "not them" stays if somebody has written notes on them.
    named = f"value != '{State.REJECTED}' OR singer IN (SELECT id FROM singers WHERE notes = '')"
    now, ever, history = only_here("decisions", named), only_here("changes"), SingerHistory(db)
    present = {uid for uid, row in history.present.items() if row["id"] in now}
    gone = {uid for uid, ids in history.ids.items() if ids <= ever} - history.with_merged(history.present)
    return history.with_merged(present | gone)


def _finish(store: Store) -> None:
    """Erase all that `forgotten` lists as unfinished. Every step can be repeated."""
    catalogue = store.catalogue
    failures: dict[Path, str] = {}

    def erase_in(paths: Collection[Path], erase: Callable[[Path, Erasure], None]) -> None:
        for path in paths:
            try:
                erase(path, erasure)
            except (OSError, sqlite3.Error) as error:
                if path.exists():
                    failures[path] = str(error)

    with catalogue.writing() as db:
        copies = copies_of_catalogue(catalogue.folder)
        erasure = _plan(db, copies)
        erase_in(copies, _erase_copy)
        erase_in([*window_log().parent.glob(f"{window_log().name}*")], _erase_log)
        erasure.apply(db)
    store.worked = True
    # Another program may have written a backup meanwhile.
    erase_in(set(copies_of_catalogue(catalogue.folder)) - set(copies), _erase_copy)
    store.cache.erase(list(erasure.recordings))
    catalogue.compact()
    if failures:
        listed = " and ".join(f"{path} ({cause})" for path, cause in failures.items())
        raise VocalorgError(f"Forgotten everywhere but in {listed}. Delete what you no longer need.")
    with catalogue.writing() as db:
        _mark_finished(db, erasure)


def _plan(db: sqlite3.Connection, copies: Sequence[Path]) -> Erasure:
    """Gather the names that the forgotten singers bear or bore in the catalogue and in any copy of it."""
    live, uids = SingerHistory(db), _unfinished(db, SINGER)
    histories = [live]
    for path in copies if uids else ():
        with suppress(sqlite3.Error), closing(connect_existing(path, "ro")) as copy:
            histories.append(SingerHistory(copy))
    return Erasure(
        singers=uids,
        names={name for history in histories for uid in uids for name in history.names.get(uid, ())},
        recordings=_unfinished(db, RECORDING),
        survivors={uid: row for uid, row in live.present.items() if uid not in uids},
    )


@contextmanager
def _open_to_erase(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a sound copy in a transaction, and afterwards rewrite it without its unused space."""
    with closing(connect_existing(path, "rw")) as db:
        check(db)
        db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; BEGIN IMMEDIATE;")
        with db:
            yield db
        db.execute("VACUUM")


def _erase_copy(path: Path, erasure: Erasure) -> None:
    journal = Path(f"{path}-journal")
    if path.suffix == ".partial":  # a backup or a restore was interrupted, and nothing reads what it left
        journal.unlink(missing_ok=True)
        path.unlink(missing_ok=True)
        return
    try:
        with _open_to_erase(path) as db:
            erasure.apply(db)
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'forgotten'").fetchone():
                _mark_finished(db, erasure)
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        # The file is damaged. It is kept for rescue, so everything else in it must stay where it is.
        for damaged in filter(Path.exists, (path, journal)):
            data = damaged.read_bytes()
            for name in encodings_of(erasure.unused_names):
                data = data.replace(name, b"?" * len(name))
            with damaged.open("r+b") as stream:
                stream.write(data)
        if erasure.recordings:
            raise


def _erase_log(path: Path, erasure: Erasure) -> None:
    text = path.read_bytes().decode(errors="surrogateescape")
    if (blanked := erasure.blanked(text)) != text:
        path.write_bytes(blanked.encode(errors="surrogateescape"))  # in place: a window may have it open
