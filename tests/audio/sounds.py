"""Sounds and files for the audio layer's tests."""

from fractions import Fraction

import av
import numpy as np
import soundfile
import soxr

from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.decoding import AudioFile


def tone(seconds, *, rate=SAMPLE_RATE, hertz=440, level=0.5):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def at_rate(samples, rate):
    return soxr.resample(samples, SAMPLE_RATE, rate)


def write(path, samples, rate=SAMPLE_RATE, **options):
    soundfile.write(path, samples, rate, **options)
    return path


def encode(path, samples, rate, codec, *, bit_rate=None, tags=None, options=None):
    """Through FFmpeg, from samples of shape (samples,) or (samples, 2)."""
    planes = np.atleast_2d(samples.T)
    layout = "mono" if len(planes) == 1 else "stereo"
    with av.open(str(path), "w", container_options=options) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, rate=rate, layout=layout)
        if bit_rate:
            stream.codec_context.bit_rate = bit_rate
        for first in range(0, planes.shape[1], rate):
            frame = av.AudioFrame.from_ndarray(planes[:, first : first + rate].copy(), "fltp", layout)
            frame.rate, frame.pts, frame.time_base = rate, first, Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def video(path, *tracks, default=None, delay=0.0, codec="aac"):
    """A blank picture with these mono sound tracks, which start `delay` seconds after it."""
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", rate=5, width=32, height=32)
        streams = [container.add_stream(codec, rate=SAMPLE_RATE, layout="mono") for _ in tracks]
        if default is not None:
            streams[default].disposition = av.stream.Disposition.default
        for _ in range(round(5 * (delay + len(tracks[0]) / SAMPLE_RATE))):
            container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
        for stream, samples in zip(streams, tracks):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
            frame.pts = round(delay * SAMPLE_RATE)
            container.mux([*stream.encode(frame), *stream.encode(None)])
        container.mux(picture.encode(None))
    return path


def joined(path, *files):
    path.write_bytes(b"".join(file.read_bytes() for file in files))
    return path


def decode(path):
    """The samples that analysis hears, and the exhausted `AudioFile`."""
    with AudioFile(path) as audio:
        return np.concatenate(list(audio.blocks())), audio


def likeness(one, other):
    """1 for the same waveform at any level. A shift of a millisecond ruins it."""
    count = min(len(one), len(other))
    return np.corrcoef(one[:count], other[:count])[0, 1]


def wav_header(rate, channels, data_size, *, width=2):
    fields = [
        (1, 2),
        (channels, 2),
        (rate, 4),
        (rate * channels * width, 4),
        (channels * width, 2),
        (8 * width, 2),
    ]
    form = b"".join(value.to_bytes(size, "little") for value, size in fields)
    riff, data = (((data_size + extra) % 2**32).to_bytes(4, "little") for extra in (36, 0))
    return b"RIFF" + riff + b"WAVEfmt \x10\0\0\0" + form + b"data" + data


def chunk(name, data):
    return name + len(data).to_bytes(4, "little") + data + bytes(len(data) % 2)


def wav(samples, *, rate=SAMPLE_RATE, before=b"", after=b""):
    """A mono 16-bit file, with other chunks around its samples."""
    data = samples if isinstance(samples, bytes) else (samples * 32767).astype("<i2").tobytes()
    return chunk(b"RIFF", wav_header(rate, 1, 0)[8:36] + before + chunk(b"data", data) + after)


def sparse_wav(path, rate, channels, seconds, *, ending):
    """Silence that takes no room on disk, and then a mono `ending` on every channel."""
    size = seconds * rate * channels * 2
    last = np.repeat((ending * 32767).astype("<i2"), channels).tobytes()
    with open(path, "wb") as file:
        file.write(wav_header(rate, channels, size))
        file.seek(44 + size - len(last))
        file.write(last)
    return path
