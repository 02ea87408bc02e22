"""What every operation on a library works with: catalogue, cache, method and the current snapshot."""

import getpass
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.file_analysis import analyse_file
from vocalorg.library.analysis.installed_model import encoder_with, model_for
from vocalorg.library.analysis.part_models import PartModels
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import Recording
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.cache import Cache
from vocalorg.library.storage.catalogue import Catalogue
from vocalorg.library.storage.loading import Loader
from vocalorg.methods import DEFAULT_METHOD


def person_or_login(name: str | None) -> str:
    return name or getpass.getuser()


class Store:
    """An open library's catalogue, with the encoder that it has chosen and that encoder's cache."""

    def __init__(self, folder: Path, *, create: bool, person: str | None) -> None:
        self.catalogue = Catalogue(folder, create=create)
        self.person = person_or_login(person)
        self.worked = False
        """Whether a person has changed anything since the library was opened."""
        self.shared_work = Control()
        """The control of work that serves every caller, which no single caller may therefore cancel."""
        try:
            self._use(self._chosen_method())
        except BaseException:
            self.catalogue.close()
            raise

    def _chosen_method(self) -> str:
        return self.catalogue.setting("method") or DEFAULT_METHOD

    def _use(self, name: str) -> None:
        self.speaker_model = model_for(name)
        self.encoder = encoder_with(name, self.speaker_model)
        self.cache = Cache(self.catalogue.folder, self.encoder)
        self.loader = Loader(self.encoder, self.cache)

    def snapshot(self) -> Snapshot:
        """Return the library as it is now. Inside a transaction, that includes the uncommitted changes."""
        with self.catalogue.reading() as db:
            name = self._chosen_method()
            if name != self.encoder.name or model_for(name) != self.speaker_model:
                self._use(name)
            loader, previous = self.loader, self.loader.latest
            snapshot = loader.load(db, self.catalogue.revision())
            if snapshot is not previous:
                # After a rollback the same revision numbers are used again, for other changes.
                self.catalogue.if_rolled_back(partial(setattr, loader, "latest", previous))
            if remodelled := loader.take_remodelled():
                self.catalogue.after_commit(partial(_save_if_possible, self.cache, remodelled))
            return snapshot

    def analysis(
        self, recording: Recording, checkpoint: Callable[[float], None] | None = None
    ) -> CachedAnalysis:
        """Return a recording's cached analysis. If the cache has lost it, analyse the file again."""
        with self.catalogue.reading():
            cache, encoder = self.cache, self.encoder
        if analysis := cache.analysis(recording.content_hash, recording.transfer):
            return analysis
        try:
            reading = analyse_file(recording.path, encoder.name, (), checkpoint, transfer=recording.transfer)
        except VocalorgError as error:
            raise type(error)(f"{recording.path}: {error}") from error
        if reading.content_hash != recording.content_hash or reading.analysis is None:
            raise VocalorgError(f"{recording.path} now holds other audio. Scan its folder again.")
        with suppress(VocalorgError):  # the answer is right even if the library is read-only or its disk full
            cache.save_analysis(recording.content_hash, reading.analysis, recording.transfer)
        return reading.analysis


def _save_if_possible(cache: Cache, part_models: list[tuple[str, str, PartModels]]) -> None:
    with suppress(VocalorgError):  # parts that could not be saved are modelled again at the next start
        cache.save_part_models(part_models)
