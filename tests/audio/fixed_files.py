"""Small files whose sound is built byte by byte, so that it does not depend on any encoder's version."""

import io
import struct

import numpy as np
import soundfile

RAMP = np.arange(-8000, 8000, dtype=np.int16)
BLOCK = 256
BLOCKS = [RAMP[first : first + BLOCK].astype(">i2").tobytes() for first in range(0, 8 * BLOCK, BLOCK)]


def crc(data, polynomial, bits):
    value = 0
    for byte in data:
        value ^= byte << bits - 8
        for _ in range(8):
            value = (value << 1 ^ (polynomial if value >> bits - 1 else 0)) % (1 << bits)
    return value


def uncompressed(file_format):
    file = io.BytesIO()
    soundfile.write(file, RAMP, 16_000, format=file_format)
    return file.getvalue()


def mp3():
    """Frames whose first granule holds 200 bits of arbitrary spectrum."""
    side_information = 200 << 224 | 20 << 215 | 180 << 207 | 1 << 197
    return (b"\xff\xfb\x90\x00" + side_information.to_bytes(32) + bytes(range(127)) * 3) * 50


def flac():
    """Mono, 16 bits and 16 kHz, in verbatim frames."""
    form = 16_000 << 44 | 15 << 36 | len(BLOCKS) * BLOCK
    data = b"fLaC\x80\0\0\x22" + struct.pack(">HH6xQ16x", BLOCK, BLOCK, form)
    for number, samples in enumerate(BLOCKS):
        header = b"\xff\xf8\x85\x08" + bytes([number])
        frame = header + bytes([crc(header, 0x07, 8)]) + b"\x02" + samples
        data += frame + crc(frame, 0x8005, 16).to_bytes(2)
    return data


def ogg(serial=1):
    """Opus, in which any bytes are a valid packet. Each of these lasts 20 ms."""
    head = b"OpusHead" + struct.pack("<BBHIhB", 1, 1, 312, 48_000, 0, 0)
    sound = [b"\xf8" + bytes(range(serial + number, serial + number + 40)) for number in range(60)]
    packets, data = [head, b"OpusTags" + bytes(8), *sound], b""
    for number, packet in enumerate(packets):
        flags = {0: 2, len(packets) - 1: 4}.get(number, 0)
        start = b"OggS" + struct.pack("<BBqII", 0, flags, 960 * max(number - 1, 0), serial, number)
        rest = bytes([1, len(packet)]) + packet
        data += start + struct.pack("<I", crc(start + bytes(4) + rest, 0x04C11DB7, 32)) + rest
    return data


def m4a():
    """Mono ALAC, whose frames may hold their samples as they are."""

    def box(name, *contents):
        return struct.pack(">I4s", 8 + sum(map(len, contents)), name) + b"".join(contents)

    def table(name, *numbers):
        return box(name, struct.pack(f">4x{len(numbers)}I", *numbers))

    # 23 bits of header that end with "not compressed", the samples, the end tag, and padding to a byte.
    frames = [((1 << 16 * BLOCK | int.from_bytes(b)) << 9 | 7 << 6).to_bytes(2 * BLOCK + 4) for b in BLOCKS]
    settings = struct.pack(">4xI6BH3I", BLOCK, 0, 16, 40, 10, 14, 1, 255, 0, 0, 16_000)
    entry = box(b"alac", struct.pack(">6xH8xHH4xI", 1, 1, 16, 16_000 << 16), box(b"alac", settings))
    start = box(b"ftyp", b"M4A ", bytes(4))
    samples = box(
        b"stbl",
        box(b"stsd", struct.pack(">4xI", 1), entry),
        table(b"stts", 1, len(frames), BLOCK),
        table(b"stsc", 1, 1, len(frames), 1),
        table(b"stsz", len(frames[0]), len(frames)),
        table(b"stco", 1, len(start) + 8),
    )
    media = box(
        b"mdia",
        table(b"mdhd", 0, 0, 16_000, len(frames) * BLOCK, 0),
        box(b"hdlr", bytes(8), b"soun", bytes(13)),
        box(b"minf", samples),
    )
    return start + box(b"mdat", *frames) + box(b"moov", box(b"trak", media))


FIXED_FILES = {
    "a.wav": lambda: uncompressed("WAV"),
    "a.aiff": lambda: uncompressed("AIFF"),
    "a.mp3": mp3,
    "a.flac": flac,
    "a.ogg": ogg,
    "joined.ogg": lambda: ogg(1) + ogg(2),
    "a.m4a": m4a,
}
