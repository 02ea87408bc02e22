"""What every operation on a library works with: catalogue, cache, method and the current snapshot."""

import getpass
from collections.abc import Callable
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.file_analysis import CachedAnalysis, analyse_file
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import Recording
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.cache import Cache
from vocalorg.library.storage.catalogue import Catalogue
from vocalorg.library.storage.loading import Loader
from vocalorg.methods import DEFAULT_METHOD, load_encoder


def person_or_login(name: str | None) -> str:
    return name or getpass.getuser()


class Store:
    def __init__(self, folder: Path, *, create: bool, person: str | None) -> None:
        self.catalogue = Catalogue(folder, create=create)
        self.person = person_or_login(person)
        self.worked = False
        """Whether a person has changed anything since the library was opened."""
        self.shared_work = Control()
        """For work that serves every caller, and so is not any one's to cancel."""
        try:
            self._use(self._chosen_method())
        except BaseException:
            self.catalogue.close()
            raise

    def _chosen_method(self) -> str:
        return self.catalogue.setting("method") or DEFAULT_METHOD

    def _use(self, name: str) -> None:
        self.encoder = load_encoder(name)
        self.cache = Cache(self.catalogue.folder, self.encoder)
        self.loader = Loader(self.encoder, self.cache)

    def snapshot(self) -> Snapshot:
        with self.catalogue.reading() as db:
            if (name := self._chosen_method()) != self.encoder.name:
                self._use(name)
            return self.loader.load(db, self.catalogue.revision())

    def analysis(
        self, recording: Recording, checkpoint: Callable[[float], None] | None = None
    ) -> CachedAnalysis:
        """From the cache, or from the file again if the cache has lost them."""
        with self.catalogue.lock:
            cache, encoder = self.cache, self.encoder
        if analysis := cache.analysis(recording.content_hash):
            return analysis
        try:
            reading = analyse_file(recording.path, encoder.name, (), checkpoint)
        except VocalorgError as error:
            raise type(error)(f"{recording.path}: {error}") from error
        if reading.content_hash != recording.content_hash or reading.analysis is None:
            raise VocalorgError(f"{recording.path} now holds other audio. Scan its folder again.")
        cache.save_analysis(recording.content_hash, reading.analysis)
        return reading.analysis
