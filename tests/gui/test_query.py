import csv
import shutil

import pytest

from tests.collection import STRANGER, paths_of, silence, write
from vocalorg.gui.actions import Command

ASKING = 0.85
"""How far across the window the "Who is this?" target lies."""


@pytest.fixture
def panel(named, user):
    return user.window.query


def ranked(panel, library):
    return [
        paths_of(library, [match.part])[0]
        for match in map(panel.results.rows.item, range(len(panel.results)))
    ]


def test_a_dropped_clip_is_identified_and_its_matches_play_from_the_singing(
    panel, user, device, library, collection
):
    user.drop_files(collection.clip(1), across=ASKING)

    assert panel.verdict.text().endswith("Bass")
    assert sorted(ranked(panel, library)[:4]) == collection.songs(1)
    assert panel.player.strip.waveform.duration == pytest.approx(20)
    assert len(library.snapshot().entries) == 14
    user.select(panel.results, 0)
    user.press("Return")
    assert user.window.playback.time == panel.results.current.part.sample
    assert len(device.listen(0.1))


def test_several_files_get_an_answer_each(panel, user, collection, tmp_path):
    quiet = write(tmp_path / "silence.wav", silence(10))
    user.drop_files(collection.clip(0), collection.clip(STRANGER), quiet, collection.broken, across=ASKING)

    verdicts = [panel.verdict.text().split()[-1]]
    for _ in range(3):
        panel.choice.setFocus()
        user.press("Down")
        verdicts.append(panel.verdict.text())

    assert verdicts == ["Alto", "Nobody known", "Nobody sings here", "Cannot be read"]


def test_a_long_file_is_answered_for_each_voice(panel, user, collection):
    user.click("Find a voice")
    user.choose(collection.tape(0, 1))
    first = panel.verdict.text()
    assert panel.choice.currentText().startswith("Voice 1 of 2")

    panel.choice.setFocus()
    user.press("Down")

    assert {first.split()[-1], panel.verdict.text().split()[-1]} == {"Alto", "Bass"}


def test_a_row_or_a_selection_is_a_query_and_is_left_out_of_its_matches(panel, user, library, collection):
    table = user.window.browser.table
    user.select(table, collection.songs(2)[0].name)
    user.drop_rows(table, panel)
    assert sorted(ranked(panel, library)[:3]) == collection.songs(2)[1:]

    user.select(table, collection.songs(0)[3].name)
    plot = user.window.waveform.plot
    user.drag(plot.viewport(), (plot.x_of(8), 70), (plot.x_of(12), 70), (plot.x_of(18), 70))
    user.press("F")

    assert panel.title.text().startswith("0:08–0:18")
    assert sorted(ranked(panel, library)[:3]) == collection.songs(0)[:3]


def test_marks_refine_the_ranking_and_the_right_results_are_named_together(panel, user, library, collection):
    user.drop_files(collection.clip(2), across=ASKING)
    wrong, *right = ranked(panel, library)[:3]
    scores = {match.part.id: match.score for match in panel.results.rows.items}

    user.select(panel.results, wrong.name)
    user.press("W")
    user.select(panel.results, *(path.name for path in right))
    user.press("R")
    assert ranked(panel, library)[-1] == wrong
    assert panel.results.current.score != scores[panel.results.current.part.id]
    user.click("Name 2 marked right…")
    user.type("Tenor")

    assert [library.singers_of(path) for path in (wrong, *right)] == [[], ["Tenor"], ["Tenor"]]
    assert panel.verdict.text().endswith("Tenor")


def test_a_query_does_not_wait_behind_an_import(panel, user, collection):
    with user.busy_cores():
        user.drop_files(collection.clip(2), settle=False)
        user.wait(lambda: user.window.adding.running)

        user.drop_files(collection.clip(0), across=ASKING, settle=False)

        user.wait(lambda: panel.verdict.text().endswith("Alto"))
        assert user.window.adding.running


def test_an_answer_says_what_awaits_analysis_until_that_is_done(panel, user, collection):
    with user.busy_cores():
        user.drop_files(collection.clip(2), settle=False)
        user.wait(lambda: user.window.adding.running)
        user.drop_files(collection.clip(STRANGER), across=ASKING, settle=False)

        user.wait(lambda: panel.verdict.text() == "Nobody known so far")
        assert panel.detail.text().endswith("This leaves out 1 file not analysed yet.")

    user.wait(lambda: panel.verdict.text() == "Nobody known")
    assert "leaves out" not in panel.detail.text()


def test_a_copy_of_a_recording_is_not_called_new(panel, user, collection, tmp_path):
    user.drop_files(shutil.copy(collection.songs(0)[0], tmp_path), across=ASKING)

    assert "a copy is in the library" in user.reads()


def test_a_folder_is_checked_for_a_singer_and_the_report_follows_the_slider(
    named, user, collection, tmp_path
):
    user.press("Ctrl+4")
    user.click("Check files for this singer…")
    user.choose(collection.folder)
    dialog = user.dialog
    assert "Found in 4 of 14 files" in user.reads()
    assert sorted(user.cells(dialog.rows, 1)[:4]) == [song.name for song in collection.songs(0)]

    dialog.strictness.setFocus()
    user.press("Home")
    assert "Found in 12 of 14 files" in user.reads()
    user.click("Save report…")
    user.choose(tmp_path / "check.csv")

    with (tmp_path / "check.csv").open(encoding="utf-8-sig") as report:
        assert [row["match"] for row in csv.DictReader(report)].count("yes") == 12


def test_results_and_the_closest_singers_are_compared_with_the_clip_by_ear(panel, user, device, collection):
    clip, playback = collection.clip(STRANGER), user.window.playback

    def heard_after_the_clip():
        assert playback.playing and playback.audio.path == str(clip)
        user.press(".")
        assert len(device.listen(0.1))
        return playback.audio.item

    user.drop_files(clip, across=ASKING)
    assert (panel.verdict.text(), sorted(user.cells(panel.singers))) == ("Nobody known", ["Alto", "Bass"])
    user.select(panel.singers, "Bass")
    assert user.session.snapshot.names(heard_after_the_clip()) == ["Bass"]

    user.select(panel.results, 2)
    user.press("C")
    assert heard_after_the_clip() == panel.results.current.part


def test_the_answer_is_saved_with_the_persons_marks(panel, user, collection, tmp_path):
    user.drop_files(collection.clip(1), across=ASKING)
    user.select(panel.results, 0)
    user.press("W")
    assert user.cells(panel.results, 1)[-1] == "Rejected"

    for command, name in ((Command.SAVE_REPORT, "answer.html"), (Command.SAVE_MATCHES, "answer.csv")):
        user.menu(command)
        user.choose(tmp_path / name)
        assert "Judged by ear to be another singer." in (tmp_path / name).read_text("utf-8")


def test_the_voice_alone_is_switched_on_while_playing(panel, user, device, collection):
    user.select(user.window.browser.table, collection.songs(0)[0].name)
    user.press("Space")
    with_band = device.listen(1.0).std()

    user.press("Shift+V")

    assert user.window.playback.playing and device.listen(1.0).std() < 0.4 * with_band
