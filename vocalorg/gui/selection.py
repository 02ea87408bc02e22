"""The kinds of item that a row can stand for, and how to find their recordings, parts and paths."""

from collections.abc import Iterable

from vocalorg.library import Location, Part, Passage, Probe, Recording, Snapshot

Selectable = Location | Recording | Part | Probe


def recording_of(snapshot: Snapshot, item: Selectable | None) -> Recording | None:
    """Return an item's recording in this snapshot, or None if it has none or was removed."""
    if isinstance(item, Probe):
        item = item.recording
    if item is None:
        return None
    if isinstance(item, Location):
        item = snapshot.entries.get(item.id, item)
    found = snapshot.recordings.get((item.id if isinstance(item, Recording) else item.recording) or 0)
    return found if found and found.paths else None


def parts_of(snapshot: Snapshot, selected: Iterable[Selectable | None]) -> list[Part]:
    """Return the parts of these items in this snapshot: a part itself, or all the parts of a file."""
    parts: list[Part] = []
    for item in selected:
        if (recording := recording_of(snapshot, item)) is None:
            continue
        if isinstance(item, Part):
            parts += [part for part in recording.parts if part.start == item.start and part.id == item.id]
        else:
            parts += recording.parts
    return parts


def passages_of(snapshot: Snapshot, selected: Iterable[Selectable]) -> list[Passage]:
    """Return the passages to name for these items: a part itself, or the whole recording of a file."""
    return [
        (snapshot.part(item.id) or item) if isinstance(item, Part) else recording.whole
        for item in selected
        if (recording := recording_of(snapshot, item))
    ]


def recordings_of(snapshot: Snapshot, selected: Iterable[Selectable]) -> list[Recording]:
    """Return the recordings of these items, each once."""
    found = (recording_of(snapshot, item) for item in selected)
    return list({recording.id: recording for recording in found if recording}.values())


def path_of(snapshot: Snapshot, item: Selectable | None) -> str:
    """Return the path of an item's file, or an empty string if it has none."""
    if isinstance(item, Location | Probe):
        return item.path
    recording = recording_of(snapshot, item)
    return recording.path if recording else ""
