"""What is known for sure: who sings, from people's names or a sheet, and where there is singing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vocalorg.library import Control, Part, Recording, Snapshot, State, Status
from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.exchange.importing.claims import Verdict
from vocalorg.library.exchange.importing.columns import Role
from vocalorg.library.exchange.importing.match_recordings import NoMatch
from vocalorg.library.exchange.importing.sheet_rows import read_located_rows
from vocalorg.library.exchange.importing.written_names import NameReader, NameReading
from vocalorg.library.model.names import person_key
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
    """Who sings in some recordings and where, as people have said."""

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
    names = NameReader(snapshot)
    for path in paths:
        table, rows = read_located_rows(snapshot, path, [Role.SINGER, Role.START], control)
        for row in rows:
            recording, span, reading = row.recording, row.span, names.read(row.cells[Role.SINGER])
            if reading.question and (written := reading.question.written) in reading.question.choices:
                # A truth sheet stores no name, so "Earth, Wind & Fire" can safely stand for one voice.
                reading = NameReading((written,))
            problem = ""
            if isinstance(span, NoMatch):
                problem = span.detail
            elif recording is None or not recording.paths:
                problem = "That recording is not among the library's files. Add it first."
            elif not table.has(Role.SINGER):
                truth.sung.setdefault(recording.id, []).extend([span] if row.has_times else [])
            elif reading.verdict is not Verdict.SKIPPED:
                problem = reading.detail
            elif row.cells[Role.STATE].casefold() not in _NO_TRUTH:
                for name in reading.names:
                    singer = spellings.setdefault(person_key(name), name)
                    examples.append(Example(recording, span, singer, row.cells[Role.ALBUM]))
            if problem:
                truth.unused_rows.append(f"{readable(path.name)}, line {row.cells.line}: {problem}")
    _admit(truth, examples, snapshot)
    return truth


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
