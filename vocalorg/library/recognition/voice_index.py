"""The parts of a snapshot as the back end sees them, which is kept for as long as the parts stay the same."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from vocalorg.arrays import Arrays, IntArray
from vocalorg.audio.transfer import Transfer
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.part_models import corrected_segments
from vocalorg.library.model.records import Part, PartId
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.matching.space import Backend, Collection, Memos, Space, TemporaryMemos
from vocalorg.matching.worth import Links
from vocalorg.timeline import Segment, SegmentKind, Span, spans_of

RECORDINGS_KEPT = 4
"""While fitting, this many analyses stay in memory, so that a tape is not read again for each part."""

Heard = tuple[CachedAnalysis, Sequence[Segment]]
"""One programme's analysis, and its segments as people have corrected them."""


class VoiceIndex:
    """The parts' rows and their space. Naming does not change them. A row is a place in `snapshot.parts`."""

    def __init__(
        self,
        snapshot: Snapshot,
        backend: Backend,
        *,
        memos: Memos,
        cached_analysis: Callable[[str, Transfer], CachedAnalysis | None],
        checkpoint: Callable[[], None],
    ) -> None:
        """`cached_analysis` reads a recording's analysis by its content hash and its transfer."""
        self.backend, self.memos = backend, memos
        self._snapshot = snapshot
        self._parts: Sequence[Part] = snapshot.parts
        self._cached_analysis, self._checkpoint = cached_analysis, checkpoint
        self._lock = threading.Lock()
        self._space: Space | None = None

    def of_other(self, snapshot: Snapshot, checkpoint: Callable[[], None]) -> "VoiceIndex":
        """Return an index of other parts of the same library, which leaves the library's cache as it is."""
        return VoiceIndex(
            snapshot,
            self.backend,
            memos=TemporaryMemos(),
            cached_analysis=self._cached_analysis,
            checkpoint=checkpoint,
        )

    def holds(self, parts: Sequence[Part]) -> bool:
        """Whether these are the same parts with the same voices, in the same order."""
        is_same = len(parts) == len(self._parts) and all(
            new is old or (new.voice == old.voice and new.id == old.id)
            for new, old in zip(parts, self._parts)
        )
        if is_same:
            self._parts = parts  # the next snapshot shares most objects with this one, which is quick to see
        return is_same

    @cached_property
    def rows(self) -> dict[PartId, int]:
        """Each part's row."""
        return {part.id: row for row, part in enumerate(self._parts)}

    @cached_property
    def keys(self) -> IntArray:
        """Each part's id, packed."""
        return np.array([part.id.packed for part in self._parts], np.int64)

    @cached_property
    def links(self) -> Links:
        """Each part's nearest others, and the odds that they have its singer."""
        from vocalorg.matching.neighbours import remembered_graph

        return Links.of(
            self.space,
            remembered_graph(self.space.points.vectors, self.space.keys, self.memos, self._checkpoint),
        )

    @cached_property
    def most_parts(self) -> int:
        """The largest number of parts in any one recording."""
        return max(Counter(part.recording for part in self._parts).values(), default=0)

    @property
    def space(self) -> Space:
        """The space of the parts, of which there must be at least one. The first caller waits for it."""
        with self._lock:
            if self._space is None:
                collection = Collection(
                    voices=[part.voice for part in self._parts],
                    seconds=np.array([part.sung for part in self._parts]),
                    evidence=partial(self._evidence, lru_cache(RECORDINGS_KEPT)(self._heard)),
                    memos=self.memos,
                    checkpoint=self._checkpoint,
                )
                self._space = self.backend.fit(collection)
            return self._space

    def _heard(self, key: int, programme: int) -> Heard | None:
        recording = self._snapshot.recordings[key]
        if (analysis := self._cached_analysis(recording.content_hash, recording.transfer)) is None:
            return None
        return analysis.on(programme), corrected_segments(analysis.on(programme), recording.decisions)

    def _evidence(
        self, heard: Callable[[int, int], Heard | None], row: int
    ) -> tuple[Arrays, Sequence[Span]] | None:
        part = self._parts[row]
        if (found := heard(part.recording, part.programme)) is None:
            return None
        analysis, segments = found
        return analysis.evidence, analysis.in_evidence_time(spans_of(segments, SegmentKind.VOCAL, part))
