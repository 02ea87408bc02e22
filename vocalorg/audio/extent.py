"""Where the sound in a file really ends, in the cases that FFmpeg gets wrong."""

import struct

from vocalorg.audio.source import END_BYTES, SourceFile

_ID3V1_BYTES = 128
_APE_FOOTER_BYTES = 32
_MOST_TAG_BYTES = 1 << 24
_MOST_CHUNKS = 1000


def hide_trailing_tags(source: SourceFile) -> dict[str, str]:
    """Cut ID3v1, APEv2 and Lyrics3 tags off the end, and return what they say.

    Left in place they are taken for part of the last packet, and retagging would change the content hash.
    """
    found: dict[str, str] = {}
    for _ in range(4):
        end = source.length
        footer = source.at(end - _APE_FOOTER_BYTES, _APE_FOOTER_BYTES)
        if footer.startswith(b"APETAGEX"):
            size, _count, flags = struct.unpack_from("<III", footer, 12)
            found |= _ape_items(source.at(end - size, min(size, END_BYTES)))
            size += _APE_FOOTER_BYTES * (flags >> 31)
        elif footer.endswith(b"LYRICS200") and footer[-15:-9].isdigit():
            size = int(footer[-15:-9]) + 15
        elif (tag := source.at(end - _ID3V1_BYTES, _ID3V1_BYTES)).startswith(b"TAG"):
            size = _ID3V1_BYTES
            for name, start in ("title", 3), ("artist", 33), ("album", 63), ("comment", 97):
                found.setdefault(name, tag[start : start + 30].split(b"\0")[0].decode("latin-1"))
        else:
            break
        if size <= end:
            source.length -= size
    return found


def _ape_items(data: bytes) -> dict[str, str]:
    items, offset = {}, 0
    while (name_end := data.find(b"\0", offset + 8)) > 0:
        size = int.from_bytes(data[offset : offset + 4], "little")
        value = data[name_end + 1 : name_end + 1 + size]
        items[data[offset + 8 : name_end].decode("latin-1").lower()] = value.decode(errors="replace")
        offset = name_end + 1 + size
    return items


def understated_wav_end(source: SourceFile) -> int | None:
    """The end of a WAV's samples, if its header stops short of it.

    Sizes have 32 bits and wrap round beyond 4 GB, and a recorder that lost power leaves an early size behind.
    """
    if not source.head.startswith(b"RIFF") or source.head[8:12] != b"WAVE":
        return None
    offset = 12
    for _ in range(_MOST_CHUNKS):
        if len(header := source.at(offset, 8)) < 8:
            return None
        name, size = struct.unpack("<4sI", header)
        stated = offset + 8 + size
        offset = stated + size % 2
        if name == b"data":
            break
    else:
        return None
    wraps, rest = divmod(source.length - stated, 1 << 32)
    if wraps > 0:
        return source.length - rest if rest < _MOST_TAG_BYTES else source.length
    # Writers disagree about the padding of odd sizes, so the next chunk may start at either place.
    tagged = any(_starts_chunk(source, start) for start in (stated, offset))
    return source.length if wraps == 0 and rest > END_BYTES and not tagged else None


def _starts_chunk(source: SourceFile, offset: int) -> bool:
    header = source.at(offset, 8)
    fits = offset + int.from_bytes(header[4:], "little") <= source.length
    return header.startswith(b"ID3") or (fits and all(32 <= letter < 127 for letter in header[:4]))
