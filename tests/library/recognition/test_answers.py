"""Every way of asking who sings gets the same answer."""

import csv
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.collection import SINGERS, part_of
from vocalorg import Library
from vocalorg.evaluation import evaluate
from vocalorg.library import Strength
from vocalorg.library.recognition.answers import strength_of
from vocalorg.library.recognition.voice_index import VoiceIndex
from vocalorg.methods import METHODS
from vocalorg.methods.voiceprint.backend import VoiceprintBackend
from vocalorg.methods.voiceprint.clustering import Clusterer
from vocalorg.methods.voiceprint.encoder import VoiceprintEncoder


@pytest.mark.parametrize("method", METHODS)
def test_identify_verify_and_suggestions_agree(library, collection, method):
    library.add(method=method)
    for singer in SINGERS[:2]:
        library.tag(f"Singer {singer}", *collection.songs(singer)[:2])
    suggestions = library.clusters.find().suggestions
    unnamed = [song for singer in SINGERS[:2] for song in collection.songs(singer)[2:]]
    assert all(part_of(library, song).id in suggestions for song in unnamed)

    for part in library.snapshot().parts:
        whole, first = library.search.identify(part), library.search.identify(part, top=1)
        closest = whole.candidates[0]

        assert (first.singer, first.candidates) == (whole.singer, (closest,))
        assert library.search.verify(closest.singer, [part]) == [pytest.approx(closest.score)]
        if suggestion := suggestions.get(part.id):
            assert (suggestion.singer, suggestion.score) == (
                closest.singer,
                pytest.approx(closest.score, abs=1e-4),
            )


def test_a_rejected_singer_is_never_named_verified_or_suggested(library, collection):
    named, asked, *_ = collection.songs(0)
    library.tag("Mary Doyle", named)
    mary = library.snapshot().known_singer("Mary Doyle")
    assert library.search.identify(part_of(library, asked)).singer == mary

    library.reject(part_of(library, asked), mary)

    identity = library.search.identify(part := part_of(library, asked))
    assert identity.singer is None and identity.candidates[0].rejected
    assert library.search.verify(mary, [part]) == [0]
    assert part.id not in library.clusters.find().suggestions


def test_a_match_keeps_its_own_word_when_marks_reorder_the_list(library, collection):
    query, marked = part_of(library, collection.songs(0)[0]), collection.songs(2)[:3]
    plain = {match.part.id: match.strength for match in library.search.query(query)}

    found = library.search.query(query, right=[part_of(library, song).id for song in marked])

    assert {match.part.id: match.strength for match in found} == plain
    assert found[0].strength is Strength.WEAK and Strength.STRONG in plain.values()


def test_words_rise_with_the_chance():
    assert [*map(strength_of, (0.0, 0.5, 0.7, 0.9, 0.95))] == [
        "weak",
        "weak",
        "possible",
        "possible",
        "strong",
    ]


def test_a_change_to_scoring_decodes_no_file(library, monkeypatch):
    before = library.clusters.find()
    monkeypatch.setattr("vocalorg.methods.voiceprint.backend.MEMO", "joining-of-a-later-version")
    monkeypatch.setattr(VoiceprintEncoder, "analyse", None)

    with Library(library.folder) as later:
        assert later.add().tally.analysed == 0
        assert len(later.clusters.find().clusters) == len(before.clusters)


@pytest.mark.parametrize(
    ("owner", "step", "ask"),
    [
        (VoiceIndex, "__init__", Library.voices),
        (VoiceprintBackend, "fit", lambda library: library.voices().index.space),
        (Clusterer, "__init__", lambda library: library.clusters.find()),
    ],
    ids=["the index", "the space", "the clustering"],
)
def test_threads_that_ask_at_once_do_the_slow_step_once(library, monkeypatch, owner, step, ask):
    calls, original, meeting = [], getattr(owner, step), threading.Barrier(2)

    def slow_step(*args, **options):
        calls.append(args)
        with suppress(threading.BrokenBarrierError):
            meeting.wait(0.3)  # a second thread could come only if there were no lock
        return original(*args, **options)

    monkeypatch.setattr(owner, step, slow_step)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(ask, [library] * 3))

    assert len(calls) == 1


def test_the_default_method_stays_accurate_on_real_voices(shared, tmp_path):
    """A floor, a little under what is reached. These recordings helped to choose the constants."""
    folder = shared / "corpus" / "dev" / "records"
    with (folder / "singers.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))[:60]
    with (tmp_path / "truth.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("file", "singer"), *((folder / r["path"], r["singer"]) for r in rows)])

    with Library(tmp_path / "library") as library:
        library.add(*(folder / row["path"] for row in rows))
        figures = evaluate(library, tmp_path / "truth.csv").figures()

    assert figures["recordings"] >= 58
    assert figures["map"] > 0.58 and figures["identified"] > 0.52 and figures["eer"] < 0.2
