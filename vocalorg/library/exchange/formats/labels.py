"""Audacity's label files: a start, an end and a text on each line, between tabs.

A text is a singer's name, or starts with one of our words in brackets. On a half-track tape, "[left]" or
"[right]" comes before that.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from vocalorg.audio.transfer import SIDE_NAMES, programme_called
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.output_folder import OutputFolder
from vocalorg.library.exchange.exporting.scope import Credit, Exported, ExportRequest
from vocalorg.library.exchange.importing.claims import Claim, ImportRequest, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.importing.companion_files import CompanionNames
from vocalorg.library.exchange.importing.match_recordings import NoMatch
from vocalorg.library.exchange.importing.text_files import read_text
from vocalorg.library.exchange.importing.times import (
    SLACK,
    clashing,
    is_time,
    part_at,
    same_span,
    seconds,
    span_in,
)
from vocalorg.library.exchange.importing.written_names import NameReader
from vocalorg.library.model.names import tidy_name
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Kind, Part, ProgrammeSpan, Recording, State
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.methods.protocol import LEAST_SINGING
from vocalorg.timeline import Segment, SegmentKind, Span, spans_of, total_length

MOST_LABELS = 50_000
SINGER, SOMEWHERE, NOT, SUGGESTED, PART = "singer", "somewhere", "not", "suggested", "part"
_KINDS = {kind.value for kind in SegmentKind}
_WORDED = re.compile(rf"\[({'|'.join([*_KINDS, SINGER, SOMEWHERE, NOT, SUGGESTED, PART])})\](.*)", re.I)
_SIDE = re.compile(rf"\[({'|'.join(SIDE_NAMES.values())})\] *", re.I)


@dataclass(frozen=True, slots=True)
class _Label(Span):
    line: int
    word: str
    name: str


def write_labels(request: ExportRequest) -> Exported:
    chosen = {p.recording for p in request.scope.passages or ()} or {c.recording.id for c in request.credits}
    if len(chosen) != 1 or not (recording := request.snapshot.recordings.get(chosen.pop())):
        raise VocalorgError("A label file is about one recording. Choose one, or export a folder of them.")
    with request.target.writing() as draft:
        count = _write(request.library, recording, request.credits, draft)
    return Exported(request.target.path, count, "label")


def write_label_files(request: ExportRequest) -> Exported:
    folder, names = OutputFolder(request), CompanionNames(request.snapshot)
    groups = [list(credits) for _, credits in groupby(request.credits, lambda credit: credit.recording.id)]
    for credits in watched(groups, request.control, "Writing labels"):
        recording = credits[0].recording
        folder.add(names.stem_for(recording), ".txt", partial(_write, request.library, recording, credits))
    return folder.result("label file")


def _write(library: LibraryAccess, recording: Recording, credits: Sequence[Credit], path: Path) -> int:
    labels: list[tuple[Span, str]] = [(c.passage, _side(c.passage.programme) + _text(c)) for c in credits]
    for waveform in library.search.waveform(recording).programmes:
        labels += [(segment, f"{_side(waveform.programme)}[{segment.kind}]") for segment in waveform.segments]
    labels.sort(key=lambda label: label[0].start)
    path.write_text("".join(f"{s.start:.6f}\t{s.end:.6f}\t{text}\n" for s, text in labels), encoding="utf-8")
    return len(labels)


def _side(programme: int) -> str:
    return f"[{SIDE_NAMES[programme]}] " if programme else ""


def _text(credit: Credit) -> str:
    if credit.singer is None:
        return f"[{PART}]"
    name = credit.singer.label
    word = SUGGESTED if credit.suggested else NOT if credit.rejected else SINGER
    if word == SINGER and not isinstance(credit.passage, Part):
        word = SOMEWHERE
    plain = (
        _parsed(name) == (word, name) and NameReader().read(name).names == (name,) and not _SIDE.match(name)
    )
    return name if plain else f"[{word}] {name}"


def _unquoted(field: str) -> str:
    """Take off the quotation marks that a spreadsheet puts around a field when it saves a label file."""
    return field[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', field) else field


def _parsed(text: str) -> tuple[str, str]:
    """Split a label's text into the word that says what kind of label it is, and the name."""
    text = _unquoted(text)
    if match := _WORDED.fullmatch(text):
        return match[1].lower(), match[2].strip()
    return (text.lower(), "") if text.lower() in _KINDS else (SINGER, text)


