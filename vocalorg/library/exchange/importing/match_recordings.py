"""Finding the recording that a row of a sheet, or a file of labels, is about.

Where that is not certain, or something speaks against the only match, no recording is chosen.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from vocalorg.audio.files import is_audio_name
from vocalorg.filesystem import long_path
from vocalorg.library.exchange.importing.claims import Verdict
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Location, Recording
from vocalorg.library.model.snapshot import Snapshot

EXAMPLES = 3
"""How many of the files that fit an ambiguous row are named in its message."""
SAMPLES, SAMPLE_BYTES = 16, 4096
"""How much of two files is compared to see whether one is a plain copy of the other."""
_DRIVE = re.compile("[a-z]:")


@dataclass(frozen=True)
class NoMatch:
    """The reason why no recording was chosen."""

    verdict: Verdict
    detail: str


@dataclass(frozen=True)
class FileRef:
    """All that a row says about which recording it means."""

    path: str = ""
    folders: tuple[tuple[str, str], ...] = ()
    """The heading and the text of each cell that names a folder, such as ("Box", "3")."""
    identifier: str = ""
    content_hash: str = ""

    @property
    def full_path(self) -> str:
        """The path with the folders in front, unless it has them already."""
        folders = [text.rstrip("\\/") for _, text in self.folders]
        if not self.path or not folders or _folded(folders[-1])[-1] in _folded(self.path)[:-1]:
            return self.path
        return "/".join([*folders, self.path])

    @property
    def shown(self) -> str:
        return self.full_path or self.identifier or self.content_hash


class RecordingFinder:
    """Finds the recordings that one imported file mentions.

    `folder` is the folder in which that file lies, and `references` are those of all its rows.
    """

    def __init__(self, snapshot: Snapshot, folder: str, references: Iterable[FileRef] = ()) -> None:
        self._snapshot, self._folder = snapshot, snapshot.listed(folder)
        self._paths = {reference.full_path for reference in references}
        self._found: dict[FileRef, Recording | NoMatch] = {}
        self._listings: dict[str, dict[str, list[str]]] = {}

    def find(self, reference: FileRef) -> Recording | NoMatch:
        """Find a recording by its content hash if that is given, or else its path, or else its identifier."""
        if reference not in self._found:
            self._found[reference] = self._find(reference)
        return self._found[reference]

    def _find(self, reference: FileRef) -> Recording | NoMatch:
        if reference.content_hash:
            return self._by_hash(reference.content_hash.lower(), reference.path)
        if not reference.path and not reference.identifier:
            return NoMatch(Verdict.INVALID, "It names no file.")
        if not reference.path:
            unmatched = NoMatch(Verdict.UNMATCHED, "No recording has this identifier or file name.")
            return self._by_shelf_mark(reference.identifier, reference) or unmatched
        found = self._by_path(reference.full_path)
        if isinstance(found, NoMatch) and found.verdict is Verdict.UNMATCHED:
            found = self._by_shelf_mark(reference.path, reference) or found
        if isinstance(found, Recording) and found.identifier and reference.identifier:
            bearers = self._identifiers.get(shelf_key(reference.identifier), [])
            if bearers and not any(self._same_performance(found, other) for other in bearers):
                detail = f"Its identifier is that of another file, {readable(bearers[0].path)}."
                return NoMatch(Verdict.AMBIGUOUS, detail)
        return found

    def files_called(self, path: str) -> list[str]:
        """Return the audio files on disk that have this path, in any case and with any extension added."""
        if path.startswith(("\\\\", "//")) and not self._in_own_share(path):
            return []  # looking would call a computer of the sheet's choosing
        folder, name = os.path.split(path)
        if folder not in self._listings:
            self._listings[folder] = _audio_files_by_name(folder)
        return self._listings[folder].get(_folded(name)[-1], [])

    def differing_file(self, files: Iterable[str], recording: Recording) -> str | None:
        """Return the first of these files that is not known to hold the recording or a copy of it."""
        for file in files:
            if other := self._snapshot.recording_at(file):
                if not self._same_performance(recording, other):
                    return file
            elif not _look_identical(file, recording.path):
                return file
        return None

    def _on_disk(self, path: str) -> list[str]:
        """Return the audio files that a path means if it is taken from the imported file's own folder."""
        return self.files_called(os.path.normpath(os.path.join(self._folder, path.replace("\\", "/"))))

    def _in_own_share(self, path: str) -> bool:
        return os.path.splitdrive(path)[0] == os.path.splitdrive(self._folder)[0] != ""

    def _same_performance(self, first: Recording, second: Recording) -> bool:
        return self._snapshot.performance(first.id) == self._snapshot.performance(second.id)

    def _by_hash(self, content_hash: str, path: str) -> Recording | NoMatch:
        recording = self._snapshot.recordings_by_hash.get(content_hash)
        location = self._snapshot.locations_by_path.get(path)
        if recording is None:
            if location and location.recording:
                return NoMatch(
                    Verdict.UNMATCHED, "That file now holds other audio than the row was written for."
                )
            return NoMatch(Verdict.UNMATCHED, "No recording in the library has this content hash.")
        if location and location.recording not in (None, recording.id) and recording.paths:
            return NoMatch(
                Verdict.AMBIGUOUS, f"Its content hash is that of another file, {readable(recording.path)}."
            )
        return recording

    def _by_shelf_mark(self, mark: str, reference: FileRef) -> Recording | NoMatch | None:
        """Find a recording whose identifier or file name is this mark, whatever the separators in it."""
        by_folder = self._shelf_marks.get(shelf_key(mark), {})
        in_each_folder = [
            by_folder.get(shelf_key(folder)) or by_folder.get(shelf_key(f"{heading} {folder}"), [])
            for heading, folder in reference.folders
        ]
        locations, *others = sorted(in_each_folder, key=len) or [by_folder.get("", [])]
        for inside in others:
            locations = [location for location in locations if location in inside]
        if not locations and not reference.path and not reference.folders:
            locations = self._endings.get("/".join(_folded(mark)), [])
        if not locations:
            return None
        found = self._only(locations, mark)
        beside = self._on_disk(reference.full_path or mark)
        if isinstance(found, Recording) and (other := self.differing_file(beside, found)):
            return fits_several([found.path, other])
        return found

    def _by_path(self, path: str) -> Recording | NoMatch:
        by_path = self._snapshot.locations_by_path
        if location := by_path.get(os.path.normpath(os.path.join(self._folder, path))):
            return self._only([location], path)
        on_disk = self._on_disk(path)
        if added := [by_path[file] for file in map(self._snapshot.listed, on_disk) if file in by_path]:
            return self._only(added, path)
        steps = _folded(path)
        locations: Sequence[Location] = self._endings.get("/".join(steps), [])
        if not locations:
            if not (locations := self._as_seen_elsewhere(steps)):
                namesakes = self._endings.get(steps[-1])
                hint = f" Only the name fits {readable(namesakes[0].path)}." if namesakes else ""
                return NoMatch(Verdict.UNMATCHED, f"The library has no such file.{hint}")
            if (rivals := len(self._paths_for_location[locations[0].id])) > 1:
                detail = f"{rivals} paths in the sheet could be {readable(locations[0].path)}."
                return NoMatch(Verdict.AMBIGUOUS, detail)
        found = self._only(locations, path)
        if isinstance(found, Recording) and (other := self.differing_file(on_disk, found)):
            detail = f"It fits {readable(found.path)}, but also {readable(other)}, which has not been added."
            return NoMatch(Verdict.AMBIGUOUS, detail)
        return found

    def _as_seen_elsewhere(self, steps: Sequence[str]) -> Sequence[Location]:
        """Read a path as that of another computer, on which the collection is a drive or has moved."""
        if _DRIVE.fullmatch(steps[0]) and (locations := self._endings.get("/".join(steps[1:]))):
            return locations
        tails = ("/".join(steps[n:]) for n in range(1, len(steps)))
        return next((self._from_collection[tail] for tail in tails if tail in self._from_collection), [])

    def _only(self, locations: Sequence[Location], path: str) -> Recording | NoMatch:
        """Return the recording at these locations, or the longest if they are copies of one performance."""
        if len(locations) > 1:
            locations = _told_apart_by_case(locations, path)
        performances = (
            self._snapshot.performance(location.recording) if location.recording else -location.id
            for location in locations
        )
        first = next(performances)
        if any(performance != first for performance in performances):
            return fits_several([location.path for location in locations[:EXAMPLES]], len(locations))
        recordings = [self._snapshot.recordings[one.recording] for one in locations if one.recording]
        if not recordings:
            why = locations[0].problem or "It has not been read yet. Let the analysis finish, and try again."
            return NoMatch(Verdict.UNMATCHED, why)
        return max(recordings, key=lambda recording: round(recording.duration))

    @cached_property
    def _endings(self) -> dict[str, list[Location]]:
        """The library's files by each ending of their paths, with the extension and without."""
        found = defaultdict(list)
        for location in self._snapshot.entries.values():
            *folders, name = _folded(location.path)
            for ending in _spellings(name):
                found[ending].append(location)
                for folder in reversed(folders):
                    ending = f"{folder}/{ending}"
                    found[ending].append(location)
        return dict(found)

    @cached_property
    def _from_collection(self) -> dict[str, list[Location]]:
        """The library's files by their paths, starting at the name of the folder that was added."""
        found = defaultdict(list)
        above = {key: len(os.path.dirname(folder.path)) for key, folder in self._snapshot.folders.items()}
        for location in self._snapshot.entries.values():
            found["/".join(_folded(location.path[above.get(location.folder, 0) :]))].append(location)
        return dict(found)

    @cached_property
    def _paths_for_location(self) -> dict[int, set[str]]:
        """For each of the library's files, the sheet's paths that could be another computer's view of it."""
        found = defaultdict(set)
        for steps in map(_folded, self._paths):
            if locations := self._as_seen_elsewhere(steps):
                found[locations[0].id].add("/".join(steps))
        return found

    @cached_property
    def _identifiers(self) -> dict[str, list[Recording]]:
        found = defaultdict(list)
        for recording in self._snapshot.recordings.values():
            if recording.paths and recording.identifier:
                found[shelf_key(recording.identifier)].append(recording)
        return dict(found)

    @cached_property
    def _shelf_marks(self) -> dict[str, dict[str, list[Location]]]:
        """The library's files by the `shelf_key` of their name or identifier, and then by that of a folder.

        Every file is also under the folder "".
        """
        found: dict[str, dict[str, list[Location]]] = defaultdict(lambda: defaultdict(list))
        folder_keys = cache(lambda folder: {"", *map(shelf_key, _steps(folder))})
        for location in self._snapshot.entries.values():
            folder, name = os.path.split(location.path)
            marks = _spellings(readable(name))
            if location.recording:
                marks.add(self._snapshot.recordings[location.recording].identifier)
            for key in set(map(shelf_key, marks)) - {""}:
                for folder_key in folder_keys(folder):
                    found[key][folder_key].append(location)
        return dict(found)


