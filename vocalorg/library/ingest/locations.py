"""Tie a file that has been read to its recording, which may have moved, been retagged or overwritten."""

import os
import sqlite3
from dataclasses import astuple

from vocalorg.errors import ReadError, VocalorgError
from vocalorg.filesystem import long_path
from vocalorg.library.analysis.file_analysis import FileAnalysis
from vocalorg.library.ingest.misread import carry_decisions
from vocalorg.library.model.records import Location


def record_result(db: sqlite3.Connection, location: Location, result: FileAnalysis | VocalorgError) -> None:
    row = db.execute("SELECT recording FROM locations WHERE id = ?", (location.id,)).fetchone()
    if row is None:  # forgotten meanwhile
        return
    (earlier,) = row
    if isinstance(result, VocalorgError):
        # The file keeps its recording: it is not known to hold other audio, and may be mended.
        online = os.path.lexists(long_path(location.path))
        db.execute(
            "UPDATE locations SET problem = ?, unread = ?, online = ? WHERE id = ?",
            (str(result), isinstance(result, ReadError), online, location.id),
        )
        return
    recording = _recording(db, result)
    if recording is None:
        return
    if result.former and earlier != recording:
        carry_decisions(db, result.former, location=location.id, recording=recording)
    if earlier not in (None, recording):
        # The old recording remembers where it was, and the new one whose names to suggest.
        db.execute(
            "INSERT INTO locations (folder, path, recording, online, replaced) "
            "SELECT folder, path, recording, 0, 1 FROM locations WHERE id = ?",
            (location.id,),
        )
        if result.analysis:  # audio that was known already has only moved here
            db.execute("UPDATE recordings SET replaces = ? WHERE id = ?", (earlier, recording))
    db.execute(
        "UPDATE locations SET size = ?, mtime_ns = ?, ends_hash = ?, recording = ?, problem = NULL, "
        "warning = ?, details = ?, unread = 0, online = 1 WHERE id = ?",
        (*astuple(result.stamp), recording, result.warning, result.details.to_json(), location.id),
    )
    others = db.execute(
        "SELECT locations.id, folders.path, locations.path "
        "FROM locations JOIN folders ON folder = folders.id "
        "WHERE recording = ? AND online AND locations.id != ? ORDER BY locations.id LIMIT 8",
        (recording, location.id),
    )
    for key, folder, path in others.fetchall():
        if not os.path.lexists(long_path(os.fsdecode(os.path.join(folder, path)))):
            db.execute("UPDATE locations SET online = 0 WHERE id = ?", (key,))


def _recording(db: sqlite3.Connection, reading: FileAnalysis) -> int | None:
    if reading.analysis:
        db.execute(
            "INSERT INTO recordings (content_hash, duration) VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET duration = excluded.duration",
            (reading.content_hash, reading.analysis.duration),
        )
    db.execute(
        "UPDATE recordings SET title = ?, artist = ?, album = ?, description = ?, identifier = ? "
        "WHERE content_hash = ?",
        (*astuple(reading.tags), reading.content_hash),
    )
    row = db.execute("SELECT id FROM recordings WHERE content_hash = ?", (reading.content_hash,)).fetchone()
    return row[0] if row else None
