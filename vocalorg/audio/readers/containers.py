"""Reading one sound track of any container through FFmpeg."""

import io
from collections.abc import Iterator
from itertools import chain, dropwhile

import av
from av.container import InputContainer
from av.stream import Discard, Disposition

from vocalorg.audio.readers.chunks import CHUNK_SAMPLES, PREROLL, Chunk, FrameBuffer, new_digest, varied_hash
from vocalorg.audio.source import END_BYTES, SourceFile, SourceView

JITTER = 0.05
"""Seconds by which timestamps may run ahead of the samples before sound counts as missing."""
RESTART = 1.0
"""Timestamps that fall this many seconds behind have started again, as in joined streams."""
LONGEST_GAP = 600.0
"""A leap of more seconds than this is a broken clock and not lost sound."""
LEAST_DELAY = 0.25
"""Sound that starts fewer seconds than this after the picture starts with it: encoders leave such gaps."""
MOST_ERRORS = 1000
"""Failures in a row to find a packet, after which the rest of the file is given up."""

_FORMATS_THAT_COUNT_SAMPLES = ("flac", "wv", "tta", "ape", "tak", "mpc", "mpc8")
"""Their headers give the exact length. For many other formats FFmpeg only estimates it."""


def open_container(file: SourceFile | SourceView | io.BytesIO, **options: str) -> InputContainer:
    """Open these bytes with FFmpeg, from their start. `options` are those of FFmpeg's demuxers."""
    file.seek(0)
    # With no protocol allowed, a playlist or a reference inside the file can open nothing else.
    options = {"protocol_whitelist": "none", **options}
    return av.open(
        file, "r", container_options=options, buffer_size=END_BYTES, metadata_errors="surrogateescape"
    )


def decodable_tracks(container: InputContainer) -> list[av.AudioStream]:
    """Return the sound tracks for which FFmpeg has a decoder, in the container's order."""
    return [stream for stream in container.streams.audio if stream.codec_context]


