"""The one rule for names in sheets, tags and labels."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocalorg import Library
from vocalorg.library.exchange.importing.written_names import NameReader


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("names")) as library:
        for name in ("Mary Doyle", "Tom Byrne", "Simon & Garfunkel", "[traditional]"):
            library.singers.create(name)
        return library.snapshot()


ONE_PERSON = """Ann Reel|Reel, Ann|Ní Chathasaigh, Máire|Sammy Davis, Jr.|Reel, Ann, 1902-1980|Reel, A. B.
Sæþór Jääskeläinen|Ü Ä|Анна Петрова|João|Unknown Mortal Orchestra|Man Ray|Singer 1|Ann Reel (senior)|Do
Malcolm X|Andy"""


@pytest.mark.parametrize("name", ONE_PERSON.replace("\n", "|").split("|"))
def test_an_ordinary_name_is_taken_as_written(snapshot, name):
    assert NameReader(snapshot).read(name).names == (name,)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ann Reel; Bo Tape;", ("Ann Reel", "Bo Tape")),
        ("Ann|Bo||ann", ("Ann", "Bo")),
        ("Ann; unknown male", ("Ann",)),
        ("Simon & Garfunkel", ("Simon & Garfunkel",)),
        ("Mary Doyle and Tom Byrne", ("Mary Doyle", "Tom Byrne")),
        ("[Doyle, Mary]", ("Doyle, Mary",)),
        ("Mary [Doyle]", ("Mary Doyle",)),
    ],
)
def test_separators_and_the_librarys_singers_settle_who_is_meant(snapshot, text, names):
    assert NameReader(snapshot).read(text).names == names


NOBODY = """[unknown]|[traditional]|Anon.|unknown female|Unidentified singer|V.A.|<Unknown>|?|—|N/A|#N/A|
Singer unknown|Unidentified woman 2|[unbekannt]|Unknown singer from Mayo|Various Artists|male voice|#REF!"""


@pytest.mark.parametrize("text", NOBODY.replace("\n", "|").split("|"))
def test_a_placeholder_names_nobody(snapshot, text):
    reading = NameReader(snapshot).read(text)

    assert (reading.names, reading.verdict, reading.question) == ((), "skipped", None)


@pytest.mark.parametrize("text", ["ditto", "Do.", '"', "〃", "Ann; ditto", "as above"])
def test_ditto_is_no_singer(snapshot, text):
    reading = NameReader(snapshot).read(text)

    assert (reading.names, reading.verdict) == ((), "invalid")


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("Ann & Bo", ("Ann; Bo", "Ann & Bo")),
        ("Ann (feat. Bo)", ("Ann; Bo", "Ann (feat. Bo)")),
        ("Ann Reel, Bo Tape", ("Ann Reel; Bo Tape", "Ann Reel, Bo Tape")),
        ("Mary?", ("Mary",)),
        ("Mary Doyle (?)", ("Mary Doyle",)),
        ("Ann; possibly Bo", ("Ann; Bo",)),
        ("Ann or Bo", ("Ann", "Bo")),
        ("[dialogue]", ("dialogue",)),
        ("Doyle, Mary, 1902-1980", ("Doyle, Mary", "Doyle, Mary, 1902-1980")),
        ("Àííà Ïåòðîâà", ("Àííà Ïåòðîâà",)),
        ("SeÃ¡n", ("SeÃ¡n",)),
        ("Wa³êsa", ("Wa³êsa",)),
    ],
)
def test_an_unclear_name_waits_for_an_answer(snapshot, text, choices):
    reading = NameReader(snapshot).read(text)

    assert (reading.names, reading.verdict, reading.question.choices) == ((), "ambiguous", choices)
    assert NameReader(snapshot, {text: choices[0]}).read(text).names == tuple(choices[0].split("; "))


PIECES = ["Ann", "Mary Doyle", "unknown", " and ", " or ", *" ;|&,?[]()\n\u200b"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_makes_a_singer_with_a_separator_or_a_doubt_in_their_name(snapshot, text):
    for name in NameReader(snapshot).read(text).names:
        assert name and not set(name) & set(";|&?[]")
