from tests.cli.conftest import Command
from tests.collection import SINGERS
from tests.library.exchange.helpers import retag, rows_of, sheet, tree


def test_a_sheet_is_previewed_imported_and_exported(vocalorg, library, collection, tmp_path):
    first, second, *_ = collection.all_songs
    vocalorg("tag", "Bob", second)
    own = sheet(tmp_path / "own.csv", (first.name, "Ann"), (second.name, "Ann"), ("lost.wav", "Ann"))

    text = vocalorg.text("import", own, "--dry-run")

    assert "1 new, 1 in conflict with the library, 1 matching no recording. Nothing was changed." in text
    assert library.singers_of(first) == []
    done = vocalorg("import", own, "--report", tmp_path / "report.csv")
    assert [(row["line"], row["verdict"]) for row in done["rows"]] == [
        (3, "conflict"),
        (4, "unmatched"),
        (2, "new"),
    ]
    assert [row["verdict"] for row in rows_of(tmp_path / "report.csv")] == ["conflict", "unmatched", "new"]
    assert vocalorg("import", own, "--replace")["replaced"] == 1
    assert vocalorg("export", tmp_path / "names.csv", "--singer", "ann")["written"] == 2


def test_a_dump_makes_a_new_library(vocalorg, collection, tmp_path):
    vocalorg("tag", "Ann", collection.all_songs[0])
    vocalorg("export", tmp_path / "all.json")
    fresh = Command(tmp_path / "fresh")

    fresh("import", tmp_path / "all.json")
    fresh("add", collection.all_songs[0])

    assert [row["singers"] for row in fresh("list")] == [["Ann"]]


def test_files_clusters_and_parts_can_be_chosen(vocalorg, collection, tmp_path):
    song, out = collection.all_songs[0], tmp_path / "out"
    rows = vocalorg("cluster")
    members = [row for row in rows if row["cluster"] == rows[0]["cluster"]]
    vocalorg("tag", "Ann", song)

    vocalorg("export", out, "--format", "copies")
    vocalorg("export", out / "part.wav", "--file", song, "--at", 8)
    vocalorg("export", out / "marks.txt", "--file", song)
    listed = vocalorg("export", out / "cluster.m3u8", "--cluster", rows[0]["cluster"])

    assert tree(out) == [f"Ann/{song.name}", "cluster.m3u8", "marks.txt", "part.wav"]
    assert listed["written"] == len(members)
    assert vocalorg("import", out / "marks.txt", "--recording", song)["new"] == 0


def test_mistakes_get_one_plain_line(vocalorg, collection, tmp_path):
    own = sheet(tmp_path / "own.csv")

    assert "never writes in a collection" in vocalorg.error("export", collection.folder / "names.csv")
    assert "singer-playlists" in vocalorg.error("export", tmp_path / "names.docx")
    assert "no cluster 999" in vocalorg.error("export", tmp_path / "a.m3u8", "--cluster", 999)
    assert "whole library" in vocalorg.error("export", tmp_path / "a.json", "--suggestions")
    assert "one recording" in vocalorg.error("export", tmp_path / "a.txt")
    assert "overwrite" in vocalorg.error("import", own, "--report", own)
    assert "klingon" in vocalorg.error("import", own, "--encoding", "klingon")
    assert "two singers" in vocalorg.error("evaluate")
    assert "copies" in vocalorg.text("export", "--formats")


def test_every_command_that_writes_a_file_needs_overwrite_for_a_persons(
    vocalorg, library, collection, tmp_path
):
    for name, singer in [("Ann", 0), ("Bob", 1)]:
        library.tag(name, *collection.songs(singer)[:2])
    own = sheet(tmp_path / "own.csv", (collection.songs(2)[0], "Cat"))
    commands = {
        "a.csv": ["export"],
        "b.csv": ["import", own, "--report"],
        "c.csv": ["adopt-tags", "--report"],
        "d.csv": ["verify", "Ann", collection.songs(0)[0], "--report"],
        "e.html": ["evaluate", "--report"],
    }
    for name, words in commands.items():
        target, before = tmp_path / name, library.revision()
        target.write_text("mine")

        assert "--overwrite" in vocalorg.error(*words, target)
        assert (target.read_text(), library.revision()) == ("mine", before)
        vocalorg(*words, target, "--overwrite")
        assert target.read_text("utf-8") != "mine"
    assert "being read" in vocalorg.error("import", own, "--report", own, "--overwrite")


def test_tags_are_checked_adopted_and_evaluated(vocalorg, collection, tmp_path):
    for singer in SINGERS:
        for song in collection.songs(singer):
            retag(song, f"Singer {singer}")
    retag(collection.songs(0)[0], "Singer 1")
    vocalorg("add", collection.folder)

    assert [row["path"] for row in vocalorg("check-tags")] == [str(collection.songs(0)[0])]
    assert vocalorg("adopt-tags")["new"] == 12
    figures = vocalorg("evaluate", "--report", tmp_path / "report.html")

    assert 0.5 < figures["identified"] < 1
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "on 12 recordings by 3 singers" in vocalorg.text("evaluate")


def test_a_dump_that_is_refused_makes_no_library(vocalorg, tmp_path):
    (tmp_path / "other.json").write_text("{}")
    vocalorg.library = tmp_path / "new"

    assert "not a dump" in vocalorg.error("import", tmp_path / "other.json")
    assert not vocalorg.library.exists()


def test_columns_and_unclear_names_are_settled_by_options(vocalorg, library, collection, tmp_path):
    duet, band, *_ = collection.all_songs
    own = sheet(tmp_path / "own.csv", (duet.name, "A & B"), (band.name, "C & D"), header="File,Informant")
    column = ["--column", "singer=Informant"]

    assert "“Informant”" in vocalorg.error("import", own)
    assert "--name 'A & B=A; B'" in vocalorg.text("import", own, *column)
    done = vocalorg("import", own, *column, "--name", "A & B=A; B", "--name", "C & D")

    assert done["columns"][1] == {"heading": "Informant", "role": "singer"}
    assert (library.singers_of(duet), library.singers_of(band)) == (["A", "B"], ["C & D"])
    assert "klingon" in vocalorg.error("adopt-tags", "--encoding", "klingon")


def test_a_cue_sheet_is_mentioned_imported_and_exported(vocalorg, collection, tmp_path):
    song = collection.all_songs[0]
    cue = song.with_suffix(".cue")
    cue.write_text(
        f'FILE "{song.stem}.wav" WAVE\nTRACK 01 AUDIO\nTITLE One\nPERFORMER Ann\nINDEX 01 00:02:00'
    )
    fresh = Command(tmp_path / "fresh")
    for other in collection.all_songs[1:6]:
        other.unlink()

    assert "Found a cue sheet or markers in 1 file" in fresh.text("add", song.parent)
    vocalorg("import", cue)
    vocalorg("export", tmp_path / "one.xml", "--format", "pbcore", "--file", song)
    fresh("import", tmp_path / "one.xml")

    (item,) = fresh("log", song)[0]["items"]
    assert (item["start"], item["kind"], item["title"], item["singers"]) == (2, "song", "One", ["Ann"])
