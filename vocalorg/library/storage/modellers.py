"""The part modellers of the recordings that were edited last, which make the next edit quick."""

from collections.abc import Sequence

from vocalorg.audio.transfer import Transfer
from vocalorg.library.analysis.part_models import PartModeller, PartModels, corrections, transfer_of
from vocalorg.library.model.records import Decision
from vocalorg.library.storage.cache import Cache
from vocalorg.methods.protocol import Encoder

KEPT = 4
"""An edit changes every copy of a performance, and an archive may hold a master and several others."""


class Modellers:
    """Models recordings' parts from the cache. Any thread may call it."""

    def __init__(self, encoder: Encoder, cache: Cache) -> None:
        self._encoder, self._cache = encoder, cache
        self._recent: dict[tuple[str, Transfer, object], PartModeller] = {}

    def model(self, content_hash: str, decisions: Sequence[Decision]) -> PartModels | None:
        """Return a recording's parts after these decisions, or None if the cache lacks its analysis."""
        key = self._key(content_hash, decisions)
        # A modeller is taken out while it works, so that no two threads share one.
        if (modeller := self._recent.pop(key, None)) is None:
            if (analysis := self._cache.analysis(content_hash, transfer_of(decisions))) is None:
                return None
            modeller = PartModeller(analysis, self._encoder)
        models = modeller.model(corrections(decisions))
        self._recent[key] = modeller
        for oldest in list(self._recent)[:-KEPT]:
            self._recent.pop(oldest, None)
        return models

    def prepare(self, content_hash: str, decisions: Sequence[Decision]) -> None:
        """Do now the work that the first edit of a recording would otherwise wait for."""
        if self._key(content_hash, decisions) not in self._recent:
            self.model(content_hash, decisions)

    def _key(self, content_hash: str, decisions: Sequence[Decision]) -> tuple[str, Transfer, object]:
        """Identify a cached analysis. Any program may replace it with one that a speaker model has heard."""
        transfer = transfer_of(decisions)
        try:
            file = self._cache.path_of(content_hash, transfer).stat()
        except OSError:
            return content_hash, transfer, None
        return content_hash, transfer, (file.st_size, file.st_mtime_ns)
