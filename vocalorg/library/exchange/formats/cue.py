"""Cue sheets: a track for each item of a log.

What the format has no command for, such as an item's kind, is in remarks, which players pass over.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from vocalorg.audio.files import extension
from vocalorg.audio.transfer import SIDE_NAMES, programme_called
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.log_export import LoggedItem, Logs, RecordingLog
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.formats.cue_syntax import (
    CueFile,
    CueSheet,
    Track,
    cue_seconds,
    cue_time,
    field_lines,
    parse_cue,
    plain_text,
)
from vocalorg.library.exchange.formats.marked_names import unmarked
from vocalorg.library.exchange.importing.claims import ImportRequest, Source, Verdict
from vocalorg.library.exchange.importing.cue_matching import HASH_KEY, CueMatcher
from vocalorg.library.exchange.importing.log_import import LogReader, WrittenItem, kind_called
from vocalorg.library.exchange.importing.match_recordings import NoMatch
from vocalorg.library.exchange.importing.text_files import decoded, read_bytes
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Recording

_FILE_TYPES = {"mp3": "MP3", "aif": "AIFF", "aiff": "AIFF", "aifc": "AIFF"}
"""Players expect every other format to be called WAVE."""


def write_cue(request: ExportRequest) -> Exported:
    """Write one cue sheet, with a FILE entry for each recording that has items."""
    logs = Logs(request)
    chosen = logs.with_items()
    with request.target.writing() as draft:
        _write(logs, chosen, draft)
    return logs.exported(sum(len(log.items) for log in chosen), "track")


def write_cue_files(request: ExportRequest) -> Exported:
    logs = Logs(request)
    return logs.fill_folder(".cue", "cue sheet", lambda log, path: _write(logs, [log], path))


def _write(logs: Logs, chosen: Sequence[RecordingLog], path: Path) -> None:
    # A reader that trips over a byte order mark loses only this first line.
    lines = ["REM GENERATOR vocalorg"]
    lines += field_lines("TITLE", chosen[0].recording.tags.title) if len(chosen) == 1 else []
    numbers = count(1)
    for log in chosen:
        # Times must rise within a FILE entry, so each programme of a half-track tape has its own.
        for programme in sorted({passage.programme for passage in (*log.items, *log.removed)}):
            name, kind = Path(readable(log.recording.path)).name, extension(log.recording.path)
            lines.append(f'FILE "{plain_text(name)}" {_FILE_TYPES.get(kind, "WAVE")}')
            lines.append(f"  REM {HASH_KEY} {log.recording.content_hash}")
            if programme:
                lines.append(f"  REM CHANNEL {SIDE_NAMES[programme]}")
            removed = (span for span in log.removed if span.programme == programme)
            lines += [f"  REM NO_ITEM {cue_time(span.start)} {cue_time(span.end)}" for span in removed]
            items = [item for item in log.items if item.programme == programme]
            lines += _track_lines(logs, log.recording, items, numbers)
    text = "".join(f"{line}\r\n" for line in lines)
    # Without the byte order mark, Windows players take UTF-8 for the local code page.
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _track_lines(
    logs: Logs, recording: Recording, items: Sequence[LoggedItem], numbers: Iterator[int]
) -> Iterator[str]:
    previous_end = 0.0
    for item in items:
        lines = [*field_lines("TITLE", item.title), *_singer_lines(logs, item), f"REM KIND {item.kind}"]
        lines += field_lines("REM COMMENT", item.note)
        if item.draft:
            lines.append("REM DRAFT yes")
        if item is items[-1] and cue_time(item.end) != cue_time(recording.duration):
            lines.append(f"REM END {cue_time(item.end)}")
        if previous_end < item.start and cue_time(previous_end) != cue_time(item.start):
            lines.append(f"INDEX 00 {cue_time(previous_end)}")
        lines.append(f"INDEX 01 {cue_time(item.start)}")
        yield f"  TRACK {next(numbers):02} AUDIO"
        yield from (f"    {line}" for line in lines)
        previous_end = item.end


def _singer_lines(logs: Logs, item: LoggedItem) -> Iterator[str]:
    marked = [logs.names.marked(singer) for singer in item.singers]
    performer = _performer(marked)
    yield from field_lines("PERFORMER", performer)
    if performer != "; ".join(marked):
        for name in marked:
            yield from field_lines("REM SINGER", name)
    for singer in item.suggested:
        yield from field_lines("REM SUGGESTED_SINGER", singer.label)


def _performer(marked: Sequence[str]) -> str:
    return "; ".join(map(unmarked, marked))


def read_cue(request: ImportRequest) -> Source:
    """Read a cue sheet's tracks as items of the recordings that it names, or of the one that the user did."""
    reader = LogReader(request)
    sheet = parsed(reader, read_bytes(request.path), readable(request.path), request.encoding)
    if reader.recording and len({entry.name for entry in sheet.files}) == 1:
        found: Sequence[Recording | NoMatch] = [reader.recording] * len(sheet.files)
    else:
        found = CueMatcher(reader.snapshot, request.path).recordings(sheet)
        if reader.recording and reader.recording not in found:
            raise VocalorgError(
                f"{readable(request.path)} is about several files, and {readable(reader.recording.path)} is "
                "not one of them. Import it without naming a recording."
            )
    add_tracks(reader, sheet, found)
    return reader.source()


