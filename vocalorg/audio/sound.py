"""The one timeline of a file, which analysis, playback and excerpts all share."""

import io
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, groupby

import av
import numpy as np
import soxr

from vocalorg.arrays import FloatArray
from vocalorg.audio.artists import with_all_artists
from vocalorg.audio.files import extension, is_audio_name, why_unsupported
from vocalorg.audio.readers.chunks import CHUNK_SAMPLES, Chunk, Reader
from vocalorg.audio.readers.containers import ContainerReader, decodable_tracks, open_container
from vocalorg.audio.readers.mpeg import MpegReader, after_leading_tags, first_free_format_frame
from vocalorg.audio.readers.ogg import ChainReader, link_offsets
from vocalorg.audio.readers.sizes import share_of_declared_size
from vocalorg.audio.readers.sndfile import SIGNATURES, FreeFormatReader, SndfileReader
from vocalorg.audio.readers.tracks import track_to_hear
from vocalorg.audio.readers.trailers import hide_trailing_tags
from vocalorg.audio.readers.wave import SAMPLE_TYPES, WaveLayout, WaveReader, wave_layout
from vocalorg.audio.source import AnyPath, SourceFile
from vocalorg.audio.tags import Tags, tags_from
from vocalorg.errors import UnreadableAudioError

RATES = range(1000, 6_200_000)
"""The sample rates accepted, from far below a telephone's to DSD1024's. Any other is a broken header."""
_SEARCHED_BYTES = 1 << 20

NO_SOUND = (
    "it holds no sound that can be decoded; it may be cut short or copy-protected, so look for another copy"
)
_EMPTY = "the file is empty; copy it again from its source"
_UNKNOWN = (
    "it is damaged or not in an audio format that vocalorg knows; if it plays elsewhere, save it as WAV"
)
_CUT_SHORT = "it is cut short, and what is left cannot be decoded; copy it again from its source"
_NO_TRACK = "it has no sound track; look for a copy that has one"
_PLAYLIST = "it is a playlist, not a recording; add the files that it lists"
_BAD_RATE = "its header gives an impossible sample rate; repair it in an audio editor"


@dataclass(frozen=True, slots=True)
class Sound:
    """An open audio file. It is read in one pass, so each passage must come after the one before."""

    source: SourceFile
    reader: Reader
    tags: Tags
    stated_duration: float
    """The seconds that the header claims, or 0. It is often wrong."""

    def chunks(self, start: float = 0.0, end: float = math.inf) -> Iterator[Chunk]:
        """Yield the sound from `start` to `end` seconds, or to its own end, with silence in any gaps."""
        time = start
        for chunk in self.reader.chunks(start):
            self.source.check()
            if chunk.rate not in RATES:
                raise UnreadableAudioError(_BAD_RATE)
            gap = round((chunk.time - time) * chunk.rate)
            sound = chunk.samples[:, max(0, -gap) :]
            for samples in chain(_silence(len(sound), gap), [sound]):
                if samples.shape[1] > (end - time) * chunk.rate:
                    if count := max(0, round((end - time) * chunk.rate)):
                        yield Chunk(time, chunk.rate, samples[:, :count])
                    return
                if samples.size:
                    yield Chunk(time, chunk.rate, samples)
                    time += samples.shape[1] / chunk.rate
        self.source.check()


@contextmanager
def open_sound(path: AnyPath) -> Iterator[Sound]:
    """Open a file with the reader that suits its content.

    Raises `UnreadableAudioError` or `ReadError`, whose messages leave the path to the caller.
    """
    with SourceFile(path) as source, ExitStack() as stack:
        try:
            sound = _open(source, stack)
            yield replace(sound, tags=with_all_artists(sound.tags, path))
        except UnreadableAudioError:
            # A file that is still being copied, or whose share has gone, only seems unreadable.
            source.verify()
            raise


def resampled(chunks: Iterable[Chunk], rate: float) -> Iterator[FloatArray]:
    """Yield blocks of shape (samples, channels) at `rate` hertz. The chunks must agree in channels."""
    for own_rate, group in groupby(chunks, lambda chunk: chunk.rate):
        stream = None
        for chunk in group:
            samples = np.ascontiguousarray(chunk.samples.T)
            if own_rate != rate:
                stream = stream or soxr.ResampleStream(own_rate, rate, samples.shape[1])
                samples = stream.resample_chunk(samples)
            yield samples
        if stream:
            yield stream.resample_chunk(samples[:0], last=True)


