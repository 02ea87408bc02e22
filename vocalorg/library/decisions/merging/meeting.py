"""Where both sides worked on one timeline: which of their decisions agree, and which are in conflict."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from vocalorg.library.decisions.merging.state import Conflict, Merge, Side, Topic, Version
from vocalorg.library.decisions.merging.timeline import Placed, Timelines, contains, meet
from vocalorg.library.model.ledger import REJECTION, Statement, Weight, Withdrawal, digest, family_of
from vocalorg.library.model.records import Kind, Passage, State
from vocalorg.library.model.span_index import SpanIndex

SURENESS = {State.CONFIRMED.value: 2, State.IMPORTED.value: 1}
"""Where both sides gave a passage the same singer, the state with the larger number holds."""


@dataclass
class Work:
    """One side's decisions on one timeline."""

    standing: list[tuple[str, Statement]] = field(default_factory=list)
    """All that are in force on this side, with their uids."""
    added: set[str] = field(default_factory=set)
    """The uids of those among them that are news to the other side."""
    removed: list[str] = field(default_factory=list)
    """The uids of the decisions that a person took back, which is news to the other side."""


@dataclass
class _Dispute:
    """The decisions that make up one conflict."""

    uids: list[str] = field(default_factory=list)
    cleared: dict[Side, list[tuple[str, Passage]]] = field(default_factory=lambda: defaultdict(list))
    """Where a side left nothing in place of a decision that the other changed, with that decision's uid."""
    remainders: dict[Side, list[Placed]] = field(default_factory=lambda: defaultdict(list))
    """Remainders that give way to the other side's decisions in this conflict, and so wait for the choice."""


