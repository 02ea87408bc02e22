"""Labelled audio for the solo-gmm recipe: produced records, and singing mixed over accompaniment."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import librosa
import numpy as np
import soundfile
from scipy.ndimage import binary_closing
from scipy.signal import fftconvolve

from vocalorg.arrays import BoolArray, FloatArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.excerpts import read_passage
from vocalorg.methods.solo_gmm.spectra import FRAME_SECONDS, HOP
from vocalorg.timeline import Span, inside

LONGEST = 60
"""Seconds taken from one file, so that no singer or track dominates."""
MIXTURE = 30 * SAMPLE_RATE
"""The length of a mixture, in samples."""
TRUSTED_GENRES = {"pop", "rock"}
"""In the other genres the labelling model often took an instrument for a voice."""


@dataclass(frozen=True)
class Example:
    """Mono samples, and for each frame whether it is vocal and whether it is non-vocal."""

    samples: FloatArray
    vocal: BoolArray
    non_vocal: BoolArray
    """A frame that is neither vocal nor non-vocal is doubtful, and is not trained on."""


def read(path: Path) -> FloatArray:
    """Return the first `LONGEST` seconds of a file, in mono."""
    return read_passage(path, 0, LONGEST, rate=SAMPLE_RATE, channels=1)[:, 0]


def rows(table: Path) -> list[dict[str, str]]:
    """Read a CSV file that has a header."""
    with table.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def records(train: Path) -> Iterator[Example]:
    """Yield the produced records, with their model-labelled voice spans."""
    labels = rows(train / "mixes-voice.csv")
    for row in rows(train / "mixes.csv"):
        samples = read(train / row["path"])
        spans = [Span(float(s["start"]), float(s["end"])) for s in labels if s["path"] == row["path"]]
        sung = inside(np.arange(0, len(samples), HOP) / SAMPLE_RATE, spans)
        yield Example(samples, sung & (row["genre"] in TRUSTED_GENRES), ~sung)


def mixtures(train: Path, games: Path, rng: np.random.Generator, *, rounds: int) -> Iterator[Example]:
    """Yield each file of singing `rounds` times, over a random backing or once in a while alone."""
    tracks = [path for path in sorted(games.rglob("*.ogg")) if _is_music(path)]
    backings = [read(train / row["path"]) for row in rows(train / "accompaniment.csv")]
    backings += [read(path) for path in tracks]
    for row in rows(train / "singing.csv"):
        singing = read(train / row["path"])
        for _ in range(rounds):
            yield _mixture(singing, backings[rng.integers(len(backings))], rng)


def _is_music(path: Path) -> bool:
    # The games also hold sound effects, and links that repeat a track for each language.
    return not path.is_symlink() and soundfile.info(path).duration > 30


def _excerpt(samples: FloatArray, length: int, rng: np.random.Generator) -> FloatArray:
    return np.resize(np.roll(samples, -rng.integers(len(samples))), length)


def _mixture(singing: FloatArray, backing: FloatArray, rng: np.random.Generator) -> Example:
    rate = round(SAMPLE_RATE * rng.uniform(0.88, 1.15), -2)
    singing = librosa.resample(singing, orig_sr=SAMPLE_RATE, target_sr=rate)
    # Songs have an introduction or a break, and the sliding means should see one.
    voice = np.zeros(MIXTURE, np.float32)
    length = int(MIXTURE * rng.uniform(0.5, 0.9))
    voice[:length] = _excerpt(singing, length, rng)
    voice = np.roll(voice, rng.integers(MIXTURE))

    power = (voice.reshape(-1, HOP) ** 2).mean(axis=1)
    audible = power > 0.02 * power.mean()
    phrases = binary_closing(audible, np.ones(round(0.5 / FRAME_SECONDS)))
    voice /= np.sqrt(power[audible].mean())
    if rng.random() < 0.5:
        decay = np.exp(-np.arange(SAMPLE_RATE) / (SAMPLE_RATE * rng.uniform(0.05, 0.25)))
        echo = rng.standard_normal(SAMPLE_RATE) * decay
        voice += rng.uniform(0.1, 0.5) * fftconvolve(voice, echo / np.linalg.norm(echo))[:MIXTURE]

    backing = _excerpt(backing, MIXTURE, rng)
    lead_db = 30 if rng.random() < 0.08 else rng.uniform(-6, 6)
    mixed = voice + backing / (backing.std() + 1e-6) * 10 ** (-lead_db / 20)
    return Example((0.05 * mixed).astype(np.float32), phrases, ~phrases & ~audible)
