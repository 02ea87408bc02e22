import soundfile as sf

from tests.collection import sung
from vocalorg.audio import SAMPLE_RATE
from vocalorg.gui import theme
from vocalorg.gui.actions import Command


def test_names_are_exported_for_the_whole_library_or_a_selection(named, user, tmp_path):
    user.press("Ctrl+E", "Return")
    user.choose(tmp_path / "all")
    user.select(user.window.browser.table, "song 02.flac")
    user.press("Ctrl+E")
    user.click("What is selected (1)")
    user.click("Export…")
    user.choose(tmp_path / "one.csv")

    everything, one = ((tmp_path / name).read_text("utf-8-sig") for name in ("all.csv", "one.csv"))
    assert (everything.count("Alto"), everything.count("Bass")) == (2, 2)
    assert (one.count("Alto"), one.count("Bass")) == (0, 1)


def test_copies_are_sorted_into_a_folder_but_never_inside_the_collection(named, user, collection, tmp_path):
    (tmp_path / "sorted").mkdir()
    before = sorted(collection.folder.rglob("*"))
    for target in (tmp_path / "sorted", collection.folder / "box 1"):
        user.press("Ctrl+E")
        user.select(user.dialog.formats, "Copies of the recordings, in a folder for each singer")
        user.click("Export…")
        user.choose(target)

    assert len(list((tmp_path / "sorted" / "Alto").iterdir())) == 2
    assert sorted(collection.folder.rglob("*")) == before
    assert user.window.error_reporter.banner.isVisible()


def test_an_import_is_previewed_and_replaces_a_name_only_on_request(
    named, user, library, collection, tmp_path
):
    sheet = tmp_path / "mine.csv"
    sheet.write_text("file,singer\nsong 03.flac,Tenor\nsong 01.flac,Soprano\nlost.wav,Tenor\n")
    user.press("Ctrl+I")
    user.choose(sheet)
    assert user.cells(user.dialog.rows, 1) == ["Conflict", "No such file", "New"]
    assert library.singers_of(collection.songs(2)[0]) == []
    user.click("Import")
    assert [library.singers_of(collection.songs(n)[0]) for n in (0, 2)] == [["Alto"], ["Tenor"]]

    user.drop_files(sheet)
    user.click("Replace what the library says in 1 conflict")
    user.click("Import")

    assert library.singers_of(collection.songs(0)[0]) == ["Soprano"]


def test_tags_are_hints_until_adopted_and_one_that_may_be_wrong_is_listed(named, user, library, collection):
    path, table = collection.folder / "tagged.flac", user.window.browser.table
    with sf.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        file.title, file.artist = "The Title", "Alto"
        file.write(sung(1, 100))
    user.drop_files(path)
    user.press("Ctrl+F")
    user.type("title alto")
    assert user.cells(table) == ["tagged.flac · The Title"] and library.singers_of(path) == []

    user.menu(Command.CHECK_TAGS)
    assert user.cells(user.dialog.rows, 1) == ["Tagged “Alto”, but sounds like “Bass”."]
    user.click("Close")
    user.menu(Command.ADOPT_TAGS)
    user.click("Import")

    assert user.cells(table, 2) == ["Imported"] and library.singers_of(path) == ["Alto"]


def test_the_problem_list_and_an_excerpt_are_saved(user, tmp_path):
    user.click("1 problem")
    user.click("Save the problem list…")
    user.choose(tmp_path / "problems.csv")
    user.select(user.window.browser.sidebar, "All recordings")
    user.select(user.window.browser.table, "song 01.flac")
    plot = user.window.waveform.plot
    user.drag(plot.viewport(), (plot.x_of(8), 70), (plot.x_of(9), 70), (plot.x_of(10), 70))
    user.menu(Command.SAVE_EXCERPT)
    user.choose(tmp_path / "excerpt.wav")

    assert "broken.mp3" in (tmp_path / "problems.csv").read_text("utf-8-sig")
    assert abs(sf.info(tmp_path / "excerpt.wav").duration - 2) < 0.05


