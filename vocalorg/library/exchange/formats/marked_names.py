"""Names that carry the singer's id, as in "Simon & Garfunkel [id 3f2a…]".

An export marks a name only if the rule for written names would not give the same singer back.
"""

import re
from collections import Counter

from vocalorg.library.exchange.importing.claims import SingerRef
from vocalorg.library.exchange.importing.written_names import NameReader
from vocalorg.library.model.names import LONGEST_NAME, name_key, person_key, tidy_name
from vocalorg.library.model.records import Singer
from vocalorg.library.model.snapshot import Snapshot

_MARKED = re.compile(r"(?P<name>.*) \[(?P<word>id|voice) (?P<uid>[^\s\]]+)\]", re.S)


class NameMarker:
    """Writes and reads the marked names of one library's singers."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._reader = NameReader()
        self._by_uid = {singer.uid: singer for singer in snapshot.singers.values()}
        self._bearers = Counter(person_key(singer.name) for singer in self._by_uid.values() if singer.name)

    def marked(self, singer: Singer) -> str:
        """Return a singer's name, with their id if the name alone would be misread."""
        name = singer.name
        plain = name and self._bearers[person_key(name)] == 1 and self._reader.read(name).names == (name,)
        return name if name and plain else with_id(singer)

    def singer(self, text: str) -> SingerRef | None:
        """Return the singer in a marked name, or None if it has no mark or somebody typed over the name."""
        if not (match := _MARKED.fullmatch(text)):
            return None
        if not name_key(match["name"]) or len(match["name"]) > LONGEST_NAME:
            return None
        if match["word"] == "voice":
            return SingerRef(None, match["uid"]) if re.fullmatch("Voice [0-9]+", match["name"]) else None
        if held := self._by_uid.get(match["uid"]):
            names = [held.name or "", *held.spellings]
            if person_key(match["name"]) not in map(person_key, names):
                return None
        return SingerRef(tidy_name(match["name"]), match["uid"])


def with_id(singer: Singer) -> str:
    """Return a singer's name, or the label of a voice that has none, followed by their id."""
    return f"{singer.name or singer.label} [{id_mark(singer)}]"


def id_mark(singer: Singer) -> str:
    """Return what `with_id` puts between the brackets."""
    return f"{'id' if singer.name else 'voice'} {singer.uid}"


def unmarked(text: str) -> str:
    """Return a name without its mark, if it has one."""
    return match["name"] if (match := _MARKED.fullmatch(text)) else text
