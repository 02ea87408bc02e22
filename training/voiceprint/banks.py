"""The training audio, decoded once into arrays that are mapped from disk."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import soundfile as sf
import soxr

from vocalorg.arrays import FloatArray
from vocalorg.audio import SAMPLE_RATE

FULL_SCALE = 2500
"""The stored 16-bit value of a track's loud frames, which leaves 22 dB for peaks."""
GAME_EXCERPT = 100
"""The seconds taken from the middle of each game track."""
GAMES_LEFT_OUT = re.compile(
    r"/sounds/|drascula/(?!audio)|drascula/audio/track(1|2|29|30|31)\.|muldjord/.*/song\.|battle-epic|elf-land"
)
"""Matches sound effects, copies for other languages, and tracks in which network 1 heard a voice."""


@dataclass(frozen=True)
class Track:
    """One training file: its name, who is heard in it, and the data set or genre that it comes from."""

    name: str
    person: str
    """The singer, speaker or artist, or empty if that is unknown."""
    source: str

    @property
    def held_out(self) -> bool:
        """Whether the track is hidden from network 1, to measure it. One in twelve is, by person if known."""
        return zlib.crc32((self.person or self.name).encode()) % 12 == 0


class Bank:
    """The decoded tracks of one kind, mapped from disk. Each is scaled to a loudness of one."""

    def __init__(self, work: Path, name: str) -> None:
        index = json.loads((work / f"{name}.json").read_text())
        self.name = name
        self.tracks = [Track(**track) for track in index["tracks"]]
        self.edges = np.array(index["edges"])
        self.lengths = np.diff(self.edges)
        self._samples = np.asarray(np.memmap(work / f"{name}.pcm", np.int16, "r"))

    def read(self, track: int, start: int = 0, length: int | None = None) -> FloatArray:
        """Return `length` samples of a track from `start`, or all the rest. A short track repeats."""
        whole = self._samples[self.edges[track] : self.edges[track + 1]]
        end = len(whole) if length is None else start + length
        piece = whole[start:end] if end <= len(whole) else whole.take(np.arange(start, end), mode="wrap")
        return piece * np.float32(1 / FULL_SCALE)


def frame_power(samples: FloatArray, hop: int = 320) -> FloatArray:
    """Return the mean square of each whole frame of `hop` samples."""
    frames = samples[: len(samples) // hop * hop].reshape(-1, hop)
    return np.einsum("ij,ij->i", frames, frames) / hop


def write_bank(work: Path, name: str, tracks: Iterable[tuple[Track, FloatArray]]) -> None:
    """Store tracks as a bank. Its index is written last, so a bank that has one is not made again."""
    index = work / f"{name}.json"
    if index.exists():
        return
    rows, edges = [], [0]
    with (work / f"{name}.pcm").open("wb") as stream:
        for track, samples in tracks:
            loud = np.sqrt(np.quantile(frame_power(samples), 0.85)) + 1e-6
            np.clip(samples * (FULL_SCALE / loud), -32767, 32767).astype(np.int16).tofile(stream)
            rows.append(asdict(track))
            edges.append(edges[-1] + len(samples))
    index.write_text(json.dumps({"tracks": rows, "edges": edges}))


def read_table(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def corpus_tracks(train: Path, name: str) -> Iterator[tuple[Track, FloatArray]]:
    """Yield the tracks that the corpus lists in the table of this name, with their samples."""
    for row in read_table(train / f"{name}.csv"):
        person = row.get("singer") or row.get("speaker") or row.get("artist", "")
        track = Track(row["path"], person, row.get("source") or row["genre"])
        yield track, sf.read(train / row["path"], dtype="float32")[0]


def game_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each Ogg file of game music, including those inside archives."""
    for path in sorted(folder.rglob("*.ogg")):
        if not GAMES_LEFT_OUT.search(path.as_posix()):
            yield path.relative_to(folder).as_posix(), path.read_bytes()
    for path in sorted(folder.rglob("*.pk3")):
        with zipfile.ZipFile(path) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist() if name.endswith(".ogg"))


def game_tracks(folder: Path) -> Iterator[tuple[Track, FloatArray]]:
    """Yield an excerpt of each game track that lasts at least 20 seconds, in mono at `SAMPLE_RATE`."""
    for name, data in game_files(folder):
        with sf.SoundFile(io.BytesIO(data)) as sound:
            if sound.frames < 20 * sound.samplerate:
                continue
            wanted = GAME_EXCERPT * sound.samplerate
            sound.seek(max(0, (sound.frames - wanted) // 2))
            samples = sound.read(wanted, dtype="float32", always_2d=True).mean(axis=1)
            yield Track(name, "", "games"), soxr.resample(samples, sound.samplerate, SAMPLE_RATE)


def decode(corpus: Path, games: Path, work: Path) -> None:
    """Make the banks of speech, singing, accompaniment, produced records and game music."""
    for name in ("speech", "singing", "accompaniment", "mixes"):
        write_bank(work, name, corpus_tracks(corpus / "train", name))
    write_bank(work, "games", game_tracks(games))
