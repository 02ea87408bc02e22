"""Slow work on QThreadPool lanes, with results delivered on the window's thread."""

import gc
import itertools
import sys
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, QThreadPool, QTimer, Signal

from vocalorg.library.model.progress import Control, Progress

STACK_BYTES = 8 << 20
"""OpenBLAS overflows the 512 KB that a pool thread gets on macOS."""
SWITCH_SECONDS = 0.0005
"""The window waits this long for the GIL at each event. With Python's 5 ms, one repaint takes 100 ms."""
COLLECT_MS = 500
MANY_OBJECTS = 20_000
"""This many new objects are a snapshot's records, and not garbage."""
SLOW_COLLECTION_SECONDS = 0.005
PAINT_MS = 5
"""The pause after a result in which the window begins to paint it."""
LONGEST_DEFERRAL_MS = 300

T = TypeVar("T")


class Lane(Enum):
    """A queue of background jobs.

    Each has one thread, so its jobs run in order and never wait for another lane's.
    """

    DECISIONS = auto()
    """Opens and closes the library, and stores decisions. Its jobs are never cancelled."""
    LISTS = auto()
    WAVEFORMS = auto()
    SPECTROGRAMS = auto()
    QUERIES = auto()
    SCANS = auto()
    ANALYSIS = auto()
    """The loop that hands files to `Engine.analysis` and stores the results."""
    CLUSTERS = auto()
    REVIEW = auto()
    MAP = auto()
    VERIFICATION = auto()
    TASKS = auto()
    """Import, export and evaluation."""
    MODELS = auto()
    """Gets, adds and removes the speaker model."""


AWAITED_LANES = (Lane.DECISIONS, Lane.LISTS, Lane.WAVEFORMS)
"""The lanes for whose results a person is waiting."""


class PoolExecutor(Executor):
    """A QThreadPool with the interface that the library's analysis loop expects."""

    def __init__(self, threads: int, priority: QThread.Priority = QThread.Priority.InheritPriority) -> None:
        self.pool = QThreadPool()
        self.pool.setMaxThreadCount(threads)
        self.pool.setStackSize(STACK_BYTES)
        self.pool.setThreadPriority(priority)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        self.fulfil(future, partial(fn, *args, **kwargs))
        return future

    def fulfil(self, future: Future[T], work: Callable[[], T]) -> None:
        """Queue work whose outcome goes to a future that the caller has made."""

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)

        self.pool.start(run)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if wait:
            self.pool.waitForDone()


@dataclass
class Job:
    """One piece of background work, with its callbacks and the means to cancel it."""

    lane: Lane
    key: Hashable
    control: Control
    future: Future[Any]
    done: Callable[[Any], object] | None
    failed: Callable[[BaseException], object]
    progress: Callable[[Progress], object] | None
    enqueue: Callable[[], None] | None
    """Puts the job on its lane. It is None once that has been done."""
    wanted: bool = True

    def release(self) -> None:
        """Put the job on its lane, unless it is there already."""
        enqueue, self.enqueue = self.enqueue, None
        if enqueue:
            enqueue()

    def cancel(self) -> None:
        """Stop the job, unless it stores a decision. None of its callbacks is called after this."""
        self.wanted = False
        if self.lane is not Lane.DECISIONS:
            self.control.cancel()
        self.release()


