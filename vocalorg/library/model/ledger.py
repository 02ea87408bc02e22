"""The ledger: all that people have decided, with its causal history, in terms that every library shares.

Decisions and singers are known by their uids, and recordings by their content hashes. Each thing that can
change by itself is a *subject*: a decision, a singer's presence, or one field of a singer's record. A
subject's *trail* lists the actions that changed it. Comparing two trails tells which side has news for the
other, so no clock is needed.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from vocalorg.library.model.records import Kind, State
from vocalorg.timeline import Span

SINGER_FIELDS = ("name", "notes", "spellings", "authority")
NAME, REJECTION = "name", "rejection"
"""The two questions that decisions about singers answer. The question of any other decision is its kind."""


class Weight(IntEnum):
    """How much a change counts. Where both sides changed a subject, the weightier change holds."""

    NONE = 0
    INCIDENTAL = 1  # it only followed from another change, as when a singer with no parts left is removed
    CHOICE = 2  # a person settled a conflict
    CHANGE = 3  # a person changed this very thing


class Mark(NamedTuple):
    """What one action has done to one subject."""

    turns: int
    """How often the action was done, undone or redone. It is in effect while this is odd."""
    weight: Weight
    who: str
    when: str
    """Who took the latest turn, and when. They are shown to people, and decide nothing."""


Trail: TypeAlias = Mapping[str, Mark]
"""A subject's marks, by the uid of their action."""
NO_TRAIL: Trail = {}


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement(Span):
    """A decision as every library knows it."""

    recording: str
    programme: int = 0
    kind: Kind
    value: str
    singer: str | None = None
    """The uid of the singer who was named. They may since have been merged into another."""
    who: str
    when: str
    overruled_on: str | None = None
    sequence: int = field(default=0, compare=False)
    """Its place among the decisions. It is larger than that of any which its maker could see."""

    @property
    def question(self) -> str:
        return question_of(self.kind, self.value)


@dataclass(frozen=True, slots=True, kw_only=True)
class Withdrawal(Span):
    """What is left of a decision that was taken back: where it was, and what question it answered."""

    recording: str
    programme: int = 0
    question: str


@dataclass(frozen=True, slots=True)
class SingerRecord:
    """The record of a singer who is in the library."""

    name: str | None
    notes: str = ""
    spellings: tuple[str, ...] = ()
    authority: str = ""

    @property
    def is_bare(self) -> bool:
        """Whether the record holds nothing but a name, so that it goes with the singer's last decision."""
        return not (self.notes or self.spellings or self.authority)


@dataclass(frozen=True, slots=True)
class FormerSinger:
    """What is left of a singer who was removed, or who was merged into `successor`."""

    successor: str | None = None


class RecordingEntry(NamedTuple):
    """What a ledger knows of a recording. The path is for people to read."""

    duration: float
    path: str = ""


@dataclass
class Ledger:
    """The decisions and singers of a library or a dump, the withdrawn and the former ones included."""

    decisions: dict[str, Statement | Withdrawal] = field(default_factory=dict)
    singers: dict[str, SingerRecord | FormerSinger] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    """For each uid that another library gave a singer of its own accord, the uid that they now share."""
    trails: dict[str, Trail] = field(default_factory=dict)
    """By subject. A decision's subject is its uid, and `singer_subject` gives a singer's."""
    recordings: dict[str, RecordingEntry] = field(default_factory=dict)
    copies: list[tuple[str, str, float]] = field(default_factory=list)
    """Pairs of content hashes that are copies, with the seconds by which the second is late."""
    forgotten: set[str] = field(default_factory=set)
    """The uids and content hashes that this library has forgotten. No dump holds them."""

    def trail(self, subject: str) -> Trail:
        return self.trails.get(subject, NO_TRAIL)

    def lineage(self, uid: str) -> list[str]:
        """Return a singer's uid, followed by that of each singer into whom they were merged in turn."""
        line = [self.aliases.get(uid, uid)]
        while isinstance(former := self.singers.get(line[-1]), FormerSinger) and former.successor:
            if (successor := self.aliases.get(former.successor, former.successor)) in line:
                break
            line.append(successor)
        return line

    def record_of(self, uid: str) -> SingerRecord | None:
        """Return the record that now stands for a singer, or None if there is none."""
        record = self.singers.get(self.lineage(uid)[-1])
        return record if isinstance(record, SingerRecord) else None


def singer_subject(uid: str, field_name: str = "") -> str:
    """Return the subject that is one field of a singer's record or, with no field, the singer's presence."""
    return f"singer/{uid}/{field_name}"


def singer_subjects(uid: str) -> list[str]:
    return [singer_subject(uid, field_name) for field_name in ("", *SINGER_FIELDS)]


def question_of(kind: str, value: str) -> str:
    """Return what a decision answers. A decision can take the place of another with the same question."""
    if kind == Kind.SINGER:
        return REJECTION if value == State.REJECTED else NAME
    return str(kind)


def news(trail: Trail, other: Trail) -> list[Mark]:
    """Return the marks of a trail that the other lacks, without actions that were done and undone since."""
    return [
        mark
        for action, mark in trail.items()
        if (unseen := mark.turns - (other[action].turns if action in other else 0)) > 0 and unseen % 2
    ]


def weight_of_news(trail: Trail, other: Trail) -> Weight:
    return max((mark.weight for mark in news(trail, other)), default=Weight.NONE)


def joined(first: Trail, second: Trail) -> Trail:
    """Return the trail that holds all that two trails know."""
    later = {a: mark for a, mark in second.items() if a not in first or mark.turns > first[a].turns}
    return {**first, **later} if later else first


def family_of(uid: str) -> str:
    """Return the uid of the decision of which this one is a remainder, or else its own.

    When a decision is taken off some of its span, what is left is stored as new decisions. Their uids are
    the first one's, a dot, and a part of their own.
    """
    return uid.partition(".")[0]


def derived_uid(said: Statement, occurrence: int = 0) -> str:
    """Return the uid of a decision that was made without one, which is the same in every library."""
    what = said.recording, said.programme, float(said.start), float(said.end), str(said.kind), str(said.value)
    return digest(*what, said.singer, said.who, said.when, occurrence)


def digest(*values: object) -> str:
    """Return a short id that depends only on these plain values."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
