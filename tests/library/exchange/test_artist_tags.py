import pytest

from tests.collection import SINGERS
from tests.library.exchange.helpers import decisions, retag, rows_of
from vocalorg.library import exchange


@pytest.fixture
def tagged(library, collection):
    for singer, name in zip(SINGERS, ["Ann", "Bob", "Cat"]):
        for song in collection.songs(singer):
            retag(song, name)
    library.add()


def test_tags_become_names_only_when_adopted_and_never_over_a_persons(library, collection):
    fresh, named, vague, *_ = collection.all_songs
    for song, artist in [(fresh, "Ann"), (named, "Bob"), (vague, "Various Artists")]:
        retag(song, artist)
    library.add()
    assert decisions(library) == {}
    library.tag("Robert", named)

    done = exchange.apply(library, exchange.preview_tags(library))

    assert [row.verdict for row in done.rows] == ["conflict", "new", "skipped"]
    assert [library.singers_of(song) for song in (fresh, named, vague)] == [["Ann"], ["Robert"], []]
    assert library.history.undo() == "Adopt artist tags as names"


def test_true_tags_raise_no_doubt(library, tagged):
    assert exchange.disagreements(library) == []


def test_a_wrong_tag_is_listed_with_the_voice_that_fits(library, collection, tagged, out):
    retag(collection.songs(0)[0], "Bob")
    library.add()

    (found,) = exchange.disagreements(library)

    assert (found.recording.path, found.reason) == (
        str(collection.songs(0)[0]),
        "Tagged “Bob”, but sounds like “Ann”.",
    )
    exchange.export(library, out / "tags.csv", "doubtful-tags")
    assert [(row["artist_tag"], row["sounds_like"]) for row in rows_of(out / "tags.csv")] == [("Bob", "Ann")]


def test_a_lone_tag_is_compared_with_peoples_names(library, collection):
    *named, lone = collection.songs(0)
    library.tag("Ann", *named)
    retag(lone, "Somebody Else")
    library.add()

    assert [found.sounds_like for found in exchange.disagreements(library)] == ["Ann"]


def test_tags_follow_the_rule_for_names_and_a_garbled_one_waits_for_its_encoding(library, collection):
    songs = collection.all_songs[:3]
    for song, artist in zip(songs, ["Ann;Bo", "Àííà", "Bjørk"]):
        retag(song, artist)
    library.add()

    assert [question.written for question in exchange.preview_tags(library).questions] == ["Àííà"]
    exchange.apply(library, exchange.preview_tags(library, encoding="cp1251"))

    assert [library.singers_of(song) for song in songs] == [["Ann", "Bo"], ["Анна"], ["Bjørk"]]
