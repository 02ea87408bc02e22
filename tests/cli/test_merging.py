from tests.cli.conftest import Command


def test_a_dumps_conflicts_are_shown_and_settled_by_their_keys(vocalorg, original, collection, tmp_path):
    songs, dump = collection.all_songs[:3], tmp_path / "hers.json"
    hers = Command(collection.copy_library(original, tmp_path / "hers"))
    vocalorg("tag", "Ann", *songs)
    hers("tag", "Bea", *songs)
    hers("export", dump)
    keys = {row["file"]: row["key"] for row in vocalorg("import", dump, "--dry-run")["rows"]}
    shown = vocalorg.text("import", dump, "--dry-run")
    assert all(words in shown for words in (keys[str(songs[1])], "has Ann (", "has Bea (", "Listen to "))
    assert "no conflict “nope”" in vocalorg.error("import", dump, "--take", "nope")

    done = vocalorg("import", dump, "--take", keys[str(songs[1])], "--keep", "all")

    assert (done["replaced"], done["kept"], done["conflict"]) == (1, 2, 0)
    assert [row["singers"] for row in vocalorg("list") if row["singers"]] == [["Ann"], ["Bea"], ["Ann"]]
