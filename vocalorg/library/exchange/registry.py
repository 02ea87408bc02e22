"""The table of formats. An export is a function from an `ExportRequest` to an `Exported`, with a row here."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from vocalorg.audio.files import is_audio_name
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.claims import Import
from vocalorg.library.exchange.formats import dump, excerpts, labels, playlists, reports, sheet, sorted_copies
from vocalorg.library.exchange.importing import preview_of
from vocalorg.library.exchange.scope import Exported, ExportRequest, Scope
from vocalorg.library.library import Library
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import AnyPath, Recording


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffixes: tuple[str, ...]
    """None for a format that fills a folder. The first format with a suffix is the default for it."""
    write: Callable[[ExportRequest], Exported]
    scoped: bool = True
    """False if it is always about the whole library, and takes no `Scope`."""


FORMATS = {
    row.name: row
    for row in [
        Format("csv", "Names, as a spreadsheet", (".csv",), sheet.write_sheet),
        Format("json", "All decisions, to restore from", (".json",), dump.write_dump, scoped=False),
        Format("labels", "Audacity labels of one recording", (".txt",), labels.write_labels),
        Format("playlist", "A playlist", (".m3u8",), playlists.write_playlist),
        Format("excerpt", "One passage as audio", (".wav", ".flac"), excerpts.write_excerpt),
        Format("label-files", "Audacity labels for each recording", (), labels.write_label_files),
        Format("singer-playlists", "A playlist for each singer", (), playlists.write_singer_playlists),
        Format("cluster-playlists", "A playlist for each cluster", (), playlists.write_cluster_playlists),
        Format("excerpts", "Each part as audio", (), excerpts.write_excerpts),
        Format(
            "copies", "Copies of the recordings, in a folder for each singer", (), sorted_copies.write_copies
        ),
        Format("problems", "Files with problems", (".csv",), reports.write_problems, scoped=False),
        Format(
            "doubtful-tags",
            "Artist tags that the voice belies",
            (".csv",),
            reports.write_disagreements,
            False,
        ),
    ]
}
IMPORT_SUFFIXES = (".csv", ".tsv", ".txt", ".json")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def export(
    library: Library,
    target: AnyPath,
    format: str | None = None,
    scope: Scope | None = None,
    *,
    control: Control | None = None,
) -> Exported:
    """Write a file or fill a folder. Without a `format`, the target's suffix chooses one."""
    path = Path(os.path.abspath(target))
    by_suffix = (row for row in FORMATS.values() if path.suffix.lower() in row.suffixes)
    chosen = FORMATS.get(format) if format else next(by_suffix, None)
    if chosen is None:
        suffixes = ", ".join(dict.fromkeys(suffix for row in FORMATS.values() for suffix in row.suffixes))
        raise VocalorgError(
            f"Cannot tell what to write to {path}. End its name with one of {suffixes}, or choose a format: "
            f"{', '.join(FORMATS)}."
        )
    if path.suffix.lower() not in chosen.suffixes and (
        chosen.name == "excerpt" or (chosen.suffixes and is_audio_name(path))
    ):
        raise VocalorgError(
            f"{path} would not hold what its name says. Choose another, ending with {chosen.suffixes[0]}."
        )
    scope = scope or Scope()
    if not chosen.scoped and (scope.passages is not None or scope.singer or scope.suggestions):
        raise VocalorgError(f"The format “{chosen.name}” covers the whole library, without suggestions.")
    return chosen.write(ExportRequest(library, path, scope, control or Control()))


def preview(
    library: Library,
    source: AnyPath,
    *,
    recording: Recording | None = None,
    encoding: str | None = None,
    control: Control | None = None,
) -> Import:
    """Read a sheet, a dump or Audacity labels, and say what `apply` would do. Nothing is changed.

    Labels are about `recording`, or else about the one that their file is named after.
    """
    path, control = Path(source), control or Control()
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        raise VocalorgError(f"{path} is a workbook. Save its sheet as “CSV UTF-8”, and import that.")
    if suffix == ".json":
        read = dump.read_dump(path)
    elif recording or (suffix == ".txt" and labels.are_labels(path, encoding)):
        read = labels.read_labels(library, path, recording, encoding=encoding)
    else:
        read = sheet.read_sheet(library.snapshot(), path, encoding=encoding, control=control)
    return preview_of(library, read, control)
