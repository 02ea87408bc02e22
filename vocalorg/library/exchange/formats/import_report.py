"""The report of what an import did with each row, as a CSV file."""

from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.scope import Exported
from vocalorg.library.exchange.exporting.tables import write_table
from vocalorg.library.exchange.exporting.targets import Target
from vocalorg.library.exchange.importing.claims import Import
from vocalorg.library.model.records import AnyPath


def save_import_report(
    library: LibraryAccess, target: AnyPath, outcome: Import, *, overwrite: bool = False
) -> Exported:
    """Write every row of a preview or a finished import, problems first. `overwrite` is as in `export`."""
    inputs = [outcome.source.path] if outcome.source.path else []
    rows = ((row.line or "", row.verdict, row.file, row.says, row.detail, row.key) for row in outcome.rows)
    header = ["line", "verdict", "file", "says", "detail", "key"]
    return write_table(Target(library, target, overwrite, inputs), header, rows)
