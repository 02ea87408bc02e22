"""What becomes of a performance's decisions when one of its copies is set apart or forgotten."""

import sqlite3
from collections.abc import Sequence

from vocalorg.library.analysis.attribution import SHARED_KINDS
from vocalorg.library.decisions.edit import Edit
from vocalorg.library.model.records import Kind, Recording
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.performances import Link, save_links


def set_apart(edit: Edit, key: int) -> None:
    """Say that a recording is no copy of the others in its performance. Each keeps what was said on it.

    If the performance has other files, the recording takes along those that it overwrote.
    """
    recording, performance = edit.recording(key), edit.snapshot.performances.get(key)
    if performance is None:
        return
    leaving = [recording]
    while key in edit.snapshot.copies and leaving[-1].replaces in performance.spans:
        earlier = edit.recording(leaving[-1].replaces or 0)
        if earlier.paths or earlier in leaving:
            break
        leaving.append(earlier)
    staying = [other for other in map(edit.recording, performance.spans) if other not in leaving]
    for one in leaving:
        for other in staying:
            edit.decide(one.whole, Kind.NOT_A_COPY, other.content_hash)


def hand_over(db: sqlite3.Connection, snapshot: Snapshot, recordings: Sequence[Recording]) -> list[Recording]:
    """Prepare for forgetting recordings, in the same transaction, and return all that are to be erased.

    Where a performance keeps a file, the decisions that were made on the forgotten copies move to that file's
    recording. Where it keeps none, its hidden and overwritten copies are to be erased too.
    """
    erased = {recording.id: recording for recording in recordings}
    performances = {min(p.spans): p for key in erased if (p := snapshot.performances.get(key))}
    for performance in performances.values():
        staying = [snapshot.recordings[key] for key in performance.spans if key not in erased]
        with_files = [recording for recording in staying if recording.paths]
        if not with_files:
            erased |= {recording.id: recording for recording in staying}
            continue
        heir = with_files[0]
        others = [recording.id for recording in staying if recording is not heir]
        save_links(db, (Link(heir.id, other, performance.delay(heir.id, other)) for other in others))
        for gone in (erased[key] for key in performance.spans if key in erased):
            # What was no copy of the forgotten recording is no copy of its heir either.
            db.execute(
                "UPDATE decisions SET recording = ? WHERE kind = ? AND recording = ?",
                (heir.id, Kind.NOT_A_COPY, gone.id),
            )
            db.execute(
                "UPDATE decisions SET value = ? WHERE kind = ? AND value = ?",
                (heir.content_hash, Kind.NOT_A_COPY, gone.content_hash),
            )
        standing = set(heir.decisions)
        for decision in (*heir.decisions, *heir.overruled):
            if decision.kind not in SHARED_KINDS:
                continue
            if decision not in standing:
                # It would come back into force once the copy on which it was overruled is gone.
                db.execute("DELETE FROM decisions WHERE id = ?", (decision.id,))
            elif decision.made_on in erased:
                db.execute(
                    "UPDATE decisions SET recording = ?, start = ?, end = ? WHERE id = ?",
                    (heir.id, decision.start, decision.end, decision.id),
                )
    return list(erased.values())
