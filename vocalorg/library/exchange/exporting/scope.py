"""The records of an export: which passages were asked for, what a writer is given, and its result."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vocalorg.errors import ReadError
from vocalorg.filesystem import long_path
from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.targets import Target
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import Decision, Part, PartId, Passage, Recording, Singer, Status
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.recognition.results import Grouping, Suggestion
from vocalorg.wording import counted


@dataclass(frozen=True)
class Scope:
    """What to export. The default is all that people decided, in the whole library."""

    passages: Sequence[Passage] | None = None
    """Export only these parts, selections or whole recordings, such as a cluster's members."""
    singer: Singer | None = None
    suggestions: bool = False
    grouping: Grouping | None = None
    """The clusters and suggestions that the user is looking at. If absent, they are worked out as needed."""
    voice_alone: bool = False
    """Whether excerpts have their accompaniment turned down. They are then mono, at 16 kHz."""


@dataclass(frozen=True)
class Exported:
    """What an export has written."""

    target: Path
    count: int
    noun: str
    """What was counted: "row", "file" and so on."""
    already: int = 0
    """How many files were there already, byte for byte."""
    skipped: tuple[str, ...] = ()
    """For each recording that could not be exported, its file and the cause."""
    remark: str = ""
    """A sentence to add to the summary."""

    @property
    def summary(self) -> str:
        extras = [(self.already, "there already"), (len(self.skipped), "skipped")]
        rest = "".join(f"; {number:,} {what}" for number, what in extras if number)
        return (
            f"Wrote {counted(self.count, self.noun)} to {readable(self.target)}{rest}. {self.remark}".strip()
        )


@dataclass(frozen=True)
class Credit:
    """One row of an export: a passage with one decided or suggested singer, or a part with no singer."""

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
        """The name of its folder or playlist, which marks a suggestion. It is None if it names nobody."""
        if self.singer is None or self.rejected:
            return None
        return f"{self.singer.label} (suggested)" if self.suggested else self.singer.label


@dataclass
class ExportRequest:
    """All that a format's writer is given: where to write, and the passages and singers to write about."""

    target: Target
    scope: Scope = field(default_factory=Scope)
    control: Control = field(default_factory=Control)

    @property
    def library(self) -> LibraryAccess:
        return self.target.library

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.library.snapshot()

    @cached_property
    def grouping(self) -> Grouping:
        return self.scope.grouping or self.library.clusters.find(control=self.control)

    @cached_property
    def chosen(self) -> dict[int, list[Passage]]:
        """The passages in scope by their recording's id, in the order of choosing, or else of path."""
        recordings, chosen = self.snapshot.recordings, defaultdict(list)
        if self.scope.passages is None:
            for recording in sorted(recordings.values(), key=lambda recording: recording.path):
                chosen[recording.id].append(recording.whole)
        for passage in self.scope.passages or ():
            chosen[passage.recording].append(passage)
        return {
            key: passages for key, passages in chosen.items() if key in recordings and recordings[key].paths
        }

    @cached_property
    def credits(self) -> list[Credit]:
        """The credits in scope, in the order of `chosen`."""
        only = self.scope.singer
        suggestions = self.grouping.suggestions if self.scope.suggestions else {}
        return [
            credit
            for key, passages in self.chosen.items()
            for credit in credits_of(self.snapshot, self.snapshot.recordings[key], suggestions)
            if any(mostly_inside(credit.passage, passage) for passage in passages)
            and (only is None or (credit.singer and credit.singer.id == only.id))
        ]

    @cached_property
    def by_heading(self) -> dict[str, list[Credit]]:
        """The credits that name somebody, by their `heading`. An offline file gives way to an online copy."""
        found = defaultdict(list)
        for credit in self.credits:
            if credit.heading and not self._has_stand_in(credit.recording):
                found[credit.heading].append(credit)
        return dict(found)

    def _has_stand_in(self, recording: Recording) -> bool:
        """Whether a recording is offline, and an online copy of it is being exported."""
        copies = self.snapshot.copies.get(recording.id, ())
        return recording.id not in self._online and any(copy in self._online for copy in copies)

    @cached_property
    def _online(self) -> set[int]:
        """The ids of the recordings in scope that have a file online."""
        locations = self.snapshot.entries.values()
        online = {location.recording for location in locations if location.status is not Status.OFFLINE}
        return {credit.recording.id for credit in self.credits if credit.recording.id in online}

    def require_unchanged(self, recording: Recording) -> None:
        """Raise `ReadError` unless a recording's file still holds it. Other audio must not get its names."""
        if not os.path.isfile(long_path(recording.path)):
            raise ReadError(f"{recording.path} is offline.")
        probe = self.library.search.probe(recording.path)
        found = probe.recording or probe.twin
        if found is None or found.id != recording.id:
            raise ReadError(f"{recording.path} now holds other audio. Scan its folder again.")


def credits_of(
    snapshot: Snapshot, recording: Recording, suggestions: Mapping[PartId, Suggestion]
) -> Iterator[Credit]:
    """Yield the names, suggestions and rejections of each part, and then those that apply to no part."""

    def decided(passage: Passage, decision: Decision) -> Credit:
        return Credit(recording, passage, snapshot.singers[decision.singer or 0], decision)

    for part in recording.parts:
        yield from (decided(part, decision) for decision in part.names)
        clustered = snapshot.representative(part) if recording.id in snapshot.copies else part
        if (
            clustered
            and (suggestion := suggestions.get(clustered.id))
            and _undecided(part, suggestion.singer)
        ):
            yield Credit(recording, part, suggestion.singer)
        elif not part.names:
            yield Credit(recording, part)
        yield from (decided(part, decision) for decision in part.rejections)
    yield from (decided(decision, decision) for decision in recording.unplaced)
    for decision in recording.decisions:
        rejection = decision.singer and not decision.is_name
        if rejection and not any(mostly_inside(part, decision) for part in recording.parts):
            yield decided(decision, decision)


def _undecided(part: Part, singer: Singer) -> bool:
    return all(decision.singer != singer.id for decision in part.names + part.rejections)
