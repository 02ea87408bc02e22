"""Libraries that make random edits and exchange dumps end up saying the same."""

import random
from contextlib import ExitStack, suppress

import pytest

from tests.library.exchange.helpers import halved, said_in
from vocalorg import Library
from vocalorg.errors import VocalorgError
from vocalorg.library import Passage, exchange
from vocalorg.timeline import SegmentKind

NAMES = ["Ann", "Bob", "Cy", "Di"]


def edit_at_random(library, songs, rng):
    snapshot = library.snapshot()
    recording = snapshot.recording_at(rng.choice(songs))
    place = rng.choice([recording.whole, *recording.parts])
    name, word = rng.choice(NAMES), rng.choice(["x", "y", ""])
    items = library.log.items(recording)
    start = rng.choice([2, 4])
    edits = [
        lambda: library.name(place, name),
        lambda: library.name(place, name, also=True),
        lambda: library.name(place, name, heard=False),
        lambda: library.unname(place),
        lambda: library.corrections.set_identifier(recording.id, word),
        lambda: library.corrections.mark(Passage(start, start + 3, recording.id), rng.choice([*SegmentKind])),
        lambda: library.log.describe(rng.choice(items), title=word),
        lambda: library.clusters.move(recording.parts[:1], to=None),
        library.history.undo,
        library.history.undo,
        library.history.redo,
    ]
    if singers := list(snapshot.singers.values()):
        one, other = rng.choice(singers), rng.choice(singers)
        edits += [
            lambda: library.reject(place, one),
            lambda: library.singers.rename(one, f"{name} {word}"),
            lambda: library.singers.set_notes(one, word),
            lambda: library.singers.set_authority(one, word),
            lambda: library.singers.merge(one, into=other),
        ]
    with suppress(VocalorgError):  # such as a name that is taken
        rng.choice(edits)()


def send(source, target, path, rng, sides):
    """Merge one library into another with random choices. Returns whether that changed anything."""
    exchange.export(source, path, overwrite=True)
    before, seen = target.revision(), exchange.preview(target, path)
    choices = {row.key: side for row in seen.rows if row.key and (side := rng.choice(sides))}
    exchange.apply(target, seen, choices=choices)
    return target.revision() != before


@pytest.mark.parametrize(("count", "seed"), [(2, 1), (2, 2), (3, 3), (3, 4)])
def test_libraries_converge_and_no_old_dump_then_changes_them(original, collection, out, count, seed):
    rng, songs = random.Random(seed), collection.all_songs[:2]
    dumps = []
    with ExitStack() as stack:
        libraries = [
            stack.enter_context(Library(collection.copy_library(original, out / f"{n}"), person=f"p{n}"))
            for n in range(count)
        ]
        halved(libraries[0], songs[0])
        for step in range(60):
            if step % 4:
                edit_at_random(rng.choice(libraries), songs, rng)
            else:
                dumps.append(out / f"{step}.json")
                send(*rng.sample(libraries, 2), dumps[-1], rng, ["library", "file", None])
        pairs = [(one, other) for one in libraries for other in libraries if one is not other]
        for _ in range(6):
            changed = [send(*pair, out / "last.json", rng, ["library", "file"]) for pair in pairs]
            if not any(changed):
                break

        assert not any(changed)
        assert all(said_in(library) == said_in(libraries[0]) for library in libraries)
        for path in rng.sample(dumps, len(dumps)):
            seen = exchange.preview(rng.choice(libraries), path)
            assert (seen.has_news, seen.problems) == (False, ())
