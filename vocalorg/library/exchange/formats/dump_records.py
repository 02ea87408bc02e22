"""The shape of a dump's JSON, and the checks that refuse a damaged one."""

from datetime import datetime
from typing import Annotated, TypeAlias

import msgspec

from vocalorg.audio.transfer import FASTEST, RIGHT, SLOWEST, Channels
from vocalorg.library.model.ledger import Weight
from vocalorg.library.model.log import NO_ITEM, PINNED_KINDS
from vocalorg.library.model.records import Kind, State
from vocalorg.timeline import SegmentKind

LONGEST_DELAY = 1e6
"""Seconds. A larger delay between copies is damage, since no recording is that long."""

Seconds: TypeAlias = Annotated[float, msgspec.Meta(ge=0)]
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Uid: TypeAlias = Annotated[str, msgspec.Meta(min_length=1)]
Moment: TypeAlias = Annotated[datetime, msgspec.Meta(tz=True)]
Programme: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=RIGHT)]
_VALUES = {
    Kind.SINGER: {*State},
    Kind.SEGMENT: {*SegmentKind},
    Kind.PART: {*PINNED_KINDS, NO_ITEM},
    Kind.CHANNELS: {*Channels},
}


class DumpedSinger(msgspec.Struct):
    """A singer who is in the library."""

    id: Uid
    name: str | None
    notes: str = ""
    spellings: tuple[str, ...] = ()
    authority: str = ""


class DumpedDecision(msgspec.Struct, omit_defaults=True):
    """A decision. A program that writes one needs none of the fields that have a default."""

    kind: Kind
    start: Seconds
    end: Seconds
    value: str
    singer: str | None
    who: str
    when: Moment
    programme: Programme = 0
    id: str = ""
    sequence: Count = 0
    first_singer: str | None = None
    overruled_on: str | None = None

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError("The end is before the start")
        if self.kind in _VALUES and self.value not in _VALUES[self.kind]:
            raise ValueError(f"Invalid value {self.value!r}")
        if self.kind is Kind.SPEED and not SLOWEST <= float(self.value) <= FASTEST:
            raise ValueError(f"Invalid speed {self.value!r}")
        if (self.singer is None) == (self.kind is Kind.SINGER):
            raise ValueError("A decision must name a singer if its kind is 'singer', and not otherwise")


class DumpedWithdrawal(msgspec.Struct, omit_defaults=True):
    """A decision that was taken back."""

    id: Uid
    start: Seconds
    end: Seconds
    question: str
    programme: Programme = 0


class DumpedRecording(msgspec.Struct, omit_defaults=True):
    """A recording, with the decisions that were made on it."""

    content_hash: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{16,128}\Z")]
    duration: Seconds
    path: str
    """The path is there for people to read, and plays no part in an import."""
    decisions: list[DumpedDecision]
    overruled: list[DumpedDecision] = []
    withdrawn: list[DumpedWithdrawal] = []


class DumpedLink(msgspec.Struct):
    """Two recordings that are copies. A moment of `first` comes `delay` seconds later in `second`."""

    first: str
    second: str
    delay: Annotated[float, msgspec.Meta(ge=-LONGEST_DELAY, le=LONGEST_DELAY)]


class DumpedMark(msgspec.Struct):
    """What one action has done to each of its `subjects`."""

    action: Uid
    turns: Count
    weight: Weight
    who: str
    when: Moment
    subjects: list[str]


class Heading(msgspec.Struct):
    """The fields that a dump of any version has."""

    format: str = ""
    version: int = 0


class Dump(Heading, kw_only=True):
    """A whole dump."""

    singers: list[DumpedSinger]
    recordings: list[DumpedRecording]
    copies: list[DumpedLink] = []
    former_singers: dict[Uid, Uid | None] = {}
    aliases: dict[Uid, Uid] = {}
    marks: list[DumpedMark] = []
