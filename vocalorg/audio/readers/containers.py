"""Reading through FFmpeg, and through libsndfile for the few files that FFmpeg refuses."""

import io
from collections.abc import Iterator
from itertools import chain

import av
from av.container import InputContainer
from av.stream import Discard

from vocalorg.audio.readers.chunks import CHUNK_SAMPLES, PREROLL, Chunk, FrameBuffer, as_float, new_digest
from vocalorg.audio.source import END_BYTES, SourceFile

JITTER = 0.05
"""Seconds by which timestamps may run ahead of the samples before sound counts as missing."""
RESTART = 1.0
"""Timestamps that fall this far behind have started again, as in joined streams."""
LONGEST_GAP = 600.0
"""A longer leap is a broken clock and not lost sound."""
MOST_ERRORS = 1000
"""Failures in a row to find a packet, after which the rest of the file is given up."""


def open_container(file: SourceFile | io.BytesIO, **options: str) -> InputContainer:
    file.seek(0)
    # With no protocol allowed, a playlist or a reference inside the file can open nothing else.
    options = {"protocol_whitelist": "none", **options}
    return av.open(
        file, "r", container_options=options, buffer_size=END_BYTES, metadata_errors="surrogateescape"
    )


class ContainerReader:
    """Follows the container's timestamps, so that time is kept across packets that cannot be decoded."""

    def __init__(self, source: SourceFile, container: InputContainer, stream: av.AudioStream) -> None:
        self._source, self._container, self._stream = source, container, stream
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all
        self._decoder = stream.codec_context
        self._decoder.thread_count = 1
        self._digest = new_digest(self._decoder)
        self._packets = self._demux()
        frames = self._decode(self._packets)
        first = next(frames, None)
        self.has_sound = first is not None
        self._tick = float(stream.time_base or 0)
        self._origin, self._rate = ((first.pts or 0) * self._tick, first.rate) if first else (0.0, 0)
        self._timeline = self._follow(chain([first] if first else [], frames), 0.0)
        self._last: Chunk | None = None
        self._can_seek = bool(self._tick) and not self._is_chained()

    def chunks(self, start: float) -> Iterator[Chunk]:
        reached = self._last.end if self._last else 0.0
        if start > reached + 2 * PREROLL and self._can_seek:
            self._seek(start)
        elif self._last:
            yield self._last
        for chunk in self._timeline:
            self._last = chunk
            yield chunk

    def skim(self) -> None:
        for _ in self._packets:
            pass

    def content_hash(self) -> str:
        return self._digest.hexdigest()

    def _follow(self, frames: Iterator[av.AudioFrame], time: float) -> Iterator[Chunk]:
        tick, origin, rate = self._tick, self._origin, self._rate
        buffer, held = FrameBuffer(time), 0
        for frame in frames:
            # Timestamps count samples at the first rate, so they mean nothing at another.
            late = 0.0 if frame.pts is None or frame.rate != rate else frame.pts * tick - origin - time
            if JITTER < late < LONGEST_GAP:
                yield from buffer.take()
                buffer.time = time = time + late
            elif not -RESTART < late <= JITTER:
                origin += late
            if held >= CHUNK_SAMPLES or not buffer.add(frame):
                yield from buffer.take()
                buffer.add(frame)
                held, rate = 0, rate if frame.rate == rate else 0
            held += frame.samples
            time += frame.samples / frame.rate
        yield from buffer.take()

    def _seek(self, start: float) -> None:
        """Move the timeline to a little before `start`. Indexes are coarse, so it may have to back off."""
        moved = False
        for lead in PREROLL, 8 * PREROLL, 64 * PREROLL, start:
            try:
                target = self._origin + max(start - lead, 0)
                self._container.seek(round(target / self._tick), stream=self._stream)
            except av.FFmpegError:
                continue
            moved, self._last, self._timeline = True, None, iter(())
            self._decoder.flush_buffers()
            frames = self._decode(self._demux())
            if (frame := next(frames, None)) and frame.pts is not None and frame.rate == self._rate:
                time = frame.pts * self._tick - self._origin
                if time <= start - PREROLL / 2 or lead >= start:
                    self._timeline = self._follow(chain([frame], frames), time)
                    return
            elif frame is None and lead > PREROLL:
                return
        self._can_seek = moved

    def _is_chained(self) -> bool:
        """Whether this is several Ogg files end to end, each with a clock of its own."""
        head, tail = self._source.head, self._source.at(max(0, self._source.length - END_BYTES), END_BYTES)
        last_page = tail.rfind(b"OggS\0")
        return head.startswith(b"OggS") and tail[last_page + 14 : last_page + 18] not in head

    def _demux(self) -> Iterator[av.Packet]:
        errors = 0
        while errors < MOST_ERRORS:
            try:
                for packet in self._container.demux(self._stream):
                    if packet.size:
                        errors = 0
                        self._digest.update(packet)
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


class SndfileReader:
    """libsndfile does not show its packets, so the hash is that of the samples."""

    SIGNATURES = (b"RIFF", b"RF64", b"riff", b"FORM", b"caff", b"OggS", b".snd")
    """It is offered nothing else, since it would search any bytes for MP3 and complain on the terminal."""

    def __init__(self, source: SourceFile) -> None:
        import soundfile

        source.seek(0)
        self.file = soundfile.SoundFile(source)
        self._digest = new_digest()
        self._digest.update(f"{self.file.samplerate} {self.file.channels}".encode())

    def chunks(self, start: float) -> Iterator[Chunk]:
        rate = self.file.samplerate
        try:
            position = self.file.seek(min(int(start * rate), self.file.frames)) if start else 0
            while len(samples := self.file.read(CHUNK_SAMPLES, dtype="float32", always_2d=True)):
                self._digest.update(samples.data)
                yield Chunk(position / rate, rate, as_float(samples.T))
                position += len(samples)
        except RuntimeError:
            # libsndfile cannot go on after damage, so the recording ends there.
            return

    def skim(self) -> None:
        for _ in self.chunks(0.0):
            pass

    def content_hash(self) -> str:
        return self._digest.hexdigest()
