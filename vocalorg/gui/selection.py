"""What a row can stand for, and what each kind means for naming and listening."""

from collections.abc import Iterable

from vocalorg.library import Location, Part, Passage, Probe, Recording, Snapshot

Selectable = Location | Recording | Part | Probe


def recording_of(snapshot: Snapshot, item: Selectable | None) -> Recording | None:
    """As it is now. None for a file outside the library, one not yet read, or one since removed."""
    if isinstance(item, Probe):
        item = item.recording
    if item is None:
        return None
    if isinstance(item, Location):
        item = snapshot.entries.get(item.id, item)
    found = snapshot.recordings.get((item.id if isinstance(item, Recording) else item.recording) or 0)
    return found if found and found.paths else None


def parts_of(snapshot: Snapshot, selected: Iterable[Selectable | None]) -> list[Part]:
    """As they are now."""
    parts: list[Part] = []
    for item in selected:
        if recording := recording_of(snapshot, item):
            parts += [p for p in recording.parts if not isinstance(item, Part) or p.start == item.start]
    return parts


def passages_of(snapshot: Snapshot, selected: Iterable[Selectable]) -> list[Passage]:
    """A part stands for itself, and a file for its whole recording."""
    return [
        (snapshot.part(item.id) or item) if isinstance(item, Part) else recording.whole
        for item in selected
        if (recording := recording_of(snapshot, item))
    ]


def recordings_of(snapshot: Snapshot, selected: Iterable[Selectable]) -> list[Recording]:
    found = (recording_of(snapshot, item) for item in selected)
    return list({recording.id: recording for recording in found if recording}.values())


def path_of(snapshot: Snapshot, item: Selectable | None) -> str:
    if isinstance(item, Location | Probe):
        return item.path
    recording = recording_of(snapshot, item)
    return recording.path if recording else ""
