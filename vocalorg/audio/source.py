"""The bytes of one file, handed to decoders so that no failure to read them goes unnoticed."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self, TypeAlias

from vocalorg.errors import ReadError, UnreadableAudioError
from vocalorg.filesystem import long_path

AnyPath: TypeAlias = str | os.PathLike[str]

END_BYTES = 1 << 16
"""How much of each end goes into a stamp. Stamps are stored, so this cannot change."""

_BLOCK_BYTES = 1 << 20
_CHANGED = "it changed while it was being read; try again when nothing is writing to it"


@dataclass(frozen=True, slots=True)
class Stamp:
    """A file's size, time of change and a hash of both its ends, which tell cheaply that it has changed."""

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
        self.last_offset = 0  # Where the latest read ended, by whichever decoder.
        self._position = 0
        self._failure: ReadError | None = None
        try:
            # Opening a pipe would wait for a writer, and opening a device may act on it.
            if not stat.S_ISREG(os.stat(long_path(path)).st_mode):
                raise UnreadableAudioError("it is a folder, pipe or device, not a file; choose an audio file")
            self._file = open(long_path(path), "rb", buffering=0)  # noqa: SIM115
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
        """Return up to `count` bytes from `offset`, without moving the position."""
        end = min(offset + count, self.length)
        if not 0 <= offset < end:
            return b""
        first, last = max(offset, len(self.head)), min(end, self._tail_start)
        tail = self._tail[max(0, offset - self._tail_start) : max(0, end - self._tail_start)]
        middle = self._fetch(first, last - first)
        self.last_offset = end
        return b"" if self._failure else self.head[offset:end] + middle + tail

    def blocks(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """Yield the bytes from `start` to the end in blocks, each with its offset."""
        for offset in range(start, self.length, _BLOCK_BYTES):
            data = self.at(offset, _BLOCK_BYTES)
            self.check()
            yield offset, data

    def read(self, count: int = -1) -> bytes:
        data = self.at(self._position, self.length if count < 0 else count)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = _sought(offset, whence, position=self._position, length=self.length)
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
            status = os.stat(long_path(self.path))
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


class SourceView:
    """A range of a `SourceFile` as a file object with a position of its own, for a second decoder."""

    def __init__(self, source: SourceFile, start: int = 0, end: int | None = None) -> None:
        self.name = source.name
        self._source, self._start = source, start
        self._length = (source.length if end is None else end) - start
        self._position = 0

    def read(self, count: int = -1) -> bytes:
        left = self._length - self._position
        data = self._source.at(self._start + self._position, left if count < 0 else min(count, left))
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = _sought(offset, whence, position=self._position, length=self._length)
        return self._position

    def tell(self) -> int:
        return self._position


def _sought(offset: int, whence: int, *, position: int, length: int) -> int:
    """Return the position that a seek leads to."""
    origins = {os.SEEK_SET: 0, os.SEEK_CUR: position, os.SEEK_END: length}
    return max(0, origins[whence] + offset)


def _explain(error: OSError) -> ReadError:
    if isinstance(error, PermissionError):
        return ReadError("you have no permission to read it; ask for read access, then try again")
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return ReadError("it is not there; check the name and that its disk or share is connected")
    if error.errno == errno.ELOOP:
        return ReadError("it is a link that leads back to itself; repair or remove the link")
    return ReadError(f"it could not be read ({error.strerror}); check the disk or share, then try again")
