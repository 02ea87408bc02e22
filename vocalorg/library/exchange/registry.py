"""The tables of export and import formats, and the two functions that choose from them.

To add a format, write a module in `formats` and add a row here. The window and the commands then offer it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from vocalorg.audio.files import is_audio_name
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest, Scope
from vocalorg.library.exchange.exporting.targets import Target
from vocalorg.library.exchange.formats import (
    cue,
    doubtful_tags,
    dump,
    embedded,
    excerpts,
    inventory,
    labels,
    pbcore,
    playlists,
    problems,
    sheet,
    sorted_copies,
    textgrid,
)
from vocalorg.library.exchange.importing.claims import Import, ImportRequest, Source
from vocalorg.library.exchange.importing.columns import ColumnChoices
from vocalorg.library.exchange.importing.grids import WORKBOOK_SUFFIXES
from vocalorg.library.exchange.importing.pipeline import preview_of
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import AnyPath, Recording


@dataclass(frozen=True)
class ExportFormat:
    """One kind of file, or folder of files, that `export` can write."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    """Empty for a format that fills a folder. The first format with a suffix is the default for it."""
    write: Callable[[ExportRequest], Exported]
    scoped: bool = True
    """False if the format always covers the whole library, and takes no `Scope`."""
    for_folder: str | None = None
    """The format that takes this one's place if the target is a folder, or has no suffix."""
    excerpts: bool = False
    """True if the format writes passages as audio, which may then be of the voice alone."""


