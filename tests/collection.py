"""A small synthetic collection whose singers are known."""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import soundfile as sf

from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo.synthesis import backing, song

SINGERS = (0, 1, 2)
"""Places in the synthesiser's `SINGERS`. Its others are strangers to the collection."""
STRANGER = 4
SONGS_EACH = 4


@cache
def sung(singer, seed, seconds=20.0):
    return song(singer, seed, seconds=seconds)


def write(path, *pieces):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        sf.write(stream, np.concatenate(pieces), SAMPLE_RATE, format=path.suffix[1:].upper())
    return path


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


@dataclass
class Collection:
    """Four songs by each of three singers, over two folders, an instrumental, and a file of no audio."""

    folder: Path

    @classmethod
    def synthesise(cls, folder):
        collection = cls(folder)
        for singer in SINGERS:
            for seed, path in enumerate(collection.songs(singer)):
                write(path, sung(singer, seed))
        write(collection.instrumental, backing(0, 12.0))
        collection.broken.write_bytes(b"This is a letter, whatever its name says.\n" * 40)
        return collection

    def songs(self, singer):
        numbers = range(singer + 1, len(SINGERS) * SONGS_EACH + 1, len(SINGERS))
        return [self.folder / f"box {1 + (number > 6)}" / f"song {number:02}.flac" for number in numbers]

    @property
    def all_songs(self):
        return sorted(path for singer in SINGERS for path in self.songs(singer))

    @property
    def instrumental(self):
        return self.folder / "instrumental.flac"

    @property
    def broken(self):
        return self.folder / "broken.mp3"

    def clip(self, singer, seed=100, seconds=20.0):
        """Another song, in a file outside the collection."""
        return write(self.folder.parent / "clips" / f"clip {singer}-{seed}.wav", sung(singer, seed, seconds))

    def tape(self, *singers, name="tape.flac", gap=4.0):
        """A song by each in one new file of the collection, which the library has yet to add."""
        songs = [sung(singer, 200 + n, 30.0) for n, singer in enumerate(singers)]
        return write(self.folder / name, *[piece for one in songs for piece in (one, silence(gap))])

    def move_to(self, name):
        self.folder = self.folder.rename(self.folder.with_name(name))
        return self.folder

    def copy_library(self, original, target):
        """The original's library, made to point at this copy of its files."""
        shutil.copytree(original.folder.parent / "library", target)
        with closing(sqlite3.connect(target / "catalogue.sqlite")) as db, db:
            db.execute("UPDATE folders SET path = ?", (os.fsencode(self.folder),))
        return target


def part_of(library, path):
    (part,) = library.snapshot().recording_at(path).parts
    return part


def paths_of(library, parts):
    return sorted(Path(library.snapshot().recordings[part.recording].path) for part in parts)


def cluster_of(library, path, **options):
    """The cluster that holds a song now, or None."""
    return library.clusters.find(**options).cluster_of.get(part_of(library, path).id)
