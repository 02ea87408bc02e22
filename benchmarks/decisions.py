"""Show how the cost of naming and of merging grows, between two libraries of which one is ten times larger.

In each, a fiftieth of the recordings are named one at a time. Then a colleague names a fifth of them in a
copy of the library, and their dump is merged. Times are seconds of processor time.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import large_library
from benchmarks.corpus import parser
from vocalorg import Library
from vocalorg.library import exchange
from vocalorg.library.decisions import naming

NAMINGS_PER_SINGER = 5


def copy_of(library: Path, target: Path) -> Path:
    """Copy a library. The analyses, which are never changed, are only linked."""

    def copy(source: str, destination: str) -> None:
        (shutil.copyfile if source.endswith(".sqlite") else os.link)(source, destination)

    return Path(shutil.copytree(library, target, copy_function=copy))


def measure(library: Path) -> dict[str, float]:
    """Return the counts and times for one library, which is left as it is."""
    figures: dict[str, float] = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.process_time()
        yield
        figures[name] = round(time.process_time() - start, 2)

    with (
        tempfile.TemporaryDirectory(dir=library.parent) as work,
        Library(copy_of(library, Path(work, "ours"))) as ours,
        Library(copy_of(library, Path(work, "theirs"))) as theirs,
    ):
        parts, dump = ours.snapshot().parts, Path(work, "theirs.json")
        figures["single namings"] = len(parts[::50])
        with timed("seconds to name"):
            for number, part in enumerate(parts[::50]):
                ours.name(part, f"Our singer {number // NAMINGS_PER_SINGER}")
        with theirs.history.edit() as edit:
            for number, part in enumerate(parts[::5]):
                naming.name(edit, [part], edit.singer(f"Their singer {number // NAMINGS_PER_SINGER}"))
        with timed("seconds to export"):
            figures["decisions in the dump"] = exchange.export(theirs, dump).count
        with timed("seconds to preview"):
            seen = exchange.preview(ours, dump)
        figures["conflicts"] = seen.counts[exchange.Verdict.CONFLICT]
        with timed("seconds to merge"):
            exchange.apply(ours, seen, replace=True)
    return figures


def compare(libraries: dict[int, Path]) -> None:
    """Print a Markdown table of the figures for two libraries, by their sizes, and their ratios."""
    small, large = map(measure, libraries.values())
    sizes = " | ".join(f"{size:,}" for size in libraries)
    print(f"\n| Recordings | {sizes} | Ratio |\n| --- | --- | --- | --- |")
    for name in small:
        print(f"| {name} | {small[name]:,} | {large[name]:,} | {large[name] / small[name]:.1f} |")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("work", type=Path, help="a folder for the libraries; reused")
    options.add_argument("--recordings", type=int, default=50_000, help="the size of the larger library")
    given = options.parse_args()
    work = given.work.resolve()
    os.environ["VOCALORG_DATA"] = str(work / "data")
    sizes = given.recordings // 10, given.recordings
    compare({size: large_library.make(given.corpus, work / f"voiceprint-{size}", size) for size in sizes})


if __name__ == "__main__":
    main()
