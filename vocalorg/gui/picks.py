"""What a row can stand for, and what each kind means for naming and listening."""

from collections.abc import Iterable

from vocalorg.library import Location, Part, Passage, Probe, Recording, Snapshot

Pick = Location | Recording | Part | Probe


def recording_of(snapshot: Snapshot, pick: Pick | None) -> Recording | None:
    """As it is now. None for a file outside the library, one not yet read, or one since removed."""
    if isinstance(pick, Probe):
        pick = pick.recording
    if pick is None:
        return None
    if isinstance(pick, Location):
        pick = snapshot.entries.get(pick.id, pick)
    found = snapshot.recordings.get((pick.id if isinstance(pick, Recording) else pick.recording) or 0)
    return found if found and found.paths else None


def parts_of(snapshot: Snapshot, picks: Iterable[Pick | None]) -> list[Part]:
    """As they are now."""
    parts: list[Part] = []
    for pick in picks:
        if recording := recording_of(snapshot, pick):
            parts += [p for p in recording.parts if not isinstance(pick, Part) or p.start == pick.start]
    return parts


def passages_of(snapshot: Snapshot, picks: Iterable[Pick]) -> list[Passage]:
    """A part stands for itself, and a file for its whole recording."""
    return [
        (snapshot.part(pick.id) or pick) if isinstance(pick, Part) else recording.whole
        for pick in picks
        if (recording := recording_of(snapshot, pick))
    ]


def recordings_of(snapshot: Snapshot, picks: Iterable[Pick]) -> list[Recording]:
    found = (recording_of(snapshot, pick) for pick in picks)
    return list({recording.id: recording for recording in found if recording}.values())


def path_of(snapshot: Snapshot, pick: Pick | None) -> str:
    if isinstance(pick, Location | Probe):
        return pick.path
    recording = recording_of(snapshot, pick)
    return recording.path if recording else ""
