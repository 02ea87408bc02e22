"""Workers on a Dask cluster, which see the same files at the same paths."""

import asyncio
import os
import platform
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from vocalorg.audio.transfer import Transfer
from vocalorg.errors import ReadError, SpeakerModelError, UnreadableAudioError, VocalorgError
from vocalorg.library.analysis.file_analysis import FileAnalysis, analyse_file
from vocalorg.library.analysis.installed_model import ModelRecord, model_for
from vocalorg.library.ingest.workers import Workers

CONNECT_SECONDS = 10
ANSWER_SECONDS = 60
"""How long a scheduler that was reached may take to answer before it counts as lost."""
WORKER_SECONDS = 60
"""How long to wait for a scheduler that has no workers to get one."""
CHECK_EVERY = 2.0
"""Seconds between asking the scheduler whether it and its workers are still there."""


class _WorkerCannotSeeFileError(Exception):
    """The file is missing or forbidden on the worker's computer."""


class _AnalysisFailedError(Exception):
    """The analysis itself raised an unexpected error, so the worker did run it."""


def _analyse_remotely(
    path: str, encoder: str, known: Collection[str], transfer: Transfer, model: ModelRecord | None
) -> FileAnalysis:
    """Run on a worker, and raise errors by which the client can tell whose fault a failure is."""
    if model:
        _require_model(model, own=model_for(encoder))
    if not os.access(path, os.R_OK):
        raise _WorkerCannotSeeFileError(path)
    try:
        return analyse_file(path, encoder, known, transfer=transfer)
    except (VocalorgError, ImportError):
        raise
    except Exception as error:
        raise _AnalysisFailedError(repr(error)) from error


def _require_model(wanted: ModelRecord, *, own: ModelRecord | None) -> None:
    """Raise on a worker whose speaker model is not the one that the library's computer has."""
    if own is None or own.sha256 != wanted.sha256:
        held = f"another speaker model (“{own.name}”)" if own else "no speaker model"
        raise SpeakerModelError(
            f"A worker on {platform.node()} has {held}, and this computer uses “{wanted.name}”. Install the "
            "same file on every worker with `vocalorg models get` or `vocalorg models add`, and add again."
        )


class DaskWorkers(Workers):
    """A cluster's workers. They share no memory with us, so they finish the file in hand when cancelled."""

    def __init__(self, client: Any, address: str, count: int | None) -> None:
        self._client, self._address = client, address
        self._checked = self._last_had_workers = time.monotonic()
        # The same path may hold other audio next time, so no result is to be reused.
        super().__init__(client.get_executor(pure=False), count or self._threads())

    def submit(
        self,
        path: str,
        encoder: str,
        known: Collection[str],
        checkpoint: Callable[[float], None],
        transfer: Transfer,
    ) -> Future[FileAnalysis]:
        try:
            return self.executor.submit(_analyse_remotely, path, encoder, known, transfer, model_for(encoder))
        except Exception as error:  # Dask raises several kinds, down to a bare Exception, once it is closed
            raise self._lost() from error

    def check(self, failure: tuple[str, Exception] | None = None) -> None:
        now = time.monotonic()
        if failure or now - self._checked > CHECK_EVERY:
            self._checked = now
            if self._threads():
                self._last_had_workers = now
            elif now - self._last_had_workers > WORKER_SECONDS:
                raise VocalorgError(
                    f"The scheduler at {self._address} has lost all its workers. What was finished is kept. "
                    "Start some, and add again."
                )
        if failure:
            self._blame(*failure)

    def _blame(self, path: str, error: Exception) -> None:
        """Raise unless the failure was the file's own."""
        from distributed import KilledWorker

        if isinstance(error, _WorkerCannotSeeFileError):
            if os.access(path, os.R_OK):
                raise VocalorgError(
                    f"A worker of the scheduler at {self._address} cannot open {path}. Mount the collection "
                    "at the same path on every worker, and add again."
                )
        elif not isinstance(error, ReadError | UnreadableAudioError | _AnalysisFailedError | KilledWorker):
            cause = " ".join(str(error).split())[:200]
            raise VocalorgError(
                f"The cluster at {self._address} cannot run vocalorg ({type(error).__name__}: {cause}). "
                "Install the same version on the scheduler and on every worker, and add again."
            ) from error

    def _threads(self) -> int:
        """Ask the scheduler how many threads its workers have."""
        if self._client.status != "running":
            raise self._lost()
        try:
            threads = self._client.sync(self._client.scheduler.ncores, callback_timeout=ANSWER_SECONDS)
        except Exception as error:  # as in `submit`
            raise self._lost() from error
        return sum(threads.values())

    def _lost(self) -> VocalorgError:
        return VocalorgError(
            f"The scheduler at {self._address} was lost. What was finished is kept. Add again to go on."
        )


@contextmanager
def dask_workers(address: str, count: int | None = None) -> Iterator[Workers]:
    """Connect to a scheduler. `count` is how many files to analyse at a time; by default, one a thread."""
    try:
        from distributed import Client
    except ImportError as error:
        raise VocalorgError("A scheduler needs Dask. Install vocalorg with its `dask` extra.") from error
    with ExitStack() as stack:
        loop = stack.enter_context(_event_loop())
        try:
            client = Client(address, loop=loop, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise VocalorgError(
                f"Cannot reach a Dask scheduler at {address}. Check that it runs, and that the address is "
                "like tcp://HOST:8786."
            ) from error
        stack.callback(_close, client)
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except OSError as error:  # which includes TimeoutError
            raise VocalorgError(f"The scheduler at {address} has no workers. Start some.") from error
        yield DaskWorkers(client, address, count)


@contextmanager
def _event_loop() -> Iterator[Any]:
    """Run an event loop on a thread. A client that fails to connect would leave its own one running."""
    from tornado.ioloop import IOLoop

    started: Future[Any] = Future()
    ended = asyncio.Event()

    async def run() -> None:
        started.set_result(IOLoop.current())
        await ended.wait()

    with ThreadPoolExecutor(1, "vocalorg-dask") as thread:
        thread.submit(asyncio.run, run())
        loop = started.result()
        try:
            yield loop
        finally:
            loop.add_callback(ended.set)


def _close(client: Any) -> None:
    with suppress(OSError):  # a scheduler that was lost does not answer
        client.close(timeout=CONNECT_SECONDS)
