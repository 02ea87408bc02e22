"""Merging another library's ledger into this one's.

What only one side changed is taken. What both changed is a conflict, which stays as this library has it
until a person chooses. `merge` works all that out and changes nothing, and `store_merge` writes the result.
"""

from collections.abc import Mapping

from vocalorg.library.decisions.merging.decisions import merge_decisions
from vocalorg.library.decisions.merging.forgotten import without_forgotten
from vocalorg.library.decisions.merging.identities import with_shared_uids
from vocalorg.library.decisions.merging.singers import merge_singers, tidy_singers
from vocalorg.library.decisions.merging.state import Conflict, Merge, Side, Topic, Version
from vocalorg.library.decisions.merging.storing import store_merge
from vocalorg.library.model.ledger import Ledger
from vocalorg.library.model.progress import Control
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.trails import Turn

__all__ = ["Conflict", "Merge", "Side", "Topic", "Version", "merge", "store_merge"]


def merge(
    snapshot: Snapshot,
    ours: Ledger,
    theirs: Ledger,
    *,
    choices: Mapping[str, Side],
    turn: Turn,
    control: Control,
) -> Merge:
    """Merge two ledgers, and leave both as they are.

    `choices` settles conflicts by their keys. `turn` is the action that is to store the result.
    """
    theirs, held_back = without_forgotten(ours, theirs, choices)
    ours, theirs = with_shared_uids(ours, theirs)
    merging = Merge(ours, theirs, choices, turn)
    merging.conflicts += held_back
    merge_singers(merging)
    merge_decisions(merging, snapshot, control)
    tidy_singers(merging)
    return merging
