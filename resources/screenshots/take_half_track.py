"""Take the picture of docs/transfers.md: `python -m resources.screenshots.take_half_track`.

The tape is made of four clips of the development corpus, with the right channel 10 dB down.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtWidgets import QApplication

from benchmarks.channels import pair, sound
from benchmarks.corpus import clips, parser
from tests.gui.user import User
from vocalorg import Library
from vocalorg.audio import SAMPLE_RATE
from vocalorg.gui.preferences import Preferences

GAP = np.zeros(4 * SAMPLE_RATE, np.float32)


def main():
    songs = {
        clip.singer: clip.path for clip in reversed(clips(parser(__doc__).parse_args().corpus, "magnatune"))
    }
    singers = list(songs)[-4:]
    first, second, third, fourth = (sound(songs[singer]) for singer in singers)
    tape = pair(np.r_[first, GAP, second, GAP], 0.316 * np.r_[GAP, third, GAP, fourth], crosstalk_db=-35)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VOCALORG_DATA"] = scratch
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        app, path = QApplication([]), Path(scratch).resolve() / "tapes" / "reel 14.wav"
        Preferences().change(person="curator", cores=2, appearance="light")
        path.parent.mkdir()
        soundfile.write(path, tape.T, SAMPLE_RATE)
        with Library(Path(scratch) / "library") as library:
            (recording,) = library.recordings_of([path])
            library.name(next(part for part in recording.parts if part.programme == 2), singers[2])
        user = User(Path(scratch) / "library", size=(1366, 768))
        user.select(user.window.browser.table, path.name)
        user.click("Right channel")
        user.window.waveform.grab().save(str(Path(__file__).with_name("half-track.png")))
        user.leave()
        app.quit()


if __name__ == "__main__":
    main()
