"""A singer's other spellings and authority link, and the ways in which one name can be written."""

import pytest

from tests.library.exchange.helpers import take
from vocalorg import Library
from vocalorg.errors import VocalorgError
from vocalorg.library import exchange
from vocalorg.library.decisions.singers import NameTakenError

VIAF, WIKIDATA = "https://viaf.org/viaf/1", "https://www.wikidata.org/wiki/Q1"


@pytest.fixture
def empty(tmp_path):
    with Library(tmp_path / "empty") as library:
        yield library


def called(library, name):
    return library.snapshot().singer_called(name)


@pytest.mark.parametrize("written", ["Anne\u2010Marie O´Neill", "anne–marie oʼneill", "O‘Neill, Anne-Marie"])
def test_a_name_is_found_with_any_hyphen_or_apostrophe_and_surname_first(empty, written):
    singer = empty.singers.create("Anne-Marie O'Neill")

    assert called(empty, written) == singer


def test_a_rename_and_a_merge_keep_every_spelling_and_link(empty):
    mary, maire = empty.singers.create("Mary Doil"), empty.singers.create("Máire Ní Dhúill")
    empty.singers.rename(mary, "Mary Doyle")
    empty.singers.set_spellings(maire, ["M. Doyle", " ", "m. doyle"])
    empty.singers.set_authority(mary, VIAF)
    empty.singers.set_authority(maire, WIKIDATA)
    before = empty.snapshot().singers

    empty.singers.merge(maire, into=mary)

    merged = called(empty, "Doyle, M.")
    assert (merged.name, merged.spellings) == ("Mary Doyle", ("Mary Doil", "Máire Ní Dhúill", "M. Doyle"))
    assert (merged.authority, merged.notes) == (VIAF, WIKIDATA)
    empty.history.undo()
    assert empty.snapshot().singers == before


def test_a_singers_own_name_beats_anothers_spelling_and_a_shared_spelling_is_unclear(empty):
    first, second = empty.singers.create("Mary Doyle"), empty.singers.create("Mary Byrne")
    for singer in (first, second):
        empty.singers.set_spellings(singer, ["Mary"])

    with pytest.raises(VocalorgError, match="Several singers"):
        called(empty, "Mary")
    with pytest.raises(NameTakenError):
        empty.singers.set_spellings(first, ["Mary Byrne"])
    assert empty.singers.create("Mary") == called(empty, "Mary")


def test_a_dump_carries_spellings_and_the_link(empty, tmp_path):
    singer = empty.singers.create("Mary Doyle")
    with Library(tmp_path / "early") as early, Library(tmp_path / "late") as late:
        exchange.export(empty, tmp_path / "all.json")
        take(early, tmp_path / "all.json")
        empty.singers.set_spellings(singer, ["Máire"])
        empty.singers.set_authority(singer, VIAF)
        exchange.export(empty, tmp_path / "all.json")

        for other in (early, late):
            take(other, tmp_path / "all.json")
            assert other.snapshot().singers == empty.snapshot().singers
            assert take(other, tmp_path / "all.json").rows == ()
