"""Reading what a file says of itself: its technical details, its markers and its cue sheet."""

import io
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

import av
from av.container import InputContainer

from vocalorg.audio.details import Details, Marker
from vocalorg.audio.excerpts import open_named
from vocalorg.audio.readers.containers import ContainerReader, decodable_tracks, open_container
from vocalorg.audio.readers.flac_tracks import flac_tracks
from vocalorg.audio.readers.sndfile import SndfileReader
from vocalorg.audio.readers.trailers import trailing_tags
from vocalorg.audio.readers.wave import describing_chunks, wave_layout
from vocalorg.audio.readers.wave_notes import wave_markers, with_wave_header
from vocalorg.audio.sound import Sound
from vocalorg.audio.source import AnyPath, SourceView
from vocalorg.audio.tags import one_line

_FORMAT_NAMES = {"mov": "MP4", "matroska": "Matroska", "ogg": "Ogg", "wv": "WavPack", "iff": "DSDIFF"}
"""The containers whose usual name is not FFmpeg's first name for them in capitals."""
_SNDFILE_DEPTHS = {"PCM_U8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32, "FLOAT": 32, "DOUBLE": 64}
_DSD_SAMPLES_PER_BYTE = 8


@dataclass(frozen=True, slots=True)
class Embedded:
    """All that a file says of itself besides its tags."""

    details: Details
    markers: tuple[Marker, ...] = ()
    """A WAV file's markers and regions, a FLAC file's tracks, or the chapters of any other, in order."""
    cue_sheet: bytes = b""
    """The cue sheet in the file's CUESHEET tag, as it is stored. It should be UTF-8, but need not be."""


def read_embedded(path: AnyPath) -> Embedded:
    """Read a file's details, markers and cue sheet, without decoding its sound.

    Raises `UnreadableAudioError` or `ReadError`, whose messages name the file.
    """
    with open_named(path) as sound:
        return embedded_in(sound)


def embedded_in(sound: Sound) -> Embedded:
    """Read the details, markers and cue sheet of an open file. This does not disturb its reader."""
    reader, source = sound.reader, sound.source
    layout = wave_layout(source)
    details, markers, tags = Details(), [], trailing_tags(source)
    with ExitStack() as stack, suppress(av.FFmpegError, IndexError):
        if isinstance(reader, SndfileReader):
            details = _sndfile_details(reader)
        else:
            if isinstance(reader, ContainerReader):
                container, stream = reader.container, reader.stream
            else:
                file = io.BytesIO(layout.miniature) if layout else SourceView(source)
                container = stack.enter_context(open_container(file))
                stream = decodable_tracks(container)[0]
            details, markers = _stream_details(container, stream), _chapters(container)
            tags |= {**stream.metadata, **container.metadata}
    if layout and (rate := details.rate):
        chunks = describing_chunks(source, layout)
        details, markers = with_wave_header(details, chunks), wave_markers(chunks, rate) or markers
    elif details.format == "FLAC" and details.rate:
        markers = flac_tracks(source, details.rate) or markers
    source.check()
    cue_sheet = _cue_sheet(tags)
    return Embedded(replace(details, has_markers=bool(markers or cue_sheet)), tuple(markers), cue_sheet)


def _stream_details(container: InputContainer, stream: av.AudioStream) -> Details:
    decoder, name = stream.codec_context, container.format.name.split(",")[0]
    codec = decoder.codec.canonical_name
    is_dsd = codec.startswith(("dsd_", "dst"))
    return Details(
        format=_FORMAT_NAMES.get(name, name.upper()),
        codec=codec,
        rate=decoder.rate * (_DSD_SAMPLES_PER_BYTE if is_dsd else 1) or None,
        depth=1 if is_dsd else _depth(decoder),
        channels=decoder.channels or None,
    )


def _depth(decoder: av.AudioCodecContext) -> int | None:
    """Return the bits of a stored sample. PyAV tells only those of a decoded one, which may be more."""
    name, header = decoder.name, decoder.extradata or b""
    if name.startswith("pcm_") and (digits := "".join(filter(str.isdigit, name.split("_")[1]))):
        return int(digits)
    if name == "flac" and len(header) >= 14:
        return (int.from_bytes(header[12:14], "big") >> 4 & 31) + 1
    if name == "alac" and len(header) >= 18:
        return header[17]
    if not decoder.codec.lossless or not decoder.format:
        return None
    # The other lossless codecs hand over 24 bits in 32, and 32 only as floating point.
    return 24 if decoder.format.name.startswith("s32") else decoder.format.bits


def _sndfile_details(reader: SndfileReader) -> Details:
    file = reader.file
    return Details(
        format="WAV" if file.format == "WAVEX" else file.format,
        codec=file.subtype.lower(),
        rate=file.samplerate,
        depth=_SNDFILE_DEPTHS.get(file.subtype),
        channels=file.channels,
    )


def _chapters(container: InputContainer) -> list[Marker]:
    markers = []
    for chapter in container.chapters():
        tick = float(chapter["time_base"] or 0)
        start, end = chapter["start"] * tick, chapter["end"] * tick
        title = chapter["metadata"].get("title", "")
        markers.append(Marker(start=start, end=end if end > start else None, label=one_line(title)))
    return sorted(markers, key=lambda marker: marker.start)


def _cue_sheet(tags: Mapping[str, str]) -> bytes:
    text = next((value for name, value in tags.items() if name.lower() == "cuesheet"), "")
    return text.encode(errors="surrogateescape")
