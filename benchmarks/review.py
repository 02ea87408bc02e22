"""Play the archivist: answer the review queue from the truth tables, and count what had to be heard.

`listening` starts with nobody named, and stops once 95% of the parts have the right name or the right first
candidate. It then starts again from clusters that are named after their top members, and checks unheard names
until none is wrong. After every answer it compares the estimate of what is wrong with the truth.
`speed` times the next question.
"""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import large_library
from benchmarks.corpus import clips, parser
from vocalorg import Library
from vocalorg.library import Only, Question, Queue

TARGET = 0.95
Truth = Mapping[int, str]
"""The singer of each recording, by its id."""
Stage = tuple[int, float]
"""How many are truly wrong, and the estimate."""


@contextmanager
def scratch_copy(folder: Path) -> Iterator[Library]:
    """Open a copy of a library, so that the analysed one stays as it is, with nobody named."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        Library(shutil.copytree(folder, Path(scratch) / "library")) as library,
    ):
        yield library


def is_wrong(question: Question, truth: Truth) -> bool:
    """Return whether a part has neither the right name nor, if it has no name, the right first candidate."""
    singers = question.present or [candidate.singer for candidate in question.candidates]
    return not singers or singers[0].name != truth[question.part.recording]


def listen(library: Library, truth: Truth, choose: Callable[[Queue], Question]) -> tuple[float, list[Stage]]:
    """Answer until the target is reached. Return the share of parts that were heard, and every stage."""
    stages = []
    while True:
        queue = library.review.queue()
        left, wrong = queue.remaining, sum(is_wrong(question, truth) for question in queue)
        stages.append((wrong, left.wrong_names + left.wrong_guesses))
        if wrong <= (1 - TARGET) * left.parts:
            return left.heard / left.parts, stages
        question = choose(queue)
        library.review.name(question, truth[question.part.recording])


def correct_clusters(library: Library, truth: Truth) -> tuple[float, list[Stage]]:
    """Name the clusters, and check unheard names until none is wrong. Return the same as `listen`."""
    for cluster in library.clusters.find().clusters:
        singer = truth[cluster.members[0].recording]
        library.clusters.name(cluster, singer)
        library.name(cluster.members[0], singer)
    stages = []
    while True:
        queue = library.review.queue(Only.UNHEARD)
        wrong = sum(is_wrong(question, truth) for question in queue)
        stages.append((wrong, queue.remaining.wrong_names))
        if not wrong:
            return queue.remaining.heard / queue.remaining.parts, stages
        library.review.name(queue[0], truth[queue[0].part.recording])


def report(title: str, heard: float, stages: list[Stage]) -> None:
    true, estimated = np.array(stages).T
    close = np.abs(estimated - true) <= np.maximum(true / 3, 3)
    shown = ", ".join(
        f"{stages[n][0]}/{stages[n][1]:.0f}" for n in range(0, len(stages), len(stages) // 7 + 1)
    )
    print(f"{title}: heard {heard:.3f}; estimate within a third or three at {close.sum()} of {len(stages)}")
    print(f"  true/estimated: {shown}", flush=True)


def accuracy(corpus: Path, name: str, folder: Path, *, random_runs: int) -> None:
    singers = {str(clip.path): clip.singer for clip in clips(corpus, name)}
    with Library(folder) as library:
        library.add(corpus / "dev" / name)
        snapshot = library.snapshot()
    truth = {key: singers[recording.path] for key, recording in snapshot.recordings.items()}
    print(f"{name}: {len(snapshot.parts)} parts, {len({truth[p.recording] for p in snapshot.parts})} singers")
    with scratch_copy(folder) as library:
        report("from nobody named", *listen(library, truth, lambda queue: queue[0]))
    with scratch_copy(folder) as library:
        report("from named clusters", *correct_clusters(library, truth))
    rng, shares = np.random.default_rng(0), []
    for _ in range(random_runs):
        with scratch_copy(folder) as library:
            shares.append(listen(library, truth, lambda queue: queue[int(rng.integers(len(queue)))])[0])
    if shares:
        print(f"in random order: heard {np.mean(shares):.3f}, from {min(shares):.3f} to {max(shares):.3f}")


def speed(corpus: Path, folder: Path, count: int, *, answers: int, name_clusters: bool) -> None:
    """Time an answer together with the next question. All the decisions are undone afterwards."""
    with Library(large_library.make(corpus, folder, count)) as library:
        before = len(library.history.actions(limit=10**6))
        if name_clusters:
            large_library.accept_clusters(library)
        queue, taken = library.review.queue(), []
        for number in range(answers):
            start, question = (time.perf_counter(), time.process_time()), queue[0]
            known = question.guess.singer if question.guess and number % 2 else None
            library.review.name(question, known or f"New singer {number}")
            queue = library.review.queue()
            _ = queue[:20], queue.keys
            taken.append(np.subtract((time.perf_counter(), time.process_time()), start))
        print(f"{count:,} recordings, {len(queue.snapshot.singers):,} singers: {queue.remaining.summary}")
        for clock, seconds in zip(("wall clock", "processor"), np.array(taken).T):
            print(f"  {clock}: median {np.median(seconds):.3f} s, slowest {seconds.max():.3f} s")
        library.history.undo_back_to(library.history.actions(limit=10**6)[-before - 1])


def main() -> None:
    options = parser(__doc__)
    kinds = options.add_subparsers(dest="kind", required=True)
    listening = kinds.add_parser("listening", help="count the parts that must be heard")
    listening.add_argument("set", help="a development set, such as magnatune")
    listening.add_argument("library", type=Path, help="where its analysis is kept for the next run")
    listening.add_argument("--random-runs", type=int, default=3)
    timing = kinds.add_parser("speed", help="time the next question in a made-up library")
    timing.add_argument("folder", type=Path)
    timing.add_argument("count", type=int)
    timing.add_argument("--answers", type=int, default=20)
    timing.add_argument("--name-clusters", action="store_true", help="first give every cluster a name")
    given = options.parse_args()
    if given.kind == "listening":
        accuracy(given.corpus, given.set, given.library, random_runs=given.random_runs)
    else:
        speed(
            given.corpus, given.folder, given.count, answers=given.answers, name_clusters=given.name_clusters
        )


if __name__ == "__main__":
    main()
