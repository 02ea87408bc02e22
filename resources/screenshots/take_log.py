"""Log a made-up tape side in the window by keyboard, and take the pictures of docs/log.md.

Run `python -m resources.screenshots.take_log` from the checkout. The side has a line-up tone, hiss,
announcements and ten clips of the development corpus. Before it ends, the script checks the log against
what was typed, and that each format carries it into a fresh library.
"""

import csv
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from benchmarks.corpus import clips, parser
from benchmarks.tapes import record
from tests.gui.user import User
from tests.library.exchange.logs import log_rows
from vocalorg.gui.log.cells import exact_time
from vocalorg.gui.preferences import Preferences
from vocalorg.library import ItemKind, Library, exchange
from vocalorg.library.exchange.importing.times import SLACK

HERE = Path(__file__).parent
SET, SONGS, TONE_SECONDS = "magnatune", 10, 10.0
FORMATS = ("cue", "TextGrid", "xml", "csv", "xlsx", "json")
NUDGES = {"Ctrl+": 100, "": 10, "Shift+": 1}
"""The tenths of a second by which an arrow key moves the playhead, with each modifier."""


def make_side(corpus, path):
    """Write the side, and return each song's start, end, singer and title."""
    rng, every = np.random.default_rng(0), clips(corpus, SET)
    with (corpus / "dev" / SET / "singers.csv").open(encoding="utf-8") as sheet:
        titles = {row["path"]: row["title"] for row in csv.DictReader(sheet)}
    order = [every[n] for n in rng.choice(len(every), SONGS, replace=False)]
    placed = record(order, sorted((corpus / "train" / "speech").glob("libri*")), rng, path)
    return [(song.start, song.end, song.clip.singer, titles[song.clip.path.name]) for song in placed]


def go_to(user, time):
    """Move the playhead to a time with the arrow keys."""
    for modifier, step in NUDGES.items():
        tenths = round((time - user.window.playback.time) * 10)
        user.press(*[modifier + ("Right" if tenths > 0 else "Left")] * (abs(tenths) // step), settle=False)


def place(user, start, end):
    """Make a span an item and choose it, by moving the edges of the draft that is there or by adding one."""
    table = user.window.waveform.log
    middle = (start + end) / 2
    rows = [n for n, item in enumerate(table.rows.items) if item.start < middle < item.end]
    if rows:
        user.press("Home", *["Down"] * rows[0], settle=False)
        go_to(user, start)
        user.press("I")
    else:
        go_to(user, start)
        user.press("D")
    go_to(user, end)
    user.press("O", "Shift+I")


def log_side(user, songs, picture=lambda name: None):
    """Log the chosen recording by keyboard alone."""
    table = user.window.waveform.log
    user.press("T")
    picture("log-draft")
    place(user, 0, TONE_SECONDS)
    user.press("2", "Return", "Return")
    user.type("Line-up tone")
    user.type("1 kHz")
    for number, (start, end, singer, title) in enumerate(songs):
        place(user, start, end)
        user.press("1")
        before = table.rows.items[table.currentIndex().row() - 1]
        user.press("Return")
        user.type(singer)
        user.type(title)
        if before.kind is ItemKind.SPEECH:
            user.type(f"announced at {exact_time(before.start)}", enter=False)
        if number == SONGS // 2:
            picture("log-typing")
        user.press("Return")


def differences(user, songs):
    """Return the songs that the log does not have as they were typed, to a tenth of a second."""
    snapshot = user.session.snapshot
    (recording,) = snapshot.recordings.values()
    logged = [item for item in user.session.library.log.items(recording) if item.kind is ItemKind.SONG]

    def is_logged(start, end, singer, title):
        return any(
            max(abs(item.start - start), abs(item.end - end)) <= 0.1
            and (item.title, [snapshot.singers[key].name for key in item.singers]) == (title, [singer])
            for item in logged
        )

    return [song for song in songs if not is_logged(*song)]


def formats_that_change_it(library, side, scratch):
    """Export the log in each format, and return those after which a fresh library has another."""
    logged, failed = log_rows(library, side), []
    with Library(scratch / "fresh") as fresh:
        fresh.add(side)
        for suffix in FORMATS:
            exchange.export(library, scratch / f"log.{suffix}")
            exchange.apply(fresh, exchange.preview(fresh, scratch / f"log.{suffix}"))
            rows = log_rows(fresh, side)
            same_texts = [row[2:] for row in rows] == [row[2:] for row in logged]
            if not (same_texts and np.allclose([r[:2] for r in rows], [r[:2] for r in logged], 0, SLACK)):
                failed.append(suffix)
            fresh.history.undo()
    print(f"{len(logged)} items were logged, and {len(FORMATS) - len(failed)} formats carried them.")
    return failed


def main():
    corpus = parser(__doc__).parse_args().corpus
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as elsewhere:
        os.environ["VOCALORG_DATA"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        app = QApplication([])
        Preferences().change(person="curator", cores=2, appearance="light")
        folder = Path(scratch).resolve() / "tapes"
        folder.mkdir()
        songs = make_side(corpus, side := folder / "reel 12, side A.wav")
        user = User(Path(scratch) / "library", size=(1366, 768))
        user.drop_files(folder)

        def picture(name):
            user.settle()
            user.window.waveform.grab().save(str(HERE / f"{name}.png"))

        log_side(user, songs, picture)
        wrong = differences(user, songs)
        failed = formats_that_change_it(user.session.library, side, Path(elsewhere))
        user.leave()
        app.quit()
    if wrong:
        sys.exit(f"These songs are not logged as they were typed: {wrong}")
    if failed:
        sys.exit(f"These formats changed the log: {failed}")


if __name__ == "__main__":
    main()
