"""The open library as the window knows it, and the only way in which the window reaches it."""

import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from vocalorg.engine import Engine, Job, Lane
from vocalorg.gui.preferences import Preferences
from vocalorg.gui.selection import Selectable
from vocalorg.library import Control, Grouping, Library, Progress, Snapshot
from vocalorg.library.model.singer_directory import SingerDirectory

T = TypeVar("T")

NOTHING = Snapshot(-1, "", {}, {}, {}, SingerDirectory(), {}, None, None)
LIST_JOB = "list"
"""The key of the job that works out the rows of the visible tab's list."""
LOOK_SECONDS = 0.7
"""The time between checks for changes made by analysis or by another program."""
RETRY_SECONDS = 30
ROWS_A_SECOND = 10_000
"""Larger libraries are looked at less often, since each new snapshot takes time from analysis."""
CLUSTERING_SHARE = 0.05
"""During analysis, at most this share of the time goes to clustering the new recordings."""
CLUSTERING_SECONDS = 3.0
SLOWEST_PARTS_A_SECOND = 500


class Session(QObject):
    """The open library with its latest snapshot and clusters, and the selection that commands apply to.

    Views read its attributes. They reach the library only through `run` and `decide`, which use workers.
    """

    opened = Signal()
    """Another library, or none, is now open. Views must clear what they showed of the earlier one."""
    closing = Signal()
    """The library is about to close. This is the last moment at which a decision can be queued."""
    changed = Signal()
    """There is a new snapshot or a new grouping."""
    grouped = Signal()
    selection_changed = Signal()
    decided = Signal()
    replayed = Signal()
    """A step was undone or redone."""
    work_changed = Signal()
    """A decision has been queued that changes which files are to be analysed, or how."""
    said = Signal(object)
    warned = Signal(object)

    def __init__(self, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.engine = Engine(preferences.cores, self)
        self.folder: Path | None = None
        self.library: Library | None = None
        self._held: list[Library] = []  # touched only on the lane of decisions
        self._looking = QTimer(self, singleShot=True)
        self._looking.timeout.connect(self.look)
        self._reset()

    def _reset(self) -> None:
        self.snapshot = NOTHING
        self.grouping: Grouping | None = None
        self.grain = 0
        self.analysing = False
        self.selected: Sequence[Selectable] = ()
        self.group: Sequence[Selectable] = ()
        self.focus: Selectable | None = None
        self._grouped_for: tuple[Snapshot, int] | None = None
        self._rest_until = 0.0

    def open(
        self,
        folder: Path,
        then: Callable[[], object] = lambda: None,
        *,
        create: bool = True,
        first: Callable[[], object] = lambda: None,
    ) -> None:
        """Close the open library, open the one in `folder`, and call `then`.

        `first` runs on a worker in between.
        """
        self._close_library()
        self.folder = folder
        self.opened.emit()
        person = self.preferences.person or None

        def work(_: Control) -> tuple[Library, Snapshot]:
            first()
            self._held.append(library := Library(folder, create=create, person=person))
            return library, _read(library)

        def done(result: tuple[Library, Snapshot]) -> None:
            self.library, self.snapshot = result
            self.folder = self.library.folder
            self.opened.emit()
            self.changed.emit()
            self.look()  # clustering starts once the lists have been made, and does not slow them
            then()

        def failed(error: BaseException) -> None:
            self.folder = None
            self.opened.emit()
            self.engine.failed.emit(error)

        self.engine.run(Lane.DECISIONS, work, done, failed=failed)

    def _close_library(self) -> None:
        self.closing.emit()
        self._looking.stop()
        unfinished = self.engine.cancel_all()
        if self.library:
            self.library.interrupt()
        self.library = None
        self._reset()

        def work(_: Control) -> None:
            wait(unfinished)
            while self._held:
                self._held.pop().close()

        self.engine.run(Lane.DECISIONS, work)

    def close(self) -> list[BaseException]:
        """Close the library, wait for workers, and return the errors of decisions that were not stored."""
        self._close_library()
        return self.engine.close()

    def run(
        self,
        lane: Lane,
        work: Callable[[Library, Control], T],
        done: Callable[[T], object] | None = None,
        *,
        key: Hashable = None,
        failed: Callable[[BaseException], object] | None = None,
        progress: Callable[[Progress], object] | None = None,
        deferred: bool = False,
    ) -> Job | None:
        """Run `work` on the open library as `Engine.run` does. Return None if no library is open."""
        if (library := self.library) is None:
            return None
        return self.engine.run(
            lane,
            lambda control: work(library, control),
            done,
            key=key,
            failed=failed,
            progress=progress,
            deferred=deferred,
        )

    def decide(
        self,
        work: Callable[[Library], T],
        done: Callable[[T], object] | None = None,
        *,
        said: str | Callable[[T], str] = "",
        failed: Callable[[BaseException], object] | None = None,
    ) -> None:
        """Change the library, after every earlier change. `done` sees the new snapshot.

        The status bar then shows `said` or, by default, the step as the history has it.
        """

        def stored(library: Library, _: Control) -> tuple[T, Snapshot, bool]:
            before = library.revision()
            result, snapshot = work(library), _read(library)
            return result, snapshot, snapshot.revision != before

        def shown(outcome: tuple[T, Snapshot, bool]) -> None:
            result, snapshot, changed = outcome
            self._rest_until = 0.0
            self._take(snapshot)
            step = f"Done: {snapshot.undo_label}" if changed else "Nothing needed to change"
            self.said.emit((said(result) if callable(said) else said) or step)
            self.decided.emit()
            if done:
                done(result)

        self.run(Lane.DECISIONS, stored, shown, failed=failed)

    def after_list_update(self, then: Callable[[], object]) -> None:
        """Call `then` once the visible tab's list shows the rows that were last asked for."""
        if self.engine.busy(LIST_JOB):
            self.engine.run(Lane.LISTS, lambda _: None, lambda _: self.after_list_update(then))
        else:
            then()

    def select(
        self,
        selected: Sequence[Selectable],
        focus: Selectable | None = None,
        *,
        group: Sequence[Selectable] = (),
    ) -> None:
        """Set the items that commands apply to, and the `focus` that is shown and heard.

        `group` is all the listed recordings of a cluster or a singer, whether or not they are selected.
        """
        self.selected, self.group = selected, group
        self.focus = focus or next(iter(selected or group), None)
        self.selection_changed.emit()

    def names(self) -> list[str]:
        """Return the names of all named singers, in alphabetical order."""
        return sorted((s.label for s in self.snapshot.singers.values() if s.name), key=str.casefold)

    def names_spelled(self, text: str) -> list[str]:
        """Return the names of the singers whom a text means, as their name or as another spelling."""
        return [singer.label for singer in self.snapshot.singers_called(text) if singer.name]

    def set_grain(self, grain: int) -> None:
        self.grain, self._rest_until = grain, 0.0
        self._regroup()
        self.changed.emit()

    def look(self) -> None:
        """Take a new snapshot, to notice what analysis and other programs have changed."""

        def failed(error: BaseException) -> None:
            self._looking.start(RETRY_SECONDS * 1000)
            self.engine.failed.emit(error)

        self.run(Lane.LISTS, lambda library, _: _read(library), self._take, key="look", failed=failed)

    def _take(self, snapshot: Snapshot) -> None:
        if snapshot is not self.snapshot and snapshot.revision >= self.snapshot.revision:
            self.snapshot = snapshot
            self.changed.emit()
        self._regroup()
        self._looking.start(
            round(1000 * max(LOOK_SECONDS, len(snapshot.entries) / ROWS_A_SECOND * self.analysing))
        )

    def _regroup(self) -> None:
        wanted = (self.snapshot, self.grain)
        resting = self.analysing and time.monotonic() < self._rest_until
        if wanted == self._grouped_for or resting or self.engine.busy("clusters"):
            return
        self._grouped_for, grain, began = wanted, self.grain, time.monotonic()
        self._rest_until = began + CLUSTERING_SECONDS

        def done(grouping: Grouping) -> None:
            if self._rest_until:
                # The first run is slow for its imports, which says nothing about the next.
                taken = min(time.monotonic() - began, len(grouping.numbers) / SLOWEST_PARTS_A_SECOND)
                self._rest_until += taken / CLUSTERING_SHARE
            self.grouping = grouping
            self._regroup()
            self.grouped.emit()
            self.changed.emit()

        self.run(
            Lane.CLUSTERS,
            lambda library, control: library.clusters.find(grain=grain, control=control),
            done,
            key="clusters",
            deferred=True,
        )


def _read(library: Library) -> Snapshot:
    """Return the snapshot with its costly properties cached, so that the window's thread need not compute
    them.
    """
    snapshot = library.snapshot()
    _ = snapshot.statuses, snapshot.problem_count, snapshot.performances_by_singer
    return snapshot
