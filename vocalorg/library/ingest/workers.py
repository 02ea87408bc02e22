"""The workers that analyse files. Those on this computer are threads; `dask_cluster` has the others."""

from collections.abc import Callable, Collection
from concurrent.futures import Executor, Future

from vocalorg.audio.transfer import Transfer
from vocalorg.library.analysis.file_analysis import FileAnalysis, analyse_file


class Workers:
    """An executor in this process, which can analyse `count` files at a time."""

    def __init__(self, executor: Executor, count: int) -> None:
        self.executor, self.count = executor, count

    def submit(
        self,
        path: str,
        encoder: str,
        known: Collection[str],
        checkpoint: Callable[[float], None],
        transfer: Transfer,
    ) -> Future[FileAnalysis]:
        """Start `analyse_file` on a worker."""
        return self.executor.submit(analyse_file, path, encoder, known, checkpoint, transfer=transfer)

    def check(self, failure: tuple[str, Exception] | None = None) -> None:
        """Raise a `VocalorgError` if the workers cannot go on.

        `failure` is a path and the error that its analysis gave, which may be the workers' fault rather
        than the file's. Threads have no faults of their own.
        """
