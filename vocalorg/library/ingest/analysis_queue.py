"""The loop that finds pending files, has an executor analyse them, and stores the results."""

import logging
import threading
import time
from collections import deque
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from vocalorg.audio.files import stamp
from vocalorg.audio.transfer import AS_FOUND, Transfer
from vocalorg.errors import CancelledError, ReadError, SpeakerModelError, UnreadableAudioError, VocalorgError
from vocalorg.library.analysis.file_analysis import FileAnalysis
from vocalorg.library.analysis.part_models import PartModels, digest_of, model_parts
from vocalorg.library.ingest.find_copies import find_copies
from vocalorg.library.ingest.improving import improvable
from vocalorg.library.ingest.locations import record_result
from vocalorg.library.ingest.workers import Workers
from vocalorg.library.model.progress import Control, Progress
from vocalorg.library.model.records import Location, Status
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.store import Store

STORE_EVERY = 0.5
"""Seconds between commits. Each waits for the disk, and a kill costs only this much analysis."""
LOOK_EVERY = 5.0
"""While recordings are heard again, the seconds between looks for new files, which go first."""

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """How many files a run analysed, recognised as known audio, and could not read."""

    analysed: int = 0
    recognised: int = 0
    """Files that were moved, renamed, retagged or identical to another, and so not analysed again."""
    failed: int = 0
    improved: int = 0
    """Recordings that were usable already, and were analysed again with the speaker model."""


@dataclass
class _QueuedFile:
    location: Location
    size: int
    unread: bool
    transfer: Transfer
    share: float = 0.0


def _transfer_at(location: Location, snapshot: Snapshot) -> Transfer:
    """Return how to hear a file. If it proves to hold another recording, it is queued again for that one."""
    return snapshot.recordings[location.recording].transfer if location.recording else AS_FOUND


