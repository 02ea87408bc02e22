"""What imports and exports need from a library."""

from pathlib import Path
from typing import Protocol

from vocalorg.library.decisions.history import History
from vocalorg.library.decisions.log import Log
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.clusters.operations import Clusters
from vocalorg.library.recognition.search import Search
from vocalorg.library.recognition.voices import Voices
from vocalorg.library.storage.exported_files import ExportedFiles


class LibraryAccess(Protocol):
    """The operations of `Library` that this package uses. It lies below `Library`, and cannot import it."""

    folder: Path
    history: History
    log: Log
    clusters: Clusters
    search: Search
    exported_files: ExportedFiles

    def snapshot(self) -> Snapshot: ...

    def voices(self) -> Voices: ...
