from vocalorg import Library
from vocalorg.library import exchange


def test_each_conflict_of_a_dump_is_heard_and_settled(named, user, library, original, collection, tmp_path):
    songs = collection.songs(0)[:2]
    with Library(collection.copy_library(original, tmp_path / "hers"), person="colleague") as hers:
        hers.tag("Soprano", *songs)
        exchange.export(hers, tmp_path / "hers.json")
    user.drop_files(tmp_path / "hers.json")
    dialog = user.dialog
    first = dialog.rows.current.file

    user.click("Listen")
    assert (user.window.playback.playing, user.window.playback.audio.path) == (True, first)
    user.click("Take this")
    user.click("Keep this")
    assert user.cells(dialog.rows, 1)[:2] == ["Take the file's", "Keep ours"]
    user.click("Import")

    assert [library.singers_of(song) for song in songs] == [
        ["Soprano" if str(s) == first else "Alto"] for s in songs
    ]
    assert not user.window.playback.playing
    assert exchange.preview(library, tmp_path / "hers.json").problems == ()
