"""Helpers for the commands that analyse files without adding them: query, identify, verify, segments."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vocalorg.cli.call import Call
from vocalorg.errors import VocalorgError

if TYPE_CHECKING:
    from vocalorg.library import Library, Probe
    from vocalorg.timeline import Span

WHY_NO_VOICE = {"no-vocals": "nobody sings", "too-short": "too short to tell", "unreadable": "unreadable"}


def probes(call: Call, library: "Library", paths: Sequence[Path]) -> Iterator["Probe"]:
    """Analyse files one by one. Unreadable files are reported, and are an error only if all are."""
    problems, read = [], False
    with call.progress() as control:
        for probe in library.probes(paths, control=control):
            if probe.problem:
                problems.append(probe.problem)
            else:
                read = True
            yield probe
    if not read and not problems:
        raise VocalorgError(f"There are no audio files in {paths[0]}.")
    for problem in problems if read else problems[:-1]:
        call.remark(problem)
    if not read:
        raise VocalorgError(problems[-1])


def outcome(probe: "Probe") -> dict[str, Any]:
    """Return the JSON fields that say whether a file could be analysed."""
    return {"status": probe.status, "problem": probe.problem}


def span(of: "Span") -> dict[str, Any]:
    """Return the JSON fields for a start and an end, with the channel of a span that is on just one."""
    from vocalorg.library.model.records import programme_of

    return {"start": round(of.start, 3), "end": round(of.end, 3)} | channel(programme_of(of))


def channel(programme: int) -> dict[str, str]:
    """Return the JSON field that names a half-track tape's channel, or no field for the whole recording."""
    from vocalorg.audio.transfer import SIDE_NAMES

    return {"channel": SIDE_NAMES[programme]} if programme else {}
