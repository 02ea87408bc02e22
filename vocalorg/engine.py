"""Slow work on QThreadPool lanes, with results delivered on the window's thread."""

import gc
import itertools
import sys
from collections.abc import Callable, Hashable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QThread, QThreadPool, QTimer, Signal

from vocalorg.library.model.progress import Control, Progress

STACK_BYTES = 8 << 20
"""OpenBLAS overflows the 512 KB that a pool thread gets on macOS."""
SWITCH_SECONDS = 0.0005
"""The window waits this long for the GIL at each event. With Python's 5 ms, one repaint takes 100 ms."""
COLLECT_MS = 500
MANY_OBJECTS = 20_000
"""The garbage collector can visit about this many objects in 5 ms."""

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


class PoolExecutor(Executor):
    """A QThreadPool with the interface that the library's analysis loop expects."""

    def __init__(self, threads: int, priority: QThread.Priority = QThread.Priority.InheritPriority) -> None:
        self.pool = QThreadPool()
        self.pool.setMaxThreadCount(threads)
        self.pool.setStackSize(STACK_BYTES)
        self.pool.setThreadPriority(priority)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(fn(*args, **kwargs))
                except BaseException as error:
                    future.set_exception(error)

        self.pool.start(run)
        return future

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
    wanted: bool = True

    def cancel(self) -> None:
        """Stop the job, unless it stores a decision. None of its callbacks is called after this."""
        self.wanted = False
        if self.lane is not Lane.DECISIONS:
            self.control.cancel()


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
    ) -> Job:
        """Queue work. A job with the same `key` is cancelled, so that a stale answer never arrives."""
        if key is not None:
            self.cancel(key)
        number = next(self._numbers)
        control = Control(lambda news: self._progressed.emit(number, news))

        def start() -> T:
            control.checkpoint()
            return work(control)

        future = self._lanes[lane].submit(start)
        job = self._jobs[number] = Job(lane, key, control, future, done, failed or self.failed.emit, progress)
        future.add_done_callback(lambda _: self._finished.emit(number))
        return job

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
        """Collect garbage. Thousands of new objects are a snapshot's records, so they are frozen instead."""
        if gc.get_count()[0] <= MANY_OBJECTS:
            gc.collect()
        # The objects are listed and counted without a bytecode in between, at which another thread could run:
        # it would fail to finish a tuple that the list holds.
        tracked = map(len, map(gc.get_objects, [None]))
        if gc.get_count()[0] > MANY_OBJECTS or next(tracked) > MANY_OBJECTS:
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
