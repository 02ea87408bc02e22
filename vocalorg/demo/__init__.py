"""A collection of synthetic songs, for a newcomer with no music at hand."""

import io
import random
from pathlib import Path

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.source import AnyPath
from vocalorg.demo.synthesis import SINGERS, song
from vocalorg.errors import VocalorgError

COLLECTION_NAME = "Synthetic songs"
CLIP_NAME = "Synthetic clip - who is this.flac"
"""The file name of the clip to identify, which lies beside the collection's folder."""
CLIP_SINGER = 0
SONGS_EACH = 5
SONG_SECONDS = 30.0


def demo_songs() -> dict[str, int]:
    """Return the index in `SINGERS` of each demo song's singer, by the song's file name."""
    singers = list(range(len(SINGERS))) * SONGS_EACH
    random.Random(0).shuffle(singers)
    return {f"Synthetic song {number:02}.flac": singer for number, singer in enumerate(singers, 1)}


def write_demo(folder: AnyPath) -> Path:
    """Write the songs and the clip that are not there yet, and return the collection's folder."""
    collection = Path(folder).absolute() / COLLECTION_NAME
    files = {collection / name: singer for name, singer in demo_songs().items()}
    files[collection.parent / CLIP_NAME] = CLIP_SINGER
    try:
        collection.mkdir(parents=True, exist_ok=True)
        for seed, (path, singer) in enumerate(files.items()):
            if not path.exists():
                # An interrupted run must not leave half a song under the name that the next run skips.
                unfinished = path.with_suffix(".part")
                unfinished.write_bytes(_flac(song(singer, seed, seconds=SONG_SECONDS), title=path.stem))
                unfinished.replace(path)
    except OSError as error:
        raise VocalorgError(
            f"{folder}: the demo cannot be written there ({error.strerror}); choose another folder"
        ) from error
    return collection


def _flac(samples: FloatArray, *, title: str) -> bytes:
    import soundfile

    data = io.BytesIO()
    with soundfile.SoundFile(data, "w", SAMPLE_RATE, 1, format="FLAC") as file:
        file.title = title
        file.album = "Synthetic demo collection"
        file.comment = "Synthesised by vocalorg. No real person sings or plays here."
        file.write(samples)
    return data.getvalue()
