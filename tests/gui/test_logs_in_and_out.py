from tests.library.exchange.logs import log_rows
from vocalorg.gui.actions import Command

SHEET = 'FILE "song 01.wav" WAVE\nTRACK 01 AUDIO\nTITLE "{}"\nINDEX 01 00:02:00\n'


def show(user, path):
    user.window.session.select([user.window.session.snapshot.recording_at(path).parts[0]])
    user.settle()


def test_a_cue_sheet_is_offered_as_the_log_until_it_has_been_taken(user, library, collection):
    song, other = collection.all_songs[:2]
    song.with_suffix(".cue").write_bytes(SHEET.format("さくら、さくら").encode("cp932"))
    offer = user.window.log_offer
    show(user, other)
    assert not offer.isVisible()
    show(user, song)
    assert "song 01.cue" in offer.label.text()

    user.click("Use as the log…")
    user.dialog.encoding.textActivated.emit("Japanese (cp932)")
    user.settle()
    assert log_rows(library, song) == []
    user.click("Import")

    assert log_rows(library, song) == [(2, 20, "song", "さくら、さくら", "", [])]
    assert not offer.isVisible()


def test_an_offer_that_was_declined_is_not_made_again(user, collection):
    song, other = collection.all_songs[:2]
    song.with_suffix(".cue").write_text(SHEET.format("One"))
    show(user, song)

    user.click("Not now")
    show(user, other)
    show(user, song)

    assert not user.window.log_offer.isVisible()


def test_the_log_of_the_recording_in_view_is_exported(named, user, collection, tmp_path):
    show(user, collection.songs(1)[0])

    user.menu(Command.EXPORT_LOG)
    user.click("PBCore 2.1")
    user.click("Export…")
    user.choose(tmp_path / "log.xml")

    text = (tmp_path / "log.xml").read_text()
    assert ">Bass</contributor>" in text and "Alto" not in text
