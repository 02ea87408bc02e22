"""A snapshot's files as arrays, so that filtering and sorting never visit rows one by one in the window.

All of this runs on one worker. The window reads only the results.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vocalorg.arrays import BoolArray, IntArray
from vocalorg.gui import words
from vocalorg.gui.words import folded
from vocalorg.library import Grouping, Location, Recording, Snapshot, Status
from vocalorg.library.model.paths import is_under
from vocalorg.library.recognition.review.part_states import is_heard

STATUS_RANKS = {status: rank for rank, status in enumerate(Status)}
SORTED_BYTES = 96
"""Titles are sorted by this many of their first bytes."""
_DIGITS = re.compile(r"\d+")


class Filter(Enum):
    """A way to narrow the list of files. Its value is its title and icon name in the sidebar."""

    ALL = "All recordings", "music-box-multiple-outline"
    UNNAMED = "Unnamed", "account-question-outline"
    UNHEARD = "Unheard", "ear-hearing-off"
    SUGGESTED = "Suggested", "help-circle-outline"
    NO_VOCALS = "No vocals", "microphone-off"
    PROBLEMS = "Problems", "alert-circle-outline"
    COPIES = "Copies", "content-copy"
    FOLDER = "Folders", "folder-outline"
    SINGER = "Singers", "account-outline"


FIXED_FILTERS = [kind for kind in Filter if kind not in (Filter.FOLDER, Filter.SINGER)]
"""The filters that have one row each in the sidebar."""


class FileColumn(IntEnum):
    """The columns of the table of files, in the order in which they are shown."""

    TITLE, SINGER, STATE, CLUSTER, LENGTH, SUNG, STATUS, FOLDER = range(8)


@dataclass(frozen=True)
class Scope:
    """The files that one row of the sidebar stands for: a filter, a folder or a singer."""

    filter: Filter = Filter.ALL
    key: int = 0
    """The folder's or the singer's id."""
    within: str = ""
    """The path of a folder inside that folder."""


def natural(text: str) -> bytes:
    """Return a sort key that puts "Tape 9" before "Tape 10"."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(8), folded(text)).encode(errors="replace")


class TextCache:
    """A text for each file that is costly to work out, kept from one snapshot to the next."""

    def __init__(self, make: Callable[[Location, Recording | None], Any]) -> None:
        self._make = make
        self._known: dict[int, tuple[Location, Any]] = {}

    def of(self, entries: Sequence[Location], recordings: Sequence[Recording | None]) -> list[Any]:
        """Return each file's text.

        A changed recording brings new location objects, which marks theirs as stale.
        """
        known, found = self._known, []
        for location, recording in zip(entries, recordings):
            kept = known.get(location.id)
            if kept is None or kept[0] is not location:
                kept = known[location.id] = location, self._make(location, recording)
            found.append(kept[1])
        return found


LISTS_OF_FILES = (Filter.PROBLEMS, Filter.COPIES, Filter.FOLDER)
"""These lists have a row for every file. The others show a performance once."""


