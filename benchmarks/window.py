"""Time the real window, off screen, on a copy of a library. Prints one JSON object.

Each time runs from the action until its result has been painted. The sound device is the tests' stand-in,
so "start of sound" leaves out a real device's latency. All but the opening are timed once the library has
been clustered.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

clock = time.perf_counter
PANS = 30


class Bench:
    """A window, and a stopwatch that also notes the longest wait between two turns of its event loop."""

    def __init__(self, folder):
        from PySide6.QtWidgets import QApplication

        from vocalorg.engine import InterpreterTuning
        from vocalorg.gui.preferences import Preferences
        from vocalorg.gui.window import MainWindow

        self.app = QApplication.instance() or QApplication([])
        self.interpreter, self.window = InterpreterTuning(), MainWindow(Preferences())
        self.session, self.stall = self.window.session, 0.0
        self.window.libraries.open(folder)
        self.window.showNormal()
        self.window.resize(1366, 768)

    def time(self, action=lambda: None, until=None):
        """Do `action`, run the event loop until `until` holds or all work is done, and return the seconds."""
        began = last = clock()
        action()
        while True:
            finished = until() if until else not self.session.engine.unfinished
            self.app.processEvents()
            now = clock()
            self.note_turn(now - last)
            if finished:
                return now - began
            last = now
            time.sleep(0.002)

    def note_turn(self, seconds):
        """Note how long one turn of the event loop took, keeping the longest as `stall`."""
        self.stall = max(self.stall, seconds)

    def listed(self):
        """Whether the table of recordings is up to date."""
        from vocalorg.gui.session import LIST_JOB

        return not self.session.engine.busy(LIST_JOB)

    def close(self):
        self.window.close()
        self.interpreter.close()


def browse(bench):
    """Time sorting, filtering, showing a waveform and starting to play."""
    from PySide6.QtCore import Qt

    from tests.fakes import FakeSoundDevice

    window, table = bench.window, bench.window.browser.table
    header, up = table.horizontalHeader(), Qt.SortOrder.AscendingOrder
    sorts = [
        bench.time(lambda n=n: header.setSortIndicator(n, up), bench.listed) for n in range(header.count())
    ]
    filters = [bench.time(lambda n=n: window.browser.sidebar.select_row(n), bench.listed) for n in (1, 2, 0)]
    filters += [
        bench.time(lambda t=t: window.top.search.setText(t), bench.listed) for t in ("1", "12 box", "")
    ]
    bench.time(table.selectAll)
    drawn = [
        bench.time(lambda n=n: table.select_row(n), lambda: not bench.session.engine.busy("audio"))
        for n in range(1, 10)
    ]
    device = sys.modules["sounddevice"] = FakeSoundDevice()
    sounds = []
    for row in range(10, 15):
        bench.time(lambda row=row: table.select_row(row))
        bench.time(until=lambda: not device.pull(0.05).any())
        sounds.append(bench.time(window.playback.play, lambda: device.pull(0.01).any()))
        window.playback.pause()
    return {
        "sort, slowest column (s)": max(sorts),
        "filter or search, slowest (s)": max(filters),
        "show a waveform (s)": statistics.median(drawn),
        "start of sound (s)": statistics.median(sounds),
    }


def cluster(bench):
    """Time drawing and panning the map, and naming a cluster."""
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest

    from tests.gui.user import LEFT, PLAIN

    window, view, session = bench.window, bench.window.clusters, bench.session
    first = bench.time(lambda: window.top.tabs.setCurrentIndex(1), lambda: view.map)
    bench.time()
    canvas = view.map.viewport()
    QTest.mousePress(canvas, LEFT, PLAIN, QPoint(100, 100))
    pans = [
        bench.time(lambda n=n: QTest.mouseMove(canvas, QPoint(110 + n, 100)), lambda: True)
        for n in range(PANS)
    ]
    QTest.mouseRelease(canvas, LEFT, PLAIN, QPoint(110 + PANS, 100))
    namings = []
    for unnamed in [each for each in session.grouping.clusters if not each.singer][:3]:
        bench.time(lambda number=unnamed.number: view.list.select([number]))
        view.name.setText(f"Benchmark {unnamed.number} singer")
        namings.append(bench.time(view.name.submit, lambda: view.title.text().startswith("Benchmark")))
    for tab in (2, 3, 0):
        bench.time(lambda tab=tab: window.top.tabs.setCurrentIndex(tab))
    return {
        "map, first picture (s)": first,
        "map, one frame of panning (s)": statistics.median(pans),
        "name a cluster (s)": statistics.median(namings),
    }


def analyse(bench, audio):
    """Measure the speed of analysis in the window, with half of the files on one core and half on two."""
    files, adding, rows = sorted(audio.iterdir()), bench.window.adding, {}
    bench.stall = 0.0
    bench.time(lambda: adding.add(files[:1]))  # loads the networks, which counts as a stall but not as speed
    for cores, batch in ((1, files[1::2]), (2, files[2::2])):
        bench.session.engine.cores = cores
        bench.time(lambda batch=batch: adding.add(batch), lambda: adding.running)
        seconds = bench.time(until=lambda: not adding.running)
        bench.time()
        heard = sum(bench.session.snapshot.recording_at(file).duration for file in batch)
        rows[f"analysis on {'one core' if cores == 1 else 'two cores'} (times real time)"] = heard / seconds
    return rows | {"longest stall during analysis (s)": bench.stall}


def _link_or_copy(source, target):
    """Arrays are only ever replaced whole, so a link to one is as good as a copy."""
    (os.link if source.endswith(".npz") else shutil.copyfile)(source, target)


def measure(library_folder: Path, audio: Path | None = None) -> dict[str, float]:
    """Return the window's figures on a copy of a library, by name.

    `audio` is a folder of files to analyse, by default the `mp3` that `python -m benchmarks` encodes. Opening
    counts the imports, so call this in a process that has not imported vocalorg.
    """
    audio = audio or library_folder.resolve().parent.parent / "mp3"
    with tempfile.TemporaryDirectory(dir=library_folder.parent) as scratch:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["VOCALORG_DATA"] = str(Path(scratch) / "data")
        copy = shutil.copytree(library_folder, Path(scratch) / "library", copy_function=_link_or_copy)
        began = clock()
        bench = Bench(copy)
        try:
            bench.time(until=lambda: len(bench.window.browser.table))
            rows = {"usable window (s)": clock() - began}
            rows["longest stall until it is usable (s)"], bench.stall = bench.stall, 0.0
            bench.time()
            rows["longest stall until it is clustered (s)"], bench.stall = bench.stall, 0.0
            rows |= browse(bench) | cluster(bench)
            rows["longest stall in these actions (s)"] = bench.stall
            return rows | (analyse(bench, audio) if audio.is_dir() else {})
        finally:
            bench.close()


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("library", type=Path)
    options.add_argument("--audio", type=Path, help="a folder of files to analyse")
    given = options.parse_args()
    print(json.dumps(measure(given.library, given.audio)))
