"""The bytes of one file, handed to decoders so that no failure to read them goes unnoticed."""

import errno
import hashlib
import os
import stat
from dataclasses import dataclass
from typing import Self, TypeAlias

from vocalorg.errors import ReadError, UnreadableAudioError

AnyPath: TypeAlias = str | os.PathLike[str]

END_BYTES = 1 << 16
"""How much of each end goes into a stamp. Stamps are stored, so this cannot change."""

_CHANGED = "it changed while it was being read; try again when nothing is writing to it"


@dataclass(frozen=True, slots=True)
class Stamp:
    size: int
    mtime_ns: int
    ends_hash: str


class SourceFile:
    """A read-only file object that ends at `length`, which may be lowered to hide trailing tags.

    Decoders take a failed read for the end of the file, so it is remembered here until `check` raises it.
    They also return to both ends while they look for headers, so those are kept in memory.
    """

    def __init__(self, path: AnyPath) -> None:
        self.path = path
        self.name = "audio"
        self._position = 0
        self._failure: ReadError | None = None
        try:
            # Opening a pipe would wait for a writer, and opening a device may act on it.
            if not stat.S_ISREG(os.stat(path).st_mode):
                raise UnreadableAudioError("it is a folder, pipe or device, not a file; choose an audio file")
            self._file = open(path, "rb", buffering=0)  # noqa: SIM115
            status = os.fstat(self._file.fileno())
        except OSError as error:
            raise _explain(error) from error
        size = self.length = status.st_size
        self.head = self._fetch(0, min(size, END_BYTES))
        self._tail_start = max(len(self.head), size - END_BYTES)
        self._tail = self._fetch(self._tail_start, size - self._tail_start)
        self.stamp = Stamp(size, status.st_mtime_ns, hashlib.sha256(self.head + self._tail).hexdigest()[:32])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def at(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes from `offset`, without moving the position."""
        end = min(offset + count, self.length)
        if not 0 <= offset < end:
            return b""
        first, last = max(offset, len(self.head)), min(end, self._tail_start)
        tail = self._tail[max(0, offset - self._tail_start) : max(0, end - self._tail_start)]
        middle = self._fetch(first, last - first)
        return b"" if self._failure else self.head[offset:end] + middle + tail

    def read(self, count: int = -1) -> bytes:
        data = self.at(self._position, self.length if count < 0 else count)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self.length)[whence])
        return self._position

    def tell(self) -> int:
        return self._position

    def check(self) -> None:
        """Raise `ReadError` if a read has failed."""
        if self._failure:
            raise self._failure

    def verify(self) -> None:
        """Raise `ReadError` unless all that was read came from the file that is still there."""
        self.check()
        try:
            status = os.stat(self.path)
        except OSError as error:
            raise _explain(error) from error
        if (status.st_size, status.st_mtime_ns) != (self.stamp.size, self.stamp.mtime_ns):
            raise ReadError(_CHANGED)

    def _fetch(self, offset: int, count: int) -> bytes:
        data = b""
        try:
            while len(data) < count and not self._failure:
                self._file.seek(offset + len(data))
                if not (more := self._file.read(count - len(data))):
                    self._failure = ReadError(_CHANGED)
                data += more
        except OSError as error:
            self._failure = _explain(error)
        return data


def _explain(error: OSError) -> ReadError:
    if isinstance(error, PermissionError):
        return ReadError("you have no permission to read it; ask for read access, then try again")
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return ReadError("it is not there; check the name and that its disk or share is connected")
    if error.errno == errno.ELOOP:
        return ReadError("it is a link that leads back to itself; repair or remove the link")
    return ReadError(f"it could not be read ({error.strerror}); check the disk or share, then try again")
