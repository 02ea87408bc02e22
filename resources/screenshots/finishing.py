"""Finish a collection in the window by keyboard alone, count the keys, and take the manual's pictures.

Run `python -m resources.screenshots.finishing FOLDER [LIBRARY]` in the checkout. FOLDER is as for `take.py`,
and its singers.csv gives every answer. A LIBRARY that has analysed FOLDER saves time, and is left as it is.
The script stops listening when the window's own estimate reaches 95%, and accepts all the other guesses.
"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from resources.screenshots.take import HERE, under_their_titles
from tests.fakes import FakeSoundDevice
from tests.gui.user import User
from vocalorg import Library
from vocalorg.gui.preferences import Preferences
from vocalorg.library import Topic

ENOUGH = 0.95


class Archivist:
    """Answers the question on show from the sheet, and counts every key."""

    def __init__(self, user, singers):
        self.user, self.singers, self.view = user, singers, user.window.review
        self.keys = Counter()

    def press(self, purpose, *keys):
        self.keys[purpose] += len(keys)
        self.user.press(*keys)

    def singer_of(self, part):
        return self.singers[self.user.session.snapshot.recordings[part.recording].path]

    @property
    def question(self):
        return self.view.questions.about(self.view.queue.current)

    def answer(self, purpose):
        singer = self.singer_of(self.question.part)
        offered = [candidate.singer.name for candidate in self.question.candidates]
        if singer in offered:
            self.press(purpose, str(offered.index(singer) + 1))
        else:
            self.press(purpose, "4")
            self.keys["letters of names, and Enter"] += len(singer) + 1
            self.user.type(singer)

    def save(self, name):
        self.user.settle()
        self.user.window.grab().save(str(HERE / f"{name}.png"))

    def report(self, stage):
        snapshot = self.user.session.snapshot
        right = sum(snapshot.names(part) == [self.singer_of(part)] for part in snapshot.parts)
        print(f"{stage}: {self.view.counts.text()}. {self.view.estimate.text()} {self.view.measured.text()}")
        print(
            f"  {right} of {len(snapshot.parts)} names are right; {self.keys.total()} keys: {dict(self.keys)}"
        )


def finish(archivist):
    view, pictured = archivist.view, False
    archivist.press("other", "Ctrl+3")
    while view.questions.remaining.accuracy < ENOUGH:
        if not pictured and archivist.question.topic is Topic.SUGGESTION:
            archivist.save("review")
            pictured = True
        archivist.answer("answers")
    archivist.press("other", "Ctrl+A", "Y")
    archivist.report("Finished")
    archivist.press("other", "Shift+U")
    while view.questions:
        if len(view.questions) == 5:
            archivist.save("spot-check")
        archivist.answer("spot check")
    archivist.report("Checked")


def main(source, analysed=None):
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        os.environ["VOCALORG_DATA"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        app = QApplication([])
        FakeSoundDevice.install(patch)
        Preferences().change(person="curator", cores=2, appearance="light")
        folder, kept = Path(scratch).resolve() / source.name, Path(scratch) / "library"
        singers = under_their_titles(source, folder)
        if analysed:
            shutil.copytree(analysed, kept)
        with Library(kept) as library:
            for earlier in library.snapshot().folders:
                library.remove_folder(earlier)
            library.add(folder)
        user = User(kept, size=(1366, 768))
        user.click("No, thanks")  # to the offer of a speaker model
        finish(Archivist(user, singers))
        user.leave()
        app.quit()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
