"""Watching, pausing and cancelling slow work from another thread."""

import os
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

from vocalorg.errors import CancelledError

REPORT_EVERY = 0.1
"""Seconds between reports. A report for each of 50,000 rows would flood the window."""

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """How far some slow work has come: `done` of `total` items."""

    done: int
    total: int
    current: str
    """The file being read, or what else is being done."""
    share: float
    """The share that is done, from 0 to 1. It is measured in bytes where sizes are known."""
    seconds_left: float | None = None
    stage: str = ""
    """Words to stand before the count, where the work has come to a second kind of item."""


class Control:
    """Lets a caller watch, pause and cancel slow work from any thread. Only the caller ever cancels it."""

    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self._on_progress = on_progress
        self._cancelled = False
        self._running = threading.Event()
        self._running.set()

    @property
    def paused(self) -> bool:
        return not self._running.is_set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled

    def pause(self) -> None:
        if not self._cancelled:
            self._running.clear()

    def resume(self) -> None:
        self._running.set()

    def cancel(self) -> None:
        self._cancelled = True
        self._running.set()

    def checkpoint(self, _share: float = 0.0) -> None:
        """Wait while paused, and raise `CancelledError` once cancelled. The work calls this often."""
        self._running.wait()
        if self._cancelled:
            raise CancelledError("Stopped. What was finished is kept.")

    def report(self, progress: Progress) -> None:
        if self._on_progress:
            self._on_progress(progress)


def watched(items: Collection[T], control: Control, doing: str) -> Iterator[T]:
    """Yield the items, reporting progress under the words `doing`, and pausing or stopping when told to."""
    due = 0.0
    for done, item in enumerate(items):
        if (now := time.monotonic()) >= due:
            control.report(Progress(done, len(items), doing, done / len(items)))
            due = now + REPORT_EVERY
        control.checkpoint()
        yield item


def cores() -> int:
    """Return the number of processor cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
