import os
import shutil
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from tests.collection import SINGERS, STRANGER, sung, write
from tests.systems import needs_any_name
from vocalorg.cli import commands
from vocalorg.cli.list_ import STATUSES
from vocalorg.demo import CLIP_SINGER, demo_songs
from vocalorg.library import Status


def paths(rows):
    return sorted(Path(row["path"]) for row in rows)


def test_add_makes_the_library_remembers_its_method_and_reports_bad_files(vocalorg, collection, tmp_path):
    vocalorg.library = tmp_path / "new"

    first = vocalorg("add", collection.songs(0)[0], collection.broken, "--method", "solo-gmm", "--jobs", 1)

    assert (first["analysed"], paths(first["problems"])) == (1, [collection.broken])
    assert "Analysed 1 with solo-gmm" in vocalorg.text("add", collection.songs(0)[1])


def test_list_has_every_file_and_only_peoples_names(vocalorg, collection):
    song = collection.songs(0)[0]
    vocalorg("tag", "Mary Doyle", song)

    rows = {Path(row["path"]): row for row in vocalorg("list")}

    assert (rows[song]["status"], rows[song]["duration"]) == ("analysed", 20)
    assert {path: row["singers"] for path, row in rows.items() if row["singers"]} == {song: ["Mary Doyle"]}
    assert paths(vocalorg("list", "--status", "unreadable")) == [collection.broken]
    assert paths(vocalorg("list", "--singer", "mary doyle")) == [song]
    assert tuple(Status) == STATUSES


def test_cluster_gives_a_row_per_part(vocalorg, collection):
    rows = vocalorg("cluster", "--count", 3)

    found = [
        paths(row for row in rows if row["cluster"] == number) for number in {r["cluster"] for r in rows}
    ]
    assert sorted(found) == [collection.songs(singer) for singer in SINGERS]
    assert "3 clusters among 12 sung parts" in vocalorg.text("cluster")


def test_query_answers_each_file_and_adds_none(vocalorg, collection, monkeypatch):
    clip = collection.clip(1)
    monkeypatch.chdir(clip.parent)

    found, unsung, broken = vocalorg(
        "query", clip.name, collection.instrumental, collection.broken, "--top", 4
    )

    assert (found["query"], paths(found["matches"])) == (str(clip), collection.songs(1))
    assert (unsung["matches"], broken["matches"], broken["status"]) == ([], [], "unreadable")
    assert clip not in paths(vocalorg("list"))
    marks = [word for song in collection.songs(2) for word in ("--right", song)]
    assert paths(vocalorg("query", clip, "--top", 4, *marks)[0]["matches"]) == collection.songs(2)
    assert "nobody sings" in vocalorg.text("query", clip, collection.instrumental)


def test_identify_lists_every_named_singer_and_knows_a_stranger(vocalorg, collection):
    for singer in (0, 1):
        vocalorg("tag", f"Singer {singer}", *collection.songs(singer))
    vocalorg("tag", "The band", collection.instrumental)
    files = collection.clip(1), collection.clip(STRANGER), collection.instrumental

    known, stranger, unsung = vocalorg("identify", *files)

    assert [row["singer"] for row in (known, stranger, unsung)] == ["Singer 1", None, None]
    assert [candidate["singer"] for candidate in known["candidates"]] == ["Singer 1", "Singer 0", "The band"]
    assert "(nobody known)" in vocalorg.text("identify", *files)


def test_verify_takes_folders_and_a_threshold(vocalorg, collection, tmp_path):
    vocalorg("tag", "Tom Walsh", *collection.songs(1)[:2])

    rows = vocalorg("verify", "tom walsh", collection.folder, "--report", tmp_path / "checked.csv")

    assert paths(row for row in rows if row["match"]) == collection.songs(1)
    assert paths(row for row in rows if row["score"] is None) == [collection.broken, collection.instrumental]
    assert (tmp_path / "checked.csv").read_text("utf-8").count("Tom Walsh,yes") == 4
    assert "is in 12 of 14" in vocalorg.text("verify", "Tom Walsh", collection.folder, "--threshold", -99)


def test_a_tape_is_answered_voice_by_voice_and_named_part_by_part(vocalorg, collection):
    tape = collection.tape(0, 1, 0)
    vocalorg("tag", "Tom Walsh", *collection.songs(1))

    (identified,), (verified,) = vocalorg("identify", tape), vocalorg("verify", "Tom Walsh", tape)

    assert [voice["singer"] for voice in (identified, *identified["parts"])] == [None, "Tom Walsh"]
    assert verified["match"] and 30 <= verified["start"] < 38
    assert vocalorg("tag", "Mary Doyle", tape)["several_voices"] == [str(tape)]
    vocalorg("tag", "Tom Walsh", tape, "--at", 50)
    rows = sorted(
        (row for row in vocalorg("cluster") if row["path"] == str(tape)), key=lambda row: row["start"]
    )
    assert [row["singers"] for row in rows] == [[], ["Tom Walsh"], []]


def test_segments_cover_the_file(vocalorg, collection):
    (row,) = vocalorg("segments", collection.clip(0))

    edges = [(segment["start"], segment["end"]) for segment in row["segments"]]
    assert [0, *(end for _, end in edges)] == [*(start for start, _ in edges), 20]
    assert [segment["kind"] for segment in row["segments"][:2]] == ["non-vocal", "vocal"]


