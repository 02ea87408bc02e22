"""Praat TextGrids, which ELAN also reads: a tier for each singer, and tiers for kinds, titles and notes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from vocalorg.audio.transfer import SIDE_NAMES, programme_called
from vocalorg.errors import VocalorgError
from vocalorg.library.exchange.exporting.log_export import Logs, RecordingLog
from vocalorg.library.exchange.exporting.scope import Exported, ExportRequest
from vocalorg.library.exchange.formats.marked_names import with_id
from vocalorg.library.exchange.formats.textgrid_syntax import (
    Interval,
    TextGrid,
    Tier,
    parse_textgrid,
    textgrid_text,
)
from vocalorg.library.exchange.importing.claims import ImportRequest, Source, Verdict
from vocalorg.library.exchange.importing.companion_files import CompanionNames
from vocalorg.library.exchange.importing.log_import import LogReader, WrittenItem, kind_called
from vocalorg.library.exchange.importing.match_recordings import FileRef, NoMatch, RecordingFinder
from vocalorg.library.exchange.importing.text_files import decoded, read_bytes
from vocalorg.library.exchange.importing.times import OVERRUN, SLACK, same_span
from vocalorg.library.model.log import NO_ITEM
from vocalorg.library.model.paths import readable
from vocalorg.library.model.records import Passage, Recording, Singer
from vocalorg.library.model.span_index import SpanIndex
from vocalorg.timeline import clock

KIND, TITLE, NOTE, RECORDING = "kind", "title", "note", "recording"
_NAMES, _SINGER, _SUGGESTED, _UNREAD = "names", "singer", "suggested", "unread"
SUGGESTION_MARK = "[suggested] "

_ROLES = {
    KIND: "kinds?",
    TITLE: "titles?|songs?|items?|tracks?",
    NOTE: "notes?|comments?|remarks?",
    RECORDING: RECORDING,
    _NAMES: "singers?|performers?|vocalists?|artists?",
    _SUGGESTED: r"\[suggested\].*",
    # What linguists' and aligners' tiers are called. Taken for singers, they would be invented people.
    _UNREAD: r"(?:.*[-_ ])?(?:word|phone|phoneme|syllable|segment|utterance|sentence|phrase|verse|stanza|line"
    r"|lyric|text|transcript|transcription|translation|gloss|silence|pause|speech|pitch|tone|default|tier"
    r"|speaker|ipa|ort|ortho|orthography|mau|kan)e?s?[-_ ]?[0-9]*|.*@.*|[0-9]*",
}
"""The pattern of the tier names that have each role. Any other tier is a singer's."""
_PROGRAMME = re.compile(rf"(.*?)(?: \(({'|'.join(SIDE_NAMES.values())}) channel\))?", re.S)
_HASH = re.compile(r".*\[([0-9a-f]{16,128})\]", re.S)


def write_textgrid(request: ExportRequest) -> Exported:
    logs = Logs(request)
    log = logs.only_one("A TextGrid")
    with request.target.writing() as draft:
        _write(logs, log, draft)
    return logs.exported(len(log.items), "item")


def write_textgrid_files(request: ExportRequest) -> Exported:
    logs = Logs(request)
    return logs.fill_folder(".TextGrid", "TextGrid", partial(_write, logs))


def _write(logs: Logs, log: RecordingLog, path: Path) -> None:
    recording = log.recording
    singers: dict[str, list[Interval]] = defaultdict(list)
    others: dict[str, list[Interval]] = defaultdict(list)
    for item in log.items:
        suffix, interval = _suffix(item), partial(_interval, item)
        names = [_tier_name(logs, singer) for singer in item.singers]
        for name in [*names, *(SUGGESTION_MARK + singer.label for singer in item.suggested)]:
            singers[name + suffix].append(interval(item.title or item.kind))
        kind = SUGGESTION_MARK + item.kind if item.draft else item.kind
        for role, text in ((KIND, kind), (TITLE, item.title), (NOTE, item.note)):
            others[role + suffix] += [interval(text)] if text else []
    for passage in log.removed:
        others[KIND + _suffix(passage)].append(_interval(passage, NO_ITEM))
    end = round(max([recording.duration, *(passage.end for passage in (*log.items, *log.removed))]), 6)
    name = f"{Path(readable(recording.path)).name} [{recording.content_hash}]"
    others[RECORDING] = [Interval(0.0, end, name)]
    tiers = [Tier(name, intervals) for name, intervals in (singers | others).items()]
    path.write_bytes(textgrid_text(TextGrid(end, tiers)).encode())


def _suffix(passage: Passage) -> str:
    return f" ({SIDE_NAMES[passage.programme]} channel)" if passage.programme else ""


def _interval(passage: Passage, text: str) -> Interval:
    return Interval(round(passage.start, 6), round(passage.end, 6), text)


def _tier_name(logs: Logs, singer: Singer) -> str:
    name = logs.names.marked(singer)
    return name if _role(name) == (_SINGER, name, 0) else with_id(singer)


def _role(tier_name: str) -> tuple[str, str, int]:
    """Return what a tier holds, its name without the programme, and the programme."""
    name, programme = _PROGRAMME.fullmatch(tier_name).groups("")  # type: ignore[union-attr]
    roles = (role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name, re.I))
    return next(roles, _SINGER), name, programme_called(programme)


