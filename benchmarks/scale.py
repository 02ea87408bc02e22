"""Time a library's operations through the Python API, in a process of their own. Prints JSON."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vocalorg import Library


def measure(folder: Path, song: Path, new_songs: Path) -> dict[str, float]:
    """Return the seconds that each operation takes on the library in `folder`, by its name."""
    figures = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        figures[name] = time.perf_counter() - start

    with timed("open"):
        library = Library(folder)
        snapshot = library.snapshot()
    search = library.search
    for memo in folder.glob("cache/*/*.npz"):
        memo.unlink()
    with timed("cluster, count unknown"):
        grouping = library.clusters.find()
    search.probe(next(new_songs.iterdir()))  # the window loads the networks while it opens
    with timed("four-minute MP3 to results"):
        part = search.probe(song).voices[0]
        search.query(part), search.identify(part, top=5)
    with timed("library recording to results"):
        part = search.probe(snapshot.recordings[len(snapshot.recordings) // 2].path).voices[0]
        search.query(part), search.identify(part, top=5)
    with timed("name the largest unnamed cluster"):
        library.clusters.name(min(grouping.clusters, key=lambda cluster: bool(cluster.singer)), "New name")
        library.snapshot()
    library.history.undo()
    library.add(new_songs)
    with timed("cluster again after 16 new files"):
        library.clusters.find()
    library.forget([r for r in library.snapshot().recordings.values() if r.id not in snapshot.recordings])
    library.remove_folder(max(library.snapshot().folders))
    library.close()
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(*map(Path, sys.argv[1:]))))
