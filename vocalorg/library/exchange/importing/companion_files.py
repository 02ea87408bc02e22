"""Files that are named after the one recording that they describe, such as Audacity labels.

This module both chooses such names for an export and follows them on import, so that the two agree.
"""

import os
import re
from collections import defaultdict
from functools import cache, cached_property, partial
from pathlib import Path

from vocalorg.library.exchange.exporting.output_folder import safe_name, safe_stem, without_number
from vocalorg.library.exchange.importing.claims import Verdict
from vocalorg.library.exchange.importing.match_recordings import (
    FileRef,
    NoMatch,
    RecordingFinder,
    fits_several,
)
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import is_under, readable
from vocalorg.library.model.records import Recording
from vocalorg.library.model.snapshot import Snapshot

HASH_DIGITS = 12
"""How much of a content hash goes into a file's name, where the recording's own name is not enough."""
ALIGNED = 0.2
"""Copies whose times differ by no more than this many seconds, as by an encoder's padding, are aligned."""
_HASH = re.compile(rf" \[([0-9a-f]{{{HASH_DIGITS}}})\]$")


class CompanionNames:
    """Translates between a library's recordings and the names of the files that describe them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._finder_in = cache(partial(RecordingFinder, snapshot))

    def stem_for(self, recording: Recording) -> str:
        """Return the name for an exported file, with the content hash if the name alone would be unclear."""
        stem = safe_stem(recording)
        if stem == Path(recording.path).stem and self._possible_owners(stem).keys() == {recording.id}:
            return stem
        return f"{stem} [{recording.content_hash[:HASH_DIGITS]}]"

    def recording_of(self, path: Path) -> Recording | NoMatch:
        """Return the recording that a file is named after, unless something speaks against it."""
        if mark := _HASH.search(without_number(path.stem)):
            for recording in self._snapshot.recordings.values():
                if recording.content_hash.startswith(mark[1]):
                    return recording
        folder = self._snapshot.listed(os.path.abspath(path.parent))
        finder = self._finder_in(folder)
        found = finder.find(FileRef(path.stem))
        if isinstance(found, NoMatch) or finder.files_called(os.path.join(folder, path.stem)):
            return found
        owners = self._possible_owners(path.stem) | {found.id: found.path}
        if not all(self.interchangeable(found.id, owner) for owner in owners):
            return fits_several([*owners.values()])
        # Labels are often kept in a subfolder of the one that holds their audio.
        above = finder.files_called(os.path.join(os.path.dirname(folder), path.stem))
        if other := finder.differing_file(above, found):
            return fits_several([found.path, other])
        if folder in self._audio_folders and not any(is_under(file, folder) for file in found.paths):
            detail = f"It lies among other recordings than {readable(found.path)}, which has that name."
            return NoMatch(Verdict.AMBIGUOUS, detail)
        return found

    def interchangeable(self, first: int, second: int) -> bool:
        """Return whether two recordings are one, or are copies in which the same time has the same sound."""
        if first == second:
            return True
        performance = self._snapshot.performances.get(first)
        if performance is None or second not in performance.spans:
            return False
        lengths = [self._snapshot.recordings[key].duration for key in (first, second)]
        return max(abs(performance.delay(first, second)), abs(lengths[0] - lengths[1])) <= ALIGNED

    @cached_property
    def _audio_folders(self) -> set[str]:
        return set(map(os.path.dirname, self._snapshot.locations_by_path))

    def _possible_owners(self, stem: str) -> dict[int, str]:
        """Return the recordings for which an export could have used this name, with their paths."""
        return {
            recording: path
            for name in (stem, without_number(stem))
            for recording, path in self._by_stem.get(name_key(name), {}).items()
        }

    @cached_property
    def _by_stem(self) -> dict[str, dict[int, str]]:
        found: dict[str, dict[int, str]] = defaultdict(dict)
        for location in self._snapshot.entries.values():
            if location.recording:
                found[name_key(safe_name(Path(location.path).stem))][location.recording] = location.path
        return found
