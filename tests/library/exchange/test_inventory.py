import shutil

from tests.library.exchange.helpers import rows_of
from vocalorg.library import exchange


def test_the_inventory_has_a_row_for_every_file(library, collection, out):
    song, folder = collection.all_songs[0], collection.folder
    twin = shutil.copy(song, folder / "twin.flac")
    for name in ("cover.JPG", "tapes.zip", "._twin.flac", "reel.001"):
        (folder / name).write_text("x")
    library.add()
    library.tag("Ann", song)

    exchange.export(library, out / "all.csv", "inventory")

    rows = {row["path"]: row for row in rows_of(out / "all.csv")}
    assert rows.keys() == {str(path) for path in folder.rglob("*") if path.is_file()}
    cells = [
        rows[str(song)][name] for name in ("status", "format", "duration", "copies", "copy_paths", "singers")
    ]
    assert cells == ["analysed", "FLAC", "20.0", "1", str(twin), "Ann"]
    assert rows[str(collection.broken)]["status"] == "unreadable" and rows[str(collection.broken)]["problem"]
    for name, reason in {"cover.JPG": "picture", "tapes.zip": "Unpack", "._twin.flac": "system"}.items():
        assert (
            rows[str(folder / name)]["status"] == "left-out" and reason in rows[str(folder / name)]["problem"]
        )


def test_the_files_left_out_follow_the_folders(library, collection):
    box = collection.all_songs[0].parent
    here, there, audio = box / "a.txt", collection.folder / "b.txt", box / "reel.001"
    shutil.copy(collection.all_songs[0], audio)
    here.touch()
    there.touch()
    library.add()
    before = library.snapshot()
    assert {str(here), str(there), str(audio)} <= before.left_out.keys()
    library.scan()
    assert library.snapshot() is before

    here.unlink()
    library.scan(box)
    library.add(audio)

    assert before.left_out.keys() - library.snapshot().left_out.keys() == {str(here), str(audio)}
    library.remove_folder(next(iter(before.folders)))
    assert not library.snapshot().left_out
