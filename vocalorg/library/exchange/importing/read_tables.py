"""Reading a person's sheet: finding its header, and giving each row's cells by the role of their column."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.importing.columns import (
    REPEATABLE,
    ColumnChoices,
    Role,
    SheetColumn,
    SheetLayout,
    chosen_roles,
    read_columns,
    roles_by_heading,
    seconds_per_unit,
)
from vocalorg.library.exchange.importing.grids import Grid, NumberedRow, read_grids
from vocalorg.library.exchange.importing.times import seconds
from vocalorg.library.model.names import name_key

TITLE_ROWS = 50
"""How many rows from the top are searched for the header."""
SAMPLED_CELLS = 200
"""How many cells of a column are looked at to tell what it holds."""


class ColumnsNeededError(VocalorgError):
    """A sheet cannot be read until the user says which column plays which role."""

    def __init__(self, message: str, layout: SheetLayout) -> None:
        super().__init__(message)
        self.layout = layout
        """The columns of the row that looks most like a header, to choose from."""


@dataclass(frozen=True)
class TableRow:
    """One row of a sheet. Indexing it by a role gives that column's cell, or "" if there is none."""

    line: int
    cells: Mapping[Role, Sequence[tuple[str, str]]]
    """For each role, the heading and the text of each of its cells that is not empty."""
    fault: str = ""

    def __getitem__(self, role: Role) -> str:
        return "; ".join(text for _, text in self.cells.get(role, ()))


@dataclass(frozen=True)
class Table:
    """The rows of a sheet below its header, and how its columns were read."""

    layout: SheetLayout
    rows: Sequence[TableRow]
    decimal_comma: bool

    def has(self, role: Role) -> bool:
        return any(column.role is role for column in self.layout.columns)

    def time(self, row: TableRow, role: Role) -> float | None:
        """Return a cell's time in seconds, or None if it is empty. Raises `ValueError` if it is no time."""
        for heading, text in row.cells.get(role, ()):
            return seconds(text, decimal_comma=self.decimal_comma, unit=seconds_per_unit(heading))
        return None


def read_table(
    path: Path,
    needed: Sequence[Sequence[Role]],
    *,
    encoding: str | None = None,
    columns: ColumnChoices | None = None,
    sheet: str | None = None,
    folder_kinds: Collection[str] = (),
) -> Table:
    """Read the rows under the first row that has a column for one role out of each of `needed`.

    In a workbook it reads the sheet called `sheet`, or else the first that has such a header.
    `folder_kinds` is as in `read_columns`.
    """
    chosen = chosen_roles(columns or {})
    tops = [(grid, _top_rows(grid)) for grid in read_grids(path, encoding)]
    sheets = [grid.sheet for grid, top in tops if grid.sheet and top]
    if sheet is not None:
        tops = [(grid, top) for grid, top in tops if name_key(grid.sheet) == name_key(sheet)]
        if not tops:
            raise VocalorgError(
                f"{path} has no sheet called “{sheet}”. It has {_listed(sheets) or 'no sheets'}."
            )

    def lacking(cells: Sequence[str]) -> list[str]:
        header = _headings(cells)
        roles, keys = roles_by_heading(header, chosen).values(), set(map(name_key, header))
        absent = [
            heading for headings in chosen.values() for heading in headings if name_key(heading) not in keys
        ]
        return [f"called “{heading}”" for heading in absent] + [
            f"for the {choices[0]}" for choices in needed if not any(role in roles for role in choices)
        ]

    def likeness_to_a_header(candidate: tuple[Grid, int, list[str]]) -> tuple[int, ...]:
        cells = candidate[2]
        return len(roles_by_heading(cells, chosen)), sum(map(bool, cells))

    candidates = [(grid, line, cells) for grid, top in tops for line, cells in top]
    if not candidates:
        raise VocalorgError(f"{path} is empty, and has no header row.")
    fitting = next((candidate for candidate in candidates if not lacking(candidate[2])), None)
    grid, header_line, cells = fitting or max(candidates, key=likeness_to_a_header)
    rows = [row for row in grid.rows() if row[0] > header_line and any(row[1]) and row[1] != cells]
    samples = [
        list(islice((row[place] for _, row in rows if place < len(row) and row[place]), SAMPLED_CELLS))
        for place in range(len(cells))
    ]
    read = read_columns(_headings(cells), samples, chosen, folder_kinds)
    shown = tuple(column for column, cell, sample in zip(read, cells, samples) if cell or sample)
    layout = SheetLayout(shown, grid.sheet, tuple(name for name in sheets if name != grid.sheet))
    if not fitting:
        raise ColumnsNeededError(
            f"{path} has no column {' and none '.join(lacking(cells))}. Its headings are "
            f"{_listed([column.heading for column in shown])}. Say which is which, or add a header row.",
            layout,
        )
    _refuse_repeated_roles(path, read)
    return Table(layout, [_table_row(line, row, read) for line, row in rows], grid.decimal_comma)


def _top_rows(grid: Grid) -> list[NumberedRow]:
    rows = []
    with suppress(VocalorgError):  # under the wrong separator, quotation marks seem out of place
        for line, cells in islice(grid.rows(), TITLE_ROWS):
            if any(cells):
                rows.append((line, cells))
    return rows


def _headings(cells: Sequence[str]) -> list[str]:
    """Return a row's cells as headings. A column with none is called "column 3", so that it can be chosen."""
    return [" ".join(cell.split()) or f"column {number}" for number, cell in enumerate(cells, 1)]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def _refuse_repeated_roles(path: Path, columns: Sequence[SheetColumn]) -> None:
    seen = set()
    for column in columns:
        if column.role in seen and column.role not in (None, *REPEATABLE):
            raise VocalorgError(
                f"{path} has two columns for the {column.role}. Rename one “{column.heading}”."
            )
        seen.add(column.role)


def _table_row(line: int, texts: Sequence[str], columns: Sequence[SheetColumn]) -> TableRow:
    cells = defaultdict(list)
    for column, text in zip(columns, texts):
        if column.role and text:
            cells[column.role].append((column.heading, text))
    fault = ""
    if any(texts[len(columns) :]):
        fault = "It has more cells than the header. Put quotation marks around a name with a comma in it."
    return TableRow(line, dict(cells), fault)
