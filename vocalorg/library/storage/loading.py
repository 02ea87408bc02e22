"""Bring a snapshot up to date, reading only what the catalogue says has changed."""

import hashlib
import json
import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from vocalorg.audio.tags import Tags
from vocalorg.library.analysis.attribution import attribute
from vocalorg.library.analysis.file_analysis import PartModels, corrections, model_parts
from vocalorg.library.model.names import name_key
from vocalorg.library.model.records import Decision, Folder, Kind, Location, Recording, Singer, Status
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.cache import Cache
from vocalorg.library.storage.performances import performances
from vocalorg.methods.protocol import Encoder

NO_PARTS = PartModels(0.0, (), ())
NO_TAGS = Tags()
KINDS = {kind.value: kind for kind in Kind}
LISTED = "IN (SELECT value FROM json_each(?))"


class Loader:
    """Builds each snapshot from the one before. It writes nothing, and is used under the catalogue's lock."""

    def __init__(self, encoder: Encoder, cache: Cache) -> None:
        self._encoder, self._cache = encoder, cache
        self.latest: Snapshot | None = None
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
        touched = None
        if old:
            touched = [
                row[0]
                for row in db.execute("SELECT subject FROM touches WHERE revision > ?", (old.revision,))
            ]
        entries, recordings = (dict(old.entries), dict(old.recordings)) if old else ({}, {})
        new_entries, new_recordings = self._records(db, touched)
        for subject in touched or ():
            if subject > 0 and subject not in new_recordings:
                recordings.pop(subject, None)
            elif subject < 0 and -subject not in new_entries:
                entries.pop(-subject, None)
        recordings.update(new_recordings)
        for key, location in new_entries.items():
            if location:
                entries[key] = location
            else:
                entries.pop(key, None)
        folders = db.execute("SELECT id, path, whole FROM folders WHERE NOT hidden ORDER BY path")
        undo = db.execute(
            "SELECT label FROM actions WHERE undone_by IS NULL ORDER BY id DESC LIMIT 1"
        ).fetchone()
        redo = db.execute("SELECT label FROM actions WHERE redoable ORDER BY id LIMIT 1").fetchone()
        self.latest = Snapshot(
            revision,
            self._encoder.name,
            {key: Folder(key, os.fsdecode(path), bool(whole)) for key, path, whole in folders},
            entries,
            recordings,
            old.singers if old and touched and 0 not in touched else _singers(db),
            self._copies(db, recordings),
            undo[0] if undo else None,
            redo[0] if redo else None,
        )
        return self.latest

    def _records(
        self, db: sqlite3.Connection, touched: list[int] | None
    ) -> tuple[dict[int, Location | None], dict[int, Recording]]:
        """Read the touched locations and recordings, or all of them. A location not to be shown is None."""

        def select(query: str, condition: str, *lists: list[int]) -> list[Any]:
            if touched is None:
                return db.execute(f"{query} ORDER BY id").fetchall()
            return db.execute(f"{query} WHERE {condition} ORDER BY id", [*map(json.dumps, lists)]).fetchall()

        wanted = [subject for subject in touched or () if subject > 0]
        files = [-subject for subject in touched or () if subject < 0]
        roots = {
            key: os.path.join(os.fsdecode(path), "")
            for key, path in db.execute("SELECT id, path FROM folders")
        }
        locations = defaultdict(list)
        for key, folder, path, recording, *flags in select(
            "SELECT id, folder, path, recording, problem, warning, unread, online, hidden OR replaced "
            "FROM locations",
            f"id {LISTED} OR recording {LISTED}",
            files,
            wanted,
        ):
            locations[recording].append((key, folder, roots[folder] + os.fsdecode(path), *flags))
        decisions = defaultdict(list)
        for start, end, recording, key, kind, *rest in select(
            "SELECT start, end, recording, id, kind, value, singer, who, made FROM decisions",
            f"recording {LISTED}",
            wanted,
        ):
            decisions[recording].append(Decision(start, end, recording, key, KINDS[kind], *rest))
        rows = select(
            "SELECT id, content_hash, duration, replaces, title, artist, album, description, identifier "
            "FROM recordings",
            f"id {LISTED}",
            wanted,
        )
        part_models = (
            self._cache.part_models(None if touched is None else [row[1] for row in rows]) if rows else {}
        )

        entries: dict[int, Location | None] = {}
        _add_entries(entries, locations[None], None, Status.PENDING)
        recordings = {}
        for key, content_hash, duration, replaces, *tags in rows:
            said = tuple(decisions.get(key, ()))
            found = self._current_models(content_hash, part_models.get(content_hash), said)
            status = found.status(duration) if found else Status.PENDING
            parts, unplaced = attribute(key, found or NO_PARTS, said)
            places = locations[key]
            paths = _add_entries(entries, places, key, status)
            recordings[key] = Recording(
                key,
                content_hash,
                duration,
                Tags(*tags) if any(tags) else NO_TAGS,
                paths[0] if paths else places[-1][2] if places else "",
                paths,
                status,
                found.sung if found else 0.0,
                parts,
                said,
                unplaced,
                replaces,
            )
        return entries, recordings

    def _current_models(
        self, content_hash: str, cached: tuple[str, PartModels] | None, decisions: Sequence[Decision]
    ) -> PartModels | None:
        """Return the cached parts, modelled again from the evidence if the corrections have changed."""
        if cached is None:
            return None
        made = corrections(decisions) if decisions else []
        digest = (
            hashlib.sha256(repr([(d.start, d.end, d.value) for d in made]).encode()).hexdigest()
            if made
            else ""
        )
        if digest == cached[0]:
            return cached[1]
        analysis = self._cache.analysis(content_hash)
        if analysis is None:
            return None
        models = model_parts(analysis, self._encoder, made)
        self._remodelled.append((content_hash, digest, models))
        return models

    def _copies(
        self, db: sqlite3.Connection, recordings: Mapping[int, Recording]
    ) -> Mapping[int, tuple[int, ...]]:
        pairs = self._cache.copies()
        if not pairs:
            return {}
        denied = db.execute("SELECT recording, value FROM decisions WHERE kind = ?", (Kind.NOT_A_COPY,))
        return performances(pairs, denied.fetchall(), recordings)


def _add_entries(
    entries: dict[int, Location | None], places: Sequence[Any], recording: int | None, analysed: Status
) -> tuple[str, ...]:
    """Add one recording's locations to `entries`, and return the paths of those that are shown."""
    # Where a recording has moved, its old places are not shown as missing files.
    moved = recording and len(places) > 1 and any(online and not hidden for *_, online, hidden in places)
    paths = []
    for key, folder, path, problem, warning, unread, online, hidden in places:
        if hidden or (moved and not online):
            entries[key] = None
            continue
        if not online:
            status = Status.OFFLINE
        elif problem:
            status = Status.UNREADABLE
        else:
            status = Status.PENDING if unread else analysed
        entries[key] = Location(
            key,
            folder,
            path,
            status,
            recording,
            problem=problem if online else None,
            warning=warning if online and not (problem or unread) else None,
        )
        paths.append(path)
    return tuple(paths)


def _singers(db: sqlite3.Connection) -> dict[int, Singer]:
    rows = db.execute("SELECT id, uid, name, notes FROM singers").fetchall()
    labels = [name or f"Voice {key}" for key, _, name, _ in rows]
    keys = [*map(name_key, labels)]
    bearers = Counter(keys)
    return {
        number: Singer(number, uid, name, notes, label if bearers[key] == 1 else f"{label} (#{number})")
        for (number, uid, name, notes), label, key in zip(rows, labels, keys)
    }
