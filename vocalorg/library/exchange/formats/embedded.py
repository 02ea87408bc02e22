"""Importing the log that an audio file holds itself: a cue sheet in its tags, or markers and chapters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vocalorg.audio.details import Marker
from vocalorg.audio.embedded import read_embedded
from vocalorg.audio.files import is_audio_name
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.formats.cue import add_tracks, parsed
from vocalorg.library.exchange.importing.claims import ImportRequest, Source
from vocalorg.library.exchange.importing.log_import import LogReader, WrittenItem
from vocalorg.library.exchange.importing.stated_logs import cue_sheet_beside
from vocalorg.library.model.log import SHORTEST_ITEM
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Recording
from vocalorg.timeline import clock


def is_audio(request: ImportRequest) -> bool:
    return is_audio_name(request.path)


def read_embedded_log(request: ImportRequest) -> Source:
    """Read a file's own cue sheet or, if it has none, its markers, as the log of the recording in it."""
    reader, shown = LogReader(request), readable(request.path)
    embedded = read_embedded(request.path)
    recording = reader.recording or _recording_in(request)
    if embedded.cue_sheet:
        sheet = parsed(reader, embedded.cue_sheet, f"The cue sheet in {shown}", request.encoding)
        if len({entry.name for entry in sheet.files}) > 1:
            raise VocalorgError(
                f"The cue sheet in {shown} is about several files. Save it as a .cue file, and import that."
            )
        add_tracks(reader, sheet, [recording] * len(sheet.files))
    elif embedded.markers:
        reader.add(recording, list(_items(embedded.markers, recording.duration)))
    else:
        beside = cue_sheet_beside(reader.snapshot, recording)
        advice = f"Import {readable(beside)}, which is about it." if beside else "Choose another file."
        raise VocalorgError(f"{shown} holds no markers and no cue sheet. {advice}")
    return reader.source()


def _recording_in(request: ImportRequest) -> Recording:
    """Return the recording that a file holds now, which need not be the one that it held at the last scan."""
    listed = request.library.snapshot().known_recording(request.path)
    probe = request.library.search.probe(request.path)
    if (found := probe.recording or probe.twin) is None or found.id != listed.id:
        raise VocalorgError(f"{readable(Path(request.path))} now holds other audio. Scan its folder again.")
    return listed


def _items(markers: Sequence[Marker], duration: float) -> Iterator[WrittenItem]:
    """Make an item of each region, and of the time from each marker to the next.

    A marker that cannot start an item, as inside a region or at the very end, goes into the note of the last.
    """
    item: WrittenItem | None = None
    for marker in sorted(markers, key=lambda marker: (marker.start, marker.end is None)):
        if item and marker.end is None and _is_within(marker, item, duration):
            if text := ": ".join(filter(None, [marker.label, marker.note])):
                item = replace(item, note=f"{item.note}\n{clock(marker.start)} {text}")
            continue
        if item:
            yield item
        item = WrittenItem(start=marker.start, end=marker.end, title=marker.label, note=marker.note)
    if item:
        yield item


def _is_within(marker: Marker, item: WrittenItem, duration: float) -> bool:
    at_end = abs(marker.start - duration) < SHORTEST_ITEM
    return at_end or marker.start < (item.end or item.start + SHORTEST_ITEM)
