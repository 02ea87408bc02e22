"""Reading a file that a person hands over, as bytes or as text."""

import os
from pathlib import Path

from vocalorg.errors import VocalorgError
from vocalorg.library.model.records import AnyPath

LARGEST_FILE = 256 << 20
"""The size limit in bytes, which is about a million rows of our own CSV."""
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""The encodings that Excel writes. Others cannot be told apart in a short sheet, so they must be named."""


def read_bytes(path: AnyPath) -> bytes:
    """Return a file's content, or raise `VocalorgError` if it cannot be read or is too large to import."""
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise VocalorgError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from error
    if len(data) > LARGEST_FILE:
        raise VocalorgError(
            f"{os.fspath(path)} is larger than {LARGEST_FILE >> 20} MB. Split it into several."
        )
    return data


def read_text(path: AnyPath, encoding: str | None = None) -> str:
    """Return a file's text, decoded with `encoding` or else with whichever of `ENCODINGS` fits."""
    from charset_normalizer import from_bytes

    # Names and hashes look like noise to the detector, so no amount of noise may rule an encoding out.
    fits = from_bytes(read_bytes(path), cp_isolation=[encoding] if encoding else ENCODINGS, threshold=100)
    # Nearly any bytes are valid Windows-1252, whereas they are never valid Unicode by chance.
    found = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
    if found is None or "\0" in str(found):
        expected = f"{encoding} text" if encoding else "text in UTF-8, UTF-16 or Windows-1252"
        raise VocalorgError(
            f"{os.fspath(path)} is not {expected}. Save it as “CSV UTF-8”, or name its encoding."
        )
    return str(found)
