"""Finding the recording that each FILE entry of a cue sheet means, and the cue sheet of a recording."""

import os
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from vocalorg.audio.files import is_audio_name
from vocalorg.library.exchange.formats.cue_syntax import CueFile, CueSheet
from vocalorg.library.exchange.importing.claims import Verdict
from vocalorg.library.exchange.importing.companion_files import CompanionNames
from vocalorg.library.exchange.importing.match_recordings import (
    FileRef,
    NoMatch,
    RecordingFinder,
    fits_several,
)
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Recording
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.timeline import clock

HASH_KEY = "CONTENT_HASH"
"""The remark under which our own cue sheets give a file's content hash."""
_RIPPER_NAMES = frozenset({"", "cdimage", "range", "image"})
"""What rippers call the audio until somebody renames it. Such a name is no evidence against a file."""
_SAY_WHICH = "If it is about that recording, import it for that recording."


class CueMatcher:
    """Matches the FILE entries of the cue sheet at `path`, but none against which there is evidence."""

    def __init__(self, snapshot: Snapshot, path: Path) -> None:
        self._snapshot, self._path = snapshot, path
        self._folder = snapshot.listed(os.path.abspath(path.parent))
        self._finder, self._companions = RecordingFinder(snapshot, self._folder), CompanionNames(snapshot)

    def recordings(self, sheet: CueSheet, *, only_beside: bool = False) -> list[Recording | NoMatch]:
        """Return the answer for each of the sheet's files. `only_beside` saves searching the library."""
        alone = len({entry.name for entry in sheet.files}) == 1
        found = [
            _long_enough(entry, self._recording(entry, alone=alone, only_beside=only_beside))
            for entry in sheet.files
        ]
        names: dict[int, set[str]] = defaultdict(set)
        for entry, match in zip(sheet.files, found):
            if isinstance(match, Recording):
                names[match.id].add(entry.name)
        return [
            NoMatch(Verdict.AMBIGUOUS, f"{len(names[match.id])} FILE lines could be {readable(match.path)}.")
            if isinstance(match, Recording) and len(names[match.id]) > 1
            else match
            for match in found
        ]

    def _recording(self, entry: CueFile, *, alone: bool, only_beside: bool) -> Recording | NoMatch:
        written = PureWindowsPath(entry.name)
        stem = written.stem if is_audio_name(written.name) else written.name
        beside = self._beside(written, stem)
        if content_hash := entry.fields.last(HASH_KEY):
            found = self._finder.find(FileRef(content_hash=content_hash))
            if isinstance(found, Recording) and beside and all(self._differs(one, found) for one in beside):
                detail = f"It names {readable(beside[0])}, but was written for {readable(found.path)}."
                return NoMatch(Verdict.AMBIGUOUS, detail)
            return found
        if beside:
            return self._one_of(beside)
        if namesakes := self._finder.files_called(self._in_folder(self._path.stem)) if alone else []:
            if stem.casefold() in _RIPPER_NAMES:
                return self._one_of(namesakes)
            detail = f"It names {entry.name}, but lies beside {readable(namesakes[0])}. {_SAY_WHICH}"
            return NoMatch(Verdict.AMBIGUOUS, detail)
        if only_beside or not stem:
            return NoMatch(Verdict.UNMATCHED, "It names no file that is beside it.")
        if len(written.parts) == 1:
            return self._companions.recording_of(Path(self._in_folder(f"{stem}.cue")))
        found = self._finder.find(FileRef(entry.name))
        if isinstance(found, NoMatch) and found.verdict is Verdict.UNMATCHED:
            return self._finder.find(FileRef(str(written.parent / stem)))
        return found

    def _beside(self, written: PureWindowsPath, stem: str) -> list[str]:
        """Return the files that a player would try: the one named, or else its name in another format."""
        for folder in (written.parent, PureWindowsPath()):
            for name in (written.name, stem):
                if name and (files := self._finder.files_called(self._in_folder((folder / name).as_posix()))):
                    return [file for file in files if os.path.basename(file) == name] or files
        return []

    def _in_folder(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._folder, name))

    def _differs(self, file: str, recording: Recording) -> bool:
        held = self._snapshot.recording_at(file)
        return held is not None and not self._companions.interchangeable(held.id, recording.id)

    def _one_of(self, files: list[str]) -> Recording | NoMatch:
        """Return the recording in these files, provided that a time means the same in all of them."""
        held = [recording for file in files if (recording := self._snapshot.recording_at(file))]
        if not held:
            detail = f"{readable(files[0])} is not one of the library's recordings. Add it first."
            return NoMatch(Verdict.UNMATCHED, detail)
        if len(held) < len(files) or any(self._differs(file, held[0]) for file in files):
            return fits_several(files)
        return held[0]


def _long_enough(entry: CueFile, found: Recording | NoMatch) -> Recording | NoMatch:
    """Refuse a recording that ends before the entry's last track starts, since it must be other audio."""
    last = max((track.start or 0.0 for track in entry.tracks if track.is_audio), default=0.0)
    if isinstance(found, Recording) and last >= found.duration:
        ends = f"{readable(found.path)} ends at {clock(found.duration)}"
        return NoMatch(Verdict.UNMATCHED, f"A track starts at {clock(last)}, but {ends}. {_SAY_WHICH}")
    return found
