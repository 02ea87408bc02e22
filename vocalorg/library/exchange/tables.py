"""Writing CSV files that Excel opens correctly, and reading them as people save them."""

import csv
import io
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.scope import Exported
from vocalorg.library.exchange.spreadsheet_text import guarded, unguarded
from vocalorg.library.exchange.targets import Target
from vocalorg.library.exchange.text_files import read_text
from vocalorg.library.exchange.times import seconds
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import AnyPath

SEPARATORS = ",;\t|"
TITLE_ROWS = 50
"""How far down the header is looked for."""

Cell = str | float | None


def write_table(target: Target, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Exported:
    """Write a CSV file in which text stays text in a spreadsheet."""
    count = 0
    # Without the byte order mark Excel takes UTF-8 for the local code page.
    with target.writing() as draft, draft.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(header)
        for row in rows:
            writer.writerow([guarded(readable(cell)) if isinstance(cell, str) else cell for cell in row])
            count += 1
    return Exported(target.path, count, "row")


def score_cell(score: float | None) -> float | None:
    return None if score is None else round(score, 4)


def time_cell(time: float) -> float:
    """Round seconds to two decimals, since where the point groups thousands Excel reads 12.345 as 12345."""
    return round(time, 2)


@dataclass(frozen=True)
class TableRow:
    """One row of a sheet, whose cells are looked up by the role of their column."""

    line: int
    cells: Mapping[str, str]
    """The cells that are not empty."""
    fault: str = ""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Table:
    """The rows of a sheet below its header, and the roles of the columns that it has."""

    columns: Collection[str]
    records: Sequence[TableRow]
    separator: str

    def time(self, record: TableRow, column: str, default: float) -> float:
        return seconds(record[column], decimal_comma=self.separator != ",") if record[column] else default


def read_table(
    path: AnyPath,
    headings: Mapping[str, Sequence[str]],
    needed: Sequence[Collection[str]],
    *,
    encoding: str | None = None,
) -> Table:
    """Read the rows under the first line that has one column out of each of `needed`.

    `headings` gives each column's spellings, best first.
    """
    text = read_text(path, encoding)
    spellings = {
        _key(name): (column, n) for column, names in headings.items() for n, name in enumerate(names)
    }
    for separator in SEPARATORS:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            header = next(
                (row for row in islice(reader, TITLE_ROWS) if _is_header(row, spellings, needed)), None
            )
        except csv.Error:  # under the wrong separator, quotation marks seem out of place
            continue
        if header is None:
            continue
        places, records, line = _places(path, header, spellings), [], reader.line_num + 1
        try:
            for row in reader:
                if any(cell.strip() for cell in row) and row != header:
                    records.append(_record(line, row, places, len(header)))
                line = reader.line_num + 1
        except csv.Error as error:
            raise VocalorgError(
                f"{os.fspath(path)}, line {line}: a quotation mark is missing or out of place. Mend that row."
            ) from error
        return Table(places.keys(), records, separator)
    wanted = " and ".join(f"“{next(iter(choices))}”" for choices in needed)
    raise VocalorgError(f"{os.fspath(path)} has no header row. Add one that names the columns {wanted}.")


def _key(heading: str) -> str:
    """Return the same key for "File name", "file_name" and "Filename (full)"."""
    return re.sub(r"\([^()]*\)|[\W_]", "", heading.casefold())


def _is_header(
    row: Sequence[str], spellings: Mapping[str, tuple[str, int]], needed: Sequence[Collection[str]]
) -> bool:
    found = {spellings[key][0] for key in map(_key, row) if key in spellings}
    return all(found.intersection(choices) for choices in needed)


def _places(path: AnyPath, header: Sequence[str], spellings: Mapping[str, tuple[str, int]]) -> dict[str, int]:
    keys = [*map(_key, header)]
    places: dict[str, int] = {}
    for (column, _), place in sorted((spellings[key], n) for n, key in enumerate(keys) if key in spellings):
        if column not in places and keys.count(keys[place]) > 1:
            raise VocalorgError(f"{os.fspath(path)} has two columns called “{header[place]}”. Rename one.")
        places.setdefault(column, place)
    return places


def _record(line: int, row: Sequence[str], places: Mapping[str, int], width: int) -> TableRow:
    cells = {column: unguarded(row[n].strip()) for column, n in places.items() if n < len(row)}
    fault = ""
    if any(cell.strip() for cell in row[width:]):
        fault = "It has more cells than the header. Put quotation marks around a name with a comma in it."
    return TableRow(line, {column: cell for column, cell in cells.items() if cell}, fault)
