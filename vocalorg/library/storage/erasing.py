"""Erasing singers and recordings from one catalogue file, of any format: the live one or a copy of it."""

import json
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vocalorg.library.model.log import TEXT_KINDS
from vocalorg.library.model.names import name_key
from vocalorg.library.model.records import Kind

Row = dict[str, Any]

BLANK = "[forgotten]"
"""What stands in a label, a note or a tag where a forgotten name stood."""
FREE_TEXT = {
    "actions": ("label",),
    "singers": ("notes",),
    "decisions": (),  # only the kinds in `TEXT_KINDS` hold text, in their value
    "recordings": ("title", "artist", "album", "description"),
}
"""The columns in which a name may be mentioned. An earlier format lacks some of them."""
_ABSORBED = """
    SELECT json_extract(mark.before, '$.uid'), json_extract(next.before, '$.uid')
    FROM changes AS mark JOIN changes AS next ON next.id = mark.id + 1
    JOIN actions ON actions.id = mark.action
    WHERE mark.target = 'singers' AND mark.before = mark.after AND undone_by IS NULL
    AND next.action = mark.action AND next.target = 'singers'"""


def _rows(db: sqlite3.Connection, query: str) -> list[Row]:
    cursor = db.execute(query)
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row)) for row in cursor]


def _names(singer: Row) -> list[str]:
    return [name for name in [singer["name"], *json.loads(singer.get("spellings", "[]"))] if name]


