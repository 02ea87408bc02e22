"""Time the real window, off screen, on a six-hour tape whose log has 1,000 items.

Each time runs from the action until its result has been painted in the table. The tape is the analysis of
eight minutes of real songs and announcements, repeated. Every item has a title and a note, and every song a
singer, which makes 3,800 decisions.
"""

import os
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile as sf

from benchmarks.corpus import clips, parser
from benchmarks.tapes import record
from benchmarks.window import Bench
from vocalorg import Library
from vocalorg.library import ItemKind, State
from vocalorg.library.analysis.part_models import model_parts
from vocalorg.library.model.records import Kind

SIDE_SECONDS, REPEATS, ITEMS, SINGERS = 480, 45, 1000, 50
TRIES = 9


def make(corpus, folder):
    """Make a library that holds the tape and one short clip, and return its folder."""
    rng, songs = np.random.default_rng(0), clips(corpus, "magnatune")
    tape, clip = folder / "tape.wav", songs[-1].path
    record(songs[:8], sorted((corpus / "train" / "speech").glob("libri*")), rng, tape)
    samples, rate = sf.read(tape)
    sf.write(tape, samples[: SIDE_SECONDS * rate], rate)
    with Library(folder / "library") as library:
        library.add(tape, clip)
        recording, store = library.snapshot().recording_at(tape), library._store
        analysis = repeated(library.cached_analysis(recording))
        store.cache.save_analysis(recording.content_hash, analysis)
        store.cache.save_part_models([(recording.content_hash, "", model_parts(analysis, store.encoder))])
        with store.catalogue.writing() as db:
            db.execute("UPDATE recordings SET duration = ? WHERE id = ?", (analysis.duration, recording.id))
        write_log(library, library.snapshot().recordings[recording.id])
        library.snapshot()
    return folder / "library"


def repeated(analysis):
    """Return the analysis of a tape that has the same side many times."""
    segments = tuple(
        replace(segment, start=segment.start + n * SIDE_SECONDS, end=segment.end + n * SIDE_SECONDS)
        for n in range(REPEATS)
        for segment in analysis.segments
    )
    evidence, peaks, fingerprint = (
        {name: np.concatenate([array] * REPEATS) for name, array in arrays.items()}
        for arrays in (analysis.evidence, analysis.peaks, analysis.fingerprint)
    )
    return replace(analysis, segments=segments, evidence=evidence, peaks=peaks, fingerprint=fingerprint)


def write_log(library, recording):
    """Cut the tape into equal items, of which every fifth is speech."""
    edges = np.linspace(0, recording.duration, ITEMS + 1).round(3).tolist()
    with library.history.edit() as edit:
        for number in range(ITEMS):
            passage = recording.whole.between(edges[number], edges[number + 1])
            kind = ItemKind.SONG if number % 5 else ItemKind.SPEECH
            edit.decide(passage, Kind.PART, kind.pin_value)
            edit.decide(passage, Kind.TITLE, f"Item {number}")
            edit.decide(passage, Kind.NOTE, f"A note on item {number}")
            if kind is ItemKind.SONG:
                edit.decide(
                    passage, Kind.SINGER, State.CONFIRMED, edit.singer(f"Singer {number % SINGERS}").id
                )
        edit.label = "Log the tape"


def measure(library_folder):
    """Return the wall-clock and processor seconds of each try of each action, by the action's name."""
    from vocalorg.gui.actions import Command
    from vocalorg.gui.log.table import LogColumn

    bench, times = Bench(library_folder), {}
    window, files, table = bench.window, bench.window.browser.table, bench.window.waveform.log

    def timed(name, action, until):
        processor = time.process_time()
        seconds = bench.time(action, until)
        times.setdefault(name, []).append((seconds, time.process_time() - processor))
        bench.time()

    def edited(name, action):
        before = table.rows.items
        timed(name, action, lambda: table.rows.items is not before or not bench.session.engine.unfinished)
        if table.rows.items is before:
            raise RuntimeError(f"“{name}” changed nothing.")

    def typed(column, text):
        table.edit_cell(column)
        table.field.setText(text)
        return table.finish_editing

    try:
        bench.time()
        tape = next(n for n in range(len(files)) if files.rows.item(n).path.endswith("tape.wav"))
        for _ in range(TRIES):
            bench.time(lambda: files.select_row(1 - tape))
            timed("Open the tape", lambda: files.select_row(tape), lambda: len(table) >= ITEMS)
        bench.time(window.commands[Command.GO_TO_LOG].trigger)
        for number in range(TRIES):
            bench.time(lambda number=number: table.select_row(101 * number + 1))
            timed("Go to the next item", window.commands[Command.NEXT_ITEM].trigger, lambda: True)
            edited("Type a title", typed(LogColumn.TITLE, "Another title"))
            edited("Name a singer", typed(LogColumn.SINGERS, "Another singer"))
            window.playback.seek(table.current.end + 2)
            edited("Move an edge", window.commands[Command.SET_END].trigger)
            window.playback.seek(table.current.start + 10)
            edited("Split an item", window.commands[Command.SPLIT_ITEM].trigger)
            edited("Change a kind", lambda: table.kind_chosen.emit(ItemKind.OTHER))
            edited("Undo", window.commands[Command.UNDO].trigger)
    finally:
        bench.close()
    return times


def main():
    corpus = parser(__doc__).parse_args().corpus
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["VOCALORG_DATA"] = str(Path(scratch) / "data")
        report(measure(make(corpus, Path(scratch).resolve())))


def report(times):
    print(f"| Action | Median of {TRIES} | Slowest | Processor time, median |\n|---|---|---|---|")
    for name, tries in times.items():
        seconds, processor = zip(*tries)
        figures = statistics.median(seconds), max(seconds), statistics.median(processor)
        print(f"| {name} | " + " | ".join(f"{figure:.3f} s" for figure in figures) + " |")


if __name__ == "__main__":
    main()
