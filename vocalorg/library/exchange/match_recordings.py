"""Which recording a row of a sheet means. Where that is not certain, nothing is chosen."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from vocalorg.audio.files import is_audio_name
from vocalorg.library.exchange.claims import Verdict
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Location, Recording
from vocalorg.library.model.snapshot import Snapshot

EXAMPLES = 3
_DRIVE = re.compile("[a-z]:")

LOCATING_HEADINGS = {
    "path": ("path", "file path", "full path", "file", "file name", "audio file", "files", "recording"),
    "content_hash": ("content hash",),
    "identifier": (
        *("identifier", "archive identifier", "archive id", "catalogue number", "catalog number"),
        *("shelfmark", "call number", "accession number"),
    ),
}
"""The columns by which a sheet can point to a recording, and their spellings."""


@dataclass(frozen=True)
class Miss:
    verdict: Verdict
    detail: str


class Finder:
    """For one sheet: `beside` is the folder that it lies in, and `paths` all that it mentions."""

    def __init__(self, snapshot: Snapshot, beside: str, paths: Iterable[str] = ()) -> None:
        self._snapshot, self._beside = snapshot, snapshot.listed(beside)
        self._paths = set(paths)
        self._found: dict[str, Recording | Miss] = {}

    def find(self, path: str = "", content_hash: str = "", identifier: str = "") -> Recording | Miss:
        if content_hash:
            return self._by_hash(content_hash.lower(), path)
        if not path and not identifier:
            return Miss(Verdict.INVALID, "It names no file.")
        if path and path not in self._found:
            self._found[path] = self._by_path(path)
        return self._found[path] if path else self._by_identifier(identifier)

    def _by_hash(self, content_hash: str, path: str) -> Recording | Miss:
        recording = self._snapshot.recordings_by_hash.get(content_hash)
        location = self._snapshot.locations_by_path.get(path)
        if recording is None:
            if location and location.recording:
                return Miss(
                    Verdict.UNMATCHED, "That file now holds other audio than the row was written for."
                )
            return Miss(Verdict.UNMATCHED, "No recording in the library has this content hash.")
        if location and location.recording not in (None, recording.id) and recording.paths:
            return Miss(
                Verdict.AMBIGUOUS, f"Its content hash is that of another file, {readable(recording.path)}."
            )
        return recording

    def _by_identifier(self, identifier: str) -> Recording | Miss:
        found = self._identifiers.get(name_key(identifier), [])
        if len(found) > 1:
            return _several([recording.path for recording in found[:EXAMPLES]], len(found))
        return found[0] if found else Miss(Verdict.UNMATCHED, "No recording has this identifier.")

    def _by_path(self, path: str) -> Recording | Miss:
        joined = os.path.normpath(os.path.join(self._beside, path))
        by_path, size = self._snapshot.locations_by_path, _size(joined)
        if location := by_path.get(joined) or (
            size is not None and by_path.get(self._snapshot.listed(joined))
        ):
            return self._one([location], path)
        steps = _folded(path)
        entries: Sequence[Location] = self._endings.get("/".join(steps), [])
        if not entries:
            if not (entries := self._moved(steps)):
                namesakes = self._endings.get(steps[-1])
                hint = f" Only the name fits {readable(namesakes[0].path)}." if namesakes else ""
                return Miss(Verdict.UNMATCHED, f"The library has no such file.{hint}")
            if (rivals := len(self._moved_from[entries[0].id])) > 1:
                return Miss(
                    Verdict.AMBIGUOUS, f"{rivals} paths in the sheet could be {readable(entries[0].path)}."
                )
        found = self._one(entries, path)
        if isinstance(found, Recording) and size is not None and size != _size(found.path):
            return _several([joined, found.path], 2)
        return found

    def _moved(self, steps: Sequence[str]) -> Sequence[Location]:
        """The same file as another computer sees it: its collection is in another folder, or is a drive."""
        if _DRIVE.fullmatch(steps[0]) and (entries := self._endings.get("/".join(steps[1:]))):
            return entries
        tails = ("/".join(steps[n:]) for n in range(1, len(steps)))
        return next((self._inside[tail] for tail in tails if tail in self._inside), [])

    def _one(self, entries: Sequence[Location], path: str) -> Recording | Miss:
        if len(entries) > 1:
            entries = self._told_apart_by_case(entries, path)
        if len(entries) > 1 and len({location.recording or -location.id for location in entries}) > 1:
            return _several([location.path for location in entries[:EXAMPLES]], len(entries))
        if entries[0].recording is None:
            why = entries[0].problem or "It has not been read yet. Let the analysis finish, and try again."
            return Miss(Verdict.UNMATCHED, why)
        return self._snapshot.recordings[entries[0].recording]

    @staticmethod
    def _told_apart_by_case(entries: Sequence[Location], path: str) -> Sequence[Location]:
        """Case decides only between files that differ in nothing else."""
        first = _folded(entries[0].path)
        if any(_folded(location.path) != first for location in entries):
            return entries
        steps = _steps(path)
        return [location for location in entries if _steps(location.path)[-len(steps) :] == steps] or entries

    @cached_property
    def _endings(self) -> dict[str, list[Location]]:
        """Entries by each ending of their paths, with the extension and without."""
        found = defaultdict(list)
        for location in self._snapshot.entries.values():
            *folders, name = _folded(location.path)
            stem = os.path.splitext(name)[0]
            for ending in {name, name if is_audio_name(stem) and "." in stem else stem}:
                found[ending].append(location)
                for folder in reversed(folders):
                    ending = f"{folder}/{ending}"
                    found[ending].append(location)
        return dict(found)

    @cached_property
    def _inside(self) -> dict[str, list[Location]]:
        """Entries by their paths from the name of their collection's folder on."""
        found = defaultdict(list)
        above = {key: len(os.path.dirname(folder.path)) for key, folder in self._snapshot.folders.items()}
        for location in self._snapshot.entries.values():
            found["/".join(_folded(location.path[above.get(location.folder, 0) :]))].append(location)
        return dict(found)

    @cached_property
    def _moved_from(self) -> dict[int, set[str]]:
        found = defaultdict(set)
        for steps in map(_folded, self._paths):
            if entries := self._moved(steps):
                found[entries[0].id].add("/".join(steps))
        return found

    @cached_property
    def _identifiers(self) -> dict[str, list[Recording]]:
        found = defaultdict(list)
        for recording in self._snapshot.recordings.values():
            if recording.paths and recording.identifier:
                found[name_key(recording.identifier)].append(recording)
        return dict(found)


def _size(path: str) -> int | None:
    if path.startswith(("\\\\", "//")):  # looking would call a computer of the sheet's choosing
        return None
    return os.path.getsize(path) if os.path.isfile(path) else None


def _steps(path: str) -> list[str]:
    return [s for s in re.split(r"[\\/]", unicodedata.normalize("NFC", readable(path))) if s not in ("", ".")]


def _folded(path: str) -> list[str]:
    return _steps(readable(path).casefold()) or [""]


def _several(examples: Sequence[str], count: int) -> Miss:
    more = " and others" if count > len(examples) else ""
    return Miss(Verdict.AMBIGUOUS, f"It fits {count:,} files: {', '.join(map(readable, examples))}{more}.")
