"""Keeping what this library has forgotten out of a merge, unless a person asks for it back."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from vocalorg.library.decisions.merging.state import Conflict, Side, Topic, Version
from vocalorg.library.model.ledger import Ledger, SingerRecord, Statement, Withdrawal, singer_subjects
from vocalorg.library.model.log import TEXT_KINDS
from vocalorg.library.model.names import name_key
from vocalorg.library.storage.erasing import Erasure


def without_forgotten(
    ours: Ledger, theirs: Ledger, choices: Mapping[str, Side]
) -> tuple[Ledger, list[Conflict]]:
    """Return their ledger without the forgotten singers and recordings, and a question about each of them."""
    if not ours.forgotten:
        return theirs, []
    conflicts: list[Conflict] = []

    def is_wanted(about: str, content: SingerRecord | None) -> bool:
        conflicts.append(Conflict(Topic.FORGOTTEN, about, (), (Version(content),)).answered(choices))
        return conflicts[-1].choice is Side.FILE

    decided_here, decided_there = (
        {said.recording for said in ledger.decisions.values() if isinstance(said, Statement)}
        for ledger in (ours, theirs)
    )
    recordings = {
        key
        for key in sorted(theirs.recordings.keys() & ours.forgotten - decided_here)
        if not (key in decided_there and is_wanted(key, None))
    }
    kin = defaultdict(set)
    for uid in [*theirs.singers, *theirs.aliases]:
        kin[theirs.lineage(uid)[-1]].add(uid)
    singers, trails = dict(theirs.singers), dict(theirs.trails)
    held_back: set[str] = set()
    names: set[str] = set()
    for last, uids in kin.items():
        forgotten = {uid for uid in uids & ours.forgotten if not ours.record_of(uid)}
        if not forgotten or not (record := theirs.record_of(last)) or is_wanted(last, record):
            continue
        names.update(filter(None, [record.name, *record.spellings]))
        # If they merged the forgotten singer into one who is here, that one keeps the record that we have.
        survivor = ours.record_of(last)
        held_back |= forgotten if survivor else uids
        if survivor:
            singers[last] = survivor
            trails |= {subject: ours.trail(subject) for subject in singer_subjects(last)}
    erasure = _erasure_of(names, ours)
    unused = {name_key(name) for name in erasure.unused_names}

    def is_kept(said: Statement | Withdrawal) -> bool:
        if isinstance(said, Statement) and (
            said.singer in held_back or not recordings.isdisjoint([said.value, said.overruled_on])
        ):
            return False
        return said.recording not in recordings

    def blanked(said: Statement | Withdrawal) -> Statement | Withdrawal:
        if isinstance(said, Statement) and said.kind in TEXT_KINDS:
            return replace(said, value=erasure.blanked(said.value))
        return said

    for uid, entry in singers.items():
        if isinstance(entry, SingerRecord):
            spellings = tuple(spelling for spelling in entry.spellings if name_key(spelling) not in unused)
            singers[uid] = replace(entry, notes=erasure.blanked(entry.notes), spellings=spellings)
    return replace(
        theirs,
        decisions={uid: blanked(said) for uid, said in theirs.decisions.items() if is_kept(said)},
        singers={uid: entry for uid, entry in singers.items() if uid not in held_back},
        aliases={alias: uid for alias, uid in theirs.aliases.items() if held_back.isdisjoint([alias, uid])},
        trails=trails,
        copies=[link for link in theirs.copies if recordings.isdisjoint(link[:2])],
    ), conflicts


def _erasure_of(names: set[str], ours: Ledger) -> Erasure:
    """Return the erasure that blanks these names in text, as forgetting did in this library's own."""
    survivors = {
        uid: {"name": record.name, "spellings": json.dumps(record.spellings)}
        for uid, record in ours.singers.items()
        if isinstance(record, SingerRecord)
    }
    return Erasure(singers=(), names=names, recordings=(), survivors=survivors)
