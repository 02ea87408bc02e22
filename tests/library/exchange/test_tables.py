import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.spreadsheet_text import guarded, unguarded
from vocalorg.library.exchange.importing.columns import Role
from vocalorg.library.exchange.importing.read_tables import read_table
from vocalorg.library.exchange.importing.text_files import read_text
from vocalorg.library.exchange.importing.times import seconds

NAMES = ["Máire Ní Chathasaigh", "Seán O’Neill", "Peña"]


def read(path, **options):
    table = read_table(path, [[Role.FILE], [Role.SINGER]], **options)
    return [(row[Role.FILE], row[Role.SINGER]) for row in table.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "newline"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
@pytest.mark.parametrize("name", NAMES)
def test_excels_encodings_and_separators_give_the_same_rows(tmp_path, encoding, separator, newline, name):
    (tmp_path / "a.csv").write_bytes(f"file{separator}singer{newline}a.wav{separator}{name}".encode(encoding))

    assert read(tmp_path / "a.csv") == [("a.wav", name)]


@pytest.mark.parametrize(
    "text",
    [
        "Singers of box 1, by file;;\n;;\n\nFILE;Notes;Singer\n;;\na.wav;x, y;Ann\n\n",
        "sep=;\nfile;singer\na.wav;Ann\n",
        ' File_Name , "Singer (full name)",,\n a.wav , "Ann",,\n',
        "name,singer,file\nA song,Ann,a.wav\nname,singer,file\n",
    ],
)
def test_titles_blanks_and_other_columns_do_not_matter(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)

    assert read(tmp_path / "a.csv") == [("a.wav", "Ann")]


def test_an_unclosed_quote_cannot_swallow_rows_unnoticed(tmp_path):
    (tmp_path / "a.csv").write_text('file,singer,notes\na.wav,Ann,"12 inch\nb.wav,Bob,\n')

    with pytest.raises(VocalorgError, match=r"line 2.*quotation mark"):
        read(tmp_path / "a.csv")


def test_another_code_page_can_be_named(tmp_path):
    (tmp_path / "a.csv").write_bytes("file,singer\na.wav,Алла Пугачёва\n".encode("cp1251"))

    assert read(tmp_path / "a.csv", encoding="windows-1251") == [("a.wav", "Алла Пугачёва")]


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn", "Co"])))
def test_utf_8_is_never_taken_for_anything_else(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("text") / "a.csv"
    path.write_bytes(f"file,singer\na.wav,{name}\n".encode())

    assert read_text(path) == f"file,singer\na.wav,{name}\n"


@settings(max_examples=300)
@given(st.text("'\"=+-@ \t\n;;01/a"))
def test_a_guarded_cell_is_no_formula_under_any_separator_and_comes_back(text):
    for piece in re.split(r"[;\t\n]", guarded(text)):
        assert not piece.lstrip(" ").startswith(tuple("=+-@"))
    assert unguarded(guarded(text)) == text


@pytest.mark.parametrize(
    "mark", ["DEC-12", "12-Dec", "Mar 5", "SEPT2", "1 Okt 1971", "1 1/2", "TRUE", "3 PM"]
)
def test_a_shelf_mark_that_looks_like_a_date_or_a_value_is_guarded(mark):
    assert (guarded(mark), unguarded(guarded(mark))) == (f"'{mark}", mark)


@pytest.mark.parametrize("text", ["May", "June Tabor", "Ann; Bo", "T-12", "2027-01-04T11:06:18+00:00"])
def test_ordinary_text_is_left_as_it_is(text):
    assert guarded(text) == text


@pytest.mark.parametrize(
    "text",
    ["83.5", "83,5", "1:23.5", "0:01:23,500", "83.5 s", "8.35E+01", "８３．５", "1m 23.5s", "1'23.5\""],
)
def test_times_are_read_as_people_write_them(text):
    assert seconds(text, decimal_comma=False) == 83.5


@pytest.mark.parametrize("text", ["1,234", "nan", "-3", "1e400", "1:2:3:4"])
def test_a_doubtful_time_is_refused(text):
    with pytest.raises(ValueError, match=text):
        seconds(text, decimal_comma=False)
