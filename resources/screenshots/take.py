"""Take the manual's pictures: `python -m resources.screenshots.take FOLDER`, from the checkout.

`finishing.py` takes those of the Review tab.

FOLDER holds recordings and a singers.csv with path, singer and title columns. Only clusters that the sheet
says are one singer get a name, so that only a suggestion can be wrong.
"""

import csv
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtWidgets import QApplication

from tests.gui.user import User
from vocalorg.gui.preferences import Preferences

HERE = Path(__file__).parent
NAMED = 9


def under_their_titles(source, folder):
    """Copy the recordings, and return who sings in each."""
    folder.mkdir()
    with (source / "singers.csv").open(encoding="utf-8") as sheet:
        rows = list(csv.DictReader(sheet))
    singers = {}
    for row in rows:
        target = folder / sanitize_filename(row["title"] + Path(row["path"]).suffix)
        if target.exists():
            target = target.with_stem(f"{target.stem} 2")
        singers[str(shutil.copyfile(source / row["path"], target))] = row["singer"]
    return singers


def take(user, folder, singers):
    window, view = user.window, user.window.clusters

    def save(name):
        user.settle()
        window.grab().save(str(HERE / f"{name}.png"))

    def path_of(part):
        return user.session.snapshot.recordings[part.recording].path

    strays, elsewhere = {}, folder.with_name("Downloads")
    elsewhere.mkdir()
    for singer, _ in Counter(singers.values()).most_common(3):
        path = next(path for path in singers if singers[path] == singer)
        strays[singer] = Path(path).rename(elsewhere / f"clip {len(strays) + 1}{Path(path).suffix}")
    user.drop_files(folder)
    user.press("Ctrl+2")
    named, unnamed = [], []
    for row in range(len(view.list) - 1):
        user.select(view.list, row)
        voices = {singers[path_of(part)] for part in view.cluster.members}
        if len(voices) == 1 and len(named) < NAMED and voices.isdisjoint(named):
            user.press("F2")
            user.type(*voices)
            named += voices
        else:
            unnamed.append(row)
    view.list.scrollToTop()
    user.select(view.list, unnamed[0])
    save("clusters")
    user.press("Ctrl+1")
    user.drop_files(next(strays[singer] for singer in named if singer in strays), across=0.9)
    save("query")


def main(source):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOCALORG_DATA"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        app = QApplication([])
        Preferences().change(person="curator", cores=2, appearance="light")
        Preferences().speaker_model_answered = True
        folder = Path(scratch).resolve() / source.name
        singers, user = under_their_titles(source, folder), User(Path(scratch) / "library", size=(1366, 768))
        take(user, folder, singers)
        user.leave()
        app.quit()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
