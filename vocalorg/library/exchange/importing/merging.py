"""Importing a dump, which is merged with the library and not compared with it claim by claim."""

from collections.abc import Mapping
from dataclasses import replace

from vocalorg.library.decisions.merging import Merge, Side, Topic, merge, store_merge
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.importing.claims import Import, Source, Verdict, in_order
from vocalorg.library.exchange.importing.merge_rows import MergeRows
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
        edit.label, turn = source.title, Turn(edit.uid, edit.who, edit.when)

        def merge_and_store() -> Import:
            snapshot, ours = library.history.ledger()
            merged = merge(snapshot, ours, theirs, choices=choices, turn=turn, control=control)
            store_merge(edit, snapshot, ours, merged.result, control)
            return _outcome(merged, snapshot, ours, source, applied=True)

        outcome = merge_and_store()
        if not (outcome.has_news and outcome.counts[Verdict.CONFLICT]):
            return outcome
        # The dump's corrections may have changed the parts, so that two names no longer disagree.
        left = merge_and_store().contested
    rows = (
        replace(row, verdict=Verdict.NEW, detail="", key="")
        if row.verdict is Verdict.CONFLICT and row.key not in left
        else row
        for row in outcome.rows
    )
    return replace(outcome, rows=in_order(rows))


def _outcome(merged: Merge, snapshot: Snapshot, ours: Ledger, source: Source, *, applied: bool) -> Import:
    rows, result = MergeRows(merged, snapshot), merged.result
    conflicts = frozenset(it.key for it in merged.conflicts if it.topic is not Topic.FORGOTTEN)
    has_news = (result.decisions, result.singers, result.aliases) != (
        ours.decisions,
        ours.singers,
        ours.aliases,
    ) or any(trail != ours.trail(subject) for subject, trail in result.trails.items())
    return Import(in_order(rows), tuple(rows.new_singers()), applied, has_news, source, conflicts)