def _open(source: SourceFile, stack: ExitStack) -> Sound:
    if not source.length:
        raise UnreadableAudioError(_EMPTY)
    if source.head.removeprefix(b"\xef\xbb\xbf").startswith((b"#EXTM3U", b"ffconcat", b"[playlist]")):
        raise UnreadableAudioError(_PLAYLIST)
    # FFmpeg knows a few formats only by their extension, and takes any bytes named .afc for a game's sound.
    if is_audio_name(source.path) and extension(source.path) != "afc":
        source.name += f".{extension(source.path)}"
    trailing = hide_trailing_tags(source)
    # FFmpeg refuses some big-endian WAVs, and plays others as noise.
    if source.head.startswith(b"RIFX") and (sound := _open_with_sndfile(source, stack)):
        return sound
    if sound := _open_free_format(source, stack, trailing) or _open_chain(source, trailing):
        return sound
    layout = wave_layout(source)
    try:
        return (layout and _open_wave(source, layout, trailing)) or _open_with_ffmpeg(
            source, stack, layout, trailing
        )
    except UnreadableAudioError as refusal:
        if source.head.startswith(SIGNATURES) and (sound := _open_with_sndfile(source, stack)):
            return sound
        reason = _CUT_SHORT if share_of_declared_size(source) < 1 else str(refusal)
        raise UnreadableAudioError(why_unsupported(source.path) or reason) from refusal


def _open_free_format(source: SourceFile, stack: ExitStack, trailing: dict[str, str]) -> Sound | None:
    """Open an MP3 whose frames state no bit rate. Return None for any other file."""
    if (first_frame := first_free_format_frame(source)) is None:
        return None
    try:
        reader = FreeFormatReader(source, first_frame)
    except RuntimeError:
        return None
    file = stack.enter_context(reader.file)
    return Sound(source, reader, tags_from(file.copy_metadata(), trailing), file.frames / file.samplerate)


def _open_chain(source: SourceFile, trailing: dict[str, str]) -> Sound | None:
    """Open several Ogg files that were joined end to end. Return None for any other file."""
    if source.at(after_leading_tags(source), 4) != b"OggS" or len(link_offsets(source)) < 2:
        return None
    reader = ChainReader(source)
    if (metadata := reader.metadata()) is None:
        raise UnreadableAudioError(NO_SOUND)
    return Sound(source, reader, tags_from(metadata, trailing), stated_duration=0.0)


def _open_wave(source: SourceFile, layout: WaveLayout, trailing: dict[str, str]) -> Sound | None:
    """Open a WAV of uncompressed samples. Return None if its samples are compressed."""
    if layout.start == layout.end:
        raise UnreadableAudioError(NO_SOUND)
    with suppress(av.FFmpegError), open_container(io.BytesIO(layout.miniature)) as miniature:
        for stream in miniature.streams.audio:
            if (
                (codec := stream.codec_context)
                and codec.name in SAMPLE_TYPES
                and codec.rate
                and codec.channels
            ):
                reader = WaveReader(source, layout, codec)
                return Sound(source, reader, tags_from(miniature.metadata, trailing), reader.duration)
    return None


def _open_with_ffmpeg(
    source: SourceFile, stack: ExitStack, layout: WaveLayout | None, trailing: dict[str, str]
) -> Sound:
    options, length = {}, source.length
    if layout and layout.understated:
        length, options = layout.end, {"ignore_length": "1"}
    if options or (source.head[8:12] == b"WAVE" and not layout):
        # FFmpeg would search all that the header does not account for, at eight bytes a step.
        source.length = min(length, _SEARCHED_BYTES + (layout.start if layout else 0))
    try:
        container = stack.enter_context(open_container(source, **options))
    except (av.FFmpegError, ValueError) as error:
        raise UnreadableAudioError(_UNKNOWN) from error
    finally:
        source.length = length
    if not container.streams.audio:
        raise UnreadableAudioError(_NO_TRACK)
    if not decodable_tracks(container):
        raise UnreadableAudioError(_UNKNOWN)
    stream = track_to_hear(source, container)
    reader = MpegReader(source) if container.format.name == "mp3" else ContainerReader(container, stream)
    if not reader.has_sound:
        raise UnreadableAudioError(NO_SOUND)
    duration = (container.duration or 0) / av.time_base
    # Ogg keeps its tags with the stream. Elsewhere a stream's title is only that of the track.
    own = stream.metadata if container.format.name == "ogg" else {}
    return Sound(source, reader, tags_from(container.metadata, own, trailing), duration)


def _open_with_sndfile(source: SourceFile, stack: ExitStack) -> Sound | None:
    try:
        reader = SndfileReader(source)
    except RuntimeError:
        return None
    file = stack.enter_context(reader.file)
    if not file.frames:
        return None
    return Sound(source, reader, tags_from(file.copy_metadata()), file.frames / file.samplerate)


def _silence(channels: int, count: int) -> Iterator[FloatArray]:
    for first in range(0, count, CHUNK_SAMPLES):
        yield np.zeros((channels, min(CHUNK_SAMPLES, count - first)), np.float32)
