"""Every decision as versioned JSON, tied to recordings by content so that it restores anywhere."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.claims import Claim, SingerRef, Source
from vocalorg.library.exchange.scope import Exported, ExportRequest
from vocalorg.library.exchange.targets import new_file
from vocalorg.library.exchange.text import read_text
from vocalorg.library.model.names import tidy_name
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Kind, State
from vocalorg.timeline import SegmentKind

FORMAT = "vocalorg-decisions"
VERSION = 1

Seconds = Annotated[float, msgspec.Meta(ge=0)]
_VALUES = {Kind.SINGER: {*State}, Kind.SEGMENT: {*SegmentKind}}


class _Singer(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(min_length=1)]
    name: str | None
    notes: str = ""


class _Decision(msgspec.Struct):
    kind: Kind
    start: Seconds
    end: Seconds
    value: str
    singer: str | None
    who: str
    when: Annotated[datetime, msgspec.Meta(tz=True)]

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError("The end is before the start")
        if self.kind in _VALUES and self.value not in _VALUES[self.kind]:
            raise ValueError(f"Invalid value {self.value!r}")
        if (self.singer is None) == (self.kind is Kind.SINGER):
            raise ValueError("Only and every decision of the kind 'singer' names a singer")


class _Recording(msgspec.Struct):
    content_hash: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16,128}\Z")]
    duration: Seconds
    path: str
    """Only for people to read."""
    decisions: list[_Decision]


class _Heading(msgspec.Struct):
    format: str = ""
    version: int = 0


class _Dump(_Heading, kw_only=True):
    singers: list[_Singer]
    recordings: list[_Recording]


def write_dump(request: ExportRequest) -> Exported:
    """Always whole, with the recordings that are hidden or offline."""
    singers = request.snapshot.singers
    recordings = [
        _Recording(
            recording.content_hash,
            recording.duration,
            readable(recording.path),
            [
                _Decision(
                    *(d.kind, d.start, d.end, d.value, singers[d.singer].uid if d.singer else None),
                    *(d.who, datetime.fromisoformat(d.when)),
                )
                for d in recording.decisions
            ],
        )
        for recording in watched(request.snapshot.recordings.values(), request.control, "Gathering decisions")
        if recording.decisions
    ]
    listed = [_Singer(singer.uid, singer.name, singer.notes) for singer in singers.values()]
    dump = _Dump(FORMAT, VERSION, singers=listed, recordings=recordings)
    with new_file(request.library, request.target) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(dump), indent=1) + b"\n")
    return Exported(request.target, sum(len(recording.decisions) for recording in recordings), "decision")


def read_dump(path: Path) -> Source:
    text = read_text(path)
    try:
        heading = msgspec.json.decode(text, type=_Heading)
        if heading.format != FORMAT:
            raise VocalorgError(f"{path} is not a dump of decisions. `vocalorg export FILE.json` makes one.")
        if heading.version > VERSION:
            raise VocalorgError(f"{path} was written by a newer vocalorg. Upgrade to restore it.")
        return _source(path, msgspec.json.decode(text, type=_Dump))
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError) as error:
        raise VocalorgError(f"{path} is damaged: {error}. Nothing was imported; try another copy.") from error


def _source(path: Path, dump: _Dump) -> Source:
    singers = {s.id: SingerRef(tidy_name(s.name) if s.name else None, s.id, s.notes) for s in dump.singers}
    claims = []
    for recording in dump.recordings:
        for said in recording.decisions:
            if said.singer is not None and said.singer not in singers:
                raise ValueError(f"the singer {said.singer!r} is not in its list")
            singer, when = (
                singers.get(said.singer or ""),
                said.when.astimezone(UTC).isoformat(timespec="seconds"),
            )
            about = said.start, said.end, 0, recording.path, recording.content_hash
            claims.append(Claim(*about, said.kind, said.value, singer, said.who, when))
    durations = {recording.content_hash: recording.duration for recording in dump.recordings}
    title = f"Restore {readable(path.name)}"
    return Source(title, claims, verbatim=True, singers=list(singers.values()), durations=durations)
