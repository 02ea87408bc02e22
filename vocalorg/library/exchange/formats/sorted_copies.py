"""Exporting copies of the recordings, in a folder for each singer."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from vocalorg.errors import ReadError
from vocalorg.filesystem import long_path
from vocalorg.library.exchange.exporting.output_folder import OutputFolder, safe_name, safe_stem
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import Recording

BLOCK = 4 << 20
"""How many bytes are copied between two chances to cancel."""


def write_copies(request: ExportRequest) -> Exported:
    """Copy each named recording, whole, into the folder of each of its singers."""
    output = OutputFolder(request)
    # Older recordings come first, so that they keep their numbered names when newer ones join them.
    work = sorted(
        {(name, credit.recording.id) for name, credits in request.by_heading.items() for credit in credits}
    )
    folders: dict[str, Path] = {}
    for name, key in watched(work, request.control, "Copying recordings"):
        if name not in folders:
            folders[name] = output.subfolder(name)
        recording = request.snapshot.recordings[key]
        suffix = safe_name(f"_{Path(recording.path).suffix[:16]}")[1:]
        output.add(safe_stem(recording), suffix, partial(_copy, request, recording), folder=folders[name])
    return output.result("file")


def _copy(request: ExportRequest, recording: Recording, target: Path) -> None:
    request.require_unchanged(recording)
    with target.open("wb") as copy:
        for block in _blocks(recording.path):
            request.control.checkpoint()
            copy.write(block)
    with suppress(OSError):  # some shares refuse to set a date
        status = os.stat(long_path(recording.path))
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def _blocks(path: str) -> Iterator[bytes]:
    """Yield a file's content. A failure raises `ReadError`, which skips this file and no other."""
    try:
        with open(long_path(path), "rb") as source:
            yield from iter(partial(source.read, BLOCK), b"")
    except OSError as error:
        raise ReadError(f"{path} cannot be read: {error.strerror}.") from error
