"""`Library`: the one way in, for the window, the commands and Python programs."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vocalorg.errors import VocalorgError
from vocalorg.filesystem import long_path
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.installed_model import ModelRecord
from vocalorg.library.decisions import forgetting, naming
from vocalorg.library.decisions.corrections import Corrections
from vocalorg.library.decisions.history import History
from vocalorg.library.decisions.log import Log
from vocalorg.library.decisions.singers import Singers
from vocalorg.library.decisions.unheard import name_unheard
from vocalorg.library.ingest import scanning
from vocalorg.library.ingest.analysis_queue import AnalysisQueue, Tally
from vocalorg.library.ingest.dask_cluster import dask_workers
from vocalorg.library.ingest.file_changes import is_unchanged
from vocalorg.library.ingest.improving import improvable
from vocalorg.library.ingest.scanning import Scan
from vocalorg.library.ingest.workers import Workers
from vocalorg.library.model.log import Item, log_of, speech_in
from vocalorg.library.model.paths import default_library
from vocalorg.library.model.progress import Control, cores
from vocalorg.library.model.records import AnyPath, Location, Passage, Recording, Singer, Status
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.clusters.operations import Clusters
from vocalorg.library.recognition.probing import Probe
from vocalorg.library.recognition.results import Suggestion
from vocalorg.library.recognition.review.assessment import Assessor
from vocalorg.library.recognition.review.operations import Review
from vocalorg.library.recognition.search import Search
from vocalorg.library.recognition.voices import VoiceKeeper, Voices
from vocalorg.library.storage.backups import Backup
from vocalorg.library.storage.exported_files import ExportedFiles
from vocalorg.library.storage.store import Store, person_or_login
from vocalorg.methods import load_encoder
from vocalorg.wording import counted


@dataclass(frozen=True)
class Added:
    """What `Library.add` found, and what became of the files that it read."""

    scan: Scan
    tally: Tally


class Library:
    """A folder with a catalogue and a cache. Any thread may call it, and other programs may have it open.

    Read it through `snapshot()`. `clusters`, `review`, `search`, `singers`, `corrections`, `log` and
    `history` hold the operations on those.
    """

    def __init__(
        self, folder: AnyPath | None = None, *, create: bool = True, person: str | None = None
    ) -> None:
        """`person` goes on the record of each decision, and defaults to the login name."""
        self.folder = Path(folder).resolve() if folder else default_library()
        self._store = Store(self.folder, create=create, person=person)
        forgetting.finish_interrupted(self._store)
        self._keeper = VoiceKeeper(self._store)
        self.history = History(self._store)
        self.singers = Singers(self.history)
        self.corrections = Corrections(self._store, self.history)
        self.log = Log(self._store, self.history)
        self.search = Search(self._store, self._keeper)
        self._assessor = Assessor()
        self.clusters = Clusters(self._store, self.history, self._keeper, self.search, self._assessor)
        self.review = Review(
            self._store,
            self.history,
            self._keeper,
            assessor=self._assessor,
            clusters=self.clusters,
            corrections=self.corrections,
        )
        self.exported_files = ExportedFiles(self._store.catalogue)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def interrupt(self) -> None:
        """Stop the work that all callers share. Call it before waiting for other threads to end."""
        self._store.shared_work.cancel()

    def close(self) -> None:
        """Back up the catalogue if a person has changed it, and close it."""
        try:
            if self._store.worked:
                self._store.worked = False
                self._store.catalogue.back_up_if_due(closing=True)
        finally:
            self._store.catalogue.close()

    @property
    def person(self) -> str:
        """Who goes on the record of each decision. Setting None returns to the login name."""
        return self._store.person

    @person.setter
    def person(self, name: str | None) -> None:
        self._store.person = person_or_login(name)

    def revision(self) -> int:
        """A number that rises with every change, by any program. It is cheaper than a snapshot."""
        return self._store.catalogue.revision()

    def snapshot(self) -> Snapshot:
        """The library as it is now. It is the same object until something changes."""
        return self._store.snapshot()

    def voices(self) -> Voices:
        """The snapshot's parts as arrays."""
        return self._keeper.current()

    @property
    def speaker_model(self) -> ModelRecord | None:
        """The speaker model in use when the latest snapshot was taken. `speaker_models` installs one."""
        return self._store.speaker_model

    def improvable(self) -> list[Location]:
        """Return a file for each online recording that the speaker model has yet to hear."""
        snapshot = self.snapshot()
        return improvable(snapshot, self._store.encoder) if self._store.speaker_model else []

    def use_method(self, name: str) -> None:
        """Choose the library's method. Decisions stay, and what it has not analysed becomes pending."""
        if load_encoder(name).name != self._store.catalogue.setting("method"):
            self._store.catalogue.set_setting("method", name)

    def add(
        self,
        *paths: AnyPath,
        method: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        reread: bool = False,
        control: Control | None = None,
    ) -> Added:
        """Scan folders and files, and analyse whatever is new. With no paths, rescan the whole library.

        `scheduler` is the address of a Dask cluster to do the analysis. `reread` is as for `scan`.
        """
        scan = self.scan(*paths, reread=reread, control=control)
        if method:
            self.use_method(method)
        if not scheduler:
            return Added(scan, self.analyse(jobs=jobs, control=control))
        with dask_workers(scheduler, jobs) as workers:
            return Added(scan, AnalysisQueue(self._store, workers, control or Control()).run())

    def scan(self, *paths: AnyPath, reread: bool = False, control: Control | None = None) -> Scan:
        """List new and changed files as pending, which is the first half of `add`.

        Files given by name, and with `reread` all files, are read again even if they seem unchanged.
        """
        checkpoint = (control or Control()).checkpoint
        return scanning.scan(
            self._store.catalogue, paths or None, checkpoint, reread_all=reread, reread_named=True
        )

    def analyse(
        self,
        *,
        executor: Executor | None = None,
        jobs: int | None = None,
        control: Control | None = None,
        only: Collection[str] | None = None,
    ) -> Tally:
        """Analyse the pending files, and those that arrive meanwhile, which is the second half of `add`.

        The `improvable` recordings follow, unless `only` limits the work to some paths.
        `jobs` is how many workers the executor has. Without an executor, threads are started.
        """
        with _threads(executor, jobs) as threads:
            workers = Workers(threads, jobs or cores())
            return AnalysisQueue(self._store, workers, control or Control()).run(only)

    def cached_analysis(self, recording: Recording, *, control: Control | None = None) -> CachedAnalysis:
        """Return a recording's segments and evidence. Its file is analysed again if the cache lacks them."""
        return self._store.analysis(recording, control.checkpoint if control else None)

    def remove_folder(self, folder: int) -> None:
        """Hide a folder's recordings. Their names are kept, and return if it is added again."""
        scanning.hide_folder(self._store.catalogue, folder)

    def probes(
        self, paths: Iterable[AnyPath], *, executor: Executor | None = None, control: Control | None = None
    ) -> Iterator[Probe]:
        """Analyse files, and the audio files in folders, to ask `search` about. Nothing is added."""
        control = control or Control()
        files = scanning.audio_files(paths, control.checkpoint)
        with _threads(executor, None) as workers:
            yield from self.search.probes(files, workers, control)

    def log_of(self, probe: Probe) -> list[Item]:
        """Return the log of a file that `probes` has read. For audio outside the library it is all draft."""
        if recording := probe.recording or probe.twin:
            return self.log.items(recording)
        if probe.waveform is None:
            return []
        sides = [side for side in (probe.waveform, probe.waveform.second) if side]
        programmes = tuple(side.programme for side in sides)
        outside = Recording(
            id=0, content_hash="", duration=probe.duration, parts=probe.parts, programmes=programmes
        )
        return log_of(
            outside, [t for side in sides for t in speech_in(outside, side.segments, side.programme)]
        )

    def recordings_of(self, paths: Sequence[AnyPath], *, control: Control | None = None) -> list[Recording]:
        """The recordings in these files, which are added and analysed if need be."""
        files = [*map(self.snapshot().listed, paths)]
        for file in files:
            if os.path.isdir(file):
                raise VocalorgError(f"{file} is a folder. Give the files in it instead.")
        if not all(map(self._is_analysed, files)):
            scanning.scan(self._store.catalogue, files, (control or Control()).checkpoint)
            self.analyse(control=control, only=set(files))
        snapshot = self.snapshot()
        recordings = []
        for file in files:
            location = snapshot.locations_by_path.get(file)
            if location is None:
                raise VocalorgError(f"{file} has been moved or renamed. Give the path that it has now.")
            if location.recording is None or location.problem:
                raise VocalorgError(
                    f"{file}: {location.problem or 'It is offline, and has never been read.'}"
                )
            recordings.append(snapshot.recordings[location.recording])
        return recordings

    def _is_analysed(self, path: str) -> bool:
        """Whether a file is online, analysed and unchanged, so that nothing need be written to use it."""
        location = self.snapshot().locations_by_path.get(path)
        if location is None or location.status in (Status.PENDING, Status.OFFLINE, Status.UNREADABLE):
            return False
        return os.path.exists(long_path(path)) and is_unchanged(self._store.catalogue, location)

    def name(
        self,
        passages: Passage | Sequence[Passage],
        singer: Singer | str,
        *,
        also: bool = False,
        heard: bool = True,
    ) -> int:
        """Confirm who sings in parts or whole recordings. Returns how many changed.

        The name takes the place of any other, unless `also`. Given to several voices at once, it means
        "sings somewhere here". If the parts were not each `heard`, it is stored as accepted, not confirmed.
        """
        with self.history.edit() as edit:
            if not (chosen := _several(passages)):
                return 0
            singer = edit.singer(singer)
            give_name = naming.name if heard else name_unheard
            changed = give_name(edit, chosen, singer, also=also)
            edit.label = f"Name {counted(changed, 'part')} “{singer.label}”"
        return changed

    def tag(self, singer: Singer | str, *paths: AnyPath, also: bool = False) -> int:
        """Name the singer of whole files, as `name` does. The files are added if need be."""
        return self.name([recording.whole for recording in self.recordings_of(paths)], singer, also=also)

    def reject(self, passages: Passage | Sequence[Passage], singer: Singer) -> int:
        """Say that a singer is not in these parts."""
        with self.history.edit() as edit:
            singer = edit.singer(singer)
            changed = naming.reject(edit, _several(passages), singer)
            edit.label = f"Say that “{singer.label}” is not in {counted(changed, 'part')}"
        return changed

    def answer(self, suggestions: Sequence[Suggestion], *, yes: bool, heard: bool = True) -> int:
        """Confirm or reject suggestions in one step, and return how many parts changed.

        If the parts were not each `heard`, a yes is stored as accepted, not confirmed.
        """
        parts: dict[Singer, list[Passage]] = {}
        for suggestion in suggestions:
            parts.setdefault(suggestion.singer, []).append(suggestion.part)
        with self.history.edit() as edit:
            give_name = naming.name if heard else name_unheard
            say = give_name if yes else naming.reject
            changed = sum(say(edit, theirs, edit.singer(singer)) for singer, theirs in parts.items())
            whom = f" of “{next(iter(parts)).label}”" if len(parts) == 1 else ""
            verb = "Confirm" if heard else "Accept"
            edit.label = f"{verb if yes else 'Reject'} {counted(changed, 'suggestion')}{whom}"
        return changed

    def unname(self, passages: Passage | Sequence[Passage], singer: Singer | None = None) -> int:
        """Withdraw what was said here of one singer, or of all. Returns how many recordings changed."""
        with self.history.edit() as edit:
            changed = naming.withdraw(
                edit, _several(passages), lambda d: singer is None or d.singer == singer.id
            )
            edit.label = f"Clear names in {counted(changed, 'recording')}"
        return changed

    def singers_of(self, path: AnyPath) -> list[str]:
        """Return the labels of the singers whom people have named in a file."""
        snapshot = self.snapshot()
        recording = snapshot.recording_at(path)
        return snapshot.labels(recording) if recording else []

    def forget(self, what: Singer | Sequence[Recording]) -> None:
        """Erase a singer or recordings for good, backups included. No audio file is touched.

        A singer who is named in no other recordings goes with them.
        """
        try:
            if isinstance(what, Singer):
                forgetting.forget_singer(self._store, what)
            else:
                forgetting.forget_recordings(self._store, what)
        finally:
            self._keeper.reset()
            self._assessor.reset()

    def back_up(self, *, only_if_due: bool = False) -> Backup | None:
        """Copy the catalogue, and return the latest backup. Closing after a change makes one anyway."""
        if not only_if_due:
            self._store.catalogue.back_up()
        elif self._store.worked:
            self._store.catalogue.back_up_if_due()
        return next(iter(self.backups()), None)

    def backups(self) -> list[Backup]:
        """Return this library's backups, newest first."""
        return self._store.catalogue.backups()

    def check(self) -> None:
        """Read the whole catalogue, and raise `DamagedCatalogueError` if any of it is unsound."""
        self._store.catalogue.check()


def _several(passages: Passage | Sequence[Passage]) -> Sequence[Passage]:
    return [passages] if isinstance(passages, Passage) else passages


@contextmanager
def _threads(executor: Executor | None, jobs: int | None) -> Iterator[Executor]:
    """Yield the executor that was given, or else a pool of threads that ends with the block."""
    if executor:
        yield executor
    else:
        with ThreadPoolExecutor(jobs or cores(), "vocalorg") as threads:
            yield threads
