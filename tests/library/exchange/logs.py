"""A tape with a known log, for the tests of the formats that carry logs."""

import numpy as np

from tests.collection import silence, sung, write
from vocalorg.audio import SAMPLE_RATE
from vocalorg.library import ItemKind, Passage

AWKWARD_TITLE = 'The "Wild" Rover \\ <b>100%41</b> & Ó Súilleabháin\'s item [2]'
AWKWARD_NOTE = 'Announced at 0:03: "Mary"\nTRACK 09 AUDIO\nxmin = 3 ! ]]>'
LOGGED = [
    (0.0, 3.0, "other", "Line-up tone", "", []),
    (3.52, 5.0, "speech", "", "The collector", ["Tom Munnelly"]),
    (5.0, 24.52, "song", AWKWARD_TITLE, AWKWARD_NOTE, ["Mary Doyle"]),
    (27.013, 47.0, "song", "", "", ["Simon & Garfunkel", "title"]),
    (49.0, 60.0, "song", "Неизвестная песня", "", []),
]
REMOVED = (60.0, 71.0)


def make_tape(path):
    """Write a tone, and then three songs of 20 s that start at 5, 27 and 49 s. It ends at 71 s."""
    tone = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(3 * SAMPLE_RATE) / SAMPLE_RATE)
    songs = [piece for singer in range(3) for piece in (sung(singer, 0), silence(2))]
    return write(path, tone, silence(2), *songs)


def log_tape(library, tape):
    key = library.snapshot().recording_at(tape).id
    for start, end, kind, title, note, singers in [*LOGGED, (*REMOVED, "song", "", "", [])]:
        library.log.add(Passage(start, end, key), ItemKind(kind), title=title, note=note, singers=singers)
    library.log.remove(library.log.items(library.snapshot().recordings[key])[-1])


def log_rows(library, path, *, drafts=False):
    """Return a recording's log in the form of `LOGGED`, with times to the thousandth of a second."""
    snapshot = library.snapshot()
    return [
        (round(item.start, 3), round(item.end, 3), item.kind, item.title, item.note, names)
        for item in library.log.items(snapshot.recording_at(path))
        if drafts or item.decided
        for names in [sorted(snapshot.singers[singer].label for singer in item.singers)]
    ]


def problems(outcome):
    return [(row.verdict, row.detail) for row in outcome.problems]
