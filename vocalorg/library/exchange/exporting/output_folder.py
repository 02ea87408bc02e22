"""Filling a folder with exported files, under names that are safe and that replace nothing."""

import filecmp
import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from pathvalidate import sanitize_filename

from vocalorg.errors import ReadError, UnreadableAudioError
from vocalorg.library.exchange.exporting.drafts import Drafts, is_empty_file, publish, unwritable
from vocalorg.library.exchange.exporting.protected_folders import ProtectedFolders
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Recording

LONGEST_STEM = 150
"""The limit in bytes. File systems allow 255 in a name, and Windows 260 characters in a whole path."""


def safe_name(text: str) -> str:
    """Turn any text into one visible file name that Windows, macOS and Linux all accept."""
    text = re.sub(r"^[.\s]+", "_", readable(text)).encode()[:LONGEST_STEM].decode(errors="ignore")
    # Windows ignores spaces and dots at the end, so "AUX " is reserved too.
    return sanitize_filename(text.rstrip(". "), replacement_text="_", platform="universal") or "_"


def safe_stem(recording: Recording) -> str:
    """Return the name of a recording's file without its extension, made safe by `safe_name`."""
    return safe_name(Path(recording.path).stem)


def without_number(stem: str) -> str:
    """Return a file's stem without the number that an export gives to a second file of the same name."""
    return re.sub(r" \([0-9]+\)$", "", stem)


class OutputFolder:
    """The folder that an export fills. It overwrites nothing, and does not write the same file twice."""

    def __init__(self, request: ExportRequest) -> None:
        self._protected = ProtectedFolders(request.library)
        self._drafts: dict[Path, Drafts] = {}
        self.root = self._make(request.target.given_path)
        self._tries: Counter[tuple[Path, str]] = Counter()
        self._given: set[tuple[Path, str]] = set()
        self._written = self._already = 0
        self._skipped: list[str] = []

    def subfolder(self, name: str) -> Path:
        """Make a subfolder. Names that differ only in case or in unsafe characters get separate ones."""
        while True:
            path = self._next_path(self.root, safe_name(name), "")
            if not path.is_symlink() and not path.is_file():
                return self._make(path)

    def add(
        self, stem: str, suffix: str, write: Callable[[Path], object], *, folder: Path | None = None
    ) -> None:
        """Have `write` make a file, which is numbered if a different file has its name.

        If the recording cannot be read, that is noted for the result, and the export can go on.
        """
        folder = folder or self.root
        path = self._next_path(folder, stem, suffix)
        with self._drafts[folder].draft_of(path.name) as draft:
            try:
                write(draft)
            except (ReadError, UnreadableAudioError) as error:
                self._skipped.append(readable(str(error)))
                return
            while os.path.lexists(path):
                if path.is_file() and filecmp.cmp(draft, path, shallow=False):
                    self._already += 1
                    return
                if is_empty_file(path):
                    break
                path = self._next_path(folder, stem, suffix)
            publish(draft, path, replace=is_empty_file(path))
            self._written += 1

    def result(self, noun: str) -> Exported:
        """Return what was written so far, counting each file as one `noun`."""
        return Exported(self.root, self._written, noun, self._already, tuple(dict.fromkeys(self._skipped)))

    def _next_path(self, folder: Path, stem: str, suffix: str) -> Path:
        """Return the next of "stem", "stem (2)" and so on that this export has not yet given out."""
        key = folder, name_key(stem + suffix)
        while True:
            self._tries[key] += 1
            name = stem + suffix if self._tries[key] == 1 else f"{stem} ({self._tries[key]}){suffix}"
            if (folder, name_key(name)) not in self._given:
                self._given.add((folder, name_key(name)))
                return folder / name

    def _make(self, path: str | os.PathLike[str]) -> Path:
        folder = self._protected.check(path)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(folder, error) from error
        self._drafts[folder] = Drafts(folder)
        return folder
