"""Names out and in. Each format is a module, and `formats` lists them.

export(library, "names.csv")
seen = preview(library, "names.csv")   # changes nothing
apply(library, seen)                   # one undo step
"""

from vocalorg.library.exchange.claims import Import, Row, Verdict
from vocalorg.library.exchange.formats.artist_tags import Disagreement, disagreements, preview_tags
from vocalorg.library.exchange.formats.reports import Check, save_import_report, save_verification
from vocalorg.library.exchange.importing import apply
from vocalorg.library.exchange.registry import FORMATS, IMPORT_SUFFIXES, Format, export, preview
from vocalorg.library.exchange.scope import Exported, Scope

__all__ = [
    "FORMATS",
    "IMPORT_SUFFIXES",
    "Check",
    "Disagreement",
    "Exported",
    "Format",
    "Import",
    "Row",
    "Scope",
    "Verdict",
    "apply",
    "disagreements",
    "export",
    "preview",
    "preview_tags",
    "save_import_report",
    "save_verification",
]
