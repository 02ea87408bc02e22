"""Chained Ogg: several Ogg files end to end, which are called its links.

Each link has its own headers and clock, and may have its own codec, rate and channels. FFmpeg loses or
garbles a link that differs from the first, so each is opened here as if it were a file of its own.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate

import av

from vocalorg.audio.readers.chunks import Chunk, new_digest
from vocalorg.audio.readers.containers import ContainerReader, decodable_tracks, open_container
from vocalorg.audio.readers.former import FormerReading, Stretch
from vocalorg.audio.source import SourceFile, SourceView, Stamp
from vocalorg.timeline import Span

SAME_TIME = 0.25
"""Seconds by which two readings of a link may differ in start or length, and still count as the same."""

_FIRST_PAGE = b"OggS\0\x02"
"""The capture pattern, the version, and the flag for the first page of a stream."""
_PAGE_HEADER_BYTES = 27


@dataclass
class _Links:
    """What is known of a file's links: where each starts in bytes, and the seconds of those measured."""

    offsets: list[int] = field(default_factory=list)
    durations: dict[int, float] = field(default_factory=dict)


@lru_cache(maxsize=64)
def _links_of(stamp: Stamp) -> _Links:
    """Return a memo of a file's links, so that it is searched only once however often it is played."""
    return _Links()


def link_offsets(source: SourceFile) -> list[int]:
    """Return the byte offset of each link. Links may share a serial number, so every byte is searched."""
    links = _links_of(source.stamp)
    if not links.offsets:
        offsets, end_of_last = [], None
        for page in _first_pages(source):
            # The streams of one link, such as picture and sound, have their first pages side by side.
            if page != end_of_last:
                offsets.append(page)
            header = source.at(page, _PAGE_HEADER_BYTES + 255)
            lacing = header[_PAGE_HEADER_BYTES:][: header[_PAGE_HEADER_BYTES - 1]]
            end_of_last = page + _PAGE_HEADER_BYTES + len(lacing) + sum(lacing)
        source.check()
        links.offsets = offsets
    return links.offsets


def _first_pages(source: SourceFile) -> Iterator[int]:
    """Yield the offset of every page that begins a stream."""
    carried = b""
    for offset, block in source.blocks():
        data, index = carried + block, -1
        while (index := data.find(_FIRST_PAGE, index + 1)) >= 0:
            page = offset - len(carried) + index
            header = source.at(page, _PAGE_HEADER_BYTES)
            page_number = header[18:22]
            if len(header) == _PAGE_HEADER_BYTES and not any(page_number):
                yield page
        carried = data[1 - len(_FIRST_PAGE) :]


class ChainReader:
    """Plays the links of a chained Ogg file one after another. A link without sound takes no time."""

    is_lossless = False

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._offsets = link_offsets(source)
        self._durations = _links_of(source.stamp).durations
        self._numbers = range(len(self._offsets))

    def metadata(self) -> dict[str, str] | None:
        """Return the tags of the first link that has sound, or None if no link has any."""
        for number in self._numbers:
            with self._open_link(number) as link:
                if link:
                    return dict(link.stream.metadata)
        return None

    def chunks(self, start: float) -> Iterator[Chunk]:
        link_start = 0.0
        for number in self._numbers:
            link_end = link_start + self._duration(number)
            if link_end > start:
                with self._open_link(number) as link:
                    for chunk in link.chunks(max(start - link_start, 0.0)) if link else ():
                        # A link whose clock is damaged must not run on into the next one's time.
                        room = max(0, round((link_end - link_start - chunk.time) * chunk.rate))
                        is_last = number == self._numbers[-1]
                        samples = chunk.samples if is_last else chunk.samples[:, :room]
                        yield Chunk(link_start + chunk.time, chunk.rate, samples)
            link_start = link_end

    def skim(self) -> None:
        """Do nothing, since `content_hash` reads the file itself."""

    def content_hash(self) -> str:
        if self.former_reading is None and self._as_one_stream:
            return self._as_one_stream[0]
        digest = new_digest()
        for number in self._numbers:
            with self._open_link(number) as link:
                if link:
                    link.skim()
                    digest.update(link.content_hash().encode())
        return digest.hexdigest()

    def share_present(self) -> float:
        return 1.0

    @cached_property
    def former_reading(self) -> FormerReading | None:
        """How the file reads as one stream, if that loses or misplaces a link; otherwise None."""
        if not self._as_one_stream:
            return None
        content_hash, spans = self._as_one_stream
        durations = [self._duration(number) for number in self._numbers]
        stretches, is_right = [], True
        for number, start in zip(self._numbers, accumulate(durations, initial=0.0)):
            span = spans.get(number, Span(start, start))
            is_whole = abs(span.length - durations[number]) < SAME_TIME
            is_right = is_right and is_whole and abs(span.start - start) < SAME_TIME
            if is_whole and span.length:
                stretches.append(Stretch(span.start, span.end, shift=start - span.start))
        return None if is_right else FormerReading(content_hash, tuple(stretches))

    @cached_property
    def _as_one_stream(self) -> tuple[str, dict[int, Span]] | None:
        """The content hash and the span of each link when FFmpeg is given the whole file, if it opens it."""
        with self._open(0, self._source.length) as whole:
            if whole is None:
                return None
            spans: dict[int, Span] = {}
            number = 0
            for time, frame in whole.timed_frames():
                while number < self._numbers[-1] and whole.byte_position >= self._offsets[number + 1]:
                    number += 1
                start = spans[number].start if number in spans else time
                spans[number] = Span(start, time + frame.samples / frame.rate)
            return whole.packet_hash(), spans

    def _duration(self, number: int) -> float:
        """Return a link's seconds. Analysis and seeking both take them from here, so they cannot disagree."""
        if number not in self._durations:
            duration = self._decoded_end(number, seek=True) or self._decoded_end(number, seek=False)
            self._source.check()
            self._durations[number] = duration
        return self._durations[number]

    def _decoded_end(self, number: int, *, seek: bool) -> float:
        with self._open_link(number) as link:
            if link is None:
                return 0.0
            stated = float((link.stream.duration or 0) * (link.stream.time_base or 0))
            start = max(stated - 1.0, 0.0) if seek else 0.0
            return max((chunk.end for chunk in link.chunks(start)), default=0.0)

    @contextmanager
    def _open_link(self, number: int) -> Iterator[ContainerReader | None]:
        end = self._offsets[number + 1] if number < self._numbers[-1] else self._source.length
        with self._open(self._offsets[number], end) as link:
            yield link

    @contextmanager
    def _open(self, start: int, end: int) -> Iterator[ContainerReader | None]:
        """Open a range of the file's bytes. It gives None if they hold no sound."""
        with ExitStack() as stack:
            reader = None
            with suppress(av.FFmpegError, ValueError):
                container = stack.enter_context(open_container(SourceView(self._source, start, end)))
                if tracks := decodable_tracks(container):
                    reader = ContainerReader(container, tracks[0])
            yield reader if reader and reader.has_sound else None
