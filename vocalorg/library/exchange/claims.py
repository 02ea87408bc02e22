"""What a file says, in the same terms whatever its format, and what becomes of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from vocalorg.library.model.records import Kind, State
from vocalorg.timeline import Span


@dataclass(frozen=True, slots=True)
class SingerRef:
    """A singer as a file gives them: by name, by id, or both."""

    name: str | None
    uid: str = ""
    notes: str = ""


@dataclass(frozen=True, slots=True)
class Claim(Span):
    """A decision that a file asks for."""

    line: int
    file: str
    content_hash: str
    kind: Kind
    value: str
    singer: SingerRef | None = None
    who: str | None = None
    when: str | None = None
    pin: bool = False
    """Whether the span is to become a part of its own."""

    @property
    def is_name(self) -> bool:
        return self.kind is Kind.SINGER and self.value != State.REJECTED


class Verdict(StrEnum):
    """In the order in which a person should look at them."""

    CONFLICT = "conflict"  # the library says otherwise
    AMBIGUOUS = "ambiguous"  # fits several recordings or singers
    UNMATCHED = "unmatched"  # fits no recording
    INVALID = "invalid"
    REPLACED = "replaced"  # a conflict that was settled in the file's favour
    NEW = "new"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"  # says nothing, or is only a suggestion


PROBLEMS = (Verdict.CONFLICT, Verdict.AMBIGUOUS, Verdict.UNMATCHED, Verdict.INVALID)
_WORDS = {
    Verdict.NEW: "new",
    Verdict.REPLACED: "replaced",
    Verdict.UNCHANGED: "already in the library",
    Verdict.CONFLICT: "in conflict with the library",
    Verdict.AMBIGUOUS: "ambiguous",
    Verdict.UNMATCHED: "matching no recording",
    Verdict.INVALID: "not understood",
    Verdict.SKIPPED: "with nothing to import",
}


@dataclass(frozen=True, slots=True)
class Row:
    """One thing that a file says, and what becomes of it."""

    line: int
    """0 where the format has no lines."""
    verdict: Verdict
    file: str
    says: str
    detail: str = ""
    recording: int | None = None


@dataclass(frozen=True)
class Source:
    """A file that has been read."""

    title: str
    """For the history: "Import names.csv"."""
    claims: Sequence[Claim]
    left_out: Sequence[Row] = ()
    verbatim: bool = False
    """True of a dump, which no hand has edited: every decision is kept, even a repeated one, in order."""
    singers: Sequence[SingerRef] = ()
    """To be made even if no claim mentions them."""
    durations: Mapping[str, float] = field(default_factory=dict)
    """By content hash, of recordings that the library may not have met yet."""


@dataclass(frozen=True)
class Import:
    """What an import would do, or has done."""

    rows: tuple[Row, ...]
    """Problems first, and within a verdict in the file's order."""
    new_singers: tuple[str, ...]
    applied: bool
    source: Source = field(repr=False)
    contested: frozenset[object] = field(repr=False)
    """What the conflicts shown are with. Nothing else is ever replaced."""

    @cached_property
    def counts(self) -> Counter[Verdict]:
        return Counter(row.verdict for row in self.rows)

    @property
    def problems(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if row.verdict in PROBLEMS)

    @property
    def summary(self) -> str:
        told = [
            f"{self.counts[verdict]:,} {words}" for verdict, words in _WORDS.items() if self.counts[verdict]
        ]
        return f"{', '.join(told)}." if told else "There is nothing to import."