def test_a_replaced_name_is_reported_and_can_be_brought_back(vocalorg, collection):
    song = collection.songs(0)[0]
    vocalorg("tag", "Mary Doyle", song)

    assert "was “Mary Doyle”" in vocalorg.text("tag", "Tom Walsh", song)

    vocalorg("undo")
    assert [(row["singer"], row["recordings"]) for row in vocalorg("singers")] == [("Mary Doyle", 1)]
    assert "(undone by " in vocalorg.text("history")
    vocalorg("redo")
    assert vocalorg("untag", "Tom Walsh", song)["changed"] == 1
    assert vocalorg("singers") == []


def test_a_damaged_catalogue_is_restored(vocalorg, collection):
    vocalorg("tag", "Mary Doyle", collection.instrumental)
    assert len(vocalorg("back-up")) == 2
    (vocalorg.library / "catalogue.sqlite").write_bytes(b"rubbish" * 1000)

    assert "restore-backup" in vocalorg.error("list")

    vocalorg("restore-backup")
    assert [row["singer"] for row in vocalorg("singers")] == ["Mary Doyle"]


def test_mistakes_get_one_clear_line(vocalorg, collection, tmp_path):
    song = collection.songs(0)[0]
    vocalorg("tag", "Mary Doyle", song)

    assert "Did you mean “Mary Doyle”?" in vocalorg.error("verify", "Mary Doyel", song)
    assert "name comes first" in vocalorg.error("tag", *collection.songs(0))
    assert "broken.mp3" in vocalorg.error("query", collection.broken)
    assert "nowhere.wav" in vocalorg.error("segments", tmp_path / "nowhere.wav")
    assert "--count" in vocalorg.error("cluster", "--count", 0)
    vocalorg.library = tmp_path / "slip"
    assert "no library at" in vocalorg.error("list")
    assert "does not exist" in vocalorg.error("add", tmp_path / "nowhere")
    assert not vocalorg.library.exists()


@needs_any_name
def test_a_hostile_file_name_is_exact_in_json_and_harmless_on_a_terminal(vocalorg, collection):
    path = write(collection.folder / os.fsdecode(b"S\xe9amus \x1b[2J [red].wav"), sung(0, 100))
    vocalorg("add")

    assert path in paths(vocalorg("list"))
    assert "S\ufffdamus \ufffd[2J [red].wav" in vocalorg.text("list")


def test_folders_without_a_command_go_to_the_window(tmp_path):
    opened = []

    for words in ([], [str(tmp_path), "--library", "elsewhere"], ["--demo"], ["clsuter"]):
        result = CliRunner().invoke(commands, words, obj=lambda *given: opened.append(given) or 0)

    assert opened == [((), None, False), ((tmp_path,), Path("elsewhere"), False), ((), None, True)]
    assert "Did you mean `vocalorg cluster`?" in result.stderr


def test_help_imports_nothing_heavy():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "vocalorg", "--help"], capture_output=True, text=True
    )

    assert all(name in shown.stdout for name in commands.commands)
    assert not any(name in shown.stderr for name in ("numpy", "PySide6", "rich"))


def test_the_demo_finds_its_singers(vocalorg, tmp_path):
    vocalorg.library = tmp_path / "new"
    singers = demo_songs()

    shown = vocalorg("demo", tmp_path / "demo")

    pairs = {(row["cluster"], singers[Path(row["path"]).name]) for row in shown["parts"]}
    assert len(pairs) == len({cluster for cluster, _ in pairs}) == len(set(singers.values()))
    assert {singers[Path(match["path"]).name] for match in shown["query"]["matches"]} == {CLIP_SINGER}


def test_the_doctor_finds_a_working_installation_and_a_damaged_library(vocalorg):
    assert all(row["ok"] for row in vocalorg("doctor") if row["needed"])

    (vocalorg.library / "catalogue.sqlite").write_bytes(b"rubbish" * 1000)

    result = vocalorg.run("doctor")
    assert result.exit_code == 1
    assert "is damaged" in result.stdout


def test_a_library_that_awaits_analysis_gives_no_misleading_answer(vocalorg, collection):
    ann, bob = collection.songs(0), collection.songs(1)
    vocalorg("tag", "Ann", ann[0])
    shutil.rmtree(vocalorg.library / "cache")
    for words in (["cluster"], ["query", ann[1]], ["check-tags"], ["verify", "Ann", ann[1]]):
        assert "vocalorg add" in vocalorg.error(*words)

    vocalorg("tag", "Bob", bob[0])
    assert "“Ann” are waiting" in vocalorg.error("identify", ann[1])
    assert "leaves out 12 files" in vocalorg.run("query", ann[1]).stderr

    vocalorg("add")
    assert vocalorg("identify", ann[1])[0]["singer"] == "Ann"
    assert vocalorg.run("query", ann[1]).stderr == ""


def test_a_file_given_twice_is_named_once(vocalorg, collection):
    summary = vocalorg("tag", "Ann", *collection.all_songs[:1] * 2)

    assert (summary["recordings"], summary["changed"]) == (1, 1)


def test_a_catalogue_given_for_its_library_is_explained(vocalorg):
    vocalorg.library /= "catalogue.sqlite"

    assert "A library is a folder" in vocalorg.error("list")
