"""Finding the singers and decisions that two ledgers hold under different uids, and giving each one uid."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from vocalorg.library.model.ledger import (
    FormerSinger,
    Ledger,
    SingerRecord,
    Statement,
    joined,
    singer_subjects,
)
from vocalorg.library.model.names import other_spellings, person_key


def with_shared_uids(ours: Ledger, theirs: Ledger) -> tuple[Ledger, Ledger]:
    """Return the two ledgers with the same uid for the same person, which is the least of their uids."""
    aliases = _least_uids([*ours.aliases.items(), *theirs.aliases.items()])
    ours, theirs = _renamed(ours, aliases), _renamed(theirs, aliases)
    if pairs := list(_same_by_name(ours, theirs)):
        aliases = _least_uids([*aliases.items(), *pairs])
        ours, theirs = _renamed(ours, aliases), _renamed(theirs, aliases)
    return ours, _with_our_decision_uids(ours, theirs)


def _with_our_decision_uids(ours: Ledger, theirs: Ledger) -> Ledger:
    """Recognise our own decisions in a dump from which another program has dropped the uids."""
    strangers = [uid for uid in theirs.decisions if uid not in ours.decisions and not theirs.trail(uid)]
    if not strangers:
        return theirs
    unmatched = defaultdict(list)
    for uid, said in reversed(ours.decisions.items()):
        if uid not in theirs.decisions and isinstance(said, Statement):
            unmatched[replace(said, singer=said.singer and ours.lineage(said.singer)[-1])].append(uid)
    decisions = dict(theirs.decisions)
    for uid in strangers:
        if isinstance(said := decisions[uid], Statement) and (equal := unmatched.get(said)):
            del decisions[uid]
            decisions[equal[-1]] = ours.decisions[equal[-1]]
            equal.pop()
    return replace(theirs, decisions=decisions)


def _least_uids(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Given pairs of uids of one person, map all of a person's uids but the least to that least."""
    neighbours = defaultdict(list)
    for one, other in pairs:
        neighbours[one].append(other)
        neighbours[other].append(one)
    least_of: dict[str, str] = {}
    for least in sorted(neighbours):
        waiting = [least]
        while waiting:
            if (uid := waiting.pop()) not in least_of:
                least_of[uid] = least
                waiting += neighbours[uid]
    return {uid: least for uid, least in least_of.items() if uid != least}


def _same_by_name(ours: Ledger, theirs: Ledger) -> Iterator[tuple[str, str]]:
    """Pair the singers whom only one side has and who bear one name, unless either side has namesakes.

    Preferred names are paired first, and then a preferred name with another spelling.
    """
    (our_names, our_spellings), (their_names, their_spellings) = _bearers(ours), _bearers(theirs)
    unpaired = _strangers(ours, theirs) | _strangers(theirs, ours)
    for here, there in (our_names, their_names), (our_names, their_spellings), (our_spellings, their_names):
        for key in sorted(here.keys() & there.keys()):
            if len(here[key]) == len(there[key]) == 1:
                (one,), (other,) = here[key], there[key]
                if one != other and unpaired >= {one, other}:
                    unpaired -= {one, other}
                    yield one, other


def _strangers(ledger: Ledger, other: Ledger) -> set[str]:
    """Return the singers whom the other side lacks, without those whom it has knowingly removed."""
    newly_named = {
        ledger.lineage(said.singer)[-1]
        for uid, said in ledger.decisions.items()
        if isinstance(said, Statement) and said.singer and uid not in other.decisions
    }
    return {
        uid
        for uid in ledger.singers
        if not other.record_of(uid) and (uid not in other.singers or uid in newly_named)
    }


def _bearers(ledger: Ledger) -> tuple[Mapping[str, set[str]], Mapping[str, set[str]]]:
    """Return the uids of a ledger's singers by their preferred names, and by their other spellings."""
    names, spellings = defaultdict(set), defaultdict(set)
    for uid, record in ledger.singers.items():
        if isinstance(record, SingerRecord) and record.name:
            names[person_key(record.name)].add(uid)
            for spelling in record.spellings:
                spellings[person_key(spelling)].add(uid)
    return names, {key: uids for key, uids in spellings.items() if key not in names}


def _renamed(ledger: Ledger, aliases: dict[str, str]) -> Ledger:
    """Return a ledger in which each alias has given way to the uid that it stands for."""
    if not aliases:
        return ledger
    singers: dict[str, SingerRecord | FormerSinger] = {}
    trails = dict(ledger.trails)
    for uid, record in ledger.singers.items():
        shared = aliases.get(uid, uid)
        if isinstance(record, FormerSinger) and record.successor:
            successor = aliases.get(record.successor, record.successor)
            record = FormerSinger(None if successor == shared else successor)
        singers[shared] = _as_one(singers[shared], record) if shared in singers else record
        if shared != uid:
            for old, new in zip(singer_subjects(uid), singer_subjects(shared)):
                trails[new] = joined(trails.get(new, {}), trails.pop(old, {}))
    decisions = {
        uid: replace(said, singer=aliases[said.singer])
        if isinstance(said, Statement) and said.singer in aliases
        else said
        for uid, said in ledger.decisions.items()
    }
    return replace(ledger, singers=singers, decisions=decisions, trails=trails, aliases=aliases)


def _as_one(
    first: SingerRecord | FormerSinger, second: SingerRecord | FormerSinger
) -> SingerRecord | FormerSinger:
    """Combine two entries of one ledger that another library has shown to be one person. Nothing is lost."""
    if isinstance(first, FormerSinger):
        return first if first.successor and isinstance(second, FormerSinger) else second
    if isinstance(second, FormerSinger):
        return first
    name, authority = first.name or second.name, first.authority or second.authority
    second_link = "" if second.authority == authority else second.authority
    return SingerRecord(
        name,
        notes="\n\n".join(filter(None, dict.fromkeys([first.notes, second.notes, second_link]))),
        spellings=other_spellings(name, [*first.spellings, second.name, *second.spellings]),
        authority=authority,
    )