@dataclass(frozen=True)
class ImportFormat:
    """One kind of file that `preview` can read."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    """They are in lower case. A format with none is offered every file, and `recognises` its own."""
    read: Callable[[ImportRequest], Source]
    recognises: Callable[[ImportRequest], bool] | None = None
    """Looks inside a file, where the suffix alone does not tell this format from a later one."""
    one_recording: bool = False
    """True if a file is about a single recording, which the user may have to name."""


_EXPORTS = [
    ExportFormat("csv", "Names, as a CSV sheet", (".csv",), sheet.write_sheet),
    ExportFormat("xlsx", "Names, as an Excel workbook", (".xlsx",), sheet.write_workbook),
    ExportFormat("json", "All decisions, to restore from", (".json",), dump.write_dump, scoped=False),
    ExportFormat("labels", "Audacity labels of one recording", (".txt",), labels.write_labels),
    ExportFormat("cue", "The log, as a cue sheet", (".cue",), cue.write_cue, for_folder="cue-files"),
    ExportFormat(
        "textgrid",
        "The log of one recording, for Praat and ELAN",
        (".TextGrid",),
        textgrid.write_textgrid,
        for_folder="textgrid-files",
    ),
    ExportFormat("pbcore", "The log, as a PBCore catalogue record", (".xml",), pbcore.write_pbcore),
    ExportFormat("playlist", "A playlist", (".m3u8",), playlists.write_playlist),
    ExportFormat("excerpt", "One passage as audio", (".wav", ".flac"), excerpts.write_excerpt, excerpts=True),
    ExportFormat("label-files", "Audacity labels for each recording", (), labels.write_label_files),
    ExportFormat("cue-files", "A cue sheet for each recording", (), cue.write_cue_files),
    ExportFormat("textgrid-files", "A TextGrid for each recording", (), textgrid.write_textgrid_files),
    ExportFormat("singer-playlists", "A playlist for each singer", (), playlists.write_singer_playlists),
    ExportFormat("cluster-playlists", "A playlist for each cluster", (), playlists.write_cluster_playlists),
    ExportFormat("excerpts", "Each part as audio", (), excerpts.write_excerpts, excerpts=True),
    ExportFormat(
        "copies", "Copies of the recordings, in a folder for each singer", (), sorted_copies.write_copies
    ),
    ExportFormat("inventory", "Every file found", (".csv", ".xlsx"), inventory.write_inventory, scoped=False),
    ExportFormat("problems", "Files with problems", (".csv",), problems.write_problems, scoped=False),
    ExportFormat(
        "doubtful-tags",
        "Artist tags that may be wrong",
        (".csv",),
        doubtful_tags.write_doubtful_tags,
        scoped=False,
    ),
]
EXPORT_FORMATS = {row.name: row for row in _EXPORTS}

_IMPORTS = [
    ImportFormat("json", "A dump of decisions", (".json",), dump.read_dump),
    ImportFormat("cue", "A cue sheet", (".cue",), cue.read_cue),
    ImportFormat("textgrid", "A Praat TextGrid", (".textgrid",), textgrid.read_textgrid),
    ImportFormat("pbcore", "A PBCore record", (".xml",), pbcore.read_pbcore),
    ImportFormat(
        "embedded",
        "An audio file's own markers",
        (),
        embedded.read_embedded_log,
        recognises=embedded.is_audio,
    ),
    ImportFormat(
        "labels",
        "Audacity labels",
        (".txt", ".tsv", ".csv"),
        labels.read_labels,
        recognises=labels.holds_labels,
        one_recording=True,
    ),
    ImportFormat("sheet", "A sheet of names", (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES), sheet.read_sheet),
]
IMPORT_FORMATS = {row.name: row for row in _IMPORTS}
"""The first format that fits a file reads it."""
IMPORT_SUFFIXES = tuple(dict.fromkeys(suffix for row in _IMPORTS for suffix in row.suffixes))


def export(
    library: LibraryAccess,
    target: AnyPath,
    format: str | None = None,
    scope: Scope | None = None,
    *,
    overwrite: bool = False,
    control: Control | None = None,
) -> Exported:
    """Write a file or fill a folder. Without a `format`, the target's suffix chooses one.

    An existing file is replaced if this library wrote it and nobody has changed it since. Any other raises
    `TargetExistsError`, unless `overwrite` is given. In a folder, nothing is ever replaced.
    """
    request = ExportRequest(Target(library, target, overwrite), scope or Scope(), control or Control())
    chosen = _export_format(request.target.path, format)
    asked = request.scope
    if not chosen.scoped and (asked.passages is not None or asked.singer or asked.suggestions):
        raise VocalorgError(f"The format “{chosen.name}” covers the whole library, without suggestions.")
    if asked.voice_alone and not chosen.excerpts:
        raise VocalorgError("Only excerpts can be of the voice alone. Choose “excerpt” or “excerpts”.")
    return chosen.write(request)


def _export_format(path: Path, name: str | None) -> ExportFormat:
    suffix = path.suffix.lower()
    by_suffix = (row for row in EXPORT_FORMATS.values() if suffix in map(str.lower, row.suffixes))
    chosen = EXPORT_FORMATS.get(name) if name else next(by_suffix, None)
    if chosen is None:
        suffixes = dict.fromkeys(suffix for row in EXPORT_FORMATS.values() for suffix in row.suffixes)
        raise VocalorgError(
            f"Cannot tell what to write to {path}. End its name with one of {', '.join(suffixes)}, or choose "
            f"a format: {', '.join(EXPORT_FORMATS)}."
        )
    if chosen.for_folder and (path.is_dir() or not suffix):
        return EXPORT_FORMATS[chosen.for_folder]
    # Text may have any suffix but that of audio, whereas audio is written as its suffix says.
    audio = chosen.suffixes and (is_audio_name(path) or is_audio_name(chosen.suffixes[0]))
    if audio and suffix not in chosen.suffixes:
        raise VocalorgError(
            f"{path} would not hold what its name says. Choose another, ending with {chosen.suffixes[0]}."
        )
    return chosen


def preview(
    library: LibraryAccess,
    source: AnyPath,
    *,
    recording: Recording | None = None,
    encoding: str | None = None,
    columns: ColumnChoices | None = None,
    sheet: str | None = None,
    answers: Mapping[str, str] | None = None,
    control: Control | None = None,
) -> Import:
    """Read a file in one of `IMPORT_FORMATS`, and say what `apply` would do with it. Nothing is changed.

    Labels and logs are about `recording`, or else about the one that their file states or is named after.
    For an audio file, it is the cue sheet or the markers inside it that are read.

    For a sheet, `columns` gives roles to headings, as in `{"singer": "Informant"}`, and `sheet` chooses one
    of a workbook's. `answers` says what names that were held back mean, as in `{"A & B": "A; B"}`.
    """
    request = ImportRequest(
        library,
        Path(source),
        recording=recording,
        encoding=encoding,
        columns=columns or {},
        sheet=sheet,
        answers=answers or {},
        control=control or Control(),
    )
    return preview_of(library, _import_format(request).read(request), request.control)


def _import_format(request: ImportRequest) -> ImportFormat:
    for row in IMPORT_FORMATS.values():
        if row.suffixes and request.path.suffix.lower() not in row.suffixes:
            continue
        if (request.recording and row.one_recording) or row.recognises is None or row.recognises(request):
            return row
    return IMPORT_FORMATS["labels" if request.recording else "sheet"]
