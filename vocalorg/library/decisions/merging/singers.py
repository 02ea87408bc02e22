"""Merging the singers of two ledgers: who is there, who was merged into whom, and each field of a record."""

from dataclasses import replace
from typing import Any

from vocalorg.library.decisions.merging.state import Conflict, Merge, Side, Topic, Version
from vocalorg.library.model.ledger import (
    SINGER_FIELDS,
    FormerSinger,
    Ledger,
    SingerRecord,
    Statement,
    Weight,
    singer_subject,
    singer_subjects,
)
from vocalorg.library.model.names import other_spellings, person_key
from vocalorg.library.model.records import State
from vocalorg.library.storage.erasing import BLANK

Entry = SingerRecord | FormerSinger


def merge_singers(merge: Merge) -> None:
    for uid, theirs in merge.theirs.singers.items():
        for subject in singer_subjects(uid):
            merge.learn(subject)
        ours = merge.ours.singers.get(uid, theirs)
        if ours == theirs:
            merge.result.singers[uid] = ours
        elif isinstance(ours, SingerRecord) and isinstance(theirs, SingerRecord):
            fields = {name: _merged_field(merge, uid, name, ours, theirs) for name in SINGER_FIELDS}
            fields["spellings"] = other_spellings(fields["name"], fields["spellings"])
            merge.result.singers[uid] = SingerRecord(**fields)
        else:
            merge.result.singers[uid] = _merged_presence(merge, uid, {Side.LIBRARY: ours, Side.FILE: theirs})
    # Each side may have merged two singers the other way round, which leaves neither.
    for uid, entry in sorted(merge.result.singers.items(), key=lambda item: item[0]):
        if isinstance(entry, FormerSinger) and merge.ours.record_of(uid) and merge.theirs.record_of(uid):
            _keep_singer(merge, uid)


def _merged_field(merge: Merge, uid: str, name: str, ours: SingerRecord, theirs: SingerRecord) -> Any:
    subject = singer_subject(uid, name)
    values = {Side.LIBRARY: getattr(ours, name), Side.FILE: getattr(theirs, name)}
    here, there = values.values()
    if here == there:
        return here
    if side := merge.weightier(subject):
        return values[side]
    if name == "spellings":
        return sorted({*here, *there})
    if merge.weight(subject, Side.LIBRARY) is Weight.NONE:
        # Neither side has a change on record: the singer was made twice, or the dump has no history.
        if not here or not there or (name == "notes" and BLANK in here + there):
            return here or there
        if name == "name" and person_key(here) == person_key(there):
            return min(here, there, key=lambda written: ("," in written, written.isupper(), written))
        if name == "name" and _has_spelling(ours, there) != _has_spelling(theirs, here):
            return here if _has_spelling(ours, there) else there
    said, file_says = [(Version(value, *merge.author(side, subject)),) for side, value in values.items()]
    return values[merge.ask(Conflict(Topic(name), uid, said, file_says), [subject]) or Side.LIBRARY]


def _has_spelling(record: SingerRecord, name: str) -> bool:
    return person_key(name) in map(person_key, record.spellings)


def _merged_presence(merge: Merge, uid: str, entries: dict[Side, Entry]) -> Entry:
    """Return a singer's entry, given that at least one side has removed or merged them."""
    presence, *fields = subjects = singer_subjects(uid)
    # To edit a singer's record is to say that they are there.
    weights = {
        side: max(
            merge.weight(s, side) for s in (subjects if isinstance(entry, SingerRecord) else [presence])
        )
        for side, entry in entries.items()
    }
    heavier = max(Side, key=lambda side: (weights[side], isinstance(entries[side], SingerRecord)))
    are_both_at_work = weights[heavier] == weights[heavier.other] >= Weight.CHOICE
    if FormerSinger() in entries.values() and weights[heavier] == weights[heavier.other]:
        return next(entry for entry in entries.values() if entry != FormerSinger())
    if are_both_at_work:
        ours, theirs = [(Version(entry, *merge.author(side, *subjects)),) for side, entry in entries.items()]
        choice = merge.ask(Conflict(Topic.PRESENCE, uid, ours, theirs), [presence])
        for subject in () if choice else fields:
            merge.unlearn(subject)
        return entries[choice or Side.LIBRARY]
    if weights[heavier] == weights[heavier.other] and isinstance(entries[heavier], FormerSinger):
        return min(entries.values(), key=repr)
    if merge.weightier(presence) is not heavier:
        merge.mark(presence, Weight.INCIDENTAL)
    return entries[heavier]


def _keep_singer(merge: Merge, uid: str) -> None:
    """See that a singer leads to a record in the result, as they do on at least one side."""
    result = merge.result
    if result.record_of(uid):
        return
    sides = [ledger for ledger in (merge.ours, merge.theirs) if ledger.record_of(uid)]
    ledger = min(sides, key=lambda ledger: ledger.lineage(uid)[-1])
    last = ledger.lineage(uid)[-1]
    if not result.record_of(last):
        result.singers[last] = ledger.singers[last]
        merge.mark(singer_subject(last), Weight.INCIDENTAL)
    if not result.record_of(uid):
        result.singers[uid] = FormerSinger(last)
        merge.mark(singer_subject(uid), Weight.INCIDENTAL)


def tidy_singers(merge: Merge) -> None:
    """Once the decisions are merged, keep each singer who is named, and drop those who no longer are."""
    result = merge.result
    for uid in sorted(_named(result)):
        _keep_singer(merge, uid)
    had, offered, has = (
        {result.lineage(uid)[-1] for uid in _named(ledger)} for ledger in (merge.ours, merge.theirs, result)
    )
    for uid in sorted((had | offered) - has):
        record = result.singers.get(uid)
        if not isinstance(record, SingerRecord) or not record.is_bare:
            continue
        if uid in had:
            result.singers[uid] = FormerSinger()
            merge.mark(singer_subject(uid), Weight.INCIDENTAL)
        elif not isinstance(merge.ours.singers.get(uid), SingerRecord):
            _leave_out(merge, uid)
    _mark_unheard(merge)


def _named(ledger: Ledger) -> set[str]:
    return {said.singer for said in ledger.decisions.values() if isinstance(said, Statement) and said.singer}


def _leave_out(merge: Merge, uid: str) -> None:
    """Do not add a singer whom the file names only in decisions that were not taken."""
    if uid in merge.ours.singers:
        merge.result.singers[uid] = merge.ours.singers[uid]
    else:
        del merge.result.singers[uid]
    for subject in singer_subjects(uid):
        merge.unlearn(subject)


def _mark_unheard(merge: Merge) -> None:
    """Make accepted the parts that one side confirmed for a voice which only the other has named."""

    def has_name(ledger: Ledger, singer: str) -> bool:
        return bool((record := ledger.record_of(singer)) and record.name)

    for uid, said in merge.result.decisions.items():
        if isinstance(said, Statement) and said.singer and said.value == State.CONFIRMED:
            holders = [ledger for ledger in (merge.ours, merge.theirs) if ledger.decisions.get(uid) == said]
            was_unnamed = holders and not any(has_name(ledger, said.singer) for ledger in holders)
            if was_unnamed and has_name(merge.result, said.singer):
                merge.result.decisions[uid] = replace(said, value=State.ACCEPTED.value)
                merge.mark(uid, Weight.INCIDENTAL)
