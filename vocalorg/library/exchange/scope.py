"""What an export is asked for, and what it answers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.library import Library
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import Decision, Part, PartId, Passage, Recording, Singer
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.results import Grouping, Suggestion
from vocalorg.wording import counted


@dataclass(frozen=True)
class Scope:
    """What to export. The default is all that people decided, in the whole library."""

    passages: Sequence[Passage] | None = None
    """Only these parts, selections or whole recordings, such as a cluster's members."""
    singer: Singer | None = None
    suggestions: bool = False
    grouping: Grouping | None = None
    """The clusters and suggestions on screen. Without it they are worked out if needed."""


@dataclass(frozen=True)
class Exported:
    target: Path
    count: int
    noun: str
    """What was counted: "row", "file" and so on."""
    already: int = 0
    """Files that were there already, byte for byte."""
    skipped: tuple[str, ...] = ()
    """For each recording that could not be exported, its file and the cause."""

    @property
    def summary(self) -> str:
        extras = [(self.already, "there already"), (len(self.skipped), "skipped")]
        rest = "".join(f"; {number:,} {what}" for number, what in extras if number)
        return f"Wrote {counted(self.count, self.noun)} to {readable(self.target)}{rest}."


@dataclass(frozen=True)
class Credit:
    """A passage with one singer, as decided or as suggested, or a part with none."""

    recording: Recording
    passage: Passage
    singer: Singer | None = None
    decision: Decision | None = None

    @property
    def suggested(self) -> bool:
        return self.singer is not None and self.decision is None

    @property
    def rejected(self) -> bool:
        return self.decision is not None and not self.decision.is_name

    @property
    def heading(self) -> str | None:
        """The name to file it under, if that singer is in it. Suggestions never mix with decisions."""
        if self.singer is None or self.rejected:
            return None
        return f"{self.singer.label} (suggested)" if self.suggested else self.singer.label


@dataclass
class ExportRequest:
    """One export: what a format's function is given."""

    library: Library
    target: Path
    scope: Scope = field(default_factory=Scope)
    control: Control = field(default_factory=Control)

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.library.snapshot()

    @cached_property
    def grouping(self) -> Grouping:
        return self.scope.grouping or self.library.clusters.find(control=self.control)

    @cached_property
    def credits(self) -> list[Credit]:
        """In the order of the passages chosen, or else of paths."""
        recordings, only = self.snapshot.recordings, self.scope.singer
        chosen = defaultdict(list)
        if self.scope.passages is None:
            for recording in sorted(recordings.values(), key=lambda recording: recording.path):
                chosen[recording.id].append(recording.whole)
        for passage in self.scope.passages or ():
            chosen[passage.recording].append(passage)
        suggestions = self.grouping.suggestions if self.scope.suggestions else {}
        return [
            credit
            for key, passages in chosen.items()
            if key in recordings and recordings[key].paths
            for credit in credits_of(self.snapshot, recordings[key], suggestions)
            if any(mostly_inside(credit.passage, passage) for passage in passages)
            and (only is None or (credit.singer and credit.singer.id == only.id))
        ]

    @cached_property
    def by_heading(self) -> dict[str, list[Credit]]:
        found = defaultdict(list)
        for credit in self.credits:
            if credit.heading:
                found[credit.heading].append(credit)
        return dict(found)


def credits_of(
    snapshot: Snapshot, recording: Recording, suggestions: Mapping[PartId, Suggestion]
) -> Iterator[Credit]:
    def decided(passage: Passage, decision: Decision) -> Credit:
        return Credit(recording, passage, snapshot.singers[decision.singer or 0], decision)

    for part in recording.parts:
        yield from (decided(part, decision) for decision in part.names)
        if (suggestion := suggestions.get(part.id)) and _open(part, suggestion.singer):
            yield Credit(recording, part, suggestion.singer)
        elif not part.names:
            yield Credit(recording, part)
        yield from (decided(part, decision) for decision in part.rejections)
    yield from (decided(decision, decision) for decision in recording.unplaced)
    for decision in recording.decisions:
        refusal = decision.singer and not decision.is_name
        if refusal and not any(mostly_inside(part, decision) for part in recording.parts):
            yield decided(decision, decision)


def _open(part: Part, singer: Singer) -> bool:
    return all(decision.singer != singer.id for decision in part.names + part.rejections)
