"""Where exports may be written, and writing them whole or not at all."""

import filecmp
import os
import re
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pathvalidate import sanitize_filename

from vocalorg.audio.files import is_audio_name
from vocalorg.errors import ReadError, UnreadableAudioError, VocalorgError
from vocalorg.library.exchange.scope import Exported
from vocalorg.library.library import Library
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import AnyPath, Recording
from vocalorg.library.storage.backups import CATALOGUE

LONGEST_STEM = 150
"""Bytes. File systems allow 255 in a name, and Windows 260 characters in a whole path."""


class Boundary:
    """The folders that no export may enter, known by identity so that links and letter case hide none."""

    def __init__(self, library: Library) -> None:
        folders = [folder.path for folder in library.snapshot().folders.values() if folder.whole]
        self._why = dict.fromkeys(folders, "vocalorg never writes in a collection")
        self._why[str(library.folder / "cache")] = "that is the library's cache"
        self._identities = {identity: path for path in self._why if (identity := _identity(path))}

    def check(self, target: AnyPath) -> Path:
        """The target with its links followed."""
        real = Path(os.path.realpath(target))
        for path in {real, *real.parents, *Path(os.path.abspath(target)).parents}:
            if folder := str(path) if str(path) in self._why else self._identities.get(_identity(path) or ()):
                raise VocalorgError(
                    f"{os.fspath(target)} lies inside {folder}, and {self._why[folder]}. "
                    "Choose another folder."
                )
        if real.name.lower().startswith(CATALOGUE) or real.suffix.lower() == Path(CATALOGUE).suffix:
            raise VocalorgError(f"{os.fspath(target)} is named like a catalogue. Choose another name.")
        return real


def _identity(path: AnyPath) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def checked_file(library: Library, target: AnyPath) -> Path:
    """Where to write a file. It may replace an earlier one, but never a recording."""
    real = Boundary(library).check(target)
    if real.is_dir():
        raise VocalorgError(f"{os.fspath(target)} is a folder. Give the name of a file.")
    if not real.parent.is_dir():
        raise VocalorgError(f"There is no folder {real.parent}. Make it first, or choose another.")
    precious = is_audio_name(real.name) or str(real) in library.snapshot().locations_by_path
    if real.exists() and (precious or not real.is_file()):
        raise VocalorgError(
            f"{os.fspath(target)} exists, and is not an export to replace. Choose another name."
        )
    return real


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A passing name beside the target. Whatever still has it at the end is removed."""
    draft = target.with_name(f".vocalorg-{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        yield draft
    except OSError as error:
        raise _unwritable(target, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _unwritable(target: Path, error: OSError) -> VocalorgError:
    return VocalorgError(f"Cannot write {target}: {error.strerror}. Check the folder and its free space.")


def _flush(path: Path) -> None:
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())


@contextmanager
def new_file(library: Library, target: AnyPath) -> Iterator[Path]:
    """A path to write to, which takes the target's place only if all goes well."""
    real = checked_file(library, target)
    with _draft(real) as draft:
        yield draft
        _flush(draft)
        os.replace(draft, real)


def safe_name(text: str) -> str:
    """One visible file name that every system accepts."""
    text = re.sub(r"^[.\s]+", "_", readable(text)).encode()[:LONGEST_STEM].decode(errors="ignore")
    # Windows ignores spaces and dots at the end, so "AUX " is reserved too.
    return sanitize_filename(text.rstrip(". "), replacement_text="_", platform="universal") or "_"


def safe_stem(recording: Recording) -> str:
    return safe_name(Path(recording.path).stem)


def require_unchanged(library: Library, recording: Recording) -> None:
    """Audio that has taken a recording's place since the last scan must not leave under its names."""
    if not os.path.isfile(recording.path):
        raise ReadError(f"{recording.path} is offline.")
    probe = library.search.probe(recording.path)
    found = probe.recording or probe.twin
    if found is None or found.id != recording.id:
        raise ReadError(f"{recording.path} now holds other audio. Scan its folder again.")


class Destination:
    """A folder to fill. Nothing in it is overwritten, and a file that is there is not written twice."""

    def __init__(self, library: Library, target: AnyPath) -> None:
        self._boundary = Boundary(library)
        self.root = self._made(self._boundary.check(target))
        self._tries: Counter[tuple[Path, str]] = Counter()
        self._given: set[tuple[Path, str]] = set()
        self._written = self._already = 0
        self._skipped: list[str] = []

    def folder(self, name: str) -> Path:
        """A subfolder of its own, even if another name differs only in case or in what had to be replaced."""
        while True:
            path = self._next(self.root, safe_name(name), "")
            if not path.is_symlink() and not path.is_file():
                return self._made(self._boundary.check(path))

    def add(
        self, stem: str, suffix: str, write: Callable[[Path], object], *, folder: Path | None = None
    ) -> None:
        """Have `write` make a file. If its recording cannot be read, that is noted and the rest go on."""
        folder = folder or self.root
        path = self._next(folder, stem, suffix)
        with _draft(path) as draft:
            try:
                write(draft)
            except (ReadError, UnreadableAudioError) as error:
                self._skipped.append(readable(str(error)))
                return
            while os.path.lexists(path):
                if path.is_file() and filecmp.cmp(draft, path, shallow=False):
                    self._already += 1
                    return
                path = self._next(folder, stem, suffix)
            _flush(draft)
            path.touch(exist_ok=False)  # fails if another program has just taken the name
            os.replace(draft, path)
            self._written += 1

    def result(self, noun: str) -> Exported:
        return Exported(self.root, self._written, noun, self._already, tuple(dict.fromkeys(self._skipped)))

    def _next(self, folder: Path, stem: str, suffix: str) -> Path:
        key = folder, name_key(stem + suffix)
        while True:
            self._tries[key] += 1
            name = stem + suffix if self._tries[key] == 1 else f"{stem} ({self._tries[key]}){suffix}"
            if (folder, name_key(name)) not in self._given:
                self._given.add((folder, name_key(name)))
                return folder / name

    @staticmethod
    def _made(folder: Path) -> Path:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise _unwritable(folder, error) from error
        return folder
