"""What a library holds, as immutable values that any thread may read."""

import os
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from vocalorg.audio.details import Details
from vocalorg.audio.tags import Tags
from vocalorg.audio.transfer import AS_FOUND, Channels, Transfer
from vocalorg.timeline import Span

AnyPath: TypeAlias = str | os.PathLike[str]


class PartId(NamedTuple):
    """The identity of a part, by which it is found again in a later snapshot."""

    recording: int
    start: float
    programme: int = 0
    """Which of the recording's programmes the part is on, as in `Passage.programme`."""

    @property
    def packed(self) -> int:
        """The same identity as one integer, for arrays. A day has fewer than 2²⁴ hundredths of a second."""
        return (self.recording << 26) + (self.programme << 24) + round(self.start * 100)


class Status(StrEnum):
    """How far the analysis of a file or a recording has come, or why it has no parts."""

    PENDING = "pending"
    ANALYSED = "analysed"
    NO_VOCALS = "no-vocals"
    TOO_SHORT = "too-short"
    UNREADABLE = "unreadable"
    OFFLINE = "offline"


class State(StrEnum):
    """How a singer came to be named for a passage, or that the singer was ruled out."""

    CONFIRMED = "confirmed"  # a person named this very passage
    IMPORTED = "imported"  # a sheet or a tag gave the name
    ACCEPTED = "accepted"  # a person named its cluster, perhaps without hearing this passage
    REJECTED = "rejected"  # a person said that this singer is not in it


class Kind(StrEnum):
    """What a decision is about, and so what its `value` holds."""

    SINGER = "singer"  # a State
    SEGMENT = "segment"  # a SegmentKind
    PART = "part"  # the span is one item of the log: nothing for a song, which is one part, or its kind
    TITLE = "title"  # the title of the item that lies there
    NOTE = "note"  # a note on that item
    CHANNELS = "channels"  # a Channels: how the whole recording is heard
    SPEED = "speed"  # how many times faster the whole recording must be played
    SKIP = "skip"  # nothing: a person passed over the part there in Review
    NOT_A_COPY = "not-a-copy"  # the other recording's content hash
    IDENTIFIER = "identifier"  # the archive's own identifier


WHOLE_KINDS = (Kind.CHANNELS, Kind.SPEED, Kind.NOT_A_COPY, Kind.IDENTIFIER)
"""The kinds of decision that are about a whole recording, and never about a span or a programme of it."""


class Strength(StrEnum):
    """How sure the machine is of a match, in the words that users see."""

    STRONG = "strong"
    POSSIBLE = "possible"
    WEAK = "weak"


@dataclass(frozen=True, slots=True)
class Singer:
    """A person who sings in the library's recordings, whether or not their name is known yet."""

    id: int
    uid: str
    """An id that stays the same in exports, and in other libraries that restore them."""
    name: str | None
    notes: str
    label: str
    """What to show: the name, "Voice 12" while there is none, or "Name (#12)" for a namesake."""
    spellings: tuple[str, ...] = ()
    """Other ways in which the name is written. Typed and imported names find the singer by them too."""
    authority: str = ""
    """A link to the singer's record in an authority file, such as VIAF, ISNI, Wikidata or MusicBrainz."""


@dataclass(frozen=True, slots=True)
class ProgrammeSpan(Span):
    """A span that may be on one channel of a half-track tape."""

    programme: int = field(default=0, kw_only=True)
    """The left channel by itself is 1 and the right 2. Most spans have 0: the recording as a whole."""

    def overlap(self, other: Span) -> float:
        """Return the seconds in common. A span on the left has none in common with one on the right."""
        if self.programme and isinstance(other, ProgrammeSpan) and other.programme not in (0, self.programme):
            return 0.0
        return Span.overlap(self, other)


def programme_of(span: Span) -> int:
    """Return the programme that a span is on, or 0 if it is a plain span."""
    return span.programme if isinstance(span, ProgrammeSpan) else 0


@dataclass(frozen=True, slots=True)
class Passage(ProgrammeSpan):
    """A span of a recording, in seconds from its start."""

    recording: int
    """The recording's id."""

    def between(self, start: float, end: float) -> "Passage":
        """Return the passage between other times, on the same programme of the same recording."""
        return Passage(start, end, self.recording, programme=self.programme)


@dataclass(frozen=True, slots=True)
class Decision(Passage):
    """What a person said of a passage: who sings it, whether it is sung, or that it is one part.

    A decision about the sound holds for every copy of the performance. Each copy's record shows it under the
    same `id`, with that copy's own `recording`, `start` and `end`.
    """

    id: int
    kind: Kind
    value: str
    """What was said. Its meaning depends on `kind`."""
    singer: int | None
    """The id of the singer who was named or ruled out, if `kind` is `Kind.SINGER`."""
    who: str
    """The person who made the decision."""
    when: str
    """The time at which it was made, as ISO 8601 in UTC."""
    made_on: int
    """The recording on which it was made, and with which it stays if the copies are set apart."""
    overruled_on: int | None = None
    """Another copy, on which a person changed or cleared it. It is void while the two count as copies."""
    sequence: int = field(default=0, compare=False)
    """Its place among the decisions, which is after all that its maker could see, whatever the clocks say."""

    @property
    def state(self) -> State:
        """The state of a decision about a singer. Other kinds of decision have none."""
        return State(self.value)

    @property
    def is_name(self) -> bool:
        """Whether the decision says that a singer is in the passage."""
        return self.kind is Kind.SINGER and self.value != State.REJECTED