def shelf_key(mark: str) -> str:
    """Return one key for "CSA/T011/A" and "csa_t011_a". Only between two numbers does a separator count."""
    return re.sub(r"(?<![0-9]) | (?![0-9])", "", " ".join(re.findall(r"[^\W_]+", name_key(mark))))


def fits_several(paths: Sequence[str], count: int | None = None) -> NoMatch:
    """Return the answer for a row that fits all of these files, or `count` files of which these are some."""
    count, examples = count or len(paths), ", ".join(map(readable, paths[:EXAMPLES]))
    more = " and others" if count > EXAMPLES else ""
    return NoMatch(Verdict.AMBIGUOUS, f"It fits {count:,} files: {examples}{more}.")


def _told_apart_by_case(locations: Sequence[Location], path: str) -> Sequence[Location]:
    """Let letter case choose between files, but only if their paths differ in nothing else."""
    first = _folded(locations[0].path)
    if any(_folded(location.path) != first for location in locations):
        return locations
    steps = _steps(path)
    return [location for location in locations if _steps(location.path)[-len(steps) :] == steps] or locations


def _spellings(name: str) -> set[str]:
    """Return a file's name with its extension and without. "a.wav.mp3" is never taken for "a.wav"."""
    stem = os.path.splitext(name)[0]
    return {name} if is_audio_name(stem) else {name, stem}


