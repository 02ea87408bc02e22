"""Finding the log that a recording's files already state, to offer it for import."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from vocalorg.audio.files import extension, is_housekeeping
from vocalorg.errors import VocalorgError
from vocalorg.filesystem import long_path
from vocalorg.library.exchange.formats.cue_syntax import parse_cue
from vocalorg.library.exchange.importing.cue_matching import CueMatcher
from vocalorg.library.exchange.importing.text_files import read_text
from vocalorg.library.model.log import TEXT_KINDS
from vocalorg.library.model.records import Kind, Recording, Status
from vocalorg.library.model.snapshot import Snapshot

MOST_OPENED = 20
"""How many of a folder's cue sheets are opened. Those that are named after the recording come first."""
LARGEST_OPENED = 1 << 20
"""The size in bytes above which a cue sheet is read only on request."""


def stated_log(snapshot: Snapshot, recording: Recording) -> Path | None:
    """Return the file to import for a recording that has no log yet, or None if there is none.

    That is a cue sheet beside its audio, or else the audio itself if it holds markers or a cue sheet.
    """
    if has_log(recording):
        return None
    marked = (path for path in _online(snapshot, recording) if _has_markers(snapshot, path))
    return cue_sheet_beside(snapshot, recording) or next(map(Path, marked), None)


def files_with_logs(snapshot: Snapshot, other_files: Iterable[str]) -> list[str]:
    """Return the cue sheets among a scan's other files, and the audio files that have markers and no log."""
    unlogged = (recording for recording in snapshot.recordings.values() if not has_log(recording))
    marked = [path for one in unlogged for path in _online(snapshot, one) if _has_markers(snapshot, path)]
    return [path for path in other_files if extension(path) == "cue"] + marked


def has_log(recording: Recording) -> bool:
    """Return whether people have placed or titled any item of a recording."""
    return any(decision.kind in (Kind.PART, *TEXT_KINDS) for decision in recording.decisions)


def cue_sheet_beside(snapshot: Snapshot, recording: Recording) -> Path | None:
    """Return a cue sheet that lies in a folder with one of a recording's files, and is about it."""
    for audio in map(Path, _online(snapshot, recording)):
        for path in _cue_sheets_near(audio):
            if _is_about(snapshot, path, recording, audio):
                return path
    return None


def _online(snapshot: Snapshot, recording: Recording) -> Iterator[str]:
    locations = (snapshot.locations_by_path.get(path) for path in recording.paths)
    return (location.path for location in locations if location and location.status is not Status.OFFLINE)


def _has_markers(snapshot: Snapshot, path: str) -> bool:
    details = snapshot.locations_by_path[path].details
    return details is not None and details.has_markers


def _cue_sheets_near(audio: Path) -> list[Path]:
    try:
        names = [name for name in os.listdir(long_path(audio.parent)) if extension(name) == "cue"]
    except OSError:
        return []
    names.sort(key=lambda name: (not _is_named_after(name, audio), len(name), name))
    return [audio.parent / name for name in names if not is_housekeeping(name)][:MOST_OPENED]


def _is_named_after(name: str, audio: Path) -> bool:
    return name.casefold().startswith(f"{audio.stem.casefold()}.")


def _is_about(snapshot: Snapshot, path: Path, recording: Recording, audio: Path) -> bool:
    with suppress(OSError):
        if not os.path.isfile(long_path(path)) or os.path.getsize(long_path(path)) > LARGEST_OPENED:
            return False
    try:
        sheet = parse_cue(read_text(path), path.name)
    except VocalorgError:
        # Importing it says what is wrong with it, or asks for its encoding.
        return _is_named_after(path.name, audio)
    names = [path.name, *(PureWindowsPath(entry.name).name for entry in sheet.files)]
    if not any(_is_named_after(name, audio) for name in names):
        return False
    matches = CueMatcher(snapshot, path).recordings(sheet, only_beside=True)
    same = snapshot.performance(recording.id)
    return any(isinstance(match, Recording) and snapshot.performance(match.id) == same for match in matches)
