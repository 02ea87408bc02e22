"""The records of an import: what a reader is given, what the file says, and what becomes of each row."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.importing.columns import ColumnChoices, SheetLayout
from vocalorg.library.model.ledger import Ledger
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import Kind, Passage, ProgrammeSpan, Recording, State, programme_of
from vocalorg.timeline import Span


@dataclass(frozen=True)
class ImportRequest:
    """All that a format's reader is given: a file, and what the user said about it."""

    library: LibraryAccess
    path: Path
    recording: Recording | None = None
    """The recording that the file is about, if the user has named one."""
    encoding: str | None = None
    columns: ColumnChoices = field(default_factory=dict)
    sheet: str | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    """What the user says that unclear names mean, for `NameReader`."""
    control: Control = field(default_factory=Control)

    def source(
        self, claims: Sequence["Claim"], left_out: Sequence["Row"] = (), layout: SheetLayout | None = None
    ) -> "Source":
        """Return a reader's result: the decisions that the file asks for, and the rows that gave none."""
        title = f"Import {readable(self.path.name)}"
        return Source(title, claims, left_out, path=self.path.absolute(), layout=layout)


@dataclass(frozen=True, slots=True)
class SingerRef:
    """A singer as a file gives them: by name, by id, or both."""

    name: str | None
    uid: str = ""
    authority: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim(ProgrammeSpan):
    """A decision that an imported file asks for, in the same terms whatever the file's format."""

    line: int = 0
    file: str
    """The recording's path, for showing to people. The content hash is what identifies it."""
    content_hash: str
    kind: Kind
    value: str
    singer: SingerRef | None = None
    who: str | None = None
    when: str | None = None
    pin: bool = False
    """Whether the span is to become a part of its own."""

    @staticmethod
    def about(
        recording: Recording,
        span: Span,
        kind: Kind,
        value: str = "",
        *,
        line: int = 0,
        singer: SingerRef | None = None,
        who: str | None = None,
        when: str | None = None,
        pin: bool = False,
    ) -> "Claim":
        """Make a claim about a span of one of the library's recordings."""
        return Claim(
            span.start,
            span.end,
            programme=programme_of(span),
            line=line,
            file=readable(recording.path),
            content_hash=recording.content_hash,
            kind=kind,
            value=value,
            singer=singer,
            who=who,
            when=when,
            pin=pin,
        )

    def passage_in(self, recording: int) -> Passage:
        """Return the claim's span and programme as a passage of the recording with this id."""
        return Passage(self.start, self.end, recording, programme=self.programme)

    @property
    def is_name(self) -> bool:
        return self.kind is Kind.SINGER and self.value != State.REJECTED


class Verdict(StrEnum):
    """What becomes of one row of an import. The verdicts that most need a person's attention come first."""

    CONFLICT = "conflict"  # the library says otherwise
    FORGOTTEN = "forgotten"  # a singer or a recording that was forgotten here, and is held back
    AMBIGUOUS = "ambiguous"  # fits several recordings or singers, or needs an answer
    UNMATCHED = "unmatched"  # fits no recording
    INVALID = "invalid"
    REPLACED = "replaced"  # a conflict that was settled in the file's favour
    KEPT = "kept"  # a conflict that was settled in the library's favour
    NEW = "new"
    UNCHANGED = "unchanged"
    SKIPPED = "skipped"  # says nothing, or is only a suggestion


PROBLEMS = (Verdict.CONFLICT, Verdict.FORGOTTEN, Verdict.AMBIGUOUS, Verdict.UNMATCHED, Verdict.INVALID)
_WORDS = {
    Verdict.NEW: "new",
    Verdict.REPLACED: "replaced",
    Verdict.KEPT: "kept as the library has it",
    Verdict.UNCHANGED: "already in the library",
    Verdict.CONFLICT: "in conflict with the library",
    Verdict.FORGOTTEN: "forgotten here and held back",
    Verdict.AMBIGUOUS: "ambiguous",
    Verdict.UNMATCHED: "matching no recording",
    Verdict.INVALID: "not understood",
    Verdict.SKIPPED: "with nothing to import",
}


@dataclass(frozen=True, slots=True)
class NameQuestion:
    """A name that was held back until the user says what it means."""

    written: str
    """The text as the file has it, which is the key for the answer."""
    choices: tuple[str, ...]
    """The likely answers. Several singers in one answer have semicolons between them."""


@dataclass(frozen=True, slots=True)
class Row:
    """One row of an import's preview: a thing that the file says, and what becomes of it."""

    line: int
    """The line in the file, or 0 if the format has no lines."""
    verdict: Verdict
    file: str
    says: str
    detail: str = ""
    recording: int | None = None
    question: NameQuestion | None = None
    key: str = ""
    """The id by which `apply` takes a choice for this row. Only a dump's conflicts have one."""
    passage: Passage | None = None
    """Where to listen in order to make that choice."""


def in_order(rows: Iterable[Row]) -> tuple[Row, ...]:
    """Return rows with the problems first, and otherwise in the file's order."""
    places = {verdict: place for place, verdict in enumerate(Verdict)}
    return tuple(sorted(rows, key=lambda row: (places[row.verdict], row.line)))


@dataclass(frozen=True)
class Source:
    """All that a reader found in an imported file."""

    title: str
    """The label of the action in the history, such as "Import names.csv"."""
    claims: Sequence[Claim]
    left_out: Sequence[Row] = ()
    """The rows that gave no claim, each with the reason."""
    path: Path | None = None
    """The file that was read. It is None for embedded tags."""
    layout: SheetLayout | None = None
    """How the columns were read, if the file is a sheet."""
    singers: Sequence[SingerRef] = ()
    """The singers for whom the file gives an authority link."""
    ledger: Ledger | None = None
    """All that a dump holds. It is merged, and takes the place of claims."""


@dataclass(frozen=True)
class Import:
    """What an import would do, or has done."""

    rows: tuple[Row, ...]
    """The rows with problems come first. Rows with the same verdict are in the file's order."""
    new_singers: tuple[str, ...]
    applied: bool
    has_news: bool
    """Whether the import changes the library even if no conflict is settled."""
    source: Source = field(repr=False)
    contested: frozenset[object] = field(repr=False)
    """What the rows conflict with, or for a dump the conflicts' keys. Only these can be replaced."""

    @cached_property
    def counts(self) -> Counter[Verdict]:
        return Counter(row.verdict for row in self.rows)

    @property
    def problems(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if row.verdict in PROBLEMS)

    @property
    def questions(self) -> tuple[NameQuestion, ...]:
        """The names that were held back, each once. Give the answers to `preview` to import them."""
        return tuple(dict.fromkeys(row.question for row in self.rows if row.question))

    @property
    def summary(self) -> str:
        told = [
            f"{self.counts[verdict]:,} {words}" for verdict, words in _WORDS.items() if self.counts[verdict]
        ]
        return f"{', '.join(told)}." if told else "There is nothing to import."
