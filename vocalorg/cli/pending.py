"""Checks for commands that run while files wait to be analysed, as after Ctrl+C or an upgrade."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from vocalorg.cli.call import Call
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Library, Singer

REMEDY = "`vocalorg add` finishes the analysis."


def mind_pending(call: Call, library: "Library") -> None:
    """Say what an answer about the whole library leaves out, and refuse if that is everything."""
    from vocalorg.library import Status
    from vocalorg.wording import counted

    snapshot = library.snapshot()
    if pending := snapshot.statuses[Status.PENDING]:
        files = counted(pending, "file")
        if not snapshot.parts:
            raise VocalorgError(f"The library has {files} waiting, and no voices yet. {REMEDY}")
        call.remark(f"This leaves out {files} not analysed yet. {REMEDY}")


def require_voices(library: "Library", singers: Iterable["Singer"]) -> None:
    """Fail if a singer's voice is still waiting to be analysed, since their songs would be misidentified."""
    from vocalorg.library import Status

    snapshot = library.snapshot()
    waiting = {
        location.recording for location in snapshot.entries.values() if location.status is Status.PENDING
    }
    for singer in singers if waiting else ():
        theirs = snapshot.recordings_by_singer.get(singer.id, ())
        if any(recording.id in waiting for recording in theirs) and not library.search.has_profile(singer):
            raise VocalorgError(f"The recordings of “{singer.label}” are waiting to be analysed. {REMEDY}")
