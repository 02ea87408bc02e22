"""Reading through FFmpeg, and through libsndfile for the few files that FFmpeg refuses."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import Any, cast

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard

from vocalorg.audio.chunks import CHUNK_SAMPLES, PREROLL, Chunk, FrameBuffer
from vocalorg.audio.source import END_BYTES, SourceFile

JITTER = 0.05
"""Seconds by which timestamps may run ahead of the samples before sound counts as missing."""
RESTART = 1.0
"""Timestamps that fall this far behind have started again, as in joined streams."""
LONGEST_GAP = 600.0
"""A longer leap is a broken clock and not lost sound."""
MOST_ERRORS = 1000
"""Failures in a row to find a packet, after which the rest of the file is given up."""


def open_container(source: SourceFile, *, ignore_length: bool) -> InputContainer:
    # With no protocol allowed, a playlist or a reference inside the file can open nothing else.
    options = {"protocol_whitelist": "none"}
    if source.head[8:12] == b"WAVE" or source.head.startswith(b"riff"):
        options |= {"max_size": str(4 * CHUNK_SAMPLES), "ignore_length": str(int(ignore_length))}
    source.seek(0)
    return av.open(cast(Any, source), "r", container_options=options, buffer_size=END_BYTES)


class ContainerReader:
    """Follows the container's timestamps, so that time is kept across packets that cannot be decoded."""

    def __init__(self, source: SourceFile, container: InputContainer, stream: av.AudioStream) -> None:
        self._source, self._container, self._stream = source, container, stream
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all
        self._decoder = stream.codec_context
        self._digest = hashlib.sha256()
        if self._decoder.name.startswith("pcm_"):
            # The same bytes under another header are another sound.
            self._digest.update(
                f"{self._decoder.name} {self._decoder.rate} {self._decoder.channels}".encode()
            )
        self._packets = self._demux()
        self._frames = self._decode()
        self._first = next(self._frames, None)

    @property
    def has_sound(self) -> bool:
        return self._first is not None

    def chunks(self, start: float) -> Iterator[Chunk]:
        assert self._first is not None
        tick, rate = float(self._stream.time_base or 0), self._first.rate
        origin = (self._first.pts or 0) * tick
        frames, time = chain([self._first], self._frames), 0.0
        if start > 2 * PREROLL and tick and not self._is_chained():
            frames, time = self._seek(start, origin=origin, tick=tick)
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

    def skim(self) -> None:
        for _ in self._packets:
            pass

    def content_hash(self) -> str:
        return self._digest.hexdigest()

    def _seek(self, start: float, *, origin: float, tick: float) -> tuple["chain[av.AudioFrame]", float]:
        """Frames from no later than `start`, and the first one's time. Indexes are coarse, so it backs off."""
        assert self._first is not None
        for lead in PREROLL, 8 * PREROLL, 64 * PREROLL, start + RESTART:
            try:
                self._container.seek(
                    round((origin + max(start - lead, -RESTART)) / tick), stream=self._stream
                )
            except av.FFmpegError:
                continue
            self._decoder.flush_buffers()
            self._packets = self._demux()
            self._frames = self._decode()
            if (frame := next(self._frames, None)) is None:
                return chain(), start
            if frame.pts is not None and frame.rate == self._first.rate:
                time = frame.pts * tick - origin
                if time <= start - PREROLL / 2:
                    return chain([frame], self._frames), time
        # The format cannot seek, and nothing has moved.
        return chain([self._first], self._frames), 0.0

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

    def _decode(self) -> Iterator[av.AudioFrame]:
        for packet in chain(self._packets, [None]):
            try:
                yield from self._decoder.decode(packet)
            except av.FFmpegError:
                continue


class SndfileReader:
    """libsndfile does not show its packets, so the hash is that of the samples."""

    SIGNATURES = (b"RIFX", b"RIFF", b"RF64", b"riff", b"FORM", b"caff", b"OggS", b".snd")
    """It is offered nothing else, since it would search any bytes for MP3 and complain on the terminal."""

    def __init__(self, source: SourceFile) -> None:
        import soundfile

        source.seek(0)
        self.file = soundfile.SoundFile(source)
        self._digest = hashlib.sha256(f"{self.file.samplerate} {self.file.channels}".encode())

    def chunks(self, start: float) -> Iterator[Chunk]:
        rate = self.file.samplerate
        try:
            position = self.file.seek(min(int(start * rate), self.file.frames)) if start else 0
            while len(samples := self.file.read(CHUNK_SAMPLES, dtype="float32", always_2d=True)):
                self._digest.update(samples.data)
                yield Chunk(position / rate, rate, np.ascontiguousarray(samples.T))
                position += len(samples)
        except RuntimeError:
            # libsndfile cannot go on after damage, so the recording ends there.
            return

    def skim(self) -> None:
        for _ in self.chunks(0.0):
            pass

    def content_hash(self) -> str:
        return self._digest.hexdigest()
