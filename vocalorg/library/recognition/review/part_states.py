"""What people have said of each part, as arrays that follow a decision without reading every part."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vocalorg.arrays import BoolArray, IntArray
from vocalorg.library.analysis.attribution import mostly_inside
from vocalorg.library.model.records import Decision, Kind, Part, Recording, State
from vocalorg.library.model.snapshot import Snapshot
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.library.recognition.roster import changed_rows


@dataclass(frozen=True, eq=False)
class PartStates:
    """An entry for each of `parts`."""

    parts: list[Part]
    singers: IntArray
    """The part's singer, or the first of them who is not confirmed, or -1."""
    heard: BoolArray
    """Whether it has singers, and all are confirmed."""
    imported: BoolArray
    duets: BoolArray
    skipped: BoolArray


def is_heard(part: Part) -> bool:
    return bool(part.names) and all(name.value == State.CONFIRMED for name in part.names)


def is_skipped(part: Part, recording: Recording) -> bool:
    return _lies_in(part, _skips(recording))


def _skips(recording: Recording) -> SpanIndex[Decision]:
    return SpanIndex(said for said in recording.decisions if said.kind is Kind.SKIP)


def _lies_in(part: Part, skips: SpanIndex[Decision]) -> bool:
    return any(mostly_inside(part, skip) for skip in skips.overlapping(part))


def states_of(snapshot: Snapshot, earlier: PartStates | None) -> PartStates:
    """Read the parts' states. A part that is the same object as in the `earlier` states has not changed."""
    parts, count = snapshot.parts, len(snapshot.parts)
    if earlier and len(earlier.parts) == count:
        changed = changed_rows(parts, earlier.parts)
        flags = earlier.heard, earlier.imported, earlier.duets, earlier.skipped
        states = PartStates(parts, earlier.singers.copy(), *(array.copy() for array in flags))
    else:
        changed = [row for row, part in enumerate(parts) if snapshot.recordings[part.recording].decisions]
        states = PartStates(parts, np.full(count, -1), *np.zeros((4, count), bool))
    # A recording's parts follow one another, so a long log's decisions are read once.
    skips_in = lru_cache(maxsize=1)(lambda key: _skips(snapshot.recordings[key]))
    for row in changed:
        part = parts[row]
        name = min(part.names, key=lambda name: name.value == State.CONFIRMED, default=None)
        states.singers[row] = (name.singer or 0) if name else -1
        states.heard[row] = is_heard(part)
        states.imported[row] = name is not None and name.value == State.IMPORTED
        states.duets[row] = len(part.names) > 1
        states.skipped[row] = _lies_in(part, skips_in(part.recording))
    return states
