"""Progress and cancelling for a loop."""

import time
from collections.abc import Collection, Iterator
from typing import TypeVar

from vocalorg.library.progress import Control, Progress

REPORT_EVERY = 0.1
"""Seconds. A report for each of 50,000 rows would flood the window."""

T = TypeVar("T")


def watched(items: Collection[T], control: Control, doing: str) -> Iterator[T]:
    due = 0.0
    for done, item in enumerate(items):
        if (now := time.monotonic()) >= due:
            control.report(Progress(done, len(items), doing, done / len(items)))
            due = now + REPORT_EVERY
        control.checkpoint()
        yield item
