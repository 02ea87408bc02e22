"""The dump: a library's ledger as versioned JSON. It knows recordings by content, so it merges anywhere."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.exporting.targets import TargetExistsError
from vocalorg.library.exchange.formats.dump_records import (
    Dump,
    DumpedDecision,
    DumpedLink,
    DumpedMark,
    DumpedRecording,
    DumpedSinger,
    DumpedWithdrawal,
    Heading,
)
from vocalorg.library.exchange.importing.claims import ImportRequest, Source
from vocalorg.library.exchange.importing.text_files import read_text
from vocalorg.library.model.ledger import (
    FormerSinger,
    Ledger,
    Mark,
    RecordingEntry,
    SingerRecord,
    Statement,
    Withdrawal,
    derived_uid,
)
from vocalorg.library.model.names import other_spellings, tidy_name
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Kind
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.wording import counted

FORMAT = "vocalorg-decisions"
VERSION = 2
"""The latest version. A dump says 1 if a reader of that version understands every decision in it."""
_FIRST_KINDS = (Kind.SINGER, Kind.SEGMENT, Kind.NOT_A_COPY, Kind.IDENTIFIER)


def write_dump(request: ExportRequest) -> Exported:
    """Write all of a library's decisions, including those on recordings that are hidden or offline."""
    dump, target = _dumped(*request.library.history.ledger(), request.control), request.target
    with target.writing(kind=FORMAT) as draft:
        if not target.overwrite and (loss := _loss(target.path, dump)):
            raise TargetExistsError(target.path, loss)
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(dump), indent=1) + b"\n")
    return Exported(target.path, _decision_count(dump), "decision")


def _dumped(snapshot: Snapshot, ledger: Ledger, control: Control) -> Dump:
    recordings = _dumped_recordings(snapshot, ledger, control)
    links = list(_links(snapshot, {key for key, recording in recordings.items() if recording.decisions}))
    mentioned = [said.overruled_on for said in ledger.decisions.values() if isinstance(said, Statement)]
    for key in filter(None, [*(key for link in links for key in (link.first, link.second)), *mentioned]):
        recordings.setdefault(key, DumpedRecording(key, *ledger.recordings[key], decisions=[]))
    subjects = defaultdict(list)
    for subject, trail in ledger.trails.items():
        for action, mark in trail.items():
            subjects[action, mark].append(subject)
    is_plain = all(_is_of_version_1(said) for it in recordings.values() for said in it.decisions)
    return Dump(
        FORMAT,
        1 if is_plain else VERSION,
        singers=[
            DumpedSinger(uid, record.name, record.notes, record.spellings, record.authority)
            for uid, record in ledger.singers.items()
            if isinstance(record, SingerRecord)
        ],
        recordings=[recordings[key] for key in ledger.recordings if key in recordings],
        copies=links,
        former_singers={u: it.successor for u, it in ledger.singers.items() if isinstance(it, FormerSinger)},
        aliases=ledger.aliases,
        marks=[
            DumpedMark(action, mark.turns, mark.weight, mark.who, datetime.fromisoformat(mark.when), marked)
            for (action, mark), marked in subjects.items()
        ],
    )


def _dumped_recordings(snapshot: Snapshot, ledger: Ledger, control: Control) -> dict[str, DumpedRecording]:
    recordings: dict[str, DumpedRecording] = {}
    for uid, said in watched(ledger.decisions.items(), control, "Gathering decisions"):
        if (key := said.recording) not in recordings:
            recordings[key] = DumpedRecording(key, *ledger.recordings[key], decisions=[])
        if isinstance(said, Withdrawal):
            withdrawal = DumpedWithdrawal(uid, said.start, said.end, said.question, said.programme)
            recordings[key].withdrawn.append(withdrawal)
            continue
        singer = said.singer and ledger.lineage(said.singer)[-1]
        decision = DumpedDecision(
            kind=said.kind,
            start=said.start,
            end=said.end,
            value=said.value,
            singer=singer,
            who=said.who,
            when=datetime.fromisoformat(said.when),
            programme=said.programme,
            id=uid,
            sequence=said.sequence,
            first_singer=None if singer == said.singer else said.singer,
            overruled_on=said.overruled_on,
        )
        is_void = said.overruled_on and _are_copies(snapshot, key, said.overruled_on)
        (recordings[key].overruled if is_void else recordings[key].decisions).append(decision)
    return recordings


def _are_copies(snapshot: Snapshot, first: str, second: str) -> bool:
    one, other = (snapshot.recordings_by_hash[key].id for key in (first, second))
    return snapshot.performances.get(one) is not None and other in snapshot.performances[one].spans


def _is_of_version_1(said: DumpedDecision) -> bool:
    return not said.programme and (said.kind in _FIRST_KINDS or (said.kind is Kind.PART and not said.value))


def _links(snapshot: Snapshot, decided: set[str]) -> Iterator[DumpedLink]:
    """Link the oldest recording of each performance that has decisions to each of its copies."""
    for key, performance in snapshot.performances.items():
        if key == min(performance.spans):
            oldest, *others = copies = [snapshot.recordings[copy] for copy in performance.spans]
            if any(copy.overruled or copy.content_hash in decided for copy in copies):
                for other in others:
                    delay = round(performance.delay(oldest.id, other.id), 3)
                    yield DumpedLink(oldest.content_hash, other.content_hash, delay)


