"""Finding the recordings that are usable as they are, but that the speaker model has yet to hear."""

from vocalorg.library.model.records import Location, Status
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.methods.protocol import Encoder


def improvable(snapshot: Snapshot, encoder: Encoder) -> list[Location]:
    """Return one online file for each recording that would gain from being analysed again.

    Spare copies come last, since answers rest on the copy that represents a performance.
    """
    files: dict[int, Location] = {}
    for location in snapshot.entries.values():
        if location.status is Status.ANALYSED and location.recording and location.recording not in files:
            parts = snapshot.recordings[location.recording].parts
            if any(encoder.could_improve(part.voice) for part in parts):
                files[location.recording] = location
    return [files[key] for key in sorted(files, key=lambda key: snapshot.performance(key) != key)]
