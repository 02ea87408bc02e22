"""Importing a dump, which is merged with the library and not compared with it claim by claim."""

from collections.abc import Mapping

from vocalorg.library.decisions.merging import Merge, Side, Topic, merge, store_merge
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.claims import Import, Source, in_order
from vocalorg.library.exchange.merge_rows import MergeRows
from vocalorg.library.model.ledger import Ledger
from vocalorg.library.model.progress import Control
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.trails import Turn


def preview_merge(library: LibraryAccess, source: Source, theirs: Ledger, control: Control) -> Import:
    snapshot, ours = library.history.ledger()
    merged = merge(snapshot, ours, theirs, choices={}, turn=Turn("preview", "", ""), control=control)
    return _outcome(merged, snapshot, ours, source, applied=False)


def apply_merge(
    library: LibraryAccess, source: Source, theirs: Ledger, choices: Mapping[str, Side], control: Control
) -> Import:
    with library.history.edit() as edit:
        snapshot, ours = library.history.ledger()
        turn = Turn(edit.uid, edit.who, edit.when)
        merged = merge(snapshot, ours, theirs, choices=choices, turn=turn, control=control)
        store_merge(edit, ours, merged.result, control)
        edit.label = source.title
    return _outcome(merged, snapshot, ours, source, applied=True)


def _outcome(merged: Merge, snapshot: Snapshot, ours: Ledger, source: Source, *, applied: bool) -> Import:
    rows, result = MergeRows(merged, snapshot), merged.result
    conflicts = frozenset(it.key for it in merged.conflicts if it.topic is not Topic.FORGOTTEN)
    has_news = (result.decisions, result.singers, result.aliases) != (
        ours.decisions,
        ours.singers,
        ours.aliases,
    ) or any(trail != ours.trail(subject) for subject, trail in result.trails.items())
    return Import(in_order(rows), tuple(rows.new_singers()), applied, has_news, source, conflicts)
