"""What is handed to a researcher: the answer to a query, and excerpts of the voice alone."""

import csv
import shutil

import soundfile as sf

from tests.collection import STRANGER, part_of, silence, sung, write


def test_an_answer_is_saved_as_a_sheet_and_a_report(vocalorg, library, collection, tmp_path):
    first, second, third, _ = collection.songs(1)
    library.tag("=<b>Bass</b>", first, second)
    sheet, page = tmp_path / "found.csv", tmp_path / "found.html"

    asked = ("query", collection.clip(1), collection.instrumental, "--top", "12", "--wrong", third)
    matches = vocalorg(*asked, "--report", sheet, "--report", page)[0]["matches"]

    with sheet.open(encoding="utf-8-sig") as stream:
        *rows, unsung = csv.DictReader(stream)
    assert [row["match"] for row in rows] == [match["path"] for match in matches]
    by_file = {row["match"]: row for row in rows}
    assert by_file[str(first)]["named as"] == "'=<b>Bass</b>"
    assert by_file[str(third)]["strength"] == "rejected"
    assert unsung["answer"] == "Nobody sings here"
    report = page.read_text("utf-8")
    assert "&lt;b&gt;Bass" in report and "<b>Bass" not in report
    assert first.name in report and str(tmp_path) not in report
    assert "Cannot tell what to write" in vocalorg.error(*asked, "--report", tmp_path / "found.pdf")
    assert vocalorg.run("import", sheet).exit_code != 0


def test_a_copy_of_a_performance_is_marked_among_its_matches(vocalorg, collection, tmp_path):
    copy = write(tmp_path / "broadcast.ogg", silence(0.5), sung(1, 0) / 2)

    matches = vocalorg("query", copy)[0]["matches"]

    assert [match["path"] for match in matches if match["same_performance"]] == [str(collection.songs(1)[0])]


def test_a_rejected_singer_is_called_rejected_however_many_are_closer(
    vocalorg, library, collection, tmp_path
):
    *known, asked = collection.songs(0)
    library.tag("Alto", *known)
    for number, path in enumerate([*collection.songs(1), *collection.songs(2)]):
        library.tag(f"Singer {number}", path)
    library.reject(part_of(library, asked), library.snapshot().known_singer("Alto"))

    for path in (asked, shutil.copy(asked, tmp_path)):
        probe = library.search.probe(path)
        findings = library.search.findings(probe, probe.parts[0])
        assert findings.explanation.startswith("Alto was rejected for this part.")
        assert len(findings.closest) == 3 and "Alto" not in findings.verdict
    assert "Alto (rejected)" in vocalorg.text("identify", asked)


def test_nobody_known_still_comes_with_singers_to_hear(library, collection):
    library.tag("Alto", *collection.songs(0))
    probe = library.search.probe(collection.clip(STRANGER))

    findings = library.search.findings(probe, probe.parts[0])

    assert findings.verdict == "Nobody known"
    assert [findings.snapshot.names(close.sample) for close in findings.closest] == [["Alto"]]


def test_excerpts_can_be_of_the_voice_alone(vocalorg, library, collection, tmp_path):
    song = collection.songs(0)[0]
    library.tag("Alto", song)
    vocalorg("export", tmp_path / "mix.wav", "--file", song)
    vocalorg("export", tmp_path / "voice.wav", "--file", song, "--voice-alone")
    vocalorg("export", tmp_path / "all", "--format", "excerpts", "--singer", "Alto", "--voice-alone")

    (mix, rate), (voice, _) = sf.read(tmp_path / "mix.wav"), sf.read(tmp_path / "voice.wav")
    intro, singing = slice(2 * rate), slice(4 * rate, None)
    assert len(voice) == len(mix)
    assert voice[intro].std() < 0.4 * mix[intro].std() and voice[singing].std() > 0.6 * mix[singing].std()
    assert len([*(tmp_path / "all").glob("* voice alone.wav")]) == 1
    assert "Only excerpts" in vocalorg.error("export", tmp_path / "names.csv", "--voice-alone")
