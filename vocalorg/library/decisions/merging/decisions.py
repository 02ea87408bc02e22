"""Merging the decisions of two ledgers one by one, and finding the timelines that both sides worked on."""

from collections import defaultdict
from dataclasses import replace

from vocalorg.library.decisions.merging.meeting import Meeting, Work
from vocalorg.library.decisions.merging.state import Merge, Side
from vocalorg.library.decisions.merging.timeline import Timelines
from vocalorg.library.model.ledger import Statement, Weight, Withdrawal
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.erasing import BLANK

Said = Statement | Withdrawal


def merge_decisions(merge: Merge, snapshot: Snapshot, control: Control) -> None:
    timelines, result = Timelines(merge, snapshot), merge.result
    contested = set()
    for uid, theirs in watched(merge.theirs.decisions.items(), control, "Comparing with the library"):
        merge.learn(uid)
        ours = merge.ours.decisions.get(uid, theirs)
        if (winner := _winner(merge, timelines, uid, ours, theirs)) is None:
            contested.add(uid)
        elif isinstance(winner, Statement):
            sequence = max(said.sequence for said in (ours, theirs) if isinstance(said, Statement))
            result.decisions[uid] = (
                winner if winner.sequence == sequence else replace(winner, sequence=sequence)
            )
        else:
            result.decisions[uid] = winner
    work: dict[int, dict[Side, Work]] = defaultdict(lambda: {side: Work() for side in Side})
    for side in Side:
        other = merge.ledger(side.other).decisions
        for uid, said in merge.ledger(side).decisions.items():
            own = work[timelines.origin(said)[0]][side]
            if statement := timelines.in_force(said):
                own.standing.append((uid, statement))
                if uid in contested or (
                    timelines.in_force(result.decisions[uid]) and not timelines.in_force(other.get(uid))
                ):
                    own.added.add(uid)
            elif merge.weight(uid, side) >= Weight.CHOICE:
                own.removed.append(uid)
    for sides in watched(work.values(), control, "Looking for conflicts"):
        is_shared = all(own.added or own.removed for own in sides.values())
        if is_shared or any(not contested.isdisjoint(own.added) for own in sides.values()):
            Meeting(merge, timelines, sides, contested).settle()


def _winner(merge: Merge, timelines: Timelines, uid: str, ours: Said, theirs: Said) -> Said | None:
    """Return the state of one decision that is to hold, or None if a person must choose."""
    if ours == theirs or (isinstance(ours, Withdrawal) and isinstance(theirs, Withdrawal)):
        return ours
    if side := merge.weightier(uid):
        return ours if side is Side.LIBRARY else theirs
    weight = merge.weight(uid, Side.LIBRARY)
    if isinstance(ours, Statement) and isinstance(theirs, Statement):
        # Forgetting, and reading a file anew, change decisions in one library alone and leave no mark.
        is_blanked = weight is Weight.NONE and BLANK in ours.value + theirs.value
        if is_blanked or ours.recording != theirs.recording:
            return ours
    if weight is Weight.INCIDENTAL or not (timelines.in_force(ours) or timelines.in_force(theirs)):
        # No person's word is at stake, so any rule will do that gives the same on both sides.
        return min(ours, theirs, key=lambda said: (isinstance(said, Statement), repr(said)))
    return None
