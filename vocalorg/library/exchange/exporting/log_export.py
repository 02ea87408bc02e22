"""Gathering the logs that an export covers, in the same terms whatever the format."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.exchange.exporting.output_folder import OutputFolder
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.formats.marked_names import NameMarker
from vocalorg.library.exchange.importing.companion_files import CompanionNames
from vocalorg.library.model.log import NO_ITEM, Item, ItemKind, log_of
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Kind, Passage, Recording, Singer
from vocalorg.timeline import overlay
from vocalorg.wording import counted


@dataclass(frozen=True, slots=True, kw_only=True)
class LoggedItem(Passage):
    """An item as it goes out."""

    kind: ItemKind
    title: str
    note: str
    singers: Sequence[Singer]
    suggested: Sequence[Singer]
    draft: bool
    """Whether it is only the machine's draft."""


@dataclass(frozen=True)
class RecordingLog:
    """What goes out for one recording."""

    recording: Recording
    items: Sequence[LoggedItem]
    """They are in order of programme, and then of time."""
    removed: Sequence[Passage]
    """Where a person has said that there is no item, whatever the machine finds."""
    singers: Sequence[Singer]
    """Everybody who is named, even if only as singing somewhere in the recording."""


class Logs:
    """The logs in an export's scope. Drafts and suggested singers are in them only if they were asked for."""

    def __init__(self, request: ExportRequest) -> None:
        self._request, self._snapshot = request, request.snapshot
        self.names = NameMarker(self._snapshot)
        self._drafts_left_out = 0
        self._suggested: dict[Passage, list[Singer]] = defaultdict(list)
        for credit in request.credits if request.scope.suggestions else ():
            if credit.suggested and credit.singer:
                self._suggested[credit.passage].append(credit.singer)
        chosen = watched(request.chosen.items(), request.control, "Gathering the logs")
        logs = [self._log(self._snapshot.recordings[key], passages) for key, passages in chosen]
        self._logs = [log for log in logs if log.items or log.singers or not request.scope.singer]

    def _log(self, recording: Recording, passages: Sequence[Passage]) -> RecordingLog:
        request, singers, only = self._request, self._snapshot.singers, self._request.scope.singer

        def chosen(passage: Passage) -> bool:
            return any(mostly_inside(passage, one) for one in passages)

        # Drafts of speech have to be read from the cache, which is slow for a whole library.
        with_speech = request.scope.suggestions or len(request.chosen) == 1
        log = request.library.log.items(recording) if with_speech else log_of(recording)
        items = [self._logged(item) for item in log if chosen(item)]
        items = [item for item in items if only is None or only.id in _singer_ids(item)]
        if not request.scope.suggestions:
            self._drafts_left_out += sum(item.draft for item in items)
            items = [item for item in items if not item.draft]
        somewhere = [singers[name.singer] for name in recording.unplaced if name.singer and chosen(name)]
        named = [singer for item in items for singer in item.singers]
        named += [singer for singer in somewhere if only is None or only.id == singer.id]
        return RecordingLog(
            recording,
            items=sorted(items, key=lambda item: (item.programme, item.start)),
            removed=[] if only else list(filter(chosen, removed_from(recording))),
            singers=list(dict.fromkeys(named)),
        )

    def _logged(self, item: Item) -> LoggedItem:
        return LoggedItem(
            item.start,
            item.end,
            item.recording,
            programme=item.programme,
            kind=item.kind,
            title=item.title,
            note=item.note,
            singers=[self._snapshot.singers[singer] for singer in item.singers],
            suggested=self._suggested.get(item.part, []) if item.part else [],
            draft=not item.decided,
        )

    def all(self) -> Sequence[RecordingLog]:
        """Return the log of each recording in scope, even if it is empty. There is at least one."""
        if not self._logs:
            raise VocalorgError("There is no recording to export. Add some, or choose others.")
        return self._logs

    def with_items(self) -> list[RecordingLog]:
        """Return the logs that have items. There is at least one."""
        if found := [log for log in self.all() if log.items]:
            return found
        raise VocalorgError(
            "Nothing has been logged there yet. Name or title an item, or include suggestions to export "
            "the machine's draft."
        )

    def only_one(self, what: str) -> RecordingLog:
        """Return the one log that is meant, for a format whose file is called `what` in the error."""
        logs = self._logs if len(self._logs) == 1 else self.with_items()
        if len(logs) > 1:
            raise VocalorgError(f"{what} is about one recording. Choose one, or export to a folder.")
        return logs[0]

    def fill_folder(self, suffix: str, noun: str, write: Callable[[RecordingLog, Path], None]) -> Exported:
        """Have `write` make a file for each log that has items, named after its recording."""
        logs = self.with_items()
        folder, names = OutputFolder(self._request), CompanionNames(self._snapshot)
        for log in watched(logs, self._request.control, "Writing the logs"):
            folder.add(names.stem_for(log.recording), suffix, partial(write, log))
        return replace(folder.result(noun), remark=self._remark())

    def exported(self, count: int, noun: str) -> Exported:
        """Return the result of an export to one file."""
        return Exported(self._request.target.path, count, noun, remark=self._remark())

    def _remark(self) -> str:
        if not self._drafts_left_out:
            return ""
        if len(self._request.chosen) > 1:
            return "Items that only the machine has found were left out, like all suggestions."
        drafts = counted(self._drafts_left_out, "item")
        return f"Left out {drafts} that only the machine has found, like all suggestions."


def _singer_ids(item: LoggedItem) -> list[int]:
    return [singer.id for singer in (*item.singers, *item.suggested)]


def removed_from(recording: Recording) -> list[Passage]:
    """Return the passages from which people have removed the item."""
    pins = [decision for decision in recording.decisions if decision.kind is Kind.PART]
    return [
        pin
        for programme in sorted({pin.programme for pin in pins})
        for pin in overlay([], (pin for pin in pins if pin.programme == programme))
        if pin.value == NO_ITEM
    ]
