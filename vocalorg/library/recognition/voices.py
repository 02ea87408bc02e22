"""What people have said of a snapshot's parts, by row, and the scorer that follows from it."""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from vocalorg.arrays import FloatArray, IntArray, members_of
from vocalorg.library.model.records import Part, State
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.voice_index import VoiceIndex
from vocalorg.library.storage.store import Store
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.groups import fellows_of
from vocalorg.matching.scorer import Names, Scorer
from vocalorg.matching.space import Points
from vocalorg.methods import load_backend


class Voices:
    """One snapshot's parts with their singers. A row is a place in `parts`."""

    def __init__(self, snapshot: Snapshot, index: VoiceIndex) -> None:
        self.snapshot, self.index, self.parts = snapshot, index, snapshot.parts

    @cached_property
    def _decided(self) -> list[int]:
        """The rows about which anything was said."""
        return [row for row, part in enumerate(self.parts) if part.names or part.rejections]

    @cached_property
    def _soloists(self) -> dict[int, list[int]]:
        """For each singer, the rows that have their name alone."""
        rows = defaultdict(list)
        for row in self._decided:
            if len(names := self.parts[row].names) == 1:
                rows[names[0].singer or 0].append(row)
        return dict(rows)

    @cached_property
    def atypical(self) -> set[int]:
        """The rows that were named unheard, and sound unlike the rest of that singer's parts."""
        # Unnamed singers skip this check, since a wrong member cannot spread a wrong name.
        groups = [
            rows
            for singer, rows in self._soloists.items()
            if len(rows) > 1 and self.snapshot.singers[singer].name and any(map(self._is_unheard, rows))
        ]
        if not groups:
            return set()
        rows, labels = np.concatenate(groups), np.repeat(np.arange(len(groups)), [*map(len, groups)])
        points = self.index.space.points.take(rows)
        cosines, fellows = fellows_of(points, labels)
        scorer = Scorer(self.index.space, self.names_of({}))
        chances = scorer.member_chances(cosines, points.singly, fellows)
        stray = ~answers.is_possible(chances) & np.array([*map(self._is_unheard, rows.tolist())])
        for own in members_of(labels):
            # A person may have given one name to two unlike clusters. Their members vouch for each other.
            if len(doubted := own[stray[own]]):
                nearest = rows[_nearest_others(points.vectors, doubted, among=own)]
                stray[doubted] = ~answers.is_possible(
                    scorer.pair_chances(points.take(doubted), nearest.tolist())
                )
            if stray[own].all():  # the singer keeps the one part that stands for them best
                stray[own[chances[own].argmax()]] = False
        return set(rows[stray].tolist())

    def _is_unheard(self, row: int) -> bool:
        return self.parts[row].names[0].value == State.ACCEPTED

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """For each singer, the rows from which their voice is learnt, and which bind their cluster."""
        atypical = self.atypical
        return {
            singer: [row for row in rows if row not in atypical] for singer, rows in self._soloists.items()
        }

    @cached_property
    def named(self) -> list[int]:
        """The singers who have both a name and a known voice."""
        return [singer for singer in self._soloists if self.snapshot.singers[singer].name]

    @cached_property
    def rejections(self) -> list[tuple[int, int]]:
        """Pairs of a row and a singer whom a person has ruled out for it."""
        return [(row, singer) for row in self._decided for singer in ruled_out(self.parts[row])]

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
        members = {singer: self.members[singer] for singer in singers}
        confirmed = [
            row
            for rows in members.values()
            for row in rows
            if self.parts[row].names[0].value == State.CONFIRMED
        ]
        return Scorer(
            self.index.space, self.names_of(members, confirmed=confirmed, rejections=self.rejections)
        )

    def names_of(
        self,
        members: Mapping[int, Sequence[int]],
        *,
        confirmed: Sequence[int] = (),
        rejections: Sequence[tuple[int, int]] = (),
    ) -> Names:
        """Return the names for a scorer. A performance counts once for a singer, however many parts it
        has."""
        weights: FloatArray = np.ones(len(self.parts), np.float32)
        for rows in members.values():
            recordings = [self.parts[row].recording for row in rows]
            if len(shares := Counter(recordings)) < len(rows):
                weights[list(rows)] = [1 / shares[recording] for recording in recordings]
        return Names(members, weights, confirmed, rejections)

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


def _nearest_others(vectors: FloatArray, chosen: IntArray, *, among: IntArray) -> IntArray:
    """Return, for each chosen index, the other of `among` whose vector is nearest to its own."""
    nearest, candidates = [], vectors[among].T
    for block in np.array_split(chosen, -(-len(chosen) // 512)):
        nearest.append(
            among[np.where(block[:, None] == among, -1, vectors[block] @ candidates).argmax(axis=1)]
        )
    return np.concatenate(nearest)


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
            self._latest = Voices(snapshot, index)
            return self._latest
