"""`Library`: the one way in, for the window, the commands and Python programs."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vocalorg.errors import VocalorgError
from vocalorg.library.decisions import forgetting, naming
from vocalorg.library.decisions.corrections import Corrections
from vocalorg.library.decisions.history import History
from vocalorg.library.decisions.singers import Singers
from vocalorg.library.decisions.unheard import name_unheard
from vocalorg.library.ingest import scanning
from vocalorg.library.ingest.analysis_queue import AnalysisQueue, Tally
from vocalorg.library.ingest.dask_cluster import dask_executor
from vocalorg.library.ingest.scanning import Scan
from vocalorg.library.model.paths import default_library
from vocalorg.library.model.progress import Control, cores
from vocalorg.library.model.records import AnyPath, Passage, Recording, Singer
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.clusters.operations import Clusters
from vocalorg.library.recognition.results import Suggestion
from vocalorg.library.recognition.search import Probe, Search
from vocalorg.library.recognition.voice_index import VoiceKeeper, Voices
from vocalorg.library.storage.backups import Backup
from vocalorg.library.storage.exported_files import ExportedFiles
from vocalorg.library.storage.store import Store, person_or_login
from vocalorg.methods import load_method
from vocalorg.wording import counted


@dataclass(frozen=True)
class Added:
    scan: Scan
    tally: Tally


class Library:
    """A folder with a catalogue and a cache. Any thread may call it, and other programs may have it open.

    Read it through `snapshot()`. `clusters`, `search`, `singers`, `corrections` and `history` hold the
    operations on those.
    """

    def __init__(
        self, folder: AnyPath | None = None, *, create: bool = True, person: str | None = None
    ) -> None:
        """`person` goes on the record of each decision, and defaults to the login name."""
        self.folder = Path(folder).resolve() if folder else default_library()
        self.store = Store(self.folder, create=create, person=person)
        self._keeper = VoiceKeeper(self.store)
        self.history = History(self.store)
        self.singers = Singers(self.history)
        self.corrections = Corrections(self.store, self.history)
        self.search = Search(self.store, self._keeper)
        self.clusters = Clusters(self.store, self.history, self._keeper, self.search)
        self.exported_files = ExportedFiles(self.store.catalogue)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def interrupt(self) -> None:
        """Before waiting for other threads in order to close: stop what their own `Control` would not."""
        self.store.shared_work.cancel()

    def close(self) -> None:
        try:
            if self.store.worked:
                self.store.worked = False
                self.store.catalogue.back_up_if_due(closing=True)
        finally:
            self.store.catalogue.close()

    @property
    def person(self) -> str:
        """Who goes on the record of each decision. Setting None returns to the login name."""
        return self.store.person

    @person.setter
    def person(self, name: str | None) -> None:
        self.store.person = person_or_login(name)

    def revision(self) -> int:
        """A number that rises with every change, by any program. It is cheaper than a snapshot."""
        return self.store.catalogue.revision()

    def snapshot(self) -> Snapshot:
        """The library as it is now. It is the same object until something changes."""
        return self.store.snapshot()

    def voices(self) -> Voices:
        """The snapshot's parts as arrays."""
        return self._keeper.current()

    def use_method(self, name: str) -> None:
        """Decisions stay. Recordings that this method has not analysed become pending."""
        if load_method(name).name != self.store.catalogue.setting("method"):
            self.store.catalogue.set_setting("method", name)

    def add(
        self,
        *paths: AnyPath,
        method: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        control: Control | None = None,
    ) -> Added:
        """Scan folders and files, and analyse whatever is new. With no paths, rescan the whole library.

        `scheduler` is the address of a Dask cluster to do the analysis.
        """
        scan = self.scan(*paths, control=control)
        if method:
            self.use_method(method)
        if not scheduler:
            return Added(scan, self.analyse(jobs=jobs, control=control))
        with dask_executor(scheduler) as (executor, threads):
            return Added(
                scan, self.analyse(executor=executor, jobs=jobs or threads, remote=True, control=control)
            )

    def scan(self, *paths: AnyPath, control: Control | None = None) -> Scan:
        """The first half of `add`: afterwards new files are listed as pending."""
        return scanning.scan(self.store.catalogue, paths or None, (control or Control()).checkpoint)

    def analyse(
        self,
        *,
        executor: Executor | None = None,
        jobs: int | None = None,
        remote: bool = False,
        control: Control | None = None,
        only: Collection[str] | None = None,
    ) -> Tally:
        """The second half of `add`. `jobs` is how many workers the executor has; by default, threads."""
        with _threads(executor, jobs) as workers:
            queue = AnalysisQueue(
                self.store, workers, control or Control(), jobs=jobs or cores(), remote=remote
            )
            return queue.run(only)

    def remove_folder(self, folder: int) -> None:
        """Hide a folder's recordings. Their names are kept, and return if it is added again."""
        scanning.hide_folder(self.store.catalogue, folder)

    def probes(
        self, paths: Iterable[AnyPath], *, executor: Executor | None = None, control: Control | None = None
    ) -> Iterator[Probe]:
        """Analyse files, and the audio files in folders, to ask `search` about. Nothing is added."""
        control = control or Control()
        files = scanning.audio_files(paths, control.checkpoint)
        with _threads(executor, None) as workers:
            yield from self.search.probes(files, workers, control)

    def recordings_of(self, paths: Sequence[AnyPath], *, control: Control | None = None) -> list[Recording]:
        """The recordings in these files, which are added and analysed if need be."""
        files = [*map(self.snapshot().listed, paths)]
        for file in files:
            if os.path.isdir(file):
                raise VocalorgError(f"{file} is a folder. Give the files in it instead.")
        if files:
            self.scan(*files, control=control)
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
        """`name` for whole files, which are added if need be."""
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
        """Whom people have named in a file."""
        snapshot = self.snapshot()
        recording = snapshot.recording_at(path)
        return snapshot.labels(recording) if recording else []

    def forget(self, what: Singer | Sequence[Recording]) -> None:
        """Erase a singer or recordings for good, backups included. No audio file is touched."""
        try:
            if isinstance(what, Singer):
                forgetting.forget_singer(self.store, what)
            else:
                forgetting.forget_recordings(self.store, what)
        finally:
            self._keeper.reset()

    def back_up(self, *, only_if_due: bool = False) -> Backup | None:
        """Copy the catalogue, and return the latest backup. Closing after a change makes one anyway."""
        if not only_if_due:
            self.store.catalogue.back_up()
        elif self.store.worked:
            self.store.catalogue.back_up_if_due()
        return next(iter(self.store.catalogue.backups()), None)


def _several(passages: Passage | Sequence[Passage]) -> Sequence[Passage]:
    return [passages] if isinstance(passages, Passage) else passages


@contextmanager
def _threads(executor: Executor | None, jobs: int | None) -> Iterator[Executor]:
    """The executor given, or else threads of our own."""
    if executor:
        yield executor
    else:
        with ThreadPoolExecutor(jobs or cores(), "vocalorg") as threads:
            yield threads