def read_labels(request: ImportRequest) -> Source:
    """Read labels about the recording that the user named, or else the one that the file is named after."""
    path, snapshot = request.path, request.library.snapshot()
    lines = read_text(path, request.encoding).splitlines()
    if len(lines) > MOST_LABELS:
        raise VocalorgError(f"{path} has more than {MOST_LABELS:,} labels. Split it into several.")
    if request.recording:
        found: Recording | NoMatch = snapshot.recordings.get(request.recording.id, request.recording)
    else:
        found = CompanionNames(snapshot).recording_of(path)
    if isinstance(found, NoMatch):
        raise VocalorgError(f"Say which recording {path} is about. Its name does not tell. {found.detail}")
    names, waveform = NameReader(snapshot, request.answers), request.library.search.waveform(found)
    claims, left_out = [], []
    for programme, numbered in _by_programme(lines).items():
        reader = _LabelReader(found, programme, waveform.on(programme).segments, numbered, names)
        claims += reader.claims()
        left_out += reader.left_out
    return request.source(claims, left_out)


def _by_programme(lines: Sequence[str]) -> dict[int, dict[int, str]]:
    """Sort lines by the channel that their text starts with, and take that off. They keep their numbers."""
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for number, line in enumerate(lines, 1):
        first, second, text, *_ = [*line.split(None, 2), "", "", ""]
        if side := _SIDE.match(text := _unquoted(text.strip())):
            found[programme_called(side[1])][number] = f"{first}\t{second}\t{text[side.end() :]}"
        else:
            found[0][number] = line
    return found


def holds_labels(request: ImportRequest) -> bool:
    """Tell labels from a sheet that Excel saved as "Unicode text", which is a .txt file with tabs too."""
    first_line = read_text(request.path, request.encoding).lstrip().partition("\n")[0]
    times = first_line.split(None, 2)[:2]
    return len(times) == 2 and all(is_time(_unquoted(time)) for time in times)


