"""The dump: every decision as versioned JSON. It knows recordings by content, so it restores anywhere."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec

from vocalorg.audio.transfer import FASTEST, RIGHT, SLOWEST, Channels
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.claims import Claim, ImportRequest, SingerRef, Source
from vocalorg.library.exchange.scope import Exported, ExportRequest
from vocalorg.library.exchange.targets import TargetExistsError
from vocalorg.library.exchange.text_files import read_text
from vocalorg.library.model.log import NO_ITEM, PINNED_KINDS
from vocalorg.library.model.names import other_spellings, tidy_name
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Decision, Kind, State
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.timeline import SegmentKind
from vocalorg.wording import counted

FORMAT = "vocalorg-decisions"
VERSION = 1
LONGEST_DELAY = 1e6
"""Seconds. A larger delay between copies is damage, since no recording is that long."""

Seconds = Annotated[float, msgspec.Meta(ge=0)]
_VALUES = {
    Kind.SINGER: {*State},
    Kind.SEGMENT: {*SegmentKind},
    Kind.PART: {*PINNED_KINDS, NO_ITEM},
    Kind.CHANNELS: {*Channels},
}


class _Singer(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(min_length=1)]
    name: str | None
    notes: str = ""
    spellings: tuple[str, ...] = ()
    authority: str = ""


class _Decision(msgspec.Struct, omit_defaults=True):
    kind: Kind
    start: Seconds
    end: Seconds
    value: str
    singer: str | None
    who: str
    when: Annotated[datetime, msgspec.Meta(tz=True)]
    programme: Annotated[int, msgspec.Meta(ge=0, le=RIGHT)] = 0

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError("The end is before the start")
        if self.kind in _VALUES and self.value not in _VALUES[self.kind]:
            raise ValueError(f"Invalid value {self.value!r}")
        if self.kind is Kind.SPEED and not SLOWEST <= float(self.value) <= FASTEST:
            raise ValueError(f"Invalid speed {self.value!r}")
        if (self.singer is None) == (self.kind is Kind.SINGER):
            raise ValueError("A decision must name a singer if its kind is 'singer', and not otherwise")


class _Link(msgspec.Struct):
    first: str
    second: str
    delay: Annotated[float, msgspec.Meta(ge=-LONGEST_DELAY, le=LONGEST_DELAY)]


class _Recording(msgspec.Struct):
    content_hash: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16,128}\Z")]
    duration: Seconds
    path: str
    """The path is there for people to read, and plays no part in an import."""
    decisions: list[_Decision]


class _Heading(msgspec.Struct):
    format: str = ""
    version: int = 0


class _Dump(_Heading, kw_only=True):
    singers: list[_Singer]
    recordings: list[_Recording]
    copies: list[_Link] = []


def write_dump(request: ExportRequest) -> Exported:
    """Write all of a library's decisions, including those on recordings that are hidden or offline."""
    singers, target = request.snapshot.singers, request.target

    def written(decision: Decision) -> _Decision:
        return _Decision(
            kind=decision.kind,
            start=decision.start,
            end=decision.end,
            value=decision.value,
            singer=singers[decision.singer].uid if decision.singer else None,
            who=decision.who,
            when=datetime.fromisoformat(decision.when),
            programme=decision.programme,
        )

    snapshot = request.snapshot
    links = list(_links(snapshot))
    linked = {content_hash for link in links for content_hash in (link.first, link.second)}
    recordings = [
        _Recording(
            recording.content_hash,
            recording.duration,
            readable(recording.path),
            [written(decision) for decision in recording.decisions if decision.made_on == recording.id],
        )
        for recording in watched(snapshot.recordings.values(), request.control, "Gathering decisions")
        if recording.decisions or recording.content_hash in linked
    ]
    listed = [
        _Singer(singer.uid, singer.name, singer.notes, singer.spellings, singer.authority)
        for singer in singers.values()
    ]
    dump = _Dump(FORMAT, VERSION, singers=listed, recordings=recordings, copies=links)
    with target.writing(kind=FORMAT) as draft:
        if not target.overwrite and (loss := _loss(target.path, dump)):
            raise TargetExistsError(target.path, loss)
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(dump), indent=1) + b"\n")
    return Exported(target.path, _decision_count(dump), "decision")


def _links(snapshot: Snapshot) -> Iterator[_Link]:
    """Link the oldest recording of each performance that has decisions to each of its copies."""
    for key, performance in snapshot.performances.items():
        if key == min(performance.spans):
            oldest, *others = copies = [snapshot.recordings[copy] for copy in performance.spans]
            if any(copy.decisions for copy in copies):
                for other in others:
                    delay = round(performance.delay(oldest.id, other.id), 3)
                    yield _Link(oldest.content_hash, other.content_hash, delay)


def _decision_count(dump: _Dump) -> int:
    return sum(len(recording.decisions) for recording in dump.recordings)


def _decided(dump: _Dump) -> set[str]:
    """Return the content hashes of the recordings on which a dump has decisions."""
    return {recording.content_hash for recording in dump.recordings if recording.decisions}


def _loss(path: Path, new: _Dump) -> str | None:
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
        return _source(path, _decoded(path))
    except (ValueError, OverflowError) as error:
        raise _damaged(path, error) from error


def _decoded(path: Path) -> _Dump:
    text = read_text(path)
    try:
        heading = msgspec.json.decode(text, type=_Heading)
        if heading.format != FORMAT:
            raise VocalorgError(f"{path} is not a dump of decisions. `vocalorg export FILE.json` makes one.")
        if heading.version > VERSION:
            raise VocalorgError(f"{path} was written by a newer vocalorg. Upgrade to restore it.")
        return msgspec.json.decode(text, type=_Dump)
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> VocalorgError:
    return VocalorgError(f"{path} is damaged: {error}. Nothing was imported; try another copy.")


def _source(path: Path, dump: _Dump) -> Source:
    singers = {
        s.id: SingerRef(
            tidy_name(s.name) if s.name else None,
            s.id,
            s.notes,
            other_spellings(s.name, s.spellings),
            s.authority,
        )
        for s in dump.singers
    }
    claims = []
    for recording in dump.recordings:
        for said in recording.decisions:
            if said.singer is not None and said.singer not in singers:
                raise ValueError(f"the singer {said.singer!r} is not in its list")
            claim = Claim(
                said.start,
                said.end,
                programme=said.programme,
                file=recording.path,
                content_hash=recording.content_hash,
                kind=said.kind,
                value=said.value,
                singer=singers.get(said.singer or ""),
                who=said.who,
                when=said.when.astimezone(UTC).isoformat(timespec="seconds"),
            )
            claims.append(claim)
    durations = {recording.content_hash: recording.duration for recording in dump.recordings}
    for link in dump.copies:
        if link.first == link.second or not {link.first, link.second} <= durations.keys():
            raise ValueError(
                f"the copies {link.first!r} and {link.second!r} are not two recordings in its list"
            )
    title = f"Restore {readable(path.name)}"
    return Source(
        title,
        claims,
        path=path.absolute(),
        verbatim=True,
        singers=list(singers.values()),
        durations=durations,
        copies=[(link.first, link.second, link.delay) for link in dump.copies],
    )
