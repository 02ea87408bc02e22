"""Which parts stand for each singer. After a decision, only the singers whom it touched are looked at."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from operator import is_not

import numpy as np

from vocalorg.arrays import BoolArray, FloatArray, IntArray, members_of
from vocalorg.library.model.records import Part, State
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition import answers
from vocalorg.library.recognition.voice_index import VoiceIndex
from vocalorg.matching.groups import fellows_of
from vocalorg.matching.scorer import Names, Scorer
from vocalorg.matching.space import Space


class Roster:
    """The singers of one snapshot with their parts, by row. It never changes.

    The `earlier` roster, if there is one, must be of the same index.
    """

    def __init__(self, snapshot: Snapshot, index: VoiceIndex, earlier: "Roster | None") -> None:
        self.parts = parts = snapshot.parts
        self.with_names: set[int] = {key for key, singer in snapshot.singers.items() if singer.name}
        """The singers who have a name."""
        self.soloists: dict[int, list[int]] = dict(earlier.soloists) if earlier else {}
        """For each singer, the rows that have their name alone."""
        self.members: dict[int, list[int]] = dict(earlier.members) if earlier else {}
        """The same without the atypical rows."""
        self.atypical: set[int] = set(earlier.atypical) if earlier else set()
        self.rejecting: set[int] = set(earlier.rejecting) if earlier else set()
        """The rows for which a singer has been ruled out."""
        self.confirmed: BoolArray = earlier.confirmed.copy() if earlier else np.zeros(len(parts), bool)
        """Whether each row has one name, which is confirmed."""
        self.weights: FloatArray = earlier.weights.copy() if earlier else np.ones(len(parts), np.float32)
        """What each member counts for among its singer's."""

        if earlier:
            changed = changed_rows(parts, earlier.parts)
            touched = {_soloist(earlier.parts[row]) for row in changed} | self.with_names ^ earlier.with_names
        else:
            changed, touched = [row for row, part in enumerate(parts) if part.names or part.rejections], set()
        self._choose_members(self._take_in(changed, touched), index)

    def _take_in(self, changed: list[int], losing: set[int]) -> list[int]:
        """Move the changed rows to their singers, and return all the singers who must be looked at again."""
        gained, moved = defaultdict(list), set(changed)
        for row in changed:
            part = self.parts[row]
            gained[singer := _soloist(part)].append(row)
            self.confirmed[row] = singer >= 0 and part.names[0].value == State.CONFIRMED
        self.rejecting = self.rejecting - moved | {row for row in changed if self.parts[row].rejections}
        touched = []
        for singer in (losing | set(gained)) - {-1}:
            before = self.soloists.pop(singer, [])
            self.members.pop(singer, None)
            self.atypical.difference_update(before)
            self.weights[before] = 1
            if rows := sorted([row for row in before if row not in moved] + gained[singer]):
                self.soloists[singer] = rows
                touched.append(singer)
        return touched

    def _choose_members(self, singers: Sequence[int], index: VoiceIndex) -> None:
        # Unnamed singers skip the check, since a wrong member cannot spread a wrong name.
        groups = [
            rows
            for singer in singers
            if singer in self.with_names
            and len(rows := self.soloists[singer]) > 1
            and any(_is_unheard(self.parts[row]) for row in rows)
        ]
        if groups:
            self.atypical.update(_atypical_rows(index.space, self.parts, groups))
        for singer in singers:
            self.members[singer] = [row for row in self.soloists[singer] if row not in self.atypical]
        share_weights(self.weights, self.parts, (self.members[singer] for singer in singers))
        # The order must not depend on the decisions that led here.
        self.members = {key: self.members[key] for key in sorted(self.members)}


def changed_rows(parts: Sequence[Part], earlier: Sequence[Part]) -> list[int]:
    """Return the rows that differ between two lists of one length. An unchanged part is the same object."""
    return np.flatnonzero(np.fromiter(map(is_not, parts, earlier), bool, len(parts))).tolist()


def share_weights(weights: FloatArray, parts: Sequence[Part], groups: Iterable[Sequence[int]]) -> None:
    """Lower the weights in each group of rows so that a performance with several parts counts once."""
    for rows in groups:
        recordings = [parts[row].recording for row in rows]
        if len(shares := Counter(recordings)) < len(rows):
            weights[list(rows)] = [1 / shares[recording] for recording in recordings]


def _soloist(part: Part) -> int:
    """Return a part's singer if it has exactly one, and otherwise -1."""
    return (part.names[0].singer or 0) if len(part.names) == 1 else -1


def _is_unheard(part: Part) -> bool:
    return part.names[0].value == State.ACCEPTED


def _atypical_rows(space: Space, parts: Sequence[Part], groups: Sequence[list[int]]) -> Collection[int]:
    """Return the rows that were named unheard, and sound unlike the rest of their group."""
    rows, labels = np.concatenate(groups), np.repeat(np.arange(len(groups)), [*map(len, groups)])
    points = space.points.take(rows)
    cosines, fellows = fellows_of(points, labels)
    scorer = Scorer(space, Names({}, np.ones(len(parts), np.float32)))
    chances = scorer.member_chances(cosines, points.singly, fellows)
    stray = ~answers.is_possible(chances) & np.array([_is_unheard(parts[row]) for row in rows.tolist()])
    for own in members_of(labels):
        # A person may have given one name to two unlike clusters. Their members vouch for each other.
        if len(doubted := own[stray[own]]):
            nearest = rows[_nearest_others(points.vectors, doubted, among=own)]
            stray[doubted] = ~answers.is_possible(scorer.pair_chances(points.take(doubted), nearest.tolist()))
        if stray[own].all():  # the singer keeps the one part that stands for them best
            stray[own[chances[own].argmax()]] = False
    return rows[stray].tolist()


def _nearest_others(vectors: FloatArray, chosen: IntArray, *, among: IntArray) -> IntArray:
    """Return, for each chosen index, the other of `among` whose vector is nearest to its own."""
    nearest, candidates = [], vectors[among].T
    for block in np.array_split(chosen, -(-len(chosen) // 512)):
        nearest.append(
            among[np.where(block[:, None] == among, -1, vectors[block] @ candidates).argmax(axis=1)]
        )
    return np.concatenate(nearest)
