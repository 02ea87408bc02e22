"""What FFmpeg does not tell of an artist tag: the further names in a list, and whether it is in Unicode."""

from contextlib import suppress
from dataclasses import replace

import av
from tinytag import TinyTag, TinyTagException

from vocalorg.audio.readers.containers import open_container
from vocalorg.audio.source import AnyPath, SourceFile
from vocalorg.audio.tags import Tags, tags_from
from vocalorg.errors import VocalorgError
from vocalorg.filesystem import long_path


def with_all_artists(tags: Tags, path: AnyPath) -> Tags:
    """Return a file's tags with every name of an ID3v2.4 or MP4 list, of which FFmpeg gives only one."""
    if tags.artist and len(names := _list_holding(tags.artist, _artists(path))) > 1:
        return replace(tags, artist=_as_tag(names))
    return tags


def artist_in_encoding(path: AnyPath, artist: str, encoding: str) -> str | None:
    """Read the tag that gave `artist` again, in a code page.

    It returns None if the tag is declared to be Unicode, or if the file cannot be read or has another tag.
    """
    # ID3 declares each text to be Unicode or Latin-1, and the given encoding takes the place of Latin-1.
    declared, recoded = _artists(path), _artists(path, encoding)
    first = artist.partition("; ")[0]
    if declared != recoded and len(declared) == len(recoded) and not _has_lost_letters(declared):
        names = _list_holding(first, declared) or _list_holding(artist, declared)
        return _as_tag([recoded[declared.index(name)] for name in names]) or None
    # Other formats declare nothing, and FFmpeg hands over the bytes that are not UTF-8 as escapes.
    failures = (VocalorgError, av.FFmpegError, ValueError)
    with suppress(*failures), SourceFile(path) as source, open_container(source) as container:
        for text in container.metadata.values():
            if any("\udc80" <= letter <= "\udcff" for letter in text) and _as_tag([text]) == artist:
                return _as_tag([text.encode(errors="surrogateescape").decode(encoding, errors="replace")])
    return None


def _artists(path: AnyPath, encoding: str | None = None) -> list[str]:
    """Return the first artist of a file, followed by all the further ones and those of an ARTISTS tag."""
    try:
        found = TinyTag.get(long_path(path), duration=False, encoding=encoding)
    except (TinyTagException, OSError, ValueError):
        return []
    texts = [found.artist or "", *found.other.get("artist", ())]
    return [name for text in texts for name in text.split("\0") if name]


def _list_holding(artist: str, names: list[str]) -> list[str]:
    """Return the list that `artist` came from. A credit such as "A feat. B" may come before the true list."""
    for candidates in (names[1:], names):
        if any(_as_tag([name]) == artist for name in candidates):
            return sorted(set(candidates), key=names.index)
    return []


def _has_lost_letters(names: list[str]) -> bool:
    return any("\ufffd" in name for name in names)


def _as_tag(names: list[str]) -> str:
    return tags_from({"artist": "; ".join(names)}).artist
