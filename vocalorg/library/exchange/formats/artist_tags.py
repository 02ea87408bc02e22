"""Importing the artist tags that are embedded in the recordings, as singers' names."""

from collections.abc import Sequence

from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.access import LibraryAccess
from vocalorg.library.exchange.claims import Claim, Import, Row, SingerRef, Source, Verdict
from vocalorg.library.exchange.formats.sheet import NOBODY
from vocalorg.library.exchange.importing import preview_of
from vocalorg.library.model.names import name_key, tidy_name
from vocalorg.library.model.paths import readable
from vocalorg.library.model.progress import Control
from vocalorg.library.model.records import Kind, Recording, State


def preview_tags(
    library: LibraryAccess, recordings: Sequence[Recording] | None = None, *, control: Control | None = None
) -> Import:
    """Say what taking artist tags as names would do, to these recordings or to all. `apply` then does it."""
    claims, left_out = [], []
    for recording in library.snapshot().recordings.values() if recordings is None else recordings:
        file, tag = readable(recording.path), recording.tags.artist
        if not recording.paths or not tag:
            continue
        if not artist_key(recording):
            left_out.append(Row(0, Verdict.SKIPPED, file, tag, "That is not a name.", recording.id))
            continue
        try:
            singer = SingerRef(tidy_name(tag))
            claims.append(Claim.about(recording, recording.whole, Kind.SINGER, State.IMPORTED, singer=singer))
        except VocalorgError as error:
            left_out.append(Row(0, Verdict.INVALID, file, tag, str(error), recording.id))
    return preview_of(library, Source("Adopt artist tags as names", claims, left_out), control or Control())


def artist_key(recording: Recording) -> str:
    """Return the `name_key` of a recording's artist tag, or "" if the tag names nobody."""
    key = name_key(recording.tags.artist)
    return "" if key.strip("<>[]()") in NOBODY else key
