import errno
import io
import math
from types import SimpleNamespace

import pytest

from vocalorg.audio import source


@pytest.fixture
def disk(monkeypatch):
    """Counts the bytes that are read from recordings, and fails beyond `fails_after` of them."""
    disk = SimpleNamespace(bytes_read=0, fails_after=math.inf)

    class File(io.FileIO):
        def read(self, count):
            if disk.bytes_read + count > disk.fails_after:
                raise OSError(errno.EIO, "Input/output error")
            data = super().read(count)
            disk.bytes_read += len(data)
            return data

    monkeypatch.setattr(source, "open", lambda path, *_, **__: File(path), raising=False)
    return disk
