"""The whole library at one moment. It never changes, so the window reads it without waiting."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from vocalorg.errors import VocalorgError
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import listed_path
from vocalorg.library.model.performance import Performance
from vocalorg.library.model.records import AnyPath, Folder, Location, Part, PartId, Recording, Singer, Status
from vocalorg.library.model.singer_directory import SingerDirectory


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All of a library's records at one moment.

    Records that did not change are the same objects as in the snapshot before.
    """

    revision: int
    method: str
    folders: Mapping[int, Folder]
    entries: Mapping[int, Location]
    """Every file, by its id."""
    recordings: Mapping[int, Recording]
    """Every recording by its id, including the hidden ones, which have no `paths`."""
    directory: SingerDirectory
    copies: Mapping[int, tuple[int, ...]]
    """For each visible recording with visible copies, all their ids, with the representative's first."""
    undo_label: str | None
    redo_label: str | None
    performances: Mapping[int, Performance] = field(default_factory=dict)
    """The performance of each recording that has a copy, even if one of the two is hidden."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """For each file that scans passed over, in order of path, the reason."""

    @property
    def singers(self) -> Mapping[int, Singer]:
        """Every singer, by id."""
        return self.directory.by_id

    @cached_property
    def parts(self) -> list[Part]:
        """The parts of every performance that is not hidden, taken from the copy that represents it."""
        copies = dict(self.copies.items())
        return [
            part
            for key, recording in self.recordings.items()
            if recording.paths and (key not in copies or copies[key][0] == key)
            for part in recording.parts
        ]

    @cached_property
    def recordings_by_singer(self) -> Mapping[int, list[Recording]]:
        """For each singer who is named in any visible recordings, those recordings, copies included."""
        found = defaultdict(list)
        for recording in self.recordings.values():
            if recording.decisions and recording.paths:
                for singer in recording.singers:
                    found[singer].append(recording)
        return dict(found)

    @cached_property
    def performances_by_singer(self) -> Mapping[int, list[Recording]]:
        """The same as `recordings_by_singer`, with only one recording for each performance."""
        found = {}
        for singer, recordings in self.recordings_by_singer.items():
            once: dict[int, Recording] = {}
            for recording in recordings:
                key = self.performance(recording.id)
                if key == recording.id or key not in once:
                    once[key] = recording
            found[singer] = list(once.values())
        return found

    @cached_property
    def recordings_by_hash(self) -> Mapping[str, Recording]:
        return {recording.content_hash: recording for recording in self.recordings.values()}

    @cached_property
    def locations_by_path(self) -> Mapping[str, Location]:
        return {location.path: location for location in self.entries.values()}

    @cached_property
    def statuses(self) -> Counter[Status]:
        return Counter(location.status for location in self.entries.values())

    @cached_property
    def problem_count(self) -> int:
        """The number of files that are unreadable, are offline or have a warning."""
        return sum(location.needs_attention for location in self.entries.values())

    @cached_property
    def _roots(self) -> set[str]:
        return {folder.path for folder in self.folders.values() if folder.whole}

    def singers_called(self, name: str) -> list[Singer]:
        """Return the singers with this name or label or, if there are none, with it as another spelling.

        Case, spacing and Unicode form do not matter, and "Doyle, Mary" is a spelling of "Mary Doyle".
        """
        return self.directory.called(name)

    def singer_called(self, name: str) -> Singer | None:
        """Find a singer as `singers_called` does, but raise an error if there are several."""
        found = self.singers_called(name)
        if len(found) > 1:
            choices = " or ".join(f"“{singer.label}”" for singer in found)
            raise VocalorgError(f"Several singers are called “{name}”. Say which: {choices}.")
        return found[0] if found else None

    def known_singer(self, name: str) -> Singer:
        """Find a singer as `singer_called` does, but raise an error that suggests a name if there is none."""
        if singer := self.singer_called(name):
            return singer
        close = get_close_matches(name_key(name), self.directory.by_name, 1)
        hint = (
            f"Did you mean “{self.singers_called(close[0])[0].label}”?"
            if close
            else "Name a recording first."
        )
        raise VocalorgError(f"The library has no singer called “{name}”. {hint}")

    def known_recording(self, path: AnyPath) -> Recording:
        """Return the recording in a file of the library, or raise an error if the file is not one of them."""
        if recording := self.recording_at(path):
            return recording
        raise VocalorgError(f"{os.fspath(path)} is not one of the library's recordings. Add it first.")

    def listed(self, path: AnyPath) -> str:
        """The path as `entries` spell it, whether it is relative or leads through a link."""
        return listed_path(path, self._roots)

    def recording_at(self, path: AnyPath) -> Recording | None:
        location = self.locations_by_path.get(self.listed(path))
        return self.recordings[location.recording] if location and location.recording else None

    def is_mono(self, recording: Recording) -> bool:
        """Whether a recording's file is known to have a single channel."""
        files = (self.locations_by_path[path] for path in recording.paths)
        return any(file.details and file.details.channels == 1 for file in files)

    def part(self, key: PartId) -> Part | None:
        """Return the part with this id, or None if this snapshot has no such part."""
        recording = self.recordings.get(key.recording)
        return next((part for part in recording.parts if part.id == key), None) if recording else None

    def performance(self, recording: int) -> int:
        """The id of the recording that represents this one and its copies: the best that is online."""
        return self.copies[recording][0] if recording in self.copies else recording

    def representative(self, part: Part) -> Part | None:
        """Return the member of `parts` that is this part, or the same part of another copy, or None."""
        key = self.performance(part.recording)
        return self.same_part(part, key) if key in self.recordings and self.recordings[key].paths else None

    def same_part(self, part: Part, recording: int) -> Part | None:
        """Return the part of a copy that overlaps this part the most, or None if none overlaps it."""
        if recording == part.recording:
            return self.part(part.id)
        passage = self.performances[recording].same_passage(part, recording)
        if passage is None:
            return None
        return max(
            filter(passage.overlap, self.recordings[recording].parts), key=passage.overlap, default=None
        )

    def labels(self, of: Recording | Part) -> list[str]:
        """The labels of the singers whom people have named in a recording or a part."""
        return [singer.label for singer in self._singers_in(of)]

    def names(self, of: Recording | Part) -> list[str]:
        """The `labels` without those of singers who have no name yet."""
        return [singer.label for singer in self._singers_in(of) if singer.name]

    def _singers_in(self, of: Recording | Part) -> list[Singer]:
        singers = of.singers if isinstance(of, Recording) else [name.singer for name in of.names]
        return [self.singers[singer] for singer in singers if singer is not None]