class _LabelReader:
    """Turns the lines about one programme into claims, and lists the labels that give none."""

    def __init__(
        self,
        recording: Recording,
        programme: int,
        segments: Sequence[Segment],
        lines: Mapping[int, str],
        names: NameReader,
    ) -> None:
        parts = tuple(part for part in recording.parts if programme in (0, part.programme))
        self._recording, self._programme = replace(recording, parts=parts), programme
        self._segments, self._name_reader = segments, names
        self.left_out: list[Row] = []
        self._labels = []
        for number, line in lines.items():
            # A line that starts with a backslash holds the frequencies of a spectral selection.
            if line.strip() and not line.startswith("\\"):
                try:
                    self._labels += self._read_line(number, line)
                except (ValueError, VocalorgError) as error:
                    self._leave(number, Verdict.INVALID, line.strip(), str(error))

    def _read_line(self, number: int, line: str) -> list[_Label]:
        """Return a label for each singer that a line names, or one label if it is not about a singer."""
        first, second, text, *_ = [*line.split(None, 2), "", ""]
        start, end = (seconds(_unquoted(time), decimal_comma=True) for time in (first, second))
        word, name = _parsed(text.strip())
        if not self._programme and len(self._recording.programmes) > 1 and word != SOMEWHERE:
            raise ValueError("The recording has two programmes. Start the label with [left] or [right].")
        if start == end and word not in _KINDS:
            span: Span | None = next((p for p in self._recording.parts if p.start <= start < p.end), None)
        else:
            span = span_in(self._recording, start, end)
        if span is None:
            raise ValueError("Nobody sings at this point.")
        names: Sequence[str] = [name]
        if name and _unquoted(text.strip()).lower().startswith(f"[{SINGER}]"):
            names = [tidy_name(name)]
        elif word in (SINGER, SOMEWHERE, NOT):
            reading = self._name_reader.read(name)
            if not (names := reading.names):
                file = readable(self._recording.path)
                self.left_out.append(reading.left_out(number, file, name, self._recording.id))
        return [_Label(span.start, span.end, number, word, name) for name in names]

    def _leave(self, line: int, verdict: Verdict, says: str, detail: str = "") -> None:
        self.left_out.append(
            Row(line, verdict, readable(self._recording.path), says, detail, self._recording.id)
        )

    def _claim(
        self, span: Span, line: int, kind: Kind, value: str = "", name: str = "", *, pin: bool = False
    ) -> Claim:
        singer = SingerRef(name) if name else None
        span = ProgrammeSpan(span.start, span.end, programme=self._programme)
        return Claim.about(self._recording, span, kind, value, line=line, singer=singer, pin=pin)

    def claims(self) -> list[Claim]:
        marks = list(self._corrections())
        return [*marks, *self._names(marks)]

    def _corrections(self) -> Iterator[Claim]:
        """Yield a correction wherever a label differs from the recording's present segments."""
        labels = [label for label in self._labels if label.word in _KINDS]
        starts = [segment.start for segment in self._segments]
        overlapping = clashing(labels)
        for label in labels:
            if label in overlapping:
                self._leave(label.line, Verdict.AMBIGUOUS, label.word, "It overlaps another segment's label.")
                continue
            near = self._segments[bisect_right(starts, label.start) - 1 : bisect_right(starts, label.end)]
            other = [s for s in near if s.kind != label.word and s.overlap(label) > SLACK]
            for segment in other:
                differing = Span(max(segment.start, label.start), min(segment.end, label.end))
                yield self._claim(differing, label.line, Kind.SEGMENT, label.word)
            if not other:
                self._leave(label.line, Verdict.UNCHANGED, label.word)

    def _names(self, marks: Sequence[Claim]) -> Iterator[Claim]:
        whole, parts = self._recording.whole, self._recording.parts
        part_labels = [label for label in self._labels if label.word in (PART, SINGER)]
        part_labels = [
            label
            for label in part_labels
            if not same_span(label, whole) or (label.word == PART and parts[1:])
        ]
        # Any correction may move the machine's other boundaries, so then all that the file shows are kept.
        moved = bool(marks) or not all(part_at(self._recording, label) for label in part_labels)
        pinned, overlapping = set(part_labels if moved else ()), clashing(part_labels, unless_equal=True)
        # What the same file marks as sung counts as sung.
        marked = [Segment(mark.start, mark.end, SegmentKind(mark.value)) for mark in marks]
        segments = SpanIndex([*self._segments, *marked])
        for label in self._labels:
            if label.word in _KINDS:
                continue
            if label in overlapping:
                self._leave(
                    label.line, Verdict.AMBIGUOUS, label.name, "It partly overlaps another part's label."
                )
            elif label in pinned and _seconds_sung(segments, label) < LEAST_SINGING:
                self._leave(
                    label.line, Verdict.INVALID, label.name, f"A part needs {LEAST_SINGING:g} s of singing."
                )
            elif label.word == PART and label in pinned:
                yield self._claim(label, label.line, Kind.PART)
            elif label.word == PART:
                self._leave(label.line, Verdict.UNCHANGED, "one part")
            elif label.word == SUGGESTED:
                self._leave(label.line, Verdict.SKIPPED, label.name, "It holds no decision.")
            else:
                state = State.REJECTED if label.word == NOT else State.IMPORTED
                yield self._claim(label, label.line, Kind.SINGER, state, label.name, pin=label in pinned)


def _seconds_sung(segments: SpanIndex[Segment], span: Span) -> float:
    return total_length(spans_of(segments.overlapping(span), SegmentKind.VOCAL, span))