class Engine(QObject):
    """Runs jobs on lanes and delivers their results on the window's thread.

    Call it only from the window's thread. Workers know only a job's number and this long-lived object.
    """

    failed = Signal(object)
    """An error of a job that has no `failed` of its own."""
    _finished = Signal(object)
    _progressed = Signal(object, object)

    def __init__(self, cores: int, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.analysis = PoolExecutor(cores, QThread.Priority.LowPriority)
        self.checking = PoolExecutor(cores, QThread.Priority.LowPriority)
        """Analyses files outside the library, which must not wait while `analysis` is paused."""
        self._lanes = {lane: PoolExecutor(1) for lane in Lane}
        self._jobs: dict[int, Job] = {}
        self._numbers = itertools.count()
        self._painting = QTimer(self, singleShot=True, interval=PAINT_MS)
        self._painting.timeout.connect(self._release_if_idle)
        self._deferring = QTimer(self, singleShot=True, interval=LONGEST_DEFERRAL_MS)
        self._deferring.timeout.connect(self._release)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._progressed.connect(self._report, Qt.ConnectionType.QueuedConnection)

    @property
    def cores(self) -> int:
        """The number of threads that analyse audio."""
        return self.analysis.pool.maxThreadCount()

    @cores.setter
    def cores(self, count: int) -> None:
        for executor in (self.analysis, self.checking):
            executor.pool.setMaxThreadCount(count)

    @property
    def unfinished(self) -> int:
        """The number of jobs whose outcome has not been delivered yet."""
        return len(self._jobs)

    def run(
        self,
        lane: Lane,
        work: Callable[[Control], T],
        done: Callable[[T], object] | None = None,
        *,
        key: Hashable = None,
        failed: Callable[[BaseException], object] | None = None,
        progress: Callable[[Progress], object] | None = None,
        deferred: bool = False,
    ) -> Job:
        """Queue work. A job with the same `key` is cancelled, so that a stale answer never arrives.

        A `deferred` job first waits, for a moment at most, until the results that a person is waiting for
        have been painted. It would otherwise compete with them for the GIL.
        """
        if key is not None:
            self.cancel(key)
        number = next(self._numbers)
        control = Control(lambda news: self._progressed.emit(number, news))

        def start() -> T:
            control.checkpoint()
            return work(control)

        future: Future[T] = Future()
        future.add_done_callback(lambda _: self._finished.emit(number))
        job = self._jobs[number] = Job(
            lane=lane,
            key=key,
            control=control,
            future=future,
            done=done,
            failed=failed or self.failed.emit,
            progress=progress,
            enqueue=partial(self._lanes[lane].fulfil, future, start),
        )
        if deferred:
            self._painting.start()
            if not self._deferring.isActive():
                self._deferring.start()
        else:
            job.release()
        return job

    def _release_if_idle(self) -> None:
        if not any(job.lane in AWAITED_LANES and not job.enqueue for job in self._jobs.values()):
            self._release()

    def _release(self) -> None:
        self._deferring.stop()
        for job in self._jobs.values():
            job.release()

    def busy(self, key: Hashable) -> bool:
        """Return whether a job with this key is queued or running."""
        return any(job.key == key and job.wanted for job in self._jobs.values())

    def cancel(self, key: Hashable) -> None:
        for job in self._jobs.values():
            if job.key == key:
                job.cancel()

    def cancel_all(self) -> list[Future[Any]]:
        """Cancel every job, and return the futures that have not ended. Decisions are still stored."""
        for job in self._jobs.values():
            job.cancel()
        return [job.future for job in self._jobs.values()]

    def close(self) -> list[BaseException]:
        """Wait for the workers, and return the errors of any decisions that could not be stored."""
        self.cancel_all()
        for executor in (*self._lanes.values(), self.analysis, self.checking):
            executor.shutdown()
        decisions, self._jobs = [job for job in self._jobs.values() if job.lane is Lane.DECISIONS], {}
        return [error for job in decisions if (error := job.future.exception())]

    def _deliver(self, number: int) -> None:
        if (job := self._jobs.pop(number, None)) is None:
            return
        error = job.future.exception()
        if error is None:
            if job.wanted and job.done:
                job.done(job.future.result())
        elif job.wanted:
            job.failed(error)
        elif job.lane is Lane.DECISIONS:
            self.failed.emit(error)  # a decision that was not stored must never pass in silence
        if self._deferring.isActive():
            self._painting.start()

    def _report(self, number: int, news: Progress) -> None:
        if (job := self._jobs.get(number)) and job.wanted and job.progress:
            job.progress(news)


class InterpreterTuning(QObject):
    """While it is open, Python favours the window's thread, and collects garbage only there.

    A collection on a worker could destroy a widget, and a full one stalls every thread for as long as it
    takes to visit a large library's records.
    """

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._switch = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.disable()
        gc.freeze()
        self._timer = QTimer(self, interval=COLLECT_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def _collect(self) -> None:
        """Collect garbage, and freeze what is left once visiting it has become slow."""
        began = time.perf_counter()
        if gc.get_count()[0] <= MANY_OBJECTS:
            gc.collect()
        # Counting with `gc.get_objects` would hold a tuple that another thread is building, and break it.
        if gc.get_count()[0] > MANY_OBJECTS or time.perf_counter() - began > SLOW_COLLECTION_SECONDS:
            gc.freeze()

    def collect_all(self) -> None:
        """Collect frozen objects too. This stalls the window, so call it only while the window is idle."""
        gc.unfreeze()
        gc.collect()

    def close(self) -> None:
        self._timer.stop()
        sys.setswitchinterval(self._switch)
        gc.unfreeze()
        gc.enable()
