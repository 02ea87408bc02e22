"""Print the tables of docs/speed.md. Run it on an idle Linux or macOS machine."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks import decisions, inputs, large_library
from benchmarks.corpus import parser
from vocalorg.library.model.progress import cores

SECTIONS = ("analysis", "speaker-model", "scale", "solo-gmm-scale", "window", "decisions")


@dataclass(frozen=True)
class Run:
    """The wall-clock time, peak memory and standard output of one finished process."""

    seconds: float
    megabytes: float
    output: str


def run(*words: object) -> Run:
    """Run a Python module with these arguments in a process of its own, and measure it."""
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, words)], stdout=subprocess.PIPE, text=True
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{words} failed")
    return Run(
        time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output
    )


def add(work: Path, path: Path, *options: object) -> Run:
    """Measure `vocalorg add` of one path into a new library."""
    shutil.rmtree(work / "library", ignore_errors=True)
    return run("vocalorg", "add", path, "--library", work / "library", "--json", *options)


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells: object) -> None:
    """Begin a Markdown table with these column titles."""
    print()
    row(*cells)
    row(*["---"] * len(cells))


def analysis(work: Path, folders: dict[str, Path]) -> None:
    """Print how long `add` takes beside decoding alone, with the cache's size and the cost of long tapes."""
    for method in ("solo-gmm", "voiceprint"):  # compile the kernels, as a first run does once
        add(work, next(folders["mp3"].iterdir()), "--method", method)
    heading("`add`, whole command", "Audio", "Cores", "Decoding alone", "`add`", "Ratio")
    cases = [("mp3", "voiceprint", 1), *((name, "voiceprint", cores()) for name in ("mp3", "flac", "wav"))]
    for name, method, jobs in [("mp3", "solo-gmm", cores()), *cases]:
        pairs = [
            (
                run("benchmarks.decode", folders[name], jobs),
                add(work, folders[name], "--method", method, "--jobs", jobs),
            )
            for _ in range(3)
        ]
        limit, ours = (sorted(runs, key=lambda one: one.seconds)[1] for runs in zip(*pairs))
        hours, ratio = float(limit.output) / 3600, ours.seconds / limit.seconds
        row(
            f"{name.upper()}, {method}",
            f"{hours:.1f} h",
            jobs,
            f"{limit.seconds:.1f} s",
            f"{ours.seconds:.1f} s",
            f"{ratio:.2f}",
        )
    cached = sum(path.stat().st_size for path in (work / "library" / "cache").rglob("*") if path.is_file())
    heading("Other", "Measured")
    row("cache for four minutes", f"{cached / float(limit.output) * 240 / 1000:.0f} KB")
    for tape in sorted(folders["tape"].iterdir()):
        ours = add(work, tape)
        (listed,) = json.loads(run("vocalorg", "list", "--library", work / "library", "--json").output)
        row(f"one MP3 of {listed['duration'] / 3600:.1f} h", f"{ours.seconds:.1f} s, {ours.megabytes:.0f} MB")
    row("`--help`", f"{statistics.median(run('vocalorg', '--help').seconds for _ in range(5)):.2f} s")


def with_speaker_model(work: Path, folders: dict[str, Path], model: Path) -> None:
    """Print how long `add` takes with a speaker model, for a new library and for one analysed without it."""
    library, tape = work / "library", max(folders["tape"].iterdir(), key=lambda path: path.stat().st_size)
    heading("`add`, whole command", "Audio", "Without the model", "With it", "Hearing a library again")
    for name, path in (("MP3 songs", folders["mp3"]), ("one MP3 tape", tape)):
        without = add(work, path)
        installed = json.loads(run("vocalorg", "models", "add", model, "--json").output)
        try:
            again = run("vocalorg", "add", "--library", library, "--json")
            new = add(work, path)
        finally:
            run("vocalorg", "models", "remove", installed["name"])
        files = json.loads(run("vocalorg", "list", "--library", library, "--json").output)
        hours = sum(file["duration"] for file in files) / 3600
        row(
            name,
            f"{hours:.1f} h",
            *(f"{it.seconds:.1f} s, {it.megabytes:.0f} MB" for it in (without, new, again)),
        )


def scale(libraries: dict[int, Path], folders: dict[str, Path]) -> None:
    """Print the times of operations and commands on libraries of each size."""
    song = min(folders["mp3"].glob("*-0.mp3"), key=lambda path: abs(path.stat().st_size - 240 * 24_000))
    columns = []
    for library in libraries.values():
        api = run("benchmarks.scale", library, song, folders["flac"])
        seconds = json.loads(api.output)
        for name, words in {
            "`add`, nothing changed": ["add"],
            "`list`": ["list"],
            "`query`": ["query", song],
            "`cluster`": ["cluster"],
        }.items():
            seconds[name] = run("vocalorg", *words, "--library", library, "--json").seconds
        columns.append(
            {name: f"{value:.2f} s" for name, value in seconds.items()}
            | {"peak memory": f"{api.megabytes:.0f} MB"}
        )
    table("Recordings", libraries, columns)


def window(libraries: dict[int, Path]) -> None:
    """Print the window's times on libraries of each size."""
    columns = [json.loads(run("benchmarks.window", library).output) for library in libraries.values()]
    table(
        "Window", libraries, [{name: f"{value:.3g}" for name, value in column.items()} for column in columns]
    )


def table(title: str, libraries: dict[int, Path], columns: list[dict[str, str]]) -> None:
    """Print a Markdown table with one column of named figures for each size of library."""
    heading(title, *(f"{size:,}" for size in libraries))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def main() -> None:
    options = parser(__doc__)
    options.add_argument("work", type=Path, help="a folder for inputs and libraries, about 5 GB; reused")
    options.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    options.add_argument("--speaker-model", type=Path, metavar="FILE.onnx", help="also time `add` with this")
    given = options.parse_args()
    work = given.work.resolve()
    os.environ["VOCALORG_DATA"] = str(work / "data")
    folders = inputs.encode(given.corpus, work)

    def libraries(method: str, *sizes: int) -> dict[int, Path]:
        made = {
            size: large_library.make(given.corpus, work / f"{method}-{size}", size, method) for size in sizes
        }
        for library in made.values():
            large_library.mark_unchanged(library)
        return made

    if "analysis" in given.only:
        analysis(work, folders)
    if "speaker-model" in given.only and given.speaker_model:
        with_speaker_model(work, folders, given.speaker_model)
    if "scale" in given.only:
        scale(libraries("voiceprint", 500, 5000, 50_000), folders)
    if "solo-gmm-scale" in given.only:
        scale(libraries("solo-gmm", 500, 5000), folders)
    if "window" in given.only:
        window(libraries("voiceprint", 500, 5000, 50_000))
    if "decisions" in given.only:
        decisions.compare(libraries("voiceprint", 5000, 50_000))


if __name__ == "__main__":
    main()
