"""The preview of a merge: a row for each thing that a dump says, and one for each conflict."""

from collections.abc import Iterator

from vocalorg.library.decisions.merging import Conflict, Merge, Side, Topic, Version
from vocalorg.library.exchange.importing.claims import Row, Verdict
from vocalorg.library.exchange.importing.row_wording import UNNAMED, describe, place_of
from vocalorg.library.model.ledger import (
    SINGER_FIELDS,
    FormerSinger,
    Ledger,
    SingerRecord,
    Statement,
    Withdrawal,
    singer_subject,
)
from vocalorg.library.model.records import Passage
from vocalorg.library.model.snapshot import Snapshot

_SETTLED = {None: Verdict.CONFLICT, Side.FILE: Verdict.REPLACED, Side.LIBRARY: Verdict.KEPT}
_FIELD_WORDS = {
    "name": "name",
    "notes": "notes",
    "spellings": "other spellings",
    "authority": "authority link",
}


class MergeRows:
    """Puts a merge into words."""

    def __init__(self, merge: Merge, snapshot: Snapshot) -> None:
        self._merge, self._snapshot = merge, snapshot
        aliases = merge.ours.aliases
        self._singer_ids = {aliases.get(it.uid, it.uid): it.id for it in snapshot.singers.values()}

    def __iter__(self) -> Iterator[Row]:
        yield from map(self._conflict_row, self._merge.conflicts)
        for uid in self._merge.theirs.singers:
            yield from self._singer_rows(uid)
        for uid, said in self._merge.theirs.decisions.items():
            if uid not in self._merge.disputed and (row := self._decision_row(uid, said)):
                yield row

    def new_singers(self) -> list[str]:
        """Return the names of the singers whom the merge adds."""
        return sorted(
            record.name
            for uid, record in self._merge.result.singers.items()
            if isinstance(record, SingerRecord)
            and record.name
            and not isinstance(self._merge.ours.singers.get(uid), SingerRecord)
        )

    def _decision_row(self, uid: str, said: Statement | Withdrawal) -> Row | None:
        merge = self._merge
        before, after = merge.ours.decisions.get(uid), merge.result.decisions.get(uid)
        if isinstance(said, Withdrawal) or (said.overruled_on and before != after):
            if not isinstance(before, Statement) or before == after:
                return None
            says = f"no longer {self._words(before, merge.ours)}"
            return self._row(Verdict.NEW, said.recording, says, _credit(*merge.author(Side.FILE, uid)))
        says = self._words(said, merge.theirs)
        if uid in merge.agreed or before == after == said:
            return self._row(Verdict.UNCHANGED, said.recording, says)
        if before == after or not isinstance(after, Statement):
            return self._row(Verdict.SKIPPED, said.recording, says, "The library has a later word on this.")
        recording = self._snapshot.recordings_by_hash.get(said.recording)
        remark = "" if recording and recording.paths else "It will show once the audio is added."
        return self._row(
            Verdict.NEW, said.recording, says, f"{_credit(said.who, said.when)} {remark}".strip()
        )

    def _singer_rows(self, uid: str) -> Iterator[Row]:
        merge = self._merge
        before, after = merge.ours.singers.get(uid), merge.result.singers.get(uid)
        if before == after or singer_subject(uid) in merge.disputed:
            return
        if isinstance(before, SingerRecord) and isinstance(after, SingerRecord):
            for name in SINGER_FIELDS:
                subject, value = singer_subject(uid, name), getattr(after, name)
                if getattr(before, name) != value and subject not in merge.disputed:
                    says = f"{_name(merge.ours, uid)}: {_field_words(name, value)}"
                    yield Row(0, Verdict.NEW, "", says, _credit(*merge.author(Side.FILE, subject)))
        elif isinstance(after, SingerRecord):
            yield Row(0, Verdict.NEW, "", f"the singer {after.name}" if after.name else UNNAMED)
        elif isinstance(before, SingerRecord) and after and after.successor:
            says = f"{_name(merge.ours, uid)}: merged into {_name(merge.result, uid)}"
            yield Row(0, Verdict.NEW, "", says, _credit(*merge.author(Side.FILE, singer_subject(uid))))

    def _conflict_row(self, conflict: Conflict) -> Row:
        if conflict.topic is Topic.FORGOTTEN:
            return self._forgotten_row(conflict)
        merge, verdict = self._merge, _SETTLED[conflict.choice]
        ours = "; ".join(self._version_words(conflict, it, merge.ours) for it in conflict.ours)
        says = "; ".join(self._version_words(conflict, it, merge.theirs) for it in conflict.theirs)
        detail = f"The library {'had' if verdict is Verdict.REPLACED else 'has'} {ours}."
        if conflict.topic is not Topic.DECISIONS:
            ledger = (
                merge.ours if isinstance(merge.ours.singers[conflict.about], SingerRecord) else merge.theirs
            )
            says = f"{_name(ledger, conflict.about)}: {says}"
            return Row(0, verdict, "", says, detail, key=conflict.key, passage=self._sample(conflict.about))
        places = [it.content for it in (*conflict.ours, *conflict.theirs)]
        narrowest = min(
            (place for place in places if isinstance(place, Statement | Withdrawal)),
            key=lambda place: (self._passage(place) is None, place.length),
        )
        file, recording = self._file(narrowest.recording)
        return Row(
            0, verdict, file, says, detail, recording, key=conflict.key, passage=self._passage(narrowest)
        )

    def _forgotten_row(self, conflict: Conflict) -> Row:
        verdict = Verdict.REPLACED if conflict.choice is Side.FILE else Verdict.FORGOTTEN
        if isinstance(record := conflict.theirs[0].content, SingerRecord):
            file, says = "", f"the singer {record.name or UNNAMED}"
        else:
            file, says = self._file(conflict.about)[0], "decisions on this recording"
        return Row(0, verdict, file, says, "It was forgotten in this library.", key=conflict.key)

    def _version_words(self, conflict: Conflict, version: Version, ledger: Ledger) -> str:
        match content := version.content:
            case Statement():
                words = self._words(content, ledger)
            case Withdrawal():
                words = place_of("it cleared", content, ledger.recordings[content.recording].duration)
            case SingerRecord():
                words = "a singer of their own"
            case FormerSinger(successor):
                words = f"merged into {_name(ledger, successor)}" if successor else "removed"
            case _:
                words = _field_words(conflict.topic, content)
        return (
            f"{words} ({version.who}, {version.when[:16].replace('T', ' ')} UTC)" if version.when else words
        )

    def _words(self, said: Statement, ledger: Ledger) -> str:
        name = _name(ledger, said.singer) if said.singer else ""
        return describe(said, name, ledger.recordings[said.recording].duration)

    def _row(self, verdict: Verdict, content_hash: str, says: str, detail: str = "") -> Row:
        file, recording = self._file(content_hash)
        return Row(0, verdict, file, says, detail, recording)

    def _file(self, content_hash: str) -> tuple[str, int | None]:
        """Return the path to show for a recording, and its id if the library has it."""
        recording = self._snapshot.recordings_by_hash.get(content_hash)
        entries = (ledger.recordings.get(content_hash) for ledger in (self._merge.ours, self._merge.theirs))
        path = next((entry.path for entry in entries if entry and entry.path), "")
        return path, recording.id if recording else None

    def _passage(self, said: Statement | Withdrawal) -> Passage | None:
        recording = self._snapshot.recordings_by_hash.get(said.recording)
        if not recording or not recording.paths:
            return None
        return Passage(said.start, said.end, recording.id, programme=said.programme)

    def _sample(self, uid: str) -> Passage | None:
        """Return a passage in which a singer can be heard, if this library has one."""
        singer = self._singer_ids.get(self._merge.ours.lineage(uid)[-1], 0)
        for recording in self._snapshot.recordings_by_singer.get(singer, ()):
            for part in recording.parts:
                if any(name.singer == singer for name in part.names):
                    return part.between(part.start, part.end)
        return None


def _name(ledger: Ledger, uid: str) -> str:
    record = ledger.record_of(uid)
    return (record and record.name) or UNNAMED


def _field_words(name: str, value: str | tuple[str, ...] | None) -> str:
    text = "; ".join(value) if isinstance(value, tuple) else " ".join((value or "").split())
    return f"the {_FIELD_WORDS[name]} “{text}”" if text else f"no {_FIELD_WORDS[name]}"


def _credit(who: str, when: str) -> str:
    return f"By {who}, {when[:10]}." if when else ""
