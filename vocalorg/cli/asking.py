"""What the commands that ask about files share."""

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
    """An unreadable file is reported and does not stop the rest. It is an error if none could be read."""
    problems, read = [], False
    with call.progress() as control:
        for probe in library.probes(paths, control=control):
            if probe.problem:
                problems.append(probe.problem)
            else:
                read = True
            yield probe
    last = None if read else problems.pop() if problems else f"There are no audio files in {paths[0]}."
    for problem in problems:
        call.remark(problem)
    if last:
        raise VocalorgError(last)


def outcome(probe: "Probe") -> dict[str, Any]:
    return {"status": probe.status, "problem": probe.problem}


def span(of: "Span") -> dict[str, Any]:
    return {"start": round(of.start, 3), "end": round(of.end, 3)}
