"""What a library holds, as immutable values that any thread may read."""

import os
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from vocalorg.audio.tags import Tags
from vocalorg.timeline import Span

AnyPath: TypeAlias = str | os.PathLike[str]


class PartId(NamedTuple):
    """The identity of a part, by which it is found again in a later snapshot."""

    recording: int
    start: float
    programme: int = 0
    """Which of the recording's programmes the part is on. Only a half-track tape has more than one."""

    @property
    def packed(self) -> int:
        """The same identity as one integer, for arrays. A day has fewer than 2²⁴ hundredths of a second."""
        return (self.recording << 26) + (self.programme << 24) + round(self.start * 100)


class Status(StrEnum):
    PENDING = "pending"
    ANALYSED = "analysed"
    NO_VOCALS = "no-vocals"
    TOO_SHORT = "too-short"
    UNREADABLE = "unreadable"
    OFFLINE = "offline"


class State(StrEnum):
    CONFIRMED = "confirmed"
    IMPORTED = "imported"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Kind(StrEnum):
    """What a decision is about, and so what its `value` holds."""

    SINGER = "singer"  # a State
    SEGMENT = "segment"  # a SegmentKind
    PART = "part"  # nothing: the span is one part
    NOT_A_COPY = "not-a-copy"  # the other recording's content hash
    IDENTIFIER = "identifier"  # the archive's own identifier


class Strength(StrEnum):
    STRONG = "strong"
    POSSIBLE = "possible"
    WEAK = "weak"


@dataclass(frozen=True, slots=True)
class Singer:
    id: int
    uid: str
    """Stays the same in exports and in other libraries that restore them."""
    name: str | None
    notes: str
    label: str
    """What to show: the name, "Voice 12" while there is none, or "Name (#12)" for a namesake."""


@dataclass(frozen=True, slots=True)
class Passage(Span):
    """A span of a recording."""

    recording: int


@dataclass(frozen=True, slots=True)
class Decision(Passage):
    id: int
    kind: Kind
    value: str
    singer: int | None
    who: str
    when: str
    """ISO 8601, in UTC."""

    @property
    def state(self) -> State:
        return State(self.value)

    @property
    def is_name(self) -> bool:
        return self.kind is Kind.SINGER and self.value != State.REJECTED


@dataclass(frozen=True, slots=True)
class Part(Passage):
    """A passage with one voice. For a file outside the library, `recording` is 0."""

    sung: float
    """Seconds of singing."""
    sample: float
    """Where a few seconds of clear singing start."""
    voice_number: int
    """Parts of one recording with the same number have the same voice."""
    voice: bytes = field(repr=False)
    """The method's model of the voice, as float32."""
    names: tuple[Decision, ...] = ()
    rejections: tuple[Decision, ...] = ()

    @property
    def id(self) -> PartId:
        return PartId(self.recording, self.start)


@dataclass(frozen=True, slots=True)
class Recording:
    id: int
    content_hash: str
    duration: float
    tags: Tags
    path: str
    """Where it is, or was last seen."""
    paths: tuple[str, ...]
    """Its files in the library; none once its folder is removed or its file overwritten."""
    status: Status
    """Of its analysis; whether a file can be reached is the entry's status."""
    sung: float
    parts: tuple[Part, ...]
    decisions: tuple[Decision, ...]
    unplaced: tuple[Decision, ...]
    """Names that apply to no part. If there are parts, they mean "sings somewhere here"."""
    replaces: int | None
    """The recording whose file this one overwrote."""

    @property
    def whole(self) -> Passage:
        return Passage(0.0, self.duration, self.id)

    @property
    def singers(self) -> tuple[int, ...]:
        """Everyone whom a person has named in it."""
        names = [*(name for part in self.parts for name in part.names), *self.unplaced]
        return tuple(dict.fromkeys(name.singer for name in names if name.singer is not None))

    @property
    def identifier(self) -> str:
        """The archive's own identifier: as a person gave it, or else as the file states it."""
        given = [decision.value for decision in self.decisions if decision.kind is Kind.IDENTIFIER]
        return given[-1] if given else self.tags.identifier


@dataclass(frozen=True, slots=True)
class Location:
    """A file that was found: one location of a recording, or not yet known to be one."""

    id: int
    folder: int
    path: str
    status: Status
    recording: int | None
    problem: str | None
    """Why the file could not be read."""
    warning: str | None = None
    """What is amiss with a file that was read all the same, such as that it is cut short."""

    @property
    def needs_attention(self) -> bool:
        """Whether the file belongs in the problem list: it is unreadable, offline or has a warning."""
        return self.warning is not None or self.status in (Status.UNREADABLE, Status.OFFLINE)


@dataclass(frozen=True, slots=True)
class Folder:
    id: int
    path: str
    whole: bool
    """False if only some of its files were added."""


@dataclass(frozen=True, slots=True)
class Action:
    """One step of the history."""

    id: int
    label: str
    who: str
    when: datetime
    undone_by: str | None
