"""A merge in the making: the two ledgers, their result so far, and the conflicts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from vocalorg.library.model.ledger import (
    FormerSinger,
    Ledger,
    Mark,
    SingerRecord,
    Statement,
    Weight,
    Withdrawal,
    digest,
    joined,
    news,
    weight_of_news,
)
from vocalorg.library.storage.trails import Turn


class Side(StrEnum):
    """Whose word is to hold in a conflict: this library's, or the imported file's."""

    LIBRARY = "library"
    FILE = "file"

    @property
    def other(self) -> "Side":
        return Side.FILE if self is Side.LIBRARY else Side.LIBRARY


class Topic(StrEnum):
    """What a conflict is about. The values for a singer's fields are the fields' names."""

    DECISIONS = "decisions"
    NAME = "name"
    NOTES = "notes"
    AUTHORITY = "authority"
    PRESENCE = "presence"  # whether the singer is merged, and into whom
    FORGOTTEN = "forgotten"  # the file has a singer or a recording that was forgotten here


class Version(NamedTuple):
    """One thing that a side says in a conflict, with who said it and when, if that is known."""

    content: Statement | Withdrawal | SingerRecord | FormerSinger | str | None
    who: str = ""
    when: str = ""


@dataclass(frozen=True)
class Conflict:
    """Something that both sides changed, in different ways."""

    topic: Topic
    about: str
    """The uid of the singer, or the content hash of the recording."""
    ours: tuple[Version, ...]
    theirs: tuple[Version, ...]
    choice: Side | None = None

    @cached_property
    def key(self) -> str:
        """An id by which to give a choice. It changes when either side says anything else."""
        return digest(self.topic.value, self.about, self.ours, self.theirs)[:8]

    def answered(self, choices: Mapping[str, Side]) -> "Conflict":
        return replace(self, choice=choices.get(self.key))


class Merge:
    """Two ledgers and their `result`, which starts as a copy of ours."""

    def __init__(self, ours: Ledger, theirs: Ledger, choices: Mapping[str, Side], turn: Turn) -> None:
        self.ours, self.theirs = ours, theirs
        self.result = Ledger(
            decisions=dict(ours.decisions),
            singers=dict(ours.singers),
            aliases=dict(ours.aliases),
            trails=dict(ours.trails),
            recordings=theirs.recordings | ours.recordings,
            copies=[*ours.copies, *theirs.copies],
        )
        self.conflicts: list[Conflict] = []
        self.disputed: set[str] = set()
        """The subjects that belong to a conflict, whether or not it is settled."""
        self.agreed: set[str] = set()
        """The uids of decisions that both sides made alike, of which the result keeps one."""
        self._choices, self._turn = choices, turn

    def ledger(self, side: Side) -> Ledger:
        return self.ours if side is Side.LIBRARY else self.theirs

    def weight(self, subject: str, side: Side) -> Weight:
        """Return the weight of what one side has done to a subject that the other side does not know."""
        return weight_of_news(self.ledger(side).trail(subject), self.ledger(side.other).trail(subject))

    def weightier(self, subject: str) -> Side | None:
        """Return the side whose changes to a subject count for more, or None if they count the same."""
        ours, theirs = self.weight(subject, Side.LIBRARY), self.weight(subject, Side.FILE)
        return None if ours == theirs else Side.LIBRARY if ours > theirs else Side.FILE

    def author(self, side: Side, *subjects: str) -> tuple[str, str]:
        """Return who last changed these subjects on one side, and when. Both are empty if it is not known."""
        own, other = self.ledger(side), self.ledger(side.other)
        marks = [mark for subject in subjects for mark in news(own.trail(subject), other.trail(subject))]
        latest = max(marks, key=lambda mark: (mark.weight, mark.when, mark.who), default=None)
        return (latest.who, latest.when) if latest else ("", "")

    def learn(self, subject: str) -> None:
        """Add the file's trail of a subject to the result, so that the same changes are never news again."""
        if trail := joined(self.result.trail(subject), self.theirs.trail(subject)):
            self.result.trails[subject] = trail

    def unlearn(self, subject: str) -> None:
        self.result.trails[subject] = self.ours.trail(subject)

    def mark(self, subject: str, weight: Weight) -> None:
        """Record that the merge itself has changed a subject, so that the change travels in turn."""
        self.learn(subject)
        trail, turn = self.result.trail(subject), self._turn
        if turn.action not in trail or trail[turn.action].weight < weight:
            self.result.trails[subject] = {**trail, turn.action: Mark(1, weight, turn.who, turn.when)}

    def ask(self, conflict: Conflict, subjects: list[str]) -> Side | None:
        """Enter a conflict and return the choice that was given for it, which is marked on its subjects."""
        self.conflicts.append(conflict := conflict.answered(self._choices))
        self.disputed.update(subjects)
        for subject in subjects:
            if conflict.choice:
                self.mark(subject, Weight.CHOICE)
            else:
                self.unlearn(subject)
        return conflict.choice
