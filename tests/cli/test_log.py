from tests.collection import part_of
from vocalorg.library import ItemKind


def test_log_gives_peoples_items_even_when_the_file_is_offline(vocalorg, library, collection):
    song = collection.songs(0)[0]
    library.log.add(
        part_of(library, song).between(0, 4), ItemKind.SPEECH, title="Intro", note="a\nb", singers=["Ann"]
    )
    intro = {"start": 0, "end": 4, "kind": "speech", "title": "Intro", "note": "a\nb", "singers": ["Ann"]}
    rest = {"start": 4, "end": 20, "kind": "song", "title": "", "note": "", "singers": []}

    (online,) = vocalorg("log", song)
    song.unlink()
    (offline,) = vocalorg("log", song)

    assert online["items"] == offline["items"] == [intro | {"draft": False}, rest | {"draft": True}]
    assert (online["path"], offline["status"]) == (str(song), "offline")
    assert "Intro  a · b" in vocalorg.text("log", song)


def test_log_drafts_a_file_outside_the_library_and_refuses_one_that_is_missing(vocalorg, library, collection):
    revision = library.revision()

    clip, silent = vocalorg("log", collection.clip(0), collection.instrumental)

    assert [(item["kind"], item["draft"]) for item in clip["items"]] == [("song", True)]
    assert (silent["items"], library.revision()) == ([], revision)
    assert "nothing.wav" in vocalorg.error("log", "nothing.wav")


def test_a_query_shows_the_title_and_note_of_a_match(vocalorg, library, collection):
    for song in collection.songs(0):
        (item,) = library.log.items(library.snapshot().recording_at(song))
        library.log.describe(item, title="The Lark", note="faint")

    best = vocalorg("query", collection.clip(0))[0]["matches"][0]

    assert (best["title"], best["note"]) == ("The Lark", "faint")
