"""What people have said of a snapshot's parts, by row, and the scorer that follows from it."""

import threading
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.library.model.records import Part
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.roster import Roster, share_weights
from vocalorg.library.recognition.voice_index import VoiceIndex
from vocalorg.library.storage.store import Store
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.scorer import Names, Scorer
from vocalorg.matching.space import Points
from vocalorg.methods import load_backend


class Voices:
    """One snapshot's parts with their singers. A row is a place in `parts`."""

    def __init__(self, snapshot: Snapshot, index: VoiceIndex, earlier: "Voices | None" = None) -> None:
        """What has not changed since the `earlier` voices is taken from them."""
        self.snapshot, self.index, self.parts = snapshot, index, snapshot.parts
        is_related = earlier is not None and earlier.index is index
        self._latest_roster: Roster | None = earlier._latest_roster if earlier and is_related else None

    @cached_property
    def roster(self) -> Roster:
        self._latest_roster = Roster(self.snapshot, self.index, self._latest_roster)
        return self._latest_roster

    @property
    def atypical(self) -> set[int]:
        """The rows that were named unheard, and sound unlike the rest of that singer's parts."""
        return self.roster.atypical

    @property
    def members(self) -> dict[int, list[int]]:
        """For each singer, the rows from which their voice is learnt, and which bind their cluster."""
        return self.roster.members

    @cached_property
    def named(self) -> list[int]:
        """The singers who have both a name and a known voice."""
        return [*filter(self.roster.with_names.__contains__, self.members)]

    @cached_property
    def rejections(self) -> list[tuple[int, int]]:
        """Pairs of a row and a singer whom a person has ruled out for it."""
        return [
            (row, singer) for row in sorted(self.roster.rejecting) for singer in ruled_out(self.parts[row])
        ]

    @cached_property
    def constraints(self) -> Constraints:
        """What the decisions demand of a clustering."""
        singers = np.full(len(self.parts), -1)
        for singer, rows in self.members.items():
            singers[rows] = singer
        return Constraints(singers, np.array(self.rejections, np.int64).reshape(-1, 2))

    @cached_property
    def scorer(self) -> Scorer:
        """The scorer that knows the named singers. There must be at least one part."""
        return self._scorer_of(self.named)

    def scorer_knowing(self, *singers: int) -> Scorer:
        """Return a scorer that also knows these singers, who have members but perhaps no name yet."""
        nameless = [singer for singer in singers if not self.snapshot.singers[singer].name]
        return self._scorer_of([*self.named, *nameless]) if nameless else self.scorer

    def _scorer_of(self, singers: Sequence[int]) -> Scorer:
        roster = self.roster
        members = {singer: roster.members[singer] for singer in singers}
        confirmed = np.flatnonzero(roster.confirmed).tolist()
        return Scorer(self.index.space, Names(members, roster.weights, confirmed, self.rejections))

    def names_of(
        self,
        members: Mapping[int, Sequence[int]],
        *,
        confirmed: Sequence[int] = (),
    ) -> Names:
        """Return the names for a scorer. A performance counts once for a singer, however many parts it
        has."""
        weights: FloatArray = np.ones(len(self.parts), np.float32)
        share_weights(weights, self.parts, members.values())
        return Names(members, weights, confirmed)

    def rows_of(self, recording: int) -> list[int]:
        """Return the rows of a recording's performance, or none if the library does not show it."""
        shown = self.snapshot.recordings.get(self.snapshot.performance(recording))
        return [self.index.rows[part.id] for part in shown.parts] if shown and shown.paths else []

    def row_of(self, part: Part) -> int | None:
        """Return the row of a part, or of the same part of another copy. Return None if it has no row."""
        same = self.snapshot.representative(part)
        return self.index.rows[same.id] if same and same.overlap(part) > 0.9 * same.length else None

    def points_of(self, parts: Sequence[Part]) -> Points:
        """Place parts of the library, or of other files. The library's own are as the space has them."""
        space, rows = self.index.space, [*map(self.row_of, parts)]
        if None not in rows:
            return space.points.take([row or 0 for row in rows])
        own = [row for recording in {part.recording for part in parts} for row in self.rows_of(recording)]
        return space.place(
            [part.voice for part in parts], np.array([part.sung for part in parts]), without=own
        )


def ruled_out(part: Part) -> Collection[int]:
    """Return the singers who, a person has said, are not in a part."""
    return [decision.singer or 0 for decision in part.rejections] if part.rejections else ()


class VoiceKeeper:
    """Hands out the `Voices` of the current snapshot, and keeps the index until the parts change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._latest: Voices | None = None

    def reset(self) -> None:
        """Let go of all that was worked out from voices."""
        self._latest = None

    def current(self) -> Voices:
        with self._lock:
            with self._store.catalogue.reading():
                snapshot = self._store.snapshot()
                encoder, cache = self._store.encoder, self._store.cache
            latest, backend = self._latest, load_backend(encoder)
            index = (
                latest.index
                if latest and (latest.index.memos, latest.index.backend) == (cache, backend)
                else None
            )
            if latest and index and latest.snapshot is snapshot:
                return latest
            if index is None or not index.holds(snapshot.parts):
                checkpoint = self._store.shared_work.checkpoint
                index = VoiceIndex(
                    snapshot, backend, memos=cache, cached_analysis=cache.analysis, checkpoint=checkpoint
                )
            self._latest = Voices(snapshot, index, latest)
            return self._latest
