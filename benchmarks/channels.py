"""Measure how well half-track tapes are told from stereo, on two-channel sound built from real recordings."""

import csv
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from benchmarks.corpus import parser, samples_of
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.channel_survey import Survey, Surveyor
from vocalorg.audio.excerpts import read_passage
from vocalorg.audio.readers.chunks import Chunk
from vocalorg.library.analysis.file_analysis import analyse_file
from vocalorg.methods import DEFAULT_METHOD

SECONDS = 60
Case = tuple[str, np.ndarray]
"""What a case is called in the table, and its samples with shape (2, samples)."""


@cache
def sound(path: Path) -> np.ndarray:
    """Return the first `SECONDS` of a recording, at the level that all others have."""
    samples = samples_of(path)[: SECONDS * SAMPLE_RATE]
    return samples * np.float32(0.05 / samples.std())


def pair(left: np.ndarray, right: np.ndarray, *, crosstalk_db: float = -np.inf) -> np.ndarray:
    """Put two sounds side by side for as long as both last, with crosstalk and a tape's hiss."""
    count = min(len(left), len(right))
    both = np.stack([left[:count], right[:count]])
    hiss = np.random.default_rng(count).normal(0, 2e-4, both.shape)
    return (both + 10 ** (crosstalk_db / 20) * both[::-1] + hiss).astype(np.float32)


def reverberant(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return only the reverberation of a sound, in a hall that `random` makes."""
    response = random.normal(size=SAMPLE_RATE) * np.exp(-np.linspace(0, 7, SAMPLE_RATE))
    return fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)]


def timecode(count: int, random: np.random.Generator) -> np.ndarray:
    """Return 2,000 random bits a second in the biphase code of linear timecode."""
    flips = np.stack([np.ones(count // 8 + 1), random.random(count // 8 + 1) < 0.3], axis=1).ravel()
    return 0.25 * (-1) ** np.cumsum(flips).repeat(4)[:count]


def hum(count: int) -> np.ndarray:
    times = np.arange(count) / SAMPLE_RATE
    return sum(0.05 / harmonic * np.sin(2 * np.pi * 50.02 * harmonic * times) for harmonic in range(1, 9))


def listed(table: Path, half: int, wanted: str = "") -> list[Path]:
    """Return the first or second half of the files that a table lists. The halves share hardly any singer."""
    with table.open(encoding="utf-8", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if wanted in row["path"]]
    paths = [table.parent / row["path"] for row in sorted(rows, key=lambda row: row.get("singer", ""))]
    return paths[len(paths) // 2 :] if half else paths[: len(paths) // 2]


def cases(corpus: Path, stereo: list[Path], *, half: int, count: int) -> Iterator[Case]:
    """Yield `count` cases of each kind. The word before the colon in a case's name is the right answer."""
    random = np.random.default_rng(half)
    songs = listed(corpus / "dev/magnatune/singers.csv", half)
    records = listed(corpus / "dev/records/singers.csv", half)
    solos = listed(corpus / "train/singing.csv", half, "dsd-")
    speech = listed(corpus / "train/speech.csv", half, "/libri-")

    def draw(paths: list[Path], other: list[Path] | None = None) -> tuple[np.ndarray, np.ndarray]:
        first, second = random.choice(len(paths), 2, replace=False)
        return sound(paths[first]), sound(other[random.integers(len(other))] if other else paths[second])

    for _ in range(count):
        yield "apart: two songs", pair(*draw(songs))
        yield "apart: two old records of 30 s", pair(*draw(records))
        yield "apart: two unaccompanied singers", pair(*draw(solos), crosstalk_db=-40)
        yield "apart: crosstalk at -25 dB", pair(*draw(songs), crosstalk_db=-25)
        left, right = draw(songs)
        yield "apart: one side 10 dB down, crosstalk at -35 dB", pair(left, 0.316 * right, crosstalk_db=-35)
        left, right = draw(songs)
        shortened = right * (np.arange(len(right)) < len(right) // 2)
        yield "apart: one side half blank, crosstalk at -35 dB", pair(left, shortened, crosstalk_db=-35)
        yield "apart: a song and speech", pair(*draw(songs, speech), crosstalk_db=-40)
        song, solo = draw(songs, solos)
        yield "right: timecode on the left", pair(timecode(len(song), random), song, crosstalk_db=-45)
        yield "left: hum on the right", pair(solo, hum(len(solo)), crosstalk_db=-45)
        yield "mix: one side out of phase", pair(song, -song)
        yield "mix: one side 25 ms late", pair(song, np.roll(song, SAMPLE_RATE // 40))
        yield "mix: a different hall on each side", pair(reverberant(song, random), reverberant(song, random))
    for path in listed(corpus / "train/singing.csv", half, "mir1k-")[:count]:
        voice, band = sound(path), sound(corpus / "train/accompaniment" / path.name)
        voice, band = pair(voice, band)
        yield "mix: voice on one side, band on the other", pair(voice, band)
        yield "mix: the same, with spill at -20 dB", pair(voice, band, crosstalk_db=-20)
        yield (
            "mix: the same, with the voice's echo behind the band",
            pair(voice, band + reverberant(voice, random) / 3),
        )
        yield "mix: voice in the middle, band wide", pair(voice + band, voice + reverberant(band, random))
    for path in stereo[half::2]:
        yield "mix: real stereo", read_passage(path, 0, SECONDS, rate=SAMPLE_RATE, channels=2).T


def survey_of(samples: np.ndarray) -> Survey:
    surveyor = Surveyor()
    surveyor.feed(Chunk(0.0, SAMPLE_RATE, samples))
    return surveyor.result()


def found(samples: np.ndarray, folder: Path, method: str) -> str:
    """Return how the analysis chooses to hear two channels."""
    path = folder / "case.wav"
    soundfile.write(path, samples.T, SAMPLE_RATE, "FLOAT")
    return analyse_file(str(path), method).analysis.channels


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--stereo", type=Path, nargs="*", default=[], help="folders of real stereo music")
    options.add_argument("--half", type=int, choices=(0, 1), default=1, help="0 chose the constants")
    options.add_argument("--count", type=int, default=20, help="cases of each kind")
    options.add_argument("--method", default=DEFAULT_METHOD)
    given = options.parse_args()
    stereo = sorted({path.resolve() for folder in given.stereo for path in folder.rglob("*.ogg")})
    right, total, again = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name, samples in cases(given.corpus, stereo, half=given.half, count=given.count):
            survey = survey_of(samples)
            is_read_again = bool(survey.is_unrelated or survey.steady_channel)
            answer = found(samples, Path(folder), given.method) if is_read_again else "mix"
            total[name] += 1
            again[name] += is_read_again
            right[name] += answer == name.partition(":")[0]
    print("| Right answer | Case | Right | Read again |\n|---|---|---|---|")
    for name, count in total.items():
        print(f"| {name.replace(':', ' |')} | {right[name]} of {count} | {again[name]} |")


if __name__ == "__main__":
    main()