def read_textgrid(request: ImportRequest) -> Source:
    """Read a TextGrid about the recording that the user named, that it states, or that it is named after."""
    reader, content = LogReader(request), read_bytes(request.path)
    text = decoded(content, readable(request.path), request.encoding)
    reader.check_encoding(text, content)
    grid = parse_textgrid(text, readable(request.path))
    found = reader.recording or _recording_of(reader, request.path, grid)
    if isinstance(found, NoMatch):
        raise VocalorgError(f"Say which recording {readable(request.path)} is about. {found.detail}")
    by_programme: dict[int, dict[str, list[Tier]]] = defaultdict(lambda: defaultdict(list))
    for tier in grid.tiers:
        role, name, programme = _role(tier.name)
        if role == _UNREAD and reader.snapshot.singers_called(name):
            role = _SINGER
        if role != _UNREAD and not tier.has_points:
            by_programme[programme][role].append(replace(tier, name=name))
        elif tier.intervals:
            why = (
                "It has points, which give no span." if tier.has_points else "It is not named after a singer."
            )
            reader.leave(tier.line, Verdict.SKIPPED, f"the tier “{tier.name}”", why, file=found.path)
    for programme, tiers in by_programme.items():
        reader.add(found, list(_items(reader, found, tiers, programme)))
    return reader.source()


def _recording_of(reader: LogReader, path: Path, grid: TextGrid) -> Recording | NoMatch:
    stated = (one.text for tier in grid.tiers if tier.name == RECORDING for one in tier.intervals)
    if content_hash := next((match[1] for text in stated if (match := _HASH.fullmatch(text))), None):
        return RecordingFinder(reader.snapshot, str(path.parent)).find(FileRef(content_hash=content_hash))
    found = CompanionNames(reader.snapshot).recording_of(path)
    # ELAN ends a TextGrid at its last annotation, so only one that is too long is evidence of other audio.
    if isinstance(found, Recording) and grid.end > found.duration + OVERRUN:
        lengths = f"It is {clock(grid.end)} long, but {readable(found.path)} is {clock(found.duration)}."
        return NoMatch(Verdict.UNMATCHED, lengths)
    return found


def _items(
    reader: LogReader, recording: Recording, tiers: dict[str, list[Tier]], programme: int
) -> Iterator[WrittenItem]:
    """Make an item of each span that the tiers of one programme label, and gather what they say of it."""
    spans = _item_spans(tiers)
    index, said = SpanIndex(spans), {span: defaultdict[str, list[str]](list) for span in spans}
    for role in (KIND, TITLE, NOTE, _NAMES, _SINGER, _SUGGESTED):
        for name, interval in ((tier.name, one) for tier in tiers[role] for one in tier.intervals):
            if not (owners := _spans_at(interval, index)):
                detail = "It lies in no item."
                reader.leave(interval.line, Verdict.SKIPPED, interval.text, detail, file=recording.path)
            for texts in map(said.__getitem__, owners):
                by_tier = role in (_SINGER, _SUGGESTED)
                texts[role].append(name.removeprefix(SUGGESTION_MARK) if by_tier else interval.text)
                # Where no tier gives titles, a label on a singer's tier is the title.
                if role == _SINGER and not tiers[TITLE] and not _is_filler(interval.text, name):
                    texts[TITLE].append(interval.text)
    for span, texts in said.items():
        kind = next(iter(texts[KIND]), "")
        try:
            yield WrittenItem(
                line=span.line,
                start=span.start,
                end=span.end,
                kind=None if kind == NO_ITEM else kind_called(kind.removeprefix(SUGGESTION_MARK)),
                removed=kind == NO_ITEM,
                title="; ".join(dict.fromkeys(texts[TITLE])),
                note="\n".join(texts[NOTE]),
                singers=texts[_SINGER] + texts[_NAMES],
                suggested=texts[_SUGGESTED],
                draft=kind.startswith(SUGGESTION_MARK),
                programme=programme,
            )
        except ValueError as error:
            reader.leave(span.line, Verdict.INVALID, kind, str(error), file=recording.path)


def _item_spans(tiers: dict[str, list[Tier]]) -> list[Interval]:
    """Return the items' spans: those of the kinds, then of further titles, and then of further singers."""
    spans: list[Interval] = []
    for roles in ((KIND,), (TITLE,), (_NAMES, _SINGER, _SUGGESTED)):
        index = SpanIndex(spans)
        intervals = (one for role in roles for tier in tiers[role] for one in tier.intervals)
        spans += _distinct([interval for interval in intervals if not _spans_at(interval, index)])
    return spans


def _spans_at(label: Interval, index: SpanIndex[Interval]) -> list[Interval]:
    """Return the spans that a label is about: those that are mostly in it, or that it is mostly in."""
    near = index.overlapping(label, margin=SLACK)
    return [s for s in near if same_span(s, label) or s.overlap(label) > min(s.length, label.length) / 2]


def _distinct(intervals: Sequence[Interval]) -> list[Interval]:
    """Return one interval for each span, in order. Times that differ by no more than `SLACK` are the same."""
    distinct: list[Interval] = []
    for interval in sorted(intervals, key=lambda interval: (interval.start, interval.line)):
        if not any(same_span(interval, earlier) for earlier in distinct[-4:]):
            distinct.append(interval)
    return distinct


def _is_filler(text: str, singer: str) -> bool:
    """Return whether a label on a singer's tier only marks the span, as "x" does."""
    return len(text) == 1 or text.casefold() in (singer.casefold(), "song", "sung", "sings", "singing")
