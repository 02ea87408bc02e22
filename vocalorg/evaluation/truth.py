"""What is known for sure: who sings, from people's names or a sheet, and where there is singing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library import Control, Part, Recording, Snapshot, State, Status
from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.exchange.formats.sheet import (
    HEADINGS,
    LOCATING_HEADINGS,
    NOBODY,
    located,
    singer_in,
    span_of,
)
from vocalorg.library.exchange.match_recordings import NoMatch
from vocalorg.library.exchange.tables import TableRow, read_table
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import readable
from vocalorg.timeline import Span

UNHEARD = "named with a cluster, and so by the method itself"
DUET = "with more than one name on a voice"
COPY = "a copy, or a further song of the same singer in one recording"
PENDING = "not analysed yet"
_NO_TRUTH = ("suggested", State.REJECTED, State.ACCEPTED)


@dataclass(frozen=True, eq=False)
class Example:
    """One performance by one singer. It has no parts if the method heard no singing in it."""

    recording: Recording
    span: Span
    singer: str
    album: str

    @property
    def parts(self) -> list[Part]:
        return [part for part in self.recording.parts if mostly_inside(part, self.span)]


@dataclass
class Truth:
    sources: tuple[str, ...] = ()
    """The sheets' names; none for the library's own names."""
    examples: list[Example] = field(default_factory=list)
    sung: dict[int, list[Span]] = field(default_factory=dict)
    """All the singing in some recordings."""
    left_out: Counter[str] = field(default_factory=Counter)
    unused_rows: list[str] = field(default_factory=list)
    """Each with its sheet, its line and the reason."""


def own_names(snapshot: Snapshot) -> Truth:
    """What people said of single recordings. A name given to a whole cluster would only confirm itself."""
    truth, examples = Truth(), []
    for recording in sorted((r for r in snapshot.recordings.values() if r.paths), key=lambda r: r.path):
        said = dict.fromkeys(
            [*(name for part in recording.parts for name in part.names), *recording.unplaced]
        )
        placed = len(said) > len(recording.unplaced)
        for decision in said:
            singer = snapshot.singers[decision.singer or 0]
            if not singer.name or (placed and decision in recording.unplaced):
                continue
            if decision.state is State.ACCEPTED:
                truth.left_out[UNHEARD] += 1
            else:
                examples.append(Example(recording, decision, singer.label, recording.tags.album))
    _admit(truth, examples, snapshot)
    return truth


def from_sheets(snapshot: Snapshot, paths: Sequence[Path], control: Control) -> Truth:
    """A sheet with a singer column says who sings; one with only start and end, where anybody does."""
    truth, examples = Truth(tuple(readable(path.name) for path in paths)), []
    spellings: dict[str, str] = {}
    for path in paths:
        table = read_table(path, {**HEADINGS, "album": ("album",)}, [LOCATING_HEADINGS, ["singer", "start"]])
        for record, found in located(snapshot, path, table, control):
            try:
                if isinstance(found, NoMatch):
                    raise ValueError(found.detail)
                if not found.paths:
                    raise ValueError("That recording is not among the library's files. Add it first.")
                span = span_of(table, record, found)
                if "singer" not in table.columns:
                    timed = [span] if record["start"] or record["end"] else []
                    truth.sung.setdefault(found.id, []).extend(timed)
                elif name := _known_singer(record):
                    examples.append(
                        Example(found, span, spellings.setdefault(name_key(name), name), record["album"])
                    )
            except (ValueError, VocalorgError) as error:
                truth.unused_rows.append(f"{readable(path.name)}, line {record.line}: {error}")
    _admit(truth, examples, snapshot)
    return truth


def _known_singer(record: TableRow) -> str | None:
    name = singer_in(record)
    return (
        name
        if name and name_key(name) not in NOBODY and record["state"].casefold() not in _NO_TRUTH
        else None
    )


def _admit(truth: Truth, examples: Iterable[Example], snapshot: Snapshot) -> None:
    """Keep one copy of each performance, and in it each singer's longest passage."""
    by_recording = defaultdict(list)
    for example in examples:
        by_recording[example.recording.id].append(example)
    performances = set()
    for key, together in by_recording.items():
        if snapshot.recordings[key].status is Status.PENDING:
            truth.left_out[PENDING] += len(together)
            continue
        singers = set()
        first = snapshot.performance(key) not in performances
        performances.add(snapshot.performance(key))
        for example in sorted(together, key=lambda example: -example.span.length):
            if any(other.singer != example.singer and _share_a_voice(other, example) for other in together):
                truth.left_out[DUET] += 1
            elif not first or example.singer in singers:
                truth.left_out[COPY] += 1
            else:
                singers.add(example.singer)
                truth.examples.append(example)


def _share_a_voice(first: Example, second: Example) -> bool:
    if mostly_inside(first.span, second.span) or mostly_inside(second.span, first.span):
        return True
    return first.span.overlap(second.span) > 0 and not set(first.parts).isdisjoint(second.parts)
