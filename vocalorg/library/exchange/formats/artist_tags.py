"""Importing the artist tags that are embedded in the recordings, as singers' names."""

import codecs
from collections.abc import Mapping, Sequence
from contextlib import suppress

from vocalorg.audio.artists import artist_in_encoding
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.importing.claims import Claim, Import, SingerRef, Source
from vocalorg.library.exchange.importing.pipeline import preview_of
from vocalorg.library.exchange.importing.placeholders import is_placeholder, starts_as_placeholder
from vocalorg.library.exchange.importing.written_names import NameReader, looks_garbled
from vocalorg.library.model.names import name_key
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control, watched
from vocalorg.library.model.records import Kind, Recording, State


def preview_tags(
    library: LibraryAccess,
    recordings: Sequence[Recording] | None = None,
    *,
    encoding: str | None = None,
    answers: Mapping[str, str] | None = None,
    control: Control | None = None,
) -> Import:
    """Say what taking artist tags as names would do, to these recordings or to all. `apply` then does it.

    `encoding` is the code page of those tags that are not in Unicode. `answers` is as in `preview`.
    """
    control, snapshot = control or Control(), library.snapshot()
    if encoding:
        _require_known_encoding(encoding)
    chosen = snapshot.recordings.values() if recordings is None else recordings
    tagged = [recording for recording in chosen if recording.paths and recording.tags.artist]
    names, claims, left_out = NameReader(snapshot, answers), [], []
    for recording in watched(tagged, control, "Reading tags"):
        tag = _recoded(recording, encoding) if encoding else recording.tags.artist
        reading = names.read(tag)
        if not reading.names:
            left_out.append(reading.left_out(0, readable(recording.path), tag, recording.id))
        for name in reading.names:
            singer = SingerRef(name)
            claims.append(Claim.about(recording, recording.whole, Kind.SINGER, State.IMPORTED, singer=singer))
    return preview_of(library, Source("Adopt artist tags as names", claims, left_out), control)


def _require_known_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
        "".encode(encoding)
    except LookupError as error:
        raise VocalorgError(f"“{encoding}” is not an encoding. Give one such as cp1251.") from error


def _recoded(recording: Recording, encoding: str) -> str:
    """Return a recording's artist tag, read in `encoding` unless the file declares it to be Unicode."""
    tag = recording.tags.artist
    if tag.isascii():
        return tag
    if recoded := artist_in_encoding(recording.path, tag, encoding):
        return recoded
    # The file is offline, or a tagger has saved the garbled text as Unicode.
    if looks_garbled(tag):
        with suppress(UnicodeError):
            return tag.encode("cp1252").decode(encoding)
    return tag


def artist_key(recording: Recording) -> str:
    """Return the `name_key` of a recording's artist tag, or "" if the tag names nobody."""
    tag = recording.tags.artist
    return "" if not tag or is_placeholder(tag) or starts_as_placeholder(tag) else name_key(tag)