def parsed(reader: LogReader, content: bytes, shown_as: str, encoding: str | None) -> CueSheet:
    """Decode and parse a cue sheet for a reader. `shown_as` names it in errors."""
    text = decoded(content, shown_as, encoding)
    reader.check_encoding(text, content)
    return parse_cue(text, shown_as)


def add_tracks(reader: LogReader, sheet: CueSheet, found: Sequence[Recording | NoMatch]) -> None:
    """Give a reader the tracks of a sheet. `found` has the recording of each FILE entry."""
    for line, text in sheet.unread:
        reader.leave(line, Verdict.INVALID, text, "That is not a command of a cue sheet.")
    for entry, match in zip(sheet.files, found, strict=True):
        leave = partial(reader.leave, file=entry.name)
        items = []
        for track in entry.tracks:
            title = track.fields.last("TITLE")
            if not track.is_audio:
                leave(track.line, Verdict.SKIPPED, title, "It is a data track.")
                continue
            try:
                items.append(_item(sheet, entry, track))
            except ValueError as error:
                leave(track.line, Verdict.INVALID, title, str(error))
        for times in entry.fields.all("NO_ITEM"):
            try:
                items.append(_removed(entry, times))
            except ValueError as error:
                leave(entry.line, Verdict.INVALID, f"NO_ITEM {times}", str(error))
        reader.add(match, items, file=entry.name)


def _removed(entry: CueFile, times: str) -> WrittenItem:
    start, _, end = times.partition(" ")
    return WrittenItem(
        line=entry.line,
        start=cue_seconds(start),
        end=cue_seconds(end.strip()),
        removed=True,
        programme=programme_called(entry.fields.last("CHANNEL")),
    )


def _item(sheet: CueSheet, entry: CueFile, track: Track) -> WrittenItem:
    fields, end = track.fields, track.end
    if stated := fields.last("END"):
        end = cue_seconds(stated) if end is None else min(end, cue_seconds(stated))
    singers = fields.all("PERFORMER")
    # Our remarks about the singers are stale once somebody has typed over the performer.
    if singers == [_performer(fields.all("SINGER"))]:
        singers = fields.all("SINGER")
    # An empty PERFORMER says that the disc's performer is not on this track.
    inherited = entry.fields.all("PERFORMER") or sheet.fields.all("PERFORMER")
    return WrittenItem(
        line=track.line,
        start=track.start or 0.0,
        end=end,
        kind=kind_called(fields.last("KIND")),
        title=fields.last("TITLE"),
        note="\n".join([*fields.all("COMMENT"), *fields.all("MESSAGE")]),
        singers=singers,
        singers_if_sung=() if "PERFORMER" in fields.values else inherited,
        suggested=fields.all("SUGGESTED_SINGER"),
        draft=bool(fields.last("DRAFT")),
        programme=programme_called(entry.fields.last("CHANNEL")),
    )
