"""Reading a CSV file or a workbook as rows of text, with no regard to what the cells mean."""

import csv
import io
import os
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.spreadsheet_text import unguarded
from vocalorg.library.exchange.importing.text_files import LARGEST_FILE, read_bytes, read_text

SEPARATORS = ",;\t|"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MOST_CELLS = 20_000_000
"""The limit for one sheet of a workbook, counted from its first cell to its last."""
LARGEST_UNPACKED = 4 * LARGEST_FILE
"""The limit in bytes for a workbook's content, which is stored compressed."""

NumberedRow = tuple[int, list[str]]


@dataclass(frozen=True)
class Grid:
    """One way to see a file as a table: a sheet of a workbook, or a CSV file split at one separator."""

    rows: Callable[[], Iterator[NumberedRow]]
    """Yields each row with its line number. It raises `VocalorgError` at a line that cannot be read."""
    sheet: str = ""
    decimal_comma: bool = True
    """Whether a comma in a number is surely a decimal sign, and not one that groups thousands."""


def read_grids(path: Path, encoding: str | None) -> list[Grid]:
    """Return a workbook's visible sheets, or a CSV file as it looks under each separator."""
    if path.suffix.lower() == ".numbers":
        raise VocalorgError(f"{path} is a Numbers file. Export it from Numbers as Excel, and import that.")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _workbook_grids(path)
    text = read_text(path, encoding)
    return [
        Grid(partial(_csv_rows, path, text, separator), decimal_comma=separator != ",")
        for separator in SEPARATORS
    ]


def _csv_rows(path: Path, text: str, separator: str) -> Iterator[NumberedRow]:
    stream, line = io.StringIO(text, newline=""), 1
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            yield line, [unguarded(cell.strip()) for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise VocalorgError(
            f"{os.fspath(path)}, line {line}: a quotation mark is missing or out of place. Mend that row."
        ) from error


def _workbook_grids(path: Path) -> list[Grid]:
    data, grids = read_bytes(path), []
    try:
        excel = "xl/workbook.xml" in _unpacked_parts(path, data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for about in workbook.sheets_metadata:
                if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
                    continue
                # The library cannot tell which cells of an OpenDocument sheet are merged.
                merges = path.suffix.lower() != ".ods"
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=merges)
                if (sheet.total_height + 1) * (sheet.total_width + 1) > MOST_CELLS:
                    raise VocalorgError(
                        f"The sheet “{about.name}” of {path} spans more than {MOST_CELLS:,} cells. "
                        "Delete the empty rows and columns, or split it."
                    )
                values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                rows = [[_cell_text(value) for value in row] for row in values]
                if excel and any(isinstance(value, time) for row in values for value in row):
                    _shorten_times(rows, data, about.name)
                for first, last in sheet.merged_cell_ranges if merges else ():
                    _fill_down(rows, first, last)
                grids.append(Grid(partial(enumerate, rows, 1), sheet=about.name))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise VocalorgError(
            f"{path} cannot be read as a workbook: {error}. Save it again, without a password."
        ) from error
    return grids


def _unpacked_parts(path: Path, data: bytes) -> set[str]:
    """Return the names of the parts of a zipped workbook, after checking their size."""
    if not data.startswith(b"PK"):
        return set()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
            raise VocalorgError(f"{path} unpacks to more than {LARGEST_UNPACKED >> 20:,} MB. Split it.")
        return set(archive.namelist())


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
        hours, minutes = divmod(int(minutes), 60)
        # No recording lasts a day. This is what a spreadsheet makes of "25:30", typed as minutes and seconds.
        if hours >= 24 and not seconds:
            return f"{hours}:{minutes:02}"
        return f"{hours}:{minutes:02}:{seconds:06.3f}".rstrip("0").rstrip(".")
    if isinstance(value, CellError):  # left empty, a failed formula for a start would mean 0:00
        return value.value
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def _shorten_times(rows: list[list[str]], data: bytes, sheet: str) -> None:
    """Write the times that Excel shows as "1:23" in that way, although it stores an hour and 23 minutes.

    That is what the person typed and saw, and what the same sheet gives when it is saved as CSV.
    """
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns of features that it would lose on saving
        with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook:
            workbook[sheet].reset_dimensions()
            for texts, cells in zip(rows, workbook[sheet].iter_rows()):
                for place, cell in enumerate(cells[: len(texts)]):
                    shown = (cell.number_format or "").lower().partition(";")[0]
                    if "h" in shown and "s" not in shown and texts[place].count(":") == 2:
                        texts[place] = texts[place].removesuffix(":00")


def _fill_down(rows: list[list[str]], first: tuple[int, int], last: tuple[int, int]) -> None:
    """Repeat a merged cell's text in each row that it spans."""
    (top, column), (bottom, _) = first, last
    for row in rows[top + 1 : bottom + 1]:
        if column < len(row):
            row[column] = rows[top][column]
