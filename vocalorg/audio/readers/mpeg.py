"""MP3 and its older layers, cut into frames here and decoded by FFmpeg.

These files have no timestamps. FFmpeg's own reader closes up a damaged stretch, plays the cover picture
between joined files as noise, and either guesses where to seek or reads all that comes before.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import av

from vocalorg.audio.readers.chunks import CHUNK_SAMPLES, PREROLL, Chunk, FrameBuffer, new_digest
from vocalorg.audio.source import END_BYTES, SourceFile, Stamp

READ_BYTES = 1 << 18
RUN_FRAMES = CHUNK_SAMPLES // 1152
CONVINCING_FRAMES = 4
"""Random bytes hold a header every few kilobytes, but never this many alike that follow on."""
LOOKAHEAD = 1 << 14
"""Bytes that are enough for `CONVINCING_FRAMES` of the largest frames."""
DECODER_DELAY = 529
"""The samples by which a decoder lags, by the convention of the LAME header."""

_PADDED = 2
"""The bit of a header's third byte which says that the frame has one more slot."""
_SMALLEST_FRAME = 24
_KILOBITS = {  # By whether it is MPEG-1, and by layer.
    (True, 1): (32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448),
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (True, 3): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (False, 1): (32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256),
    (False, 2): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (False, 3): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}


@dataclass(frozen=True, slots=True, eq=False)
class _Kind:
    """The version, layer and rate of a stream, which stay the same throughout one encoding."""

    rate: int
    samples: int
    sizes: dict[bytes, int]
    """The size of a frame in bytes, keyed by its first three bytes."""
    mean_sizes: dict[bytes, float]
    """The mean size of padded and unpadded frames at that bit rate, keyed in the same way."""

    @property
    def seconds(self) -> float:
        return self.samples / self.rate


