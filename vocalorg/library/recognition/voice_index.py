"""A snapshot's parts as arrays: their voices and vectors, who they belong to, and singers' profiles."""

import hashlib
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from vocalorg.arrays import Arrays, FloatArray, IntArray, row_keys
from vocalorg.library.model.records import Part, PartId, State, Strength
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.cache import Cache
from vocalorg.library.storage.store import Store
from vocalorg.methods import load_method
from vocalorg.methods.protocol import Grades, Method, Space


def voice_rows(parts: Sequence[Part]) -> FloatArray:
    rows = np.frombuffer(bytearray().join([part.voice for part in parts]), "<f4")
    return rows.reshape(len(parts), -1) if parts else rows.reshape(0, 0)


def strength(value: float, grades: Grades) -> Strength:
    if value >= grades.strong:
        return Strength.STRONG
    return Strength.POSSIBLE if value >= grades.possible else Strength.WEAK


def naming_threshold(method: Method, singers: int) -> float:
    """The score at which a part is given one of so many singers' names."""
    tenfolds = max(0.0, float(np.log10(max(singers, 1) / 10)))
    return method.thresholds.naming + method.thresholds.naming_growth * tenfolds


class VoiceIndex:
    """What depends on the voices alone, and so outlasts naming."""

    def __init__(
        self, parts: Sequence[Part], method: Method, cache: Cache, checkpoint: Callable[[], None]
    ) -> None:
        self.method, self.cache, self._checkpoint = method, cache, checkpoint
        self.identity = [(part.recording, part.start, part.voice) for part in parts]
        self.voices = voice_rows(parts)
        self.keys = row_keys(self.voices)
        self.typical: dict[tuple[int, ...], FloatArray] = {}
        self._lock = threading.Lock()
        self._space: Space | None = None

    @cached_property
    def rows(self) -> dict[PartId, int]:
        return {PartId(recording, start): row for row, (recording, start, _) in enumerate(self.identity)}

    @cached_property
    def most_parts(self) -> int:
        """That any one recording has."""
        return max(Counter(recording for recording, *_ in self.identity).values(), default=0)

    @property
    def space(self) -> Space:
        with self._lock:
            if self._space is None:
                saved = self.cache.memo("space")
                self._space = self.method.space(
                    self.keys, self.voices, saved=saved, checkpoint=self._checkpoint
                )
                if self._space.saved and self._space.saved is not saved:
                    self.cache.save_memo("space", self._space.saved)
            return self._space

    @property
    def vectors(self) -> FloatArray:
        return self.space.vectors if len(self.keys) else self.voices


class Voices:
    """Rows are in the order of `snapshot.parts`."""

    def __init__(self, snapshot: Snapshot, index: VoiceIndex, profiles: "Profiles") -> None:
        self.snapshot, self.index, self._profiles = snapshot, index, profiles
        self.parts, self.method = snapshot.parts, index.method

    @cached_property
    def _membership(self) -> tuple[dict[int, list[int]], set[int]]:
        named = defaultdict(list)
        for row, part in enumerate(self.parts):
            if len(part.names) == 1:
                named[part.names[0].singer or 0].append(row)
        atypical = set()
        for singer, rows in named.items():
            # Grouping under no name spreads no name, so it always holds.
            unheard = [n for n, row in enumerate(rows) if self.parts[row].names[0].value == State.ACCEPTED]
            if unheard and len(rows) > 1 and self.snapshot.singers[singer].name:
                nearest = self._nearest_fellow(tuple(rows))
                stray = {rows[n] for n in unheard if nearest[n] < self.method.thresholds.similarity.possible}
                if len(stray) == len(rows):  # the singer keeps the one part that stands for them best
                    stray.remove(rows[int(nearest.argmax())])
                atypical |= stray
                named[singer] = [row for row in rows if row not in stray]
        return dict(named), atypical

    def _nearest_fellow(self, rows: tuple[int, ...]) -> FloatArray:
        if rows not in self.index.typical:
            vectors = self.index.vectors[list(rows)]
            nearest = []
            for first in range(0, len(rows), 512):
                cosines = vectors[first : first + 512] @ vectors.T
                np.fill_diagonal(cosines[:, first:], -1)
                nearest.append(cosines.max(axis=1))
            self.index.typical[rows] = np.concatenate(nearest)
        return self.index.typical[rows]

    @property
    def members(self) -> dict[int, list[int]]:
        """The rows that train each singer's profile and bind their cluster."""
        return self._membership[0]

    @property
    def atypical(self) -> set[int]:
        """Rows named with their cluster that sound like none of that singer's other parts."""
        return self._membership[1]

    @cached_property
    def named(self) -> list[int]:
        """Singers with both a name and a profile."""
        return [singer for singer in self.members if self.snapshot.singers[singer].name]

    def weights(self, rows: Sequence[int]) -> FloatArray:
        """A performance counts once, however many parts and copies it has."""
        performances = [self.snapshot.performance(self.parts[row].recording) for row in rows]
        shares = Counter(performances)
        return np.array([1 / shares[performance] for performance in performances], np.float32)

    def profiles(self, singers: Sequence[int]) -> FloatArray:
        groups = [(np.array(self.members[singer]), self.weights(self.members[singer])) for singer in singers]
        return self._profiles.of(self.index, groups, in_use=len(self.members))

    @cached_property
    def named_profiles(self) -> FloatArray:
        return self.profiles(self.named)


class Profiles:
    """Profiles by the voices that they were built from, kept in the cache since some methods are slow."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = threading.Lock()

    @cached_property
    def _known(self) -> dict[int, FloatArray]:
        memo = self._cache.memo("profiles")
        return dict(zip(memo["keys"].tolist(), memo["profiles"])) if memo else {}

    def of(
        self, index: VoiceIndex, groups: Sequence[tuple[IntArray, FloatArray]], *, in_use: int
    ) -> FloatArray:
        with self._lock:
            known, found, built = self._known, [], False
            for rows, weights in groups:
                digest = hashlib.sha256(index.keys[rows].tobytes() + weights.tobytes()).digest()
                key = int.from_bytes(digest[:7])
                if key not in known:
                    known[key], built = index.method.profile(index.voices[rows], weights=weights), True
                known[key] = known.pop(key)  # the longest unused come first
                found.append(known[key])
            if built:
                for key in list(known)[: -(2 * in_use + 16)]:
                    del known[key]
                memo: Arrays = {"keys": np.array(list(known)), "profiles": np.array(list(known.values()))}
                self._cache.save_memo("profiles", memo)
            return np.array(found)


class VoiceKeeper:
    """Hands out the `Voices` of the current snapshot, redoing only what changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._latest: Voices | None = None
        self._profiles = Profiles(store.cache)

    def reset(self) -> None:
        self._latest = None

    def current(self) -> Voices:
        with self._lock:
            with self._store.catalogue.lock:
                snapshot = self._store.snapshot()
                method, cache = load_method(snapshot.method), self._store.cache
            if self._latest and self._latest.snapshot is snapshot:
                return self._latest
            index = self._latest.index if self._latest else None
            if index is None or index.cache is not cache:
                index, self._profiles = None, Profiles(cache)
            if index is None or index.identity != [(p.recording, p.start, p.voice) for p in snapshot.parts]:
                index = VoiceIndex(snapshot.parts, method, cache, self._store.shared_work.checkpoint)
            self._latest = Voices(snapshot, index, self._profiles)
            return self._latest
