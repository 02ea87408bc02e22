"""Exporting names and audio from a library, and importing names into it.

    export(library, "names.csv")
    planned = preview(library, "names.csv")   # changes nothing
    apply(library, planned)                   # one undo step

Each file format is a module in `formats`, with a row in one of the two tables in `registry`.
"""

from vocalorg.library.decisions.merging import Side
from vocalorg.library.exchange.exporting.scope import Exported, Scope
from vocalorg.library.exchange.exporting.targets import TargetExistsError
from vocalorg.library.exchange.formats.artist_tags import preview_tags
from vocalorg.library.exchange.formats.doubtful_tags import Disagreement, disagreements
from vocalorg.library.exchange.formats.findings import save_findings
from vocalorg.library.exchange.formats.import_report import save_import_report
from vocalorg.library.exchange.formats.verification import save_verification
from vocalorg.library.exchange.importing.claims import Import, NameQuestion, Row, Verdict
from vocalorg.library.exchange.importing.columns import Role, SheetColumn, SheetLayout
from vocalorg.library.exchange.importing.pipeline import apply
from vocalorg.library.exchange.importing.read_tables import ColumnsNeededError
from vocalorg.library.exchange.importing.stated_logs import stated_log
from vocalorg.library.exchange.importing.text_files import EncodingError
from vocalorg.library.exchange.registry import (
    EXPORT_FORMATS,
    IMPORT_FORMATS,
    IMPORT_SUFFIXES,
    ExportFormat,
    ImportFormat,
    export,
    preview,
)
from vocalorg.library.recognition.search import Check

__all__ = [
    "EXPORT_FORMATS",
    "IMPORT_FORMATS",
    "IMPORT_SUFFIXES",
    "Check",
    "ColumnsNeededError",
    "Disagreement",
    "EncodingError",
    "ExportFormat",
    "Exported",
    "Import",
    "ImportFormat",
    "NameQuestion",
    "Role",
    "Row",
    "Scope",
    "SheetColumn",
    "SheetLayout",
    "Side",
    "TargetExistsError",
    "Verdict",
    "apply",
    "disagreements",
    "export",
    "preview",
    "preview_tags",
    "save_findings",
    "save_import_report",
    "save_verification",
    "stated_log",
]
