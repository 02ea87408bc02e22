"""Writing a table as a CSV file or an Excel workbook, in which text stays text."""

import csv
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.scope import Exported
from vocalorg.library.exchange.exporting.spreadsheet_text import guarded
from vocalorg.library.exchange.exporting.targets import Target
from vocalorg.library.model.paths import readable

MOST_WORKBOOK_ROWS = 1_048_575
"""How many rows Excel allows below a header."""
WIDEST_COLUMN = 50
"""The width in characters beyond which a workbook's column is not widened to fit its cells."""

Cell = str | float | None


def write_table(
    target: Target, header: Sequence[str], rows: Iterable[Sequence[Cell]], *, workbook: bool = False
) -> Exported:
    """Write a CSV file, or a workbook if `workbook` is true or the target's name ends with .xlsx."""
    write = _write_workbook if workbook or target.path.suffix.lower() == ".xlsx" else _write_csv
    with target.writing() as draft:
        count = write(draft, header, rows)
    return Exported(target.path, count, "row")


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> int:
    count = 0
    # Without the byte order mark Excel takes UTF-8 for the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(header)
        for row in rows:
            writer.writerow([guarded(readable(cell)) if isinstance(cell, str) else cell for cell in row])
            count += 1
    return count


def _write_workbook(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> int:
    from xlsxwriter import Workbook

    count, widths = 0, [len(heading) + 2 for heading in header]
    # It is built in memory, since temporary files would leave names outside the target.
    with path.open("wb") as stream:
        workbook = Workbook(stream, {"in_memory": True})
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # so that equal rows give equal bytes
        sheet, as_text = workbook.add_worksheet(), workbook.add_format({"num_format": "@"})
        sheet.write_row(0, 0, header, workbook.add_format({"bold": True}))
        for count, row in enumerate(rows, 1):
            if count > MOST_WORKBOOK_ROWS:
                raise VocalorgError(f"A workbook holds at most {MOST_WORKBOOK_ROWS:,} rows. Export a .csv.")
            for place, cell in enumerate(row):
                if isinstance(cell, str):
                    # An empty cell is formatted as text too, so that what is typed into it stays as typed.
                    write = sheet.write_string if cell else sheet.write_blank
                    write(count, place, readable(cell), as_text)
                    widths[place] = max(widths[place], len(cell))
                elif cell is not None:
                    sheet.write_number(count, place, cell)
        for place, width in enumerate(widths):
            sheet.set_column(place, place, min(width, WIDEST_COLUMN) + 2)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, count, len(header) - 1)
        workbook.close()
    return count


def score_cell(score: float | None) -> float | None:
    return None if score is None else round(score, 4)


def time_cell(time: float) -> float:
    """Round seconds to two decimals, since where the point groups thousands Excel reads 12.345 as 12345."""
    return round(time, 2)