def _audio_files_by_name(folder: str) -> dict[str, list[str]]:
    try:
        names = sorted(os.listdir(long_path(folder)))
    except (OSError, ValueError):
        return {}
    found = defaultdict(list)
    for name in filter(is_audio_name, names):
        for spelling in _spellings(_folded(name)[-1]):
            found[spelling].append(os.path.join(folder, name))
    return dict(found)


def _look_identical(first: str, second: str) -> bool:
    """Compare samples from all through two files. Size alone says little: WAVs of one length share it."""
    first, second = long_path(first), long_path(second)
    try:
        if not os.path.isfile(first) or (size := os.path.getsize(first)) != os.path.getsize(second):
            return False
        with open(first, "rb") as one, open(second, "rb") as other:
            for place in range(0, size, max(size // SAMPLES, SAMPLE_BYTES)):
                one.seek(place)
                other.seek(place)
                if one.read(SAMPLE_BYTES) != other.read(SAMPLE_BYTES):
                    return False
    except OSError:
        return False
    return True


def _steps(path: str) -> list[str]:
    return [s for s in re.split(r"[\\/]", unicodedata.normalize("NFC", readable(path))) if s not in ("", ".")]


def _folded(path: str) -> list[str]:
    return _steps(readable(path).casefold()) or [""]
