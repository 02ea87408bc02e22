import re
from html.parser import HTMLParser

import numpy as np
import pytest

from tests.collection import SINGERS, part_of, sung, write
from tests.library.exchange.helpers import copy_as, sheet, whole
from vocalorg.errors import CancelledError, VocalorgError
from vocalorg.evaluation import evaluate, truth, write_report
from vocalorg.evaluation.metrics import average_precision, purity
from vocalorg.library import Control, State, exchange
from vocalorg.library.decisions import naming
from vocalorg.timeline import SegmentKind


def name_all(library, collection, names=("Ann", "Bob", "Cat")):
    for singer, name in zip(SINGERS, names):
        library.tag(name, *collection.songs(singer))


def scrambled(collection):
    """Names that have nothing to do with the voices: each covers all three singers."""
    return {song: f"S{n // 3}" for n, song in enumerate(collection.all_songs)}


def test_true_names_score_well_and_nothing_changes(library, collection):
    name_all(library, collection)
    before = library.snapshot()

    figures = evaluate(library).figures()

    assert (figures["recordings"], figures["singers"], figures["frame_accuracy"]) == (12, 3, None)
    assert min(figures["identified"], figures["map"], figures["purity"], 1 - figures["eer"]) > 0.8
    assert list(figures["identified_by_clip"]) == [5, 10]
    assert library.snapshot() is before


def test_names_are_hidden_from_what_is_tested(library, collection):
    for song, name in scrambled(collection).items():
        library.tag(name, song)

    figures = evaluate(library).figures()

    assert (
        max(figures["identified"], figures["map"], figures["purity"], *figures["identified_by_clip"].values())
        < 0.5
    )


def test_the_figures_are_those_of_the_librarys_own_answers(library, collection, tmp_path):
    names = {song: f"S{n % 5}" for n, song in enumerate(collection.all_songs)}
    figures = evaluate(library, sheet(tmp_path / "truth.csv", *names.items())).figures()
    by_path = {str(song): name for song, name in names.items()}

    precisions = []
    for song, name in names.items():
        found = [by_path[match.recording.path] for match in library.search.query(part_of(library, song))]
        precisions.append(average_precision(np.flatnonzero(np.array(found) == name) + 1, found.count(name)))
    clusters = library.clusters.find(count=5).cluster_of
    numbers = [clusters[part_of(library, song).id].number for song in names]
    assert figures["map"] == pytest.approx(np.mean(precisions))
    assert figures["purity"] == pytest.approx(purity(numbers, list(names.values())))


def test_copies_count_once_and_are_never_their_own_match(library, collection):
    name_all(library, collection)
    plain = evaluate(library).figures()
    copy_as(library, collection.all_songs[0], collection.folder / "same.flac")
    library.tag("Ann", write(collection.folder / "quieter.wav", 0.7 * sung(0, 0)))

    figures = evaluate(library).figures()

    assert figures == plain | {"left_out": {truth.COPY: 1}}


def test_cluster_names_and_duets_are_no_truth_and_an_unheard_song_is_a_failure(library, collection):
    name_all(library, collection)
    library.tag("Ann", collection.instrumental)
    library.tag("Dee", collection.songs(1)[0], also=True)
    with library.history.edit() as edit:
        naming.name(edit, [whole(library, collection.songs(2)[0])], edit.singer("Cat"), State.ACCEPTED)

    figures = evaluate(library).figures()

    assert figures["left_out"] == {truth.UNHEARD: 1, truth.DUET: 2}
    assert (figures["recordings"], figures["no_singing_found"]) == (11, 1)
    assert max(figures["identified"], figures["purity"]) <= 10 / 11


def test_frame_accuracy_needs_truth_and_ignores_corrections(library, collection, tmp_path):
    rows = (collection.instrumental, 2, 8), ("absent.wav", 0, 1)
    library.corrections.mark(whole(library, collection.instrumental), SegmentKind.VOCAL)

    found = evaluate(library, sheet(tmp_path / "sung.csv", *rows, header="path,start,end"))

    assert (found.voices, found.segmentation.frames.value) == (None, pytest.approx(0.5, abs=0.01))
    assert found.unused_rows == ("sung.csv, line 3: The library has no such file.",)
    write_report(library, found, tmp_path / "report.html")
    assert "1 row of the truth could not be used" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_too_few_names_are_explained(library, collection):
    library.tag("Ann", *collection.songs(0))

    with pytest.raises(VocalorgError, match="two singers with two recordings each"):
        evaluate(library)


def test_it_can_be_cancelled(library, collection):
    name_all(library, collection)
    control = Control(lambda progress: progress.current == "Clustering" and control.cancel())

    with pytest.raises(CancelledError):
        evaluate(library, control=control)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_and_names_stay_text(library, collection, tmp_path):
    names = ["<script>alert(1)</script>", "{{ 7 * 7 }} & Co", "Zoë"]
    name_all(library, collection, names)
    found = evaluate(library)

    write_report(library, found, tmp_path / "report.html")

    source = (tmp_path / "report.html").read_text(encoding="utf-8")
    page = Page(source)
    assert all(name in page.text for name in names)
    assert not re.search(r"<script|src=|href=|url\(|\bnan\b", source)
    assert sum(attributes.get("role") == "img" for _, attributes in page.tags) == 4
    assert f"{found.voices.identification.identified.hits} of 12" in page.text
    with pytest.raises(VocalorgError, match="collection"):
        write_report(library, found, collection.folder / "report.html")


def test_rows_about_a_folder_since_removed_are_listed_and_not_measured(library, collection, tmp_path):
    name_all(library, collection)
    gone = collection.clip(0)
    library.tag("Ann", gone)
    exchange.export(library, tmp_path / "truth.csv")
    library.remove_folder(library.snapshot().locations_by_path[str(gone)].folder)

    found = evaluate(library, tmp_path / "truth.csv")

    assert found.voices.recordings == len(collection.all_songs)
    assert ["Add it first" in row for row in found.unused_rows] == [True]