@dataclass(frozen=True, slots=True)
class Part(Passage):
    """A passage with one voice. For a file outside the library, `recording` is 0."""

    sung: float
    """Seconds of singing."""
    sample: float
    """The time at which a few seconds of clear singing start."""
    voice_number: int
    """Parts of one recording with the same number have the same voice."""
    voice: bytes = field(repr=False)
    """The method's model of the voice, as float32."""
    names: tuple[Decision, ...] = ()
    """The decisions that say who sings this part. A duet has two."""
    rejections: tuple[Decision, ...] = ()
    """The decisions that say who does not sing it."""

    @property
    def id(self) -> PartId:
        return PartId(self.recording, self.start, self.programme)


@dataclass(frozen=True, slots=True, kw_only=True)
class Recording:
    """Some audio, known by its content hash, with its files, its parts and what people said of it."""

    id: int
    content_hash: str
    """A hash of the sound alone, which moving, renaming and retagging a file do not change."""
    duration: float
    """Its length in seconds."""
    tags: Tags = field(default_factory=Tags)
    """The tags embedded in the file that was read last."""
    path: str = ""
    """The path of its first file, or the one at which it was last seen."""
    paths: tuple[str, ...] = ()
    """Its files in the library. It has none once its folder is removed or its file overwritten."""
    status: Status = Status.PENDING
    """The status of its analysis. Each `Location` says whether a file can be reached."""
    sung: float = 0.0
    """Seconds of singing."""
    parts: tuple[Part, ...] = ()
    """In order of time, and on a half-track tape those of the left before those of the right."""
    transfer: Transfer = AS_FOUND
    """What a person has said of its channels and its speed."""
    channels: Channels = Channels.MIX
    """How its channels are heard: as a person chose, or else as the analysis found."""
    programmes: tuple[int, ...] = (0,)
    """The programmes that its parts are on: (1, 2) for a half-track tape, and nearly always (0,)."""
    decisions: tuple[Decision, ...] = ()
    """The decisions in force, oldest first, including those that were made on its copies."""
    unplaced: tuple[Decision, ...] = ()
    """Names that apply to no part. If there are parts, they mean "sings somewhere here"."""
    replaces: int | None = None
    """The id of the recording whose file this one overwrote."""
    overruled: tuple[Decision, ...] = ()
    """Decisions that gave way to later work on another copy. They count again if the copies are set apart."""

    @property
    def whole(self) -> Passage:
        """The passage from the recording's start to its end."""
        return Passage(0.0, self.duration, self.id)

    @property
    def sung_share(self) -> float:
        """The share of its length that is sung, from 0 to 1. A half-track tape has its channels' mean."""
        return self.sung / len(self.programmes) / self.duration if self.duration else 0.0

    def channel_of(self, programme: int) -> int:
        """Return the channel of the file, counting from 1, that a programme is heard on, or 0 for all."""
        return programme or (0 if self.channels is Channels.APART else self.channels.numbers[0])

    def placed(self, passage: Passage) -> Passage:
        """Put a passage that names no programme on the only one that it can mean, if there is just one."""
        if passage.programme or self.programmes == (0,):
            return passage
        meant = {part.programme for part in self.parts if part.overlap(passage)} or set(self.programmes)
        return (
            Passage(passage.start, passage.end, self.id, programme=meant.pop())
            if len(meant) == 1
            else passage
        )

    @property
    def singers(self) -> tuple[int, ...]:
        """The ids of all the singers whom people have named in the recording."""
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
    details_json: str | None = field(default=None, repr=False)
    """The details as they are stored. They are parsed on request, since few files are ever looked at."""

    @property
    def details(self) -> Details | None:
        """What the file says of its format and origin, or None until it has been read."""
        return Details.from_json(self.details_json) if self.details_json else None

    @property
    def needs_attention(self) -> bool:
        """Whether the file belongs in the problem list: it is unreadable, offline or has a warning."""
        return self.warning is not None or self.status in (Status.UNREADABLE, Status.OFFLINE)


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder that was added to the library, or that holds files which were added by name."""

    id: int
    path: str
    whole: bool
    """False if only some of its files were added."""


@dataclass(frozen=True, slots=True)
class Action:
    """One step of the history: all that one command changed, which one undo takes back."""

    id: int
    label: str
    who: str
    when: datetime
    undone_by: str | None
