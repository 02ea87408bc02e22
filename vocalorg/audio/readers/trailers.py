"""Tags at the end of a file, which FFmpeg may take for sound."""

import struct

from vocalorg.audio.source import END_BYTES, SourceFile

_ID3V1_BYTES = 128
_APE_FOOTER_BYTES = 32
_APE_HAS_HEADER = 1 << 31
_MOST_TAGS = 4


def hide_trailing_tags(source: SourceFile) -> dict[str, str]:
    """Cut ID3v1, APEv2 and Lyrics3 tags off the end, and return what they say.

    Left in place they are taken for part of the last packet, and retagging would change the content hash.
    """
    found: dict[str, str] = {}
    for _ in range(_MOST_TAGS):
        end = source.length
        footer = source.at(end - _APE_FOOTER_BYTES, _APE_FOOTER_BYTES)
        if footer.startswith(b"APETAGEX"):
            size, _count, flags = struct.unpack_from("<III", footer, 12)
            found |= _ape_items(source.at(end - size, min(size, END_BYTES)))
            if flags & _APE_HAS_HEADER:
                size += _APE_FOOTER_BYTES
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


def trailing_tags(source: SourceFile) -> dict[str, str]:
    """Return what the tags at the end of a file say, even after they have been hidden."""
    length, source.length = source.length, source.stamp.size
    try:
        return hide_trailing_tags(source)
    finally:
        source.length = length


def _ape_items(data: bytes) -> dict[str, str]:
    items, offset = {}, 0
    while (name_end := data.find(b"\0", offset + 8)) > 0:
        size = int.from_bytes(data[offset : offset + 4], "little")
        value = data[name_end + 1 : name_end + 1 + size]
        items[data[offset + 8 : name_end].decode("latin-1").lower()] = value.decode(errors="surrogateescape")
        offset = name_end + 1 + size
    return items
