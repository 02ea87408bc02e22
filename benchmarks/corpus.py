"""The labelled recordings that benchmarks run on."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vocalorg.audio.decoding import AudioFile


@dataclass(frozen=True)
class Clip:
    """A recording of the development set, and who sings in it."""

    path: Path
    singer: str


def parser(description: str) -> argparse.ArgumentParser:
    """Make an argument parser that has the `--corpus` option."""
    made = argparse.ArgumentParser(description=description)
    default = Path(__file__).resolve().parents[2] / "shared" / "corpus"
    made.add_argument("--corpus", type=Path, default=default, help="the folder that holds dev/ and train/")
    return made


def clips(corpus: Path, name: str) -> list[Clip]:
    """Return the labelled clips of the development set with this name."""
    folder = corpus.resolve() / "dev" / name
    with (folder / "singers.csv").open(encoding="utf-8", newline="") as stream:
        return [Clip(folder / row["path"], row["singer"]) for row in csv.DictReader(stream)]


def samples_of(path: Path) -> np.ndarray:
    """Decode a whole file as analysis hears it: float32 mono at `SAMPLE_RATE`."""
    with AudioFile(path) as audio:
        return np.concatenate(list(audio.blocks()))