class ContainerReader:
    """Decodes one sound track, and keeps time by its timestamps across packets that cannot be decoded."""

    has_sound: bool
    """Whether any packet of the track can be decoded."""
    delay: float
    """The seconds by which a video's sound starts after its picture, which is where the timeline starts."""
    byte_position: int
    """Where in the file the packet that was read last lies."""

    def __init__(self, container: InputContainer, stream: av.AudioStream) -> None:
        self.container, self.stream = container, stream
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all
        self._decoder = stream.codec_context
        self._decoder.thread_count = 1
        self.is_lossless = self._decoder.codec.lossless
        self._digest = new_digest(self._decoder)
        self.byte_position = self._ticks_read = 0
        self._packets = self._demux()
        frames = self._decode(self._packets)
        first = next(frames, None)
        self.has_sound = first is not None
        self._tick = float(stream.time_base or 0)
        first_timestamp = (first.pts or 0) * self._tick if first else 0.0
        self._rate = first.rate if first else 0
        self.delay = _delay_after_picture(container, first_timestamp)
        self._origin = first_timestamp - self.delay
        self._frames = self._timed(chain([first] if first else [], frames), self.delay)
        self._timeline = _joined(self._frames)
        self._last: Chunk | None = None
        self._can_seek = bool(self._tick)

    def chunks(self, start: float) -> Iterator[Chunk]:
        reached = self._last.end if self._last else self.delay
        if start > reached + 2 * PREROLL and self._can_seek:
            self._seek(start)
        elif self._last:
            yield self._last
        for chunk in self._timeline:
            self._last = chunk
            yield chunk

    def timed_frames(self) -> Iterator[tuple[float, av.AudioFrame]]:
        """Yield every decoded frame with its time in seconds. Use this or `chunks`, but not both."""
        return self._frames

    def skim(self) -> None:
        for _ in self._packets:
            pass

    def packet_hash(self) -> str:
        """Return the hash of the packets read so far, which says nothing of when they are played."""
        return self._digest.hexdigest()

    def content_hash(self) -> str:
        # Decisions hold times, so the same packets at other times must be another recording.
        if self.delay:
            return varied_hash(self.packet_hash(), f"after {self.delay:.1f} s")
        return self.packet_hash()

    def share_present(self) -> float:
        if self.container.format.name not in _FORMATS_THAT_COUNT_SAMPLES or not self.stream.duration:
            return 1.0
        missing_seconds = (self.stream.duration - self._ticks_read) * self._tick
        return self._ticks_read / self.stream.duration if missing_seconds > JITTER else 1.0

    def _timed(self, frames: Iterator[av.AudioFrame], time: float) -> Iterator[tuple[float, av.AudioFrame]]:
        """Give each frame its time: right after the frame before, unless its timestamp shows a gap."""
        origin, is_first_rate = self._origin, True
        for frame in frames:
            # Timestamps count samples at the first rate, so they mean nothing once that has changed.
            is_first_rate = is_first_rate and frame.rate == self._rate
            if is_first_rate and frame.pts is not None:
                late = frame.pts * self._tick - origin - time
                if JITTER < late < LONGEST_GAP:
                    time += late
                elif not -RESTART < late <= JITTER:
                    origin += late
            seconds = frame.samples / frame.rate
            yield time, frame
            time += seconds

    def _seek(self, start: float) -> None:
        """Move the timeline to a little before `start`. Indexes are coarse, so it may have to back off."""
        if self.container.format.name == "ogg" and self._decoder.name == "flac":
            self._skip_packets(start)
            return
        moved = False
        for lead in PREROLL, 8 * PREROLL, 64 * PREROLL, start:
            try:
                target = self._origin + max(start - lead, self.delay)
                self.container.seek(round(target / self._tick), stream=self.stream)
            except av.FFmpegError:
                continue
            moved, self._last, self._timeline = True, None, iter(())
            self._decoder.flush_buffers()
            frames = self._decode(self._demux())
            if (frame := next(frames, None)) and frame.pts is not None and frame.rate == self._rate:
                time = frame.pts * self._tick - self._origin
                if self._decoder.name == "vorbis" and self.container.format.name == "ogg":
                    # Where the block size changes, only the end of a packet's stated span is right.
                    time += frame.duration * self._tick - frame.samples / frame.rate
                if time <= start - PREROLL / 2 or lead >= start:
                    self._timeline = _joined(self._timed(chain([frame], frames), time))
                    return
            elif frame is None and lead > PREROLL:
                return
        self._can_seek = moved

    def _skip_packets(self, start: float) -> None:
        """Move on to `start` by reading without decoding. After a seek, FLAC in Ogg gets wrong timestamps."""
        target = (self._origin + start - PREROLL) / self._tick
        frames = self._decode(dropwhile(lambda packet: (packet.pts or 0) < target, self._packets))
        self._last, self._timeline = None, iter(())
        if (frame := next(frames, None)) and frame.pts is not None:
            time = frame.pts * self._tick - self._origin
            self._timeline = _joined(self._timed(chain([frame], frames), time))

    def _demux(self) -> Iterator[av.Packet]:
        errors = 0
        while errors < MOST_ERRORS:
            try:
                for packet in self.container.demux(self.stream):
                    if packet.size:
                        errors = 0
                        self._digest.update(packet)
                        self.byte_position = packet.pos or self.byte_position
                        self._ticks_read = max(self._ticks_read, packet.pts or 0) + (packet.duration or 0)
                        yield packet
                return
            except av.FFmpegError:
                errors += 1

    def _decode(self, packets: Iterator[av.Packet]) -> Iterator[av.AudioFrame]:
        for packet in chain(packets, [None]):
            try:
                yield from self._decoder.decode(packet)
            except av.FFmpegError:
                continue


def _joined(frames: Iterator[tuple[float, av.AudioFrame]]) -> Iterator[Chunk]:
    """Join frames into chunks, starting a new one at each gap and each change of format."""
    buffer, held, end = FrameBuffer(0.0), 0, None
    for time, frame in frames:
        if time != end or held >= CHUNK_SAMPLES or not buffer.add(frame):
            yield from buffer.take()
            buffer.time, held = time, 0
            buffer.add(frame)
        held += frame.samples
        end = time + frame.samples / frame.rate
    yield from buffer.take()


def _delay_after_picture(container: InputContainer, first_timestamp: float) -> float:
    """Return the seconds from a video's first picture to its first sound, or 0 if it has no such gap."""
    picture_starts = [
        float(stream.start_time * stream.time_base)
        for stream in container.streams.video
        if stream.start_time is not None
        and stream.time_base
        and not stream.disposition & Disposition.attached_pic
    ]
    delay = first_timestamp - min(picture_starts, default=first_timestamp)
    longest = max((container.duration or 0) / av.time_base, LONGEST_GAP)
    return delay if LEAST_DELAY <= delay < longest else 0.0
