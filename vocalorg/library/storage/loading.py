"""Bring a snapshot up to date, reading only what the catalogue says has changed."""

import json
import os
import sqlite3
from collections.abc import Mapping, Sequence, Set
from typing import TypeVar

from vocalorg.library.analysis.part_models import PartModels, corrections, digest_of, transfer_of
from vocalorg.library.model.paged_map import PagedMap
from vocalorg.library.model.records import Decision, Folder, Singer
from vocalorg.library.model.singer_directory import SingerDirectory
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.cache import Cache
from vocalorg.library.storage.modellers import Modellers
from vocalorg.library.storage.reading import DecisionsByRow, Reader
from vocalorg.methods.protocol import Encoder

T = TypeVar("T")

SINGER, LEFT_OUT = "singer ", "left out"
"""The subjects of touches that are text: the first with a singer's id after it, the second as it is."""


class Loader:
    """Builds each snapshot from the one before. It writes nothing, and is used under the catalogue's lock."""

    def __init__(self, encoder: Encoder, cache: Cache) -> None:
        self._encoder, self._cache = encoder, cache
        self.latest: Snapshot | None = None
        self.modellers = Modellers(encoder, cache)
        self._decisions_read: DecisionsByRow = {}
        self._remodelled: list[tuple[str, str, PartModels]] = []

    def take_remodelled(self) -> list[tuple[str, str, PartModels]]:
        """Hand over the parts that loading had to model again, for the caller to save in the cache."""
        remodelled, self._remodelled = self._remodelled, []
        return remodelled

    def load(self, db: sqlite3.Connection, revision: int) -> Snapshot:
        """Return the snapshot of this revision, reading only the rows that changed since the latest one."""
        old = self.latest
        if old and old.revision == revision:
            return old
        touched, singers, subjects = None, None, []
        if old:
            query = "SELECT subject FROM touches WHERE revision > ?"
            subjects = [subject for (subject,) in db.execute(query, (old.revision,))]
            touched = [subject for subject in subjects if isinstance(subject, int)]
            singers = [int(it.removeprefix(SINGER)) for it in map(str, subjects) if it.startswith(SINGER)]
        reader = Reader(db, touched, self._decisions_read)
        hashes = reader.hashes
        cached = self._cache.part_models(None if touched is None else hashes) if hashes else {}
        records = reader.read(lambda key, decisions: self._current_models(key, cached.get(key), decisions))
        if touched is not None and reader.decisions_read:
            self._decisions_read = reader.decisions_read
        # A record that was touched or read again is replaced, or dropped if it is no longer there.
        recordings = {*records.recordings, *(subject for subject in touched or () if subject > 0)}
        files = {*records.entries, *(-subject for subject in touched or () if subject < 0)}
        shown = {key: location for key, location in records.entries.items() if location}
        folders = db.execute("SELECT id, path, whole FROM folders WHERE NOT hidden ORDER BY path")
        undo = db.execute(
            "SELECT label FROM actions WHERE undone_by IS NULL ORDER BY id DESC LIMIT 1"
        ).fetchone()
        redo = db.execute("SELECT label FROM actions WHERE redoable ORDER BY id LIMIT 1").fetchone()
        self.latest = Snapshot(
            revision=revision,
            method=self._encoder.name,
            folders={key: Folder(key, os.fsdecode(path), bool(whole)) for key, path, whole in folders},
            entries=_updated(old.entries if old else {}, shown, files),
            recordings=_updated(old.recordings if old else {}, records.recordings, recordings),
            directory=_directory(db, old.directory if old else SingerDirectory(), singers),
            performances=_updated(old.performances if old else {}, records.performances, recordings),
            copies=_updated(old.copies if old else {}, records.copies, recordings),
            left_out=old.left_out if old and LEFT_OUT not in subjects else _left_out(db),
            undo_label=undo[0] if undo else None,
            redo_label=redo[0] if redo else None,
        )
        return self.latest

    def _current_models(
        self, content_hash: str, cached: tuple[str, PartModels] | None, decisions: Sequence[Decision]
    ) -> PartModels | None:
        """Return the cached parts, modelled again from the evidence if the corrections have changed."""
        if cached is None:
            return None
        made = corrections(decisions) if decisions else []
        transfer = transfer_of(decisions)
        digest = digest_of(transfer, made) if decisions else ""
        if digest == cached[0]:
            return cached[1]
        if models := self.modellers.model(content_hash, decisions):
            self._remodelled.append((content_hash, digest, models))
        return models


def _left_out(db: sqlite3.Connection) -> dict[str, str]:
    rows = db.execute("SELECT folders.path, left_out.path, reason FROM left_out JOIN folders ON id = folder")
    return dict(sorted((os.fsdecode(os.path.join(root, path)), reason) for root, path, reason in rows))


def _updated(old: Mapping[int, T], new: Mapping[int, T], changed: Set[int]) -> Mapping[int, T]:
    """Return `old` with the `changed` keys as `new` has them. The two are left as they are."""
    return (old if isinstance(old, PagedMap) else PagedMap[int, T]()).updated(new, changed)


def _directory(db: sqlite3.Connection, old: SingerDirectory, changed: list[int] | None) -> SingerDirectory:
    """Read the singers with these ids again, or with None all of them."""
    if changed == []:
        return old
    query = "SELECT id, uid, name, notes, spellings, authority FROM singers"
    if changed is None:
        rows = db.execute(f"{query} ORDER BY id")
    else:
        rows = db.execute(f"{query} WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(changed)])
    singers = {
        key: Singer(key, uid, name, notes, "", tuple(json.loads(spellings)), authority)
        for key, uid, name, notes, spellings, authority in rows
    }
    return old.updated(singers, changed or ())