@cache
def _kinds() -> dict[bytes, _Kind]:
    """Return the kind of stream for every valid first three bytes of a frame."""
    kinds = {}
    for version, divisor in (3, 1), (2, 2), (0, 4):
        for layer in 1, 2, 3:
            samples, slot = (384, 4) if layer == 1 else (576 if layer == 3 and version != 3 else 1152, 1)
            for rate_code, full_rate in enumerate((44100, 48000, 32000)):
                kind = _Kind(full_rate // divisor, samples, {}, {})
                for code, kilobits in enumerate(_KILOBITS[version == 3, layer], 1):
                    mean = samples * kilobits * 125 / kind.rate
                    for flags in range(8):  # No checksum, padded, private.
                        second = 0xE0 | version << 3 | (4 - layer) << 1 | flags >> 2
                        header = bytes([0xFF, second, code << 4 | rate_code << 2 | flags & 3])
                        kind.sizes[header] = (int(mean / slot) + (flags >> 1 & 1)) * slot
                        kind.mean_sizes[header] = mean
                        kinds[header] = kind
    return kinds


@dataclass(frozen=True, slots=True)
class _Run:
    """Frames that follow one another without a gap. `edges` are their boundaries within `data`."""

    offset: int
    time: float
    kind: _Kind
    data: bytes
    edges: list[int]

    @property
    def count(self) -> int:
        return len(self.edges) - 1


class _Cursor:
    """A window on the file that moves forwards and reads each byte once."""

    def __init__(self, source: SourceFile, offset: int) -> None:
        self._source, self._base = source, offset
        self._data, self._index = b"", 0

    @property
    def offset(self) -> int:
        return self._base + self._index

    def skip(self, count: int) -> None:
        self._index += count

    def find_frames(self) -> tuple[_Kind | None, bool]:
        """Move to the next convincing frame, or to the end. Also says whether a tag was passed."""
        kinds, tagged = _kinds(), False
        while self._fill():
            data, index = self._data, self._index
            if size := _tag_size(data[index : index + 32]):
                self._index, tagged = index + size, True
            elif (kind := kinds.get(data[index : index + 3])) and self._convincing(kind):
                return kind, tagged
            else:
                following = data.find(b"\xff", index + 1)
                following = len(data) if following < 0 else following
                tag = data.find(b"ID3", index + 1, following)
                self._index = following if tag < 0 else tag
        return None, tagged

    def take_frames(self, kind: _Kind) -> tuple[bytes, list[int]]:
        """Consume the frames of this kind that start here, if any, and return their bytes and edges."""
        self._fill()
        data, first, size_of = self._data, self._index, kind.sizes.get
        last = len(data) if self._holds_end() else len(data) - LOOKAHEAD // 2
        index, edges = first, [0]
        for _ in range(RUN_FRAMES):
            if index >= last or not (size := size_of(data[index : index + 3])):
                break
            index += size
            edges.append(index - first)
        self._index = index
        return data[first:index].ljust(index - first, b"\0"), edges

    def _convincing(self, kind: _Kind) -> bool:
        index = self._index
        for count in range(CONVINCING_FRAMES):
            if not (size := kind.sizes.get(self._data[index : index + 3])):
                return count > 1 and index >= len(self._data)
            index += size
        return True

    def _holds_end(self) -> bool:
        return self._base + len(self._data) >= self._source.length

    def _fill(self) -> bool:
        if len(self._data) - self._index < LOOKAHEAD and not self._holds_end():
            kept = self._data[self._index :]
            self._base, self._index = self.offset, 0
            self._data = kept + self._source.at(self._base + len(kept), READ_BYTES)
            self._source.check()
        return self._index < len(self._data)


def _tag_size(data: bytes) -> int:
    if data.startswith(b"ID3") and len(data) >= 10 and 2 <= data[3] <= 4 and max(data[6:10]) < 128:
        return 10 + (data[6] << 21 | data[7] << 14 | data[8] << 7 | data[9])
    if data.startswith(b"APETAGEX") and len(data) == 32:
        is_header = data[23] & 0x20
        return 32 + (int.from_bytes(data[12:16], "little") if is_header else 0)
    return 128 if data.startswith(b"TAG") else 0


def _summary_offset(frame: bytes) -> int:
    """Return where an encoder's summary starts in a frame that holds one instead of sound, or else 0."""
    return next((at for at in (13, 21, 36) if frame[at : at + 4] in (b"Xing", b"Info", b"VBRI")), 0)


def _runs(cursor: _Cursor, time: float) -> Iterator[_Run]:
    """Yield the runs of frames from the cursor on, the first of them at `time` seconds.

    Bytes that are neither frames nor tags are damage, and last as long as that many bytes of frames did.
    """
    bytes_per_frame = 0.0
    while True:
        before = cursor.offset
        kind, tagged = cursor.find_frames()
        if kind is None:
            return
        skipped = cursor.offset - before
        while True:
            offset = cursor.offset
            data, edges = cursor.take_frames(kind)
            if not data:
                break
            if skipped and bytes_per_frame and not tagged and not _summary_offset(data):
                time += round(skipped / bytes_per_frame) * kind.seconds
            run, skipped = _Run(offset, time, kind, data, edges), 0
            yield run
            time += run.count * kind.seconds
            if run.count == RUN_FRAMES or not bytes_per_frame:
                bytes_per_frame = len(data) / run.count


@lru_cache(maxsize=16)
def _landmarks(stamp: Stamp) -> dict[float, int]:
    """Return a memo of a file's byte offsets by time, filled while seeking so that it is searched once."""
    return {}


def after_leading_tags(source: SourceFile) -> int:
    """Return the offset of the first byte after any tags at the start of a file."""
    offset = 0
    while size := _tag_size(source.at(offset, 32)):
        offset += size
    return offset


def first_free_format_frame(source: SourceFile) -> int | None:
    """Return where the frames start in an MP3 whose headers state no bit rate, or None for any other file.

    Such frames are all of one size, give or take a byte of padding, which shows in where the headers recur.
    """
    start = after_leading_tags(source)
    padded = source.at(start, END_BYTES)
    data = padded.lstrip(b"\0")
    if len(data) < 3 or data[2] >> 4 or data[:2] + bytes([data[2] | 0x10]) not in _kinds():
        return None
    headers = (data[:2] + bytes([data[2] & ~_PADDED]), data[:2] + bytes([data[2] | _PADDED]))
    for size in range(_SMALLEST_FRAME, LOOKAHEAD // CONVINCING_FRAMES):
        index = 0
        for _ in range(CONVINCING_FRAMES):
            index += size + data.startswith(headers[1], index)
            if not data.startswith(headers, index):
                break
        else:
            return start + len(padded) - len(data)
    return None


class MpegReader:
    """Decodes an MPEG audio stream (MP1, MP2 or MP3), and seeks in it to the exact frame."""

    is_lossless = False

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._digest = new_digest()
        self._cursor = _Cursor(source, 0)
        self._kind, _ = self._cursor.find_frames()
        self._offset, self._time = self._cursor.offset, 0.0
        self._padding = (0.0, 0.0)
        self._frames_declared = 0
        self._seconds_read = 0.0
        if self._kind:
            self._read_summary(self._kind)

    @property
    def has_sound(self) -> bool:
        return self._kind is not None

    def chunks(self, start: float) -> Iterator[Chunk]:
        decoder = av.CodecContext.create("mp3float", "r")
        assert isinstance(decoder, av.AudioCodecContext)
        # At the lowest bit rates a frame draws on the bytes of many before it.
        for run in self._runs_from(start - 2 * PREROLL) if start else self._hashed_runs():
            for chunk in _decode(decoder, run):
                if self._padding[0] < chunk.end <= self._padding[1]:
                    kept = max(0, round((self._padding[0] - chunk.time) * chunk.rate))
                    chunk = Chunk(chunk.time, chunk.rate, chunk.samples[:, :kept])
                yield chunk

    def skim(self) -> None:
        for _ in self._hashed_runs():
            pass

    def content_hash(self) -> str:
        return self._digest.hexdigest()

    def share_present(self) -> float:
        if self._kind is None:
            return 1.0
        frames_read = self._seconds_read / self._kind.seconds
        # Encoders disagree on whether the summary and the last frame count.
        return frames_read / self._frames_declared if frames_read < self._frames_declared - 3 else 1.0

    def _read_summary(self, kind: _Kind) -> None:
        """Step over the encoder's summary, noting its count of frames and the silence added at both ends."""
        frame = self._source.at(self._offset, 256)
        if not (at := _summary_offset(frame)):
            return
        self._offset += kind.sizes[frame[:3]]
        self._cursor.skip(kind.sizes[frame[:3]])
        flags = int.from_bytes(frame[at + 4 : at + 8])
        if frame[at : at + 4] == b"VBRI":
            self._frames_declared = int.from_bytes(frame[at + 14 : at + 18])
        elif flags & 1:
            self._frames_declared = int.from_bytes(frame[at + 8 : at + 12])
        lame = at + 8 + sum(size for bit, size in enumerate((4, 4, 100, 4)) if flags >> bit & 1)
        if frame[lame : lame + 4] in (b"LAME", b"Lavf", b"Lavc"):
            delay, padding = divmod(int.from_bytes(frame[lame + 21 : lame + 24]), 1 << 12)
            self._time = -(delay + DECODER_DELAY) / kind.rate
            if flags & 1:
                end = self._time + int.from_bytes(frame[at + 8 : at + 12]) * kind.seconds
                self._padding = (end - (padding - DECODER_DELAY) / kind.rate, end + kind.seconds / 2)

    def _hashed_runs(self) -> Iterator[_Run]:
        for run in _runs(self._cursor, self._time):
            self._digest.update(run.data)
            self._seconds_read = run.time + run.count * run.kind.seconds - self._time
            yield run

    def _runs_from(self, start: float) -> Iterator[_Run]:
        landmarks = _landmarks(self._source.stamp)
        if not (place := self._place_at_constant_rate(start)):
            times = sorted(landmarks.copy())
            known = bisect_right(times, start)
            # One further back, since the length of a gap is judged from the frames before it.
            place = (
                (landmarks[times[known - 2]], times[known - 2]) if known > 1 else (self._offset, self._time)
            )
        for run in _runs(_Cursor(self._source, place[0]), place[1]):
            if run.count == RUN_FRAMES:
                landmarks[round(run.time, 6)] = run.offset
            if run.time + run.count * run.kind.seconds > start:
                yield run

    def _place_at_constant_rate(self, start: float) -> tuple[int, float] | None:
        """Return the offset and time of the frame at `start`, or None unless the bit rate is constant."""
        assert self._kind is not None
        mean_sizes = self._kind.mean_sizes
        if not (size := mean_sizes.get(self._source.at(self._offset, 3))):
            return None
        target = max(0, int((start - self._time) / self._kind.seconds))
        for frame in target // 3, target // 2, target * 4 // 5, target + 1, target:
            near = self._offset + int(frame * size) - 2
            data = self._source.at(near, 8)
            found = [near + at for at in range(5) if mean_sizes.get(data[at : at + 3]) == size]
            if not found:
                return None
        return found[0], self._time + target * self._kind.seconds


def _decode(decoder: av.AudioCodecContext, run: _Run) -> Iterator[Chunk]:
    """Decode a run as one packet, which spares the GIL, or frame by frame if any frame is damaged."""
    frames = _frames_of(decoder, run.data)
    if len(frames) == run.count:
        groups = [(run.time, frames)]
    else:
        groups = [
            (run.time + number * run.kind.seconds, _frames_of(decoder, run.data[first:last]))
            for number, (first, last) in enumerate(pairwise(run.edges))
        ]
    for time, frames in groups:
        buffer = FrameBuffer(time)
        for frame in frames:
            # FFmpeg labels the first frame after a change of rate with the old one.
            frame.rate = run.kind.rate
            if not buffer.add(frame):
                yield from buffer.take()
                buffer.add(frame)
        yield from buffer.take()


def _frames_of(decoder: av.AudioCodecContext, data: bytes) -> list[av.AudioFrame]:
    try:
        return decoder.decode(av.Packet(data))
    except av.FFmpegError:
        return []