class SingerHistory:
    """Every singer who is or ever was in one catalogue, by uid."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.present: dict[str, Row] = {row["uid"]: row for row in _rows(db, "SELECT * FROM singers")}
        self.names: dict[str, set[str]] = defaultdict(set)
        """Every name and spelling that each has borne."""
        self.ids: dict[str, set[int]] = defaultdict(set)
        self._absorbed: dict[str, set[str]] = defaultdict(set)
        changes = db.execute("SELECT before, after FROM changes WHERE target = 'singers'")
        for row in [*self.present.values(), *(json.loads(s) for states in changes for s in states if s)]:
            self.names[row["uid"]].update(_names(row))
            self.ids[row["uid"]].add(row["id"])
        for survivor, absorbed in db.execute(_ABSORBED):
            self._absorbed[survivor].add(absorbed)
        if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'former_singers'").fetchone():
            for absorbed, survivor in db.execute("SELECT uid, successor FROM former_singers"):
                self._absorbed[survivor].add(absorbed)

    def with_merged(self, uids: Iterable[str]) -> set[str]:
        """Return these singers, and all who were merged into them."""
        found, waiting = set(), list(uids)
        while waiting:
            if (uid := waiting.pop()) and uid not in found:
                found.add(uid)
                waiting += self._absorbed.get(uid, ())
        return found


@dataclass(frozen=True)
class Erasure:
    """What is to be erased. It is the same for the catalogue and for every copy of it."""

    singers: Collection[str]
    """The uids of the singers who are forgotten."""
    names: Collection[str]
    """The names that they have borne."""
    recordings: Collection[str]
    """The content hashes of the recordings that are forgotten."""
    survivors: Mapping[str, Row]
    """The rows of the singers who stay in the library, by uid, whatever they are or were called."""

    @cached_property
    def _keys(self) -> set[str]:
        return {name_key(name) for name in self.names}

    @cached_property
    def _living_names(self) -> set[str]:
        return {name for singer in self.survivors.values() for name in _names(singer)}

    @cached_property
    def unused_names(self) -> set[str]:
        """The names that are no survivor's preferred name. These go from all text and other spellings."""
        living = {name_key(singer["name"]) for singer in self.survivors.values() if singer["name"]}
        return {name for name in self.names if name_key(name) not in living}

    @cached_property
    def _unused_keys(self) -> set[str]:
        return {name_key(name) for name in self.unused_names}

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        """Matches a forgotten name, or as the group `kept` a longer name of a survivor that contains one."""
        forgotten = _any_of(self.unused_names)
        others = (name for name in self._living_names if name_key(name) not in self._unused_keys)
        longer = [name for name in others if re.search(forgotten, name)]
        return re.compile(f"(?P<kept>{_any_of(longer)})|{forgotten}")

    def blanked(self, text: str) -> str:
        """Return the text with `BLANK` in place of each forgotten name."""
        return self._mention.sub(lambda match: match["kept"] or BLANK, text)

    def apply(self, db: sqlite3.Connection) -> None:
        """Erase in the caller's transaction, with foreign keys on. Applying it twice does no harm."""
        for key in self._ids_to_erase(SingerHistory(db)):
            db.execute(
                "UPDATE actions SET label = 'Work on a singer since forgotten' "
                "WHERE id IN (SELECT action FROM changes WHERE singer = ?)",
                (key,),
            )
            db.execute("DELETE FROM changes WHERE singer = ?", (key,))
            db.execute("DELETE FROM decisions WHERE singer = ?", (key,))
            db.execute("DELETE FROM singers WHERE id = ?", (key,))
        db.executemany("DELETE FROM recordings WHERE content_hash = ?", zip(self.recordings))
        listed = "IN (SELECT value FROM json_each(:hashes))"
        values = {"kind": Kind.NOT_A_COPY, "hashes": json.dumps(list(self.recordings))}
        db.execute(f"DELETE FROM decisions WHERE kind = :kind AND value {listed}", values)
        db.execute(
            f"DELETE FROM changes WHERE json_extract(coalesce(before, after), '$.value') {listed}", values
        )
        if self.unused_names:
            self._blank_mentions(db)
        db.execute("UPDATE actions SET redoable = 0 WHERE redoable")
        db.execute("DELETE FROM actions WHERE id NOT IN (SELECT action FROM changes)")

    def _ids_to_erase(self, history: SingerHistory) -> set[int]:
        """Find the forgotten singers, and those who bore one of their names and have left the library.

        Such a singer was undone or removed, or was the same person in an earlier library at this path.
        """
        spared = history.with_merged(self.survivors)
        bearers = {uid for uid, names in history.names.items() if self._keys & {*map(name_key, names)}}
        return {key for uid in {*self.singers, *(bearers - spared)} for key in history.ids.get(uid, ())}

    def _blank_mentions(self, db: sqlite3.Connection) -> None:
        for table in FREE_TEXT:
            for row in _rows(db, f"SELECT * FROM {table}"):
                for column, value in self._changed_fields(table, row).items():
                    db.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", (value, row["id"]))
        for key, table, *states in db.execute("SELECT id, target, before, after FROM changes").fetchall():
            for column, state in zip(("before", "after"), states):
                if state and (changed := self._changed_fields(table, row := json.loads(state))):
                    db.execute(
                        f"UPDATE changes SET {column} = ? WHERE id = ?", (json.dumps(row | changed), key)
                    )

    def _changed_fields(self, table: str, row: Row) -> Row:
        """Return the fields of a row that hold a forgotten name, with their new values."""
        new: Row = {
            column: self.blanked(row[column]) for column in FREE_TEXT.get(table, ()) if row.get(column)
        }
        if table == "decisions" and row["kind"] in TEXT_KINDS:
            new["value"] = self.blanked(row["value"])
        if table == "singers":
            unused = self._unused_keys
            if row["name"] and name_key(row["name"]) in unused:
                # A survivor once bore the name. Undoing their renaming must not bring it back.
                new["name"] = self.survivors.get(row["uid"], {}).get("name")
            spellings = json.loads(row.get("spellings", "[]"))
            if (kept := [name for name in spellings if name_key(name) not in unused]) != spellings:
                new["spellings"] = json.dumps(kept, ensure_ascii=False)
        return {column: value for column, value in new.items() if value != row[column]}


def encodings_of(names: Iterable[str]) -> Iterator[bytes]:
    """Yield the bytes by which a file may hold these names: as UTF-8, and as JSON with escapes."""
    for name in sorted(names, key=len, reverse=True):
        yield from {name.encode(), json.dumps(name)[1:-1].encode()}


def _any_of(names: Iterable[str]) -> str:
    """Return a regular expression for any of these names as whole words, longest first."""
    patterns = []
    for name in sorted(names, key=len, reverse=True):
        for form in {unicodedata.normalize(form, name) for form in ("NFC", "NFD")}:
            words = r"[\s_]+".join(map(re.escape, form.split()))
            # A name of one word keeps its case, so that forgetting May leaves "may" in people's notes.
            pattern = f"(?i:{words})" if " " in form else words
            # Scripts from the Thai block on include those that put no spaces between words.
            spaced = max(form) < "\u0e00"
            patterns.append(rf"(?<![^\W_]){pattern}(?![^\W_])" if spaced else pattern)
    return "|".join(patterns) or "(?!)"