class AnalysisQueue:
    """One run of the analysis over a library's pending files, and then over its improvable recordings."""

    def __init__(self, store: Store, workers: Workers, control: Control) -> None:
        self._store, self._workers, self._control = store, workers, control
        self._stopped = threading.Event()
        """Stops this run's workers after an error. The `Control` is the caller's, who may use it again."""
        with store.catalogue.reading():
            store.snapshot()
            self._encoder, self._cache = store.encoder, store.cache
            self._speaker_model = store.speaker_model
        self._tally = Tally()
        self._seen: set[tuple[int, Transfer]] = set()
        self._waiting: deque[_QueuedFile] = deque()
        self._running: dict[Future[FileAnalysis], _QueuedFile] = {}
        self._finished: list[tuple[_QueuedFile, FileAnalysis | VocalorgError]] = []
        self._part_models: list[tuple[str, str, PartModels]] = []
        self._known_sizes: set[int] = set()
        self._known_ends: dict[str, set[str]] = {}
        self._tried_again: set[int] = set()
        self._begin_stage(improving=False)

    def _begin_stage(self, *, improving: bool) -> None:
        """Count progress afresh, for pending files or for recordings that are only to be improved."""
        self._improving = improving
        self._total = self._bytes = self._bytes_done = self._done = 0
        self._elapsed = 0.0

    def run(self, only: Collection[str] | None = None) -> Tally:
        """Analyse all that is pending, including files that arrive meanwhile; or `only` these paths.

        Without `only`, the recordings that the speaker model has not heard are then analysed again.
        """
        snapshot = self._find_work(only)
        while True:
            while snapshot:
                self._work(snapshot)
                snapshot = self._find_work(only)
            if self._done and not self._improving:
                self._control.report(Progress(self._done, self._done, "Looking for copies", 1.0))
            find_copies(self._store.catalogue, self._control.checkpoint)
            if not (snapshot := self._find_work(only) or (None if only else self._find_improvements())):
                break
        if self._tally.analysed:
            self._cache.drop_outdated()
        return self._tally

    def _pending(self, snapshot: Snapshot) -> list[Location]:
        """Return the pending files that this run has not seen."""
        return [
            location
            for location in snapshot.entries.values()
            if location.status is Status.PENDING
            and (location.id, _transfer_at(location, snapshot)) not in self._seen
        ]

    def _find_work(self, only: Collection[str] | None) -> Snapshot | None:
        """Queue the pending files that this run has not seen. Return None if there are none."""
        with self._store.catalogue.reading() as db:
            snapshot = self._store.snapshot()
            pending = [location for location in self._pending(snapshot) if not only or location.path in only]
            if not pending or snapshot.method != self._encoder.name:
                return None
            rows = db.execute("SELECT id, size, unread, ends_hash, recording FROM locations").fetchall()
        for _, size, _, ends_hash, key in rows:
            if ends_hash and key and (recording := snapshot.recordings[key]).status is not Status.PENDING:
                self._known_sizes.add(size)
                self._known_ends.setdefault(ends_hash, set()).add(recording.content_hash)
        facts = {key: (size, bool(unread)) for key, size, unread, *_ in rows}
        if self._improving:
            self._begin_stage(improving=False)
        for location in sorted(pending, key=lambda location: location.id):
            transfer = _transfer_at(location, snapshot)
            self._seen.add((location.id, transfer))
            self._enqueue(_QueuedFile(location, *facts[location.id], transfer))
        return snapshot

    def _find_improvements(self) -> Snapshot | None:
        """Queue the recordings that the speaker model has yet to hear. Return None if there are none."""
        with self._store.catalogue.reading() as db:
            snapshot = self._store.snapshot()
            if snapshot.method != self._encoder.name or not self._store.speaker_model:
                return None
            if self._store.speaker_model != self._speaker_model:
                self._speaker_model = self._store.speaker_model
                self._tried_again.clear()
            encoder, sizes = self._store.encoder, dict(db.execute("SELECT id, size FROM locations"))
        files = [file for file in improvable(snapshot, encoder) if file.id not in self._tried_again]
        if not files:
            return None
        self._begin_stage(improving=True)
        for file in files:
            self._enqueue(
                _QueuedFile(file, sizes[file.id], unread=False, transfer=_transfer_at(file, snapshot))
            )
        return snapshot

    def _enqueue(self, queued: _QueuedFile) -> None:
        self._waiting.append(queued)
        self._total, self._bytes = self._total + 1, self._bytes + queued.size

    def _should_give_way(self) -> bool:
        """Whether to break off improving, because files are pending or the speaker model is another."""
        return bool(self._pending(self._store.snapshot())) or self._store.speaker_model != self._speaker_model

    def _work(self, snapshot: Snapshot) -> None:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            self._drain(snapshot)

    def _drain(self, snapshot: Snapshot) -> None:
        stored = ticked = looked = time.monotonic()
        try:
            while self._waiting or self._running:
                if self._control.paused:
                    self._commit()
                self._control.checkpoint()
                self._workers.check()
                # One file in reserve for each worker keeps it busy while results are stored.
                if self._waiting and len(self._running) < 2 * self._workers.count:
                    self._start(self._waiting.popleft(), snapshot)
                else:
                    for future in wait(self._running, 0.1, FIRST_COMPLETED).done:
                        self._collect(future, snapshot)
                now = time.monotonic()
                self._elapsed, ticked = self._elapsed + min(now - ticked, 1.0), now  # pauses do not count
                if now - stored > STORE_EVERY:
                    self._commit()
                    self._report()
                    stored = time.monotonic()
                if self._improving and now - looked > LOOK_EVERY:
                    looked = now
                    if self._should_give_way():
                        self._waiting.clear()
        except BaseException:
            self._stopped.set()
            for future in self._running:
                future.cancel()
            raise
        finally:
            self._commit()
        self._report()

    def _start(self, queued: _QueuedFile, snapshot: Snapshot) -> None:
        if self._improving:
            self._tried_again.add(queued.location.id)
            self._submit(queued, known=())
            return
        earlier = snapshot.recordings[queued.location.recording] if queued.location.recording else None
        if (
            earlier
            and not queued.unread
            and (analysis := self._cache.analysis(earlier.content_hash, queued.transfer))
        ):
            # Only the index was lost.
            self._part_models.append(
                (earlier.content_hash, digest_of(queued.transfer), model_parts(analysis, self._encoder))
            )
            self._done, self._bytes_done = self._done + 1, self._bytes_done + queued.size
            self._tally.recognised += 1
            return
        known = {earlier.content_hash} if earlier and earlier.status is not Status.PENDING else set()
        if queued.size in self._known_sizes:
            with suppress(VocalorgError):  # the analysis will say what is wrong
                known |= self._known_ends.get(stamp(queued.location.path).ends_hash, set())
        self._submit(queued, known)

    def _submit(self, queued: _QueuedFile, known: Collection[str]) -> None:
        checkpoint = partial(self._worker_checkpoint, queued)
        future = self._workers.submit(
            queued.location.path, self._encoder.name, known, checkpoint, queued.transfer
        )
        self._running[future] = queued

    def _worker_checkpoint(self, queued: _QueuedFile, share: float) -> None:
        """Note a worker's progress, hold it while the run is paused, and stop it when the run ends."""
        queued.share = share
        while self._control.paused and not self._stopped.is_set():
            self._stopped.wait(0.05)
        if self._stopped.is_set() or self._control.cancelled:
            raise CancelledError("Stopped. What was finished is kept.")

    def _collect(self, future: Future[FileAnalysis], snapshot: Snapshot) -> None:
        queued = self._running.pop(future)
        result: FileAnalysis | VocalorgError
        try:
            result = future.result()
        except (CancelledError, SpeakerModelError):
            raise
        except (UnreadableAudioError, ReadError) as error:
            self._workers.check((queued.location.path, error))
            result = error
        except Exception as error:  # one file that trips the analysis must not stop a night's work
            self._workers.check((queued.location.path, error))
            log.exception("Analysis of %r failed", queued.location.path)
            result = ReadError(f"Analysis failed ({error!r}). It is tried again at the next scan.")
        self._done, self._bytes_done = self._done + 1, self._bytes_done + queued.size
        if self._improving:
            # A file that has gone or changed is left to the next scan, and its recording stays as usable.
            expected = snapshot.recordings[queued.location.recording or 0].content_hash
            if isinstance(result, FileAnalysis) and result.content_hash == expected and self._holds(expected):
                self._keep(queued, result)
                self._tally.improved += 1
            return
        if isinstance(result, VocalorgError):
            self._tally.failed += 1
        elif result.analysis:
            self._keep(queued, result)
            self._tally.analysed += 1
        else:
            self._tally.recognised += 1
        self._finished.append((queued, result))

    def _holds(self, content_hash: str) -> bool:
        """Whether the library still has a recording, which a person may have forgotten meanwhile."""
        with self._store.catalogue.reading() as db:
            return bool(
                db.execute("SELECT 1 FROM recordings WHERE content_hash = ?", (content_hash,)).fetchone()
            )

    def _keep(self, queued: _QueuedFile, result: FileAnalysis) -> None:
        """Put an analysis in the cache. Its parts follow at the next commit."""
        assert result.analysis and result.models
        if result.version != self._encoder.version:
            raise VocalorgError("A worker runs another version of vocalorg. Install the same one on all.")
        self._cache.save_analysis(result.content_hash, result.analysis, queued.transfer)
        self._part_models.append((result.content_hash, digest_of(queued.transfer), result.models))

    def _commit(self) -> None:
        """Store finished results, the cache first, so that the catalogue never points to a missing one."""
        finished, part_models = self._finished, self._part_models
        self._finished, self._part_models = [], []
        if not finished and not part_models:
            return
        self._cache.save_part_models(part_models)
        with self._store.catalogue.writing() as db:
            for queued, result in finished:
                record_result(db, queued.location, result)
            query = "SELECT id FROM recordings WHERE content_hash = ?"
            self._store.catalogue.touch(
                key for row in part_models for (key,) in db.execute(query, row[:1]).fetchall()
            )

    def _report(self) -> None:
        running = list(self._running.values())
        share = (self._bytes_done + sum(queued.size * queued.share for queued in running)) / max(
            self._bytes, 1
        )
        left = self._elapsed * (1 - share) / share if share > 0 and self._elapsed > 2 else None
        current = running[0].location.path if running else ""
        stage = "Heard by the speaker model:" if self._improving else ""
        self._control.report(Progress(self._done, self._total, current, share, left, stage))
