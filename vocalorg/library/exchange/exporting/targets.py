"""Writing one file for a user, and the rules on which existing file it may replace."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from vocalorg.audio.files import is_audio_name
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.exporting.drafts import Drafts, is_empty_file, publish
from vocalorg.library.exchange.exporting.protected_folders import ProtectedFolders
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import AnyPath
from vocalorg.library.storage.exported_files import content_digest


class TargetExistsError(VocalorgError):
    """An export would replace a file that may hold somebody's work. With `overwrite`, it goes ahead."""

    def __init__(self, path: Path, why: str) -> None:
        self.reason = f"{readable(path)} {why}."
        """One sentence that says what would be lost, to show when asking a person."""
        super().__init__(f"{self.reason} Choose another name, or replace it with the overwrite option.")


@dataclass(frozen=True)
class Target:
    """A file that a user has asked to have written."""

    library: LibraryAccess
    given_path: AnyPath
    overwrite: bool = False
    """Whether the user has agreed to replace a file that may hold somebody's work."""
    inputs: Sequence[AnyPath] = ()
    """The files that were read to make this one. They are never replaced, even with `overwrite`."""

    @property
    def path(self) -> Path:
        return Path(os.path.abspath(self.given_path))

    def check(self) -> None:
        """Raise now the error that writing would raise, so that no slow or lasting work is done in vain."""
        self._require_replaceable(self._checked_place(), kind="")

    @contextmanager
    def writing(self, *, kind: str = "") -> Iterator[Path]:
        """Give a temporary path to write to. It takes the target's place only if all goes well.

        A file that is written with a `kind` is replaced without `overwrite` only by another of that kind.
        """
        real = self._checked_place()
        with Drafts(real.parent).draft_of(real.name) as draft:
            yield draft
            digest, exists = content_digest(draft), real.exists()
            self._require_replaceable(real, kind=kind, new_digest=digest)
            publish(draft, real, replace=exists)
        self.library.exported_files.record(real, digest, kind=kind)

    def _checked_place(self) -> Path:
        """Return the path with its links followed, unless it is one that `overwrite` does not open up."""
        real, shown = ProtectedFolders(self.library).check(self.given_path), os.fspath(self.given_path)
        if real.is_dir():
            raise VocalorgError(f"{shown} is a folder. Give the name of a file.")
        if not real.parent.is_dir():
            raise VocalorgError(f"There is no folder {real.parent}. Make it first, or choose another.")
        if not real.exists():
            return real
        if any(os.path.exists(path) and real.samefile(path) for path in self.inputs):
            raise VocalorgError(
                f"{shown} is being read, and vocalorg will not overwrite it. Choose another name."
            )
        if is_audio_name(real.name) or not real.is_file():
            raise VocalorgError(f"{shown} exists, and is not an export to replace. Choose another name.")
        return real

    def _require_replaceable(self, real: Path, *, kind: str, new_digest: str | None = None) -> None:
        if self.overwrite or not real.exists() or is_empty_file(real):
            return
        written = self.library.exported_files.recorded_digest(real, kind=kind)
        try:
            if content_digest(real) in (written, new_digest):
                return
        except OSError as error:
            raise TargetExistsError(self.path, f"exists, and cannot be read: {error.strerror}") from error
        if written:
            raise TargetExistsError(self.path, "has been changed since this library exported it")
        raise TargetExistsError(self.path, "exists, and is not known as an earlier version of this export")
