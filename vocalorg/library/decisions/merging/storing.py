"""Writing the result of a merge to the catalogue, as the changes of one action."""

import json
from functools import cache, partial

from vocalorg.library.decisions.edit import Edit
from vocalorg.library.model.ledger import FormerSinger, Ledger, SingerRecord, Statement
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.storage.performances import Link, save_links


def store_merge(edit: Edit, snapshot: Snapshot, stored: Ledger, result: Ledger, control: Control) -> None:
    """Change the catalogue, which `snapshot` and `stored` describe, so that its ledger is `result`."""
    edit.is_merge = True
    recording_id = cache(partial(_enter, edit, snapshot, result))
    links = result.copies[len(stored.copies) :]
    save_links(edit.db, [Link(recording_id(one), recording_id(other), delay) for one, other, delay in links])
    old_ids = {singer.uid: singer.id for singer in snapshot.singers.values()}
    ids = _store_singers(edit, result, old_ids)
    moved = {
        uid
        for uid in {said.singer for said in stored.decisions.values() if isinstance(said, Statement)}
        if uid and old_ids.get(stored.lineage(uid)[-1]) != ids.get(result.lineage(uid)[-1])
    }
    for uid, said in watched(result.decisions.items(), control, "Importing"):
        old, key = stored.decisions.get(uid), {"uid": uid}
        if isinstance(said, Statement):
            is_stored = isinstance(old, Statement) and (old, old.sequence) == (said, said.sequence)
            if is_stored and said.singer not in moved:
                continue
            singer = said.singer and result.lineage(said.singer)[-1]
            columns = {
                "kind": said.kind.value,
                "value": said.value,
                "singer": singer and ids[singer],
                "first_singer": None if singer == said.singer else said.singer,
                "who": said.who,
                "made": said.when,
                "overruled_on": said.overruled_on and recording_id(said.overruled_on),
                "sequence": said.sequence,
            }
            table, former_table = "decisions", "withdrawals"
        elif old == said:
            continue
        else:
            columns, table, former_table = {"question": said.question}, "withdrawals", "decisions"
        if old:
            edit.put(former_table, key, None)
        where = {"recording": recording_id(said.recording), "programme": said.programme}
        edit.put(table, key, where | {"start": said.start, "end": said.end} | columns)
    for key_of_singer in sorted(set(old_ids.values()) - set(ids.values())):
        edit.put("singers", {"id": key_of_singer}, None)
    for subject, trail in result.trails.items():
        known = stored.trail(subject)
        for action, mark in trail.items():
            if known.get(action) != mark:
                values = {"turns": mark.turns, "weight": int(mark.weight), "who": mark.who, "made": mark.when}
                edit.put("marks", {"subject": subject, "action": action}, values)


def _store_singers(edit: Edit, result: Ledger, old_ids: dict[str, int]) -> dict[str, int]:
    """Write all but the removal of singers, and return the id of each who is to be there, by uid."""
    # A singer who takes the uid that another library gave them keeps their row, and so their number.
    rows = {result.aliases.get(uid, uid): key for uid, key in old_ids.items()} | old_ids
    ids = {}
    for uid, entry in result.singers.items():
        if isinstance(entry, SingerRecord):
            columns = {
                "uid": uid,
                "name": entry.name,
                "notes": entry.notes,
                "spellings": json.dumps(entry.spellings, ensure_ascii=False),
                "authority": entry.authority,
            }
            ids[uid] = edit.put("singers", {"id": rows[uid]} if uid in rows else {"uid": uid}, columns)
        former = {"successor": entry.successor, "is_alias": 0} if isinstance(entry, FormerSinger) else None
        edit.put("former_singers", {"uid": uid}, former)
    for alias, uid in result.aliases.items():
        edit.put("former_singers", {"uid": alias}, {"successor": uid, "is_alias": 1})
    return ids


def _enter(edit: Edit, snapshot: Snapshot, ledger: Ledger, content_hash: str) -> int:
    """Return a recording's id, adding it if need be. One with no file is hidden until a scan finds it."""
    if recording := snapshot.recordings_by_hash.get(content_hash):
        return recording.id
    query = "INSERT INTO recordings (content_hash, duration) VALUES (?, ?)"
    return edit.db.execute(query, (content_hash, ledger.recordings[content_hash].duration)).lastrowid or 0
