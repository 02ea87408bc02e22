"""Reading a file that a person hands over, as bytes or as text."""

import os

from vocalorg.errors import VocalorgError
from vocalorg.filesystem import long_path
from vocalorg.library.model.records import AnyPath

LARGEST_FILE = 256 << 20
"""The size limit in bytes, which is about a million rows of our own CSV."""
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""The encodings that Excel writes. Others cannot be told apart in a short sheet, so they must be named."""


class EncodingError(VocalorgError):
    """A file cannot be decoded. It may be readable once its encoding is named."""


def read_bytes(path: AnyPath) -> bytes:
    """Return a file's content, or raise `VocalorgError` if it cannot be read or is too large to import."""
    try:
        with open(long_path(path), "rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except PermissionError as error:
        raise VocalorgError(
            f"Cannot read {os.fspath(path)}: {error.strerror}. Close it if it is open in another program, "
            "such as Excel, and check that it is a file that you may read."
        ) from error
    except OSError as error:
        raise VocalorgError(f"Cannot read {os.fspath(path)}: {error.strerror}.") from error
    if len(data) > LARGEST_FILE:
        raise VocalorgError(
            f"{os.fspath(path)} is larger than {LARGEST_FILE >> 20} MB. Split it into several."
        )
    return data


def read_text(path: AnyPath, encoding: str | None = None) -> str:
    """Return a file's text, as `decoded` gives it."""
    return decoded(read_bytes(path), os.fspath(path), encoding)


def decoded(content: bytes, shown_as: str, encoding: str | None = None) -> str:
    """Decode text with `encoding`, or else whichever of `ENCODINGS` fits. Errors call it `shown_as`."""
    from charset_normalizer import from_bytes

    # Names and hashes look like noise to the detector, so no amount of noise may rule an encoding out.
    fits = from_bytes(content, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=100)
    # Nearly any bytes are valid Windows-1252, whereas they are never valid Unicode by chance.
    found = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
    if found is None or "\0" in str(found):
        expected = f"{encoding} text" if encoding else "text in UTF-8, UTF-16 or Windows-1252"
        raise EncodingError(
            f"{shown_as} is not {expected}. Name its encoding, or save it as UTF-8 (in Excel, “CSV UTF-8”)."
        )
    return str(found)