class Listing:
    """The files of one snapshot as arrays, from which filtered and sorted rows are taken quickly."""

    def __init__(self, snapshot: Snapshot, grouping: Grouping | None, earlier: "Listing | None") -> None:
        self.snapshot, self.grouping = snapshot, grouping
        self._texts: TextCache = (
            earlier._texts
            if earlier
            else TextCache(lambda location, recording: words.searchable(location.path, recording))
        )
        self._titles: TextCache = (
            earlier._titles
            if earlier
            else TextCache(lambda location, recording: natural(words.title(recording, location.path)))
        )
        self.entries = list(snapshot.entries.values())
        self.ids = np.fromiter(snapshot.entries, np.int64, len(self.entries))
        self._keys = np.array([location.recording or 0 for location in self.entries], np.int64)
        self._folders = np.array([location.folder for location in self.entries], np.int64)
        self._statuses = np.array([STATUS_RANKS[location.status] for location in self.entries], np.int64)
        self._orders: dict[tuple[int, bool], IntArray] = {}
        self.counts = Counter(
            {Scope(f): int(self._once(self._mask(Scope(f)), f).sum()) for f in FIXED_FILTERS}
        )
        for folder, count in zip(*np.unique(self._folders, return_counts=True)):
            self.counts[Scope(Filter.FOLDER, int(folder))] = int(count)
        for singer, recordings in snapshot.performances_by_singer.items():
            self.counts[Scope(Filter.SINGER, singer)] = len(recordings)

    def rows(self, scope: Scope, search: str, column: int, descending: bool) -> IntArray:
        """Return the indices in `entries` of the rows to show.

        In a list that has every file, copies follow the first of their performance.
        """
        if (column, descending) not in self._orders:
            keys = self.ids if column < 0 else self._sort_keys(FileColumn(column))
            ranked = np.argsort(keys, kind="stable")[:: -1 if descending else 1]
            self._orders[column, descending] = ranked
        mask, order = self._mask(scope), self._orders[column, descending]
        for word in folded(search).split():
            singers = [key for key, singer in self.snapshot.singers.items() if word in folded(singer.label)]
            mask = mask & (np.array([word in text for text in self.texts], bool) | self._sung_by(singers))
        shown = order[self._once(mask, scope.filter)[order]]
        return shown[np.argsort(self._first_copy(shown), kind="stable")]

    def _once(self, mask: BoolArray, kind: Filter) -> BoolArray:
        """Keep only the best of each performance's files in `mask`, unless the list is one of files."""
        if kind in LISTS_OF_FILES:
            return mask
        candidates = self._best_first[mask[self._best_first]]
        _, firsts = np.unique(self._performances[candidates], return_index=True)
        kept = np.zeros_like(mask)
        kept[candidates[firsts]] = True
        return kept

    @cached_property
    def _best_first(self) -> IntArray:
        """The indices of all files: readable ones first, and then representatives before their copies."""
        return np.lexsort((self._keys != self._performances, self._has(Status.OFFLINE, Status.UNREADABLE)))

    @cached_property
    def texts(self) -> list[str]:
        return self._texts.of(self.entries, self._recordings)

    @cached_property
    def titles(self) -> NDArray[np.bytes_]:
        return np.array(self._titles.of(self.entries, self._recordings), f"S{SORTED_BYTES}")

    def inside(self, folder: str) -> Counter[str]:
        """Return the folders directly in this one, and how many files each holds at any depth."""
        return self._tree.get(folder, Counter())

    @cached_property
    def _tree(self) -> dict[str, Counter[str]]:
        tree: dict[str, Counter[str]] = defaultdict(Counter)
        for path, count in zip(self._directories[0], np.bincount(self._directories[1]).tolist()):
            while (parent := os.path.dirname(path)) != path:
                tree[parent][path] += count
                path = parent
        return tree

    @cached_property
    def _directories(self) -> tuple[list[str], IntArray]:
        """Every folder that has files, and each file's place among those."""
        places: dict[str, int] = {}
        numbers = [
            places.setdefault(location.path.rpartition(os.sep)[0], len(places)) for location in self.entries
        ]
        return list(places), np.array(numbers, np.int64)

    @cached_property
    def _recordings(self) -> list[Recording | None]:
        return [*map(self.snapshot.recordings.get, self._keys.tolist())]

    @cached_property
    def _performances(self) -> IntArray:
        """For each file, a number that it shares with its copies and with identical files."""
        table = np.arange(self._keys.max(initial=0) + 1)
        copies = {key: group[0] for key, group in self.snapshot.copies.items() if key < len(table)}
        table[list(copies)] = list(copies.values())
        return np.where(self._keys > 0, table[self._keys], -self.ids)

    def _first_copy(self, order: IntArray) -> IntArray:
        _, firsts, groups = np.unique(self._performances[order], return_index=True, return_inverse=True)
        return firsts[groups]

    def _sung_by(self, singers: Sequence[int]) -> BoolArray:
        held = self.snapshot.recordings_by_singer
        return np.isin(self._keys, [recording.id for singer in singers for recording in held.get(singer, ())])

    @cached_property
    def _naming(self) -> tuple[list[int], list[int]]:
        """The recordings in which every part has a name, and those with a name that nobody has heard."""
        named = {key for key, singer in self.snapshot.singers.items() if singer.name}
        whole, unheard = [], []
        for key, recording in self.snapshot.recordings.items():
            if recording.decisions:
                parts = [p for p in recording.parts if any(name.singer in named for name in p.names)]
                if len(parts) == len(recording.parts):
                    whole.append(key)
                if not all(map(is_heard, parts)):
                    unheard.append(key)
        return whole, unheard

    def _has(self, *statuses: Status) -> BoolArray:
        return np.isin(self._statuses, [STATUS_RANKS[status] for status in statuses])

    def _mask(self, scope: Scope) -> BoolArray:
        match scope.filter:
            case Filter.UNNAMED:
                return self._has(Status.ANALYSED) & ~np.isin(self._keys, self._naming[0])
            case Filter.UNHEARD:
                return np.isin(self._keys, self._naming[1])
            case Filter.SUGGESTED:
                return np.isin(
                    self._performances, [key[0] for key in self.grouping.suggestions] if self.grouping else []
                )
            case Filter.NO_VOCALS:
                return self._has(Status.NO_VOCALS, Status.TOO_SHORT)
            case Filter.PROBLEMS:
                return np.array([location.needs_attention for location in self.entries], bool)
            case Filter.COPIES:
                _, groups, sizes = np.unique(self._performances, return_inverse=True, return_counts=True)
                return sizes[groups] > 1
            case Filter.FOLDER if scope.within:
                paths, numbers = self._directories
                return np.array([is_under(path, scope.within) for path in paths], bool)[numbers]
            case Filter.FOLDER:
                return self._folders == scope.key
            case Filter.SINGER:
                return self._sung_by([scope.key])
        return np.ones(len(self.ids), bool)

    def _sort_keys(self, column: FileColumn) -> NDArray[Any]:
        match column:
            case FileColumn.TITLE:
                return self.titles
            case FileColumn.SINGER:
                return _ranks([singer for singer, _ in self._who])
            case FileColumn.STATE:
                return _ranks([state for _, state in self._who])
            case FileColumn.CLUSTER:
                numbers = np.full(self._keys.max(initial=0) + 1, np.inf)
                if self.grouping:
                    held = np.array([part.recording for part in self.grouping.snapshot.parts], np.int64)
                    placed = (self.grouping.numbers > 0) & (held < len(numbers))
                    np.minimum.at(numbers, held[placed], self.grouping.numbers[placed].astype(float))
                return numbers[self._performances.clip(min=0)]
            case FileColumn.LENGTH:
                return np.array([r.duration if r else -1.0 for r in self._recordings])
            case FileColumn.SUNG:
                return np.array([r.sung_share if r and r.duration else -1.0 for r in self._recordings])
            case FileColumn.FOLDER:
                return _ranks(self._directories[0])[self._directories[1]]
        return self._statuses

    @cached_property
    def _who(self) -> list[tuple[str, str]]:
        """Each file's singer and its state, as the table words them."""
        guesses = (
            {key[0]: f"{s.singer.label}?" for key, s in self.grouping.suggestions.items()}
            if self.grouping
            else {}
        )
        found = {key: (label, words.SUGGESTED) for key, label in guesses.items()}
        for key, recordings in self.snapshot.recordings_by_singer.items():
            singer = self.snapshot.singers[key]
            for recording in recordings:
                if recording.singers[0] == key and (singer.name or recording.id not in found):
                    state = (
                        words.STATES[words.weakest_state(words.names_in(recording))].text
                        if singer.name
                        else words.GROUPED
                    )
                    found[recording.id] = singer.label, state
        return [found.get(key, ("", "")) for key in self._keys.tolist()]


def _ranks(texts: Sequence[str]) -> IntArray:
    """Return each text's place in natural order. Empty texts come last."""
    ranks = {text: n for n, text in enumerate(sorted(set(texts), key=lambda text: (not text, natural(text))))}
    return np.array([ranks[text] for text in texts], np.int64)