class Meeting:
    """Compares what two sides did on one timeline. `contested` holds the decisions that both changed."""

    def __init__(
        self, merge: Merge, timelines: Timelines, work: dict[Side, Work], contested: Collection[str]
    ) -> None:
        self._merge, self._timelines, self._work, self._contested = merge, timelines, work, contested
        self._placed = {
            side: {uid: timelines.placed(uid, said) for uid, said in work[side].standing} for side in Side
        }
        self._standing = {side: SpanIndex(self._placed[side].values()) for side in Side}
        self._added = {
            side: [placed for uid, placed in self._placed[side].items() if uid in work[side].added]
            for side in Side
        }

    def settle(self) -> None:
        outdated = {side: list(self._outdated_remainders(side)) for side in Side}
        waiting = set()
        for dispute in self._disputes(outdated):
            self._ask(dispute)
            waiting |= {placed.uid for side in Side for placed in dispute.remainders[side]}
        for side in Side:
            for placed in outdated[side]:
                if placed.uid not in waiting:
                    self._cut_back(placed, side)
        self._drop_repeats()

    def _relatives(self, placed: Placed, side: Side) -> list[Placed]:
        """Return the decisions on one side that overlap this one and stem from the same first decision."""
        near = filter(placed.overlap, self._standing[side].overlapping(placed))
        return [other for other in near if family_of(other.uid) == family_of(placed.uid)]

    def _outdated_remainders(self, side: Side) -> Iterator[Placed]:
        """Yield what a side kept of a wider decision, where the other side took that decision off."""
        cut = {family_of(uid) for uid in self._work[side.other].removed}
        for placed in self._added[side]:
            is_at_risk = self._is_remainder(placed) and family_of(placed.uid) in cut
            if is_at_risk and not any(contains(it, placed) for it in self._relatives(placed, side.other)):
                yield placed

    def _is_remainder(self, placed: Placed) -> bool:
        return family_of(placed.uid) != placed.uid and placed.uid not in self._contested

    def _cut_back(self, placed: Placed, side: Side) -> None:
        """Keep only as much of an outdated remainder as the other side kept too."""
        self._withdraw(placed.uid, placed.said)
        self._merge.mark(placed.uid, Weight.INCIDENTAL)
        self._merge.agreed.add(placed.uid)
        for other in self._relatives(placed, side.other):
            if not contains(placed, other) and placed.uid < other.uid:
                self._keep(placed, placed.between(max(placed.start, other.start), min(placed.end, other.end)))

    def _changes(self, side: Side, outdated: Collection[str]) -> list[Placed]:
        """Return a side's new decisions that the other side neither shares nor kept as well."""

        def is_shared(placed: Placed) -> bool:
            near = self._standing[side.other].overlapping(placed)
            if self._is_remainder(placed) and (placed.uid in outdated or self._relatives(placed, side.other)):
                return True
            return any(self._timelines.says_as_much(other, placed) for other in near)

        return [p for p in self._added[side] if p.uid in self._contested or not is_shared(p)]

    def _disputes(self, outdated: dict[Side, list[Placed]]) -> list[_Dispute]:
        changes = {side: self._changes(side, {placed.uid for placed in outdated[side]}) for side in Side}
        indexes = {side: SpanIndex(changes[side]) for side in Side}
        rivals: dict[str, list[str]] = defaultdict(list)
        for ours in changes[Side.LIBRARY]:
            for theirs in indexes[Side.FILE].overlapping(ours):
                if self._timelines.contradict(ours, theirs):
                    rivals[ours.uid].append(theirs.uid)
                    rivals[theirs.uid].append(ours.uid)
        cleared = [(side, *found) for side in Side for found in self._cleared(side, indexes[side.other])]
        seeds = [*rivals, *(p.uid for side in Side for p in changes[side] if p.uid in self._contested)]
        disputes: list[_Dispute] = []
        dispute_of: dict[str, _Dispute] = {}
        for seed in [*seeds, *(rival for *_, rival in cleared)]:
            if seed not in dispute_of:
                disputes.append(dispute := _Dispute())
                reached = [seed]
                while reached:
                    if (uid := reached.pop()) not in dispute_of:
                        dispute_of[uid] = dispute
                        dispute.uids.append(uid)
                        reached += rivals.get(uid, ())
        for side, uid, passage, rival in cleared:
            dispute_of[rival].cleared[side].append((uid, passage))
        for side in Side:
            for placed in outdated[side]:
                for other in indexes[side.other].overlapping(placed):
                    if (
                        other.uid in dispute_of
                        and other.said.kind is placed.said.kind
                        and meet(placed, other)
                    ):
                        dispute_of[other.uid].remainders[side].append(placed)
                        break
        return disputes

    def _cleared(self, side: Side, changes: SpanIndex[Placed]) -> Iterator[tuple[str, Passage, str]]:
        """Find where a side cleared a decision and the other put one of `changes` in its place.

        Yields the uid of the cleared decision, the passage, and the uid of the other side's decision.
        """
        merge, also_removed = self._merge, set(self._work[side.other].removed)
        for uid in self._work[side].removed:
            if uid not in also_removed or min(merge.weight(uid, each) for each in Side) < Weight.CHANGE:
                continue
            gone = merge.ledger(side).decisions[uid]
            place = self._timelines.passage(gone)
            for other in () if gone.question in (REJECTION, Kind.NOT_A_COPY) else changes.overlapping(place):
                if other.said.question != gone.question:
                    continue
                parts = self._timelines.parts(other) if other.said.kind is Kind.SINGER else []
                for passage in parts or [other]:
                    near = self._standing[side].overlapping(passage)
                    is_filled = any(
                        meet(own, passage)
                        and (own.said.question == gone.question or self._timelines.contradict(own, other))
                        for own in near
                    )
                    if not is_filled and meet(replace(other, start=passage.start, end=passage.end), place):
                        yield uid, passage, other.uid

    def _ask(self, dispute: _Dispute) -> None:
        """Enter a conflict, and carry out the choice. Without one, all of it stays as the library has it."""
        merge = self._merge
        said = {s: [self._placed[s][uid] for uid in dispute.uids if uid in self._placed[s]] for s in Side}
        first = [*said[Side.LIBRARY], *said[Side.FILE]][0]
        ours, theirs = [self._versions(side, dispute, said[side]) for side in Side]
        choice = merge.ask(Conflict(Topic.DECISIONS, first.said.recording, ours, theirs), dispute.uids)
        remainders = [placed.uid for side in Side for placed in dispute.remainders[side]]
        merge.disputed.update(remainders)
        if choice is None:
            for uid in [*dispute.uids, *remainders]:
                if uid in merge.ours.decisions:
                    merge.result.decisions[uid] = merge.ours.decisions[uid]
                else:
                    del merge.result.decisions[uid]
            for uid in [*remainders, *(uid for side in Side for uid, _ in dispute.cleared[side])]:
                merge.unlearn(uid)
            return
        for uid in dispute.uids:
            if chosen := merge.ledger(choice).decisions.get(uid):
                merge.result.decisions[uid] = chosen
            else:
                self._withdraw(uid, self._placed[choice.other][uid].said)
        won = [*said[choice], *(passage for _, passage in dispute.cleared[choice])]
        kept = SpanIndex(self._keep_undisputed_parts(said[choice.other], won))
        for side in Side:
            for placed in dispute.remainders[side]:
                if side is not choice or any(meet(placed, part) for part in kept.overlapping(placed)):
                    self._withdraw(placed.uid, placed.said)
                    merge.mark(placed.uid, Weight.CHOICE)

    def _versions(self, side: Side, dispute: _Dispute, standing: list[Placed]) -> tuple[Version, ...]:
        """Return what a side says in a conflict: its decisions or, if it has none, what it took back."""
        merge, ledger = self._merge, self._merge.ledger(side)
        versions = []
        for placed in sorted(standing, key=lambda placed: (placed.start, placed.uid)):
            versions.append(Version(placed.said, placed.said.who, placed.said.when))
        for uid in sorted({*dispute.uids, *(uid for uid, _ in dispute.cleared[side])}):
            if not standing and uid in ledger.decisions:
                versions.append(Version(_withdrawal(ledger.decisions[uid]), *merge.author(side, uid)))
        return tuple(versions)

    def _keep_undisputed_parts(self, losers: Iterable[Placed], won: list[Passage]) -> list[Passage]:
        """Let each name that lost a conflict keep the parts of which the winner says nothing."""
        kept, index = [], SpanIndex(won)
        for loser in losers:
            if loser.said.kind is Kind.SINGER and loser.uid not in self._contested:
                parts = self._timelines.parts(loser)
                free = [part for part in parts if not any(map(part.overlap, index.overlapping(part)))]
                for part in free if len(free) < len(parts) else ():
                    self._keep(loser, part)
                    kept.append(part)
        return kept

    def _keep(self, placed: Placed, passage: Passage) -> None:
        """Add a remainder of a decision, under a uid that any library would give it."""
        shift = placed.start - placed.said.start
        start, end = round(passage.start - shift, 3), round(passage.end - shift, 3)
        uid = f"{family_of(placed.uid)}.{digest(placed.uid, start, end, passage.programme)}"
        self._merge.result.decisions[uid] = replace(
            placed.said, start=start, end=end, programme=passage.programme
        )
        self._merge.mark(uid, Weight.CHOICE)

    def _withdraw(self, uid: str, said: Statement) -> None:
        self._merge.result.decisions[uid] = _withdrawal(said)

    def _drop_repeats(self) -> None:
        """Where both sides said the same, keep one decision. Every library keeps the same one."""
        merge = self._merge

        def is_open(placed: Placed) -> bool:
            return placed.uid not in merge.disputed and merge.result.decisions.get(placed.uid) == placed.said

        theirs = SpanIndex(self._added[Side.FILE])
        for ours in self._added[Side.LIBRARY]:
            for other in theirs.overlapping(ours):
                if not (is_open(ours) and is_open(other)):
                    continue
                better, worse = sorted((ours, other), key=_rank)
                is_weaker = _rank(better)[0] < _rank(worse)[0]
                says_as_much = self._timelines.says_as_much
                if not says_as_much(better, worse) or not (is_weaker or says_as_much(worse, better)):
                    continue
                if better.said.recording == worse.said.recording:
                    self._withdraw(worse.uid, worse.said)
                elif is_weaker:
                    merge.result.decisions[worse.uid] = replace(
                        worse.said, overruled_on=better.said.recording
                    )
                else:
                    continue  # each copy keeps its own, in case the two are set apart
                merge.mark(worse.uid, Weight.INCIDENTAL)
                merge.agreed.update([worse.uid] if is_weaker else [worse.uid, better.uid])


def _rank(placed: Placed) -> tuple[int, str, str]:
    """Order equal decisions, the one to keep first. The time only chooses whom to credit."""
    sureness = SURENESS.get(placed.said.value, 0) if placed.said.kind is Kind.SINGER else 0
    return -sureness, placed.said.when, placed.uid


def _withdrawal(said: Statement | Withdrawal) -> Withdrawal:
    return Withdrawal(
        said.start, said.end, recording=said.recording, programme=said.programme, question=said.question
    )