def test_accuracy_is_measured_and_its_report_saved(named, user, tmp_path):
    user.menu(Command.EVALUATE)
    user.click("Use this library's names")
    assert "100%" in user.reads()

    user.click("Save the full report…")
    user.choose(tmp_path / "accuracy.html")

    assert "<svg" in (tmp_path / "accuracy.html").read_text("utf-8")


def test_settings_reach_the_record_the_pool_and_the_colours(user):
    user.press("Ctrl+,")
    user.type("The curator", enter=False)
    user.dialog.cores.setCurrentIndex(0)
    user.dialog.appearance.setCurrentText("Dark")
    user.click("Save")
    user.select(user.window.browser.table, "song 01.flac")
    user.press("F2")
    user.type("Alto")

    user.menu(Command.HISTORY)

    assert user.cells(user.dialog.steps, 1) == ["The curator"]
    assert user.session.engine.cores == 1
    assert user.window.waveform.plot.grab().toImage().pixelColor(2, 2).name() == theme.DARK.base
    assert "Last backup just now" in user.window.status.backup.text()
    user.click("Undo")
    assert "undone" in user.dialog.steps.rows.cell(user.dialog.steps.rows.index(0, 2)).hint


def test_another_method_analyses_the_library_again_and_keeps_the_names(named, user, library, collection):
    with user.busy_cores():
        user.press("Ctrl+,")
        user.dialog.method.setCurrentText("solo-gmm")
        user.click("Save", settle=False)

        user.wait(lambda: user.window.adding.running and user.window.adding.waiting == 13)
        user.click("Cancel analysis", settle=False)

    assert library.snapshot().method == "solo-gmm"
    assert user.cells(user.window.browser.table, 1).count("Alto") == 2


def test_an_export_of_suggestions_says_what_awaits_analysis(user, collection):
    with user.busy_cores():
        user.drop_files(collection.clip(2), settle=False)
        user.wait(lambda: user.window.adding.waiting)
        user.press("Ctrl+E", settle=False)
        assert "leaves out" not in user.reads()

        user.click("Include suggestions that nobody has confirmed", settle=False)

        assert "This leaves out 1 file not analysed yet." in user.reads()


def test_a_clip_from_outside_the_library_is_not_offered_for_export(user, collection):
    user.click("Find a voice")
    user.choose(collection.clip(2))

    user.press("Ctrl+E")

    assert not user.dialog.chosen.isEnabled()


def test_a_persons_file_is_replaced_only_after_asking(user, tmp_path):
    (tmp_path / "names.csv").write_text("mine")

    for answer, kept in [("Cancel", True), ("Replace it", False)]:
        user.press("Ctrl+E", "Return")
        user.choose(tmp_path / "names.csv")
        user.click(answer)
        assert ((tmp_path / "names.csv").read_text("utf-8") == "mine") == kept


def test_the_preview_takes_the_roles_of_columns_and_answers_about_names(user, library, collection, tmp_path):
    (tmp_path / "old.csv").write_bytes("Item,Informant\nsong 01,Анна & Bo\n".encode("cp1251"))
    user.drop_files(tmp_path / "old.csv")
    dialog = user.dialog

    for box, text in [
        (dialog.encoding, "Cyrillic (cp1251)"),
        (dialog.columns.boxes["Item"], "Shelf mark"),
        (dialog.columns.boxes["Informant"], "Singer"),
    ]:
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        box.textActivated.emit(text)
        user.settle()
    assert user.cells(dialog.rows, 1) == ["Ambiguous"]
    dialog.question.answer.setFocus()
    user.press("Return")
    assert user.cells(dialog.rows, 3) == ["Анна", "Bo"]
    user.click("Import")

    assert library.singers_of(collection.all_songs[0]) == ["Анна", "Bo"]