def _decision_count(dump: Dump) -> int:
    return sum(len(recording.decisions) for recording in dump.recordings)


def _decided(dump: Dump) -> set[str]:
    """Return the content hashes of the recordings on which a dump has decisions."""
    return {recording.content_hash for recording in dump.recordings if recording.decisions}


def _loss(path: Path, new: Dump) -> str | None:
    """Say how the dump at `path` is richer than the new one, or return None if it is not, or is no dump."""
    try:
        old = _decoded(path)
    except VocalorgError:
        return None
    if (before := _decision_count(old)) > (now := _decision_count(new)):
        return f"holds {counted(before, 'decision')}, and the library now has only {now:,}"
    if lost := _decided(old) - _decided(new):
        return f"holds decisions on {counted(len(lost), 'recording')} for which the library now has none"
    if any(singer.notes for singer in old.singers) and not any(singer.notes for singer in new.singers):
        return "holds notes on singers, and the library now has none"
    return None


def read_dump(request: ImportRequest) -> Source:
    return parse_dump(request.path)


def parse_dump(path: Path) -> Source:
    """Read a dump, or raise `VocalorgError` if it is damaged or too new. No library is needed for this."""
    try:
        ledger = _ledger(_decoded(path))
    except (ValueError, OverflowError) as error:
        raise _damaged(path, error) from error
    return Source(f"Merge {readable(path.name)}", (), path=path.absolute(), ledger=ledger)


def _decoded(path: Path) -> Dump:
    text = read_text(path)
    try:
        heading = msgspec.json.decode(text, type=Heading)
        if heading.format != FORMAT:
            raise VocalorgError(f"{path} is not a dump of decisions. `vocalorg export FILE.json` makes one.")
        if heading.version > VERSION:
            raise VocalorgError(f"{path} was written by a newer vocalorg. Upgrade to import it.")
        return msgspec.json.decode(text, type=Dump)
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> VocalorgError:
    return VocalorgError(f"{path} is damaged: {error}. Nothing was imported; try another copy.")


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")


def _ledger(dump: Dump) -> Ledger:
    ledger = Ledger(singers={uid: FormerSinger(successor) for uid, successor in dump.former_singers.items()})
    for singer in dump.singers:
        name, spellings = (
            singer.name and tidy_name(singer.name),
            other_spellings(singer.name, singer.spellings),
        )
        ledger.singers[singer.id] = SingerRecord(name or None, singer.notes, spellings, singer.authority)
    ledger.aliases = {alias: uid for alias, uid in dump.aliases.items() if alias not in ledger.singers}
    ledger.recordings = {it.content_hash: RecordingEntry(it.duration, it.path) for it in dump.recordings}
    for link in dump.copies:
        if link.first == link.second or not {link.first, link.second} <= ledger.recordings.keys():
            raise ValueError(
                f"the copies {link.first!r} and {link.second!r} are not two recordings in its list"
            )
        ledger.copies.append((link.first, link.second, link.delay))
    occurrences = Counter[Statement]()
    for recording in dump.recordings:
        for gone in recording.withdrawn:
            ledger.decisions[gone.id] = Withdrawal(
                gone.start,
                gone.end,
                recording=recording.content_hash,
                programme=gone.programme,
                question=gone.question,
            )
        sequence = 0
        for decision in [*recording.decisions, *recording.overruled]:
            said, uid = _statement(ledger, recording.content_hash, decision), decision.id
            # A program may have written the decision without an id, or have copied another with its id.
            if not uid or uid in ledger.decisions:
                uid, said = derived_uid(said, occurrences[said]), replace(said, sequence=sequence + 1)
                occurrences[said] += 1
            ledger.decisions[uid], sequence = said, max(sequence, said.sequence)
    trails: dict[str, dict[str, Mark]] = defaultdict(dict)
    for it in dump.marks:
        mark = Mark(it.turns, it.weight, it.who, _stamp(it.when))
        for subject in it.subjects:
            trails[subject][it.action] = mark
    ledger.trails.update(trails)
    return ledger


def _statement(ledger: Ledger, content_hash: str, said: DumpedDecision) -> Statement:
    if said.singer is not None and not isinstance(ledger.singers.get(said.singer), SingerRecord):
        raise ValueError(f"the singer {said.singer!r} is not in its list")
    if said.overruled_on is not None and said.overruled_on not in ledger.recordings:
        raise ValueError(f"the recording {said.overruled_on!r} is not in its list")
    was_merged = said.first_singer and ledger.lineage(said.first_singer)[-1] == said.singer
    return Statement(
        said.start,
        said.end,
        recording=content_hash,
        programme=said.programme,
        kind=said.kind,
        value=said.value,
        singer=said.first_singer if was_merged else said.singer,
        who=said.who,
        when=_stamp(said.when),
        overruled_on=said.overruled_on,
        sequence=said.sequence,
    )
