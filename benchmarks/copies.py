"""Whether copies of dev/songs are recognised, and different recordings and karaoke singers are kept apart."""

import csv
import itertools
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import soundfile as sf
import soxr

from benchmarks.corpus import parser, samples_of
from vocalorg.arrays import Arrays
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.fingerprint import Fingerprinter
from vocalorg.matching.copies import TOLERANCE_DB, candidates, compare, signature


@dataclass(frozen=True)
class Version:
    """One way to make a copy: its format, its change of level, and the seconds of silence put before it."""

    label: str
    suffix: str
    codec: str
    rate: int
    kilobits: int = 0
    decibels: float = 0.0
    silence: float = 0.0


VERSIONS = (
    Version("MP3, 128 kbit/s, 44.1 kHz", "mp3", "mp3", 44_100, 128),
    Version("MP3, 64 kbit/s, 22.05 kHz, 12 dB down", "mp3", "mp3", 22_050, 64, decibels=-12),
    Version("MP3, 24 kbit/s, 16 kHz, after 2.3 s of silence", "mp3", "mp3", 16_000, 24, silence=2.3),
    Version("AAC, 48 kbit/s, 24 kHz", "aac", "aac", 24_000, 48),
    Version("WMA, 64 kbit/s, 32 kHz", "wma", "wmav2", 32_000, 64),
    Version("FLAC, 48 kHz, 30 dB down", "flac", "flac", 48_000, decibels=-30),
    Version("WAV, µ-law, 8 kHz, 3 dB up and clipped", "wav", "pcm_mulaw", 8000, decibels=3),
)
KARAOKE = ((0, 1.0), (-6, 1.0), (-12, 1.0), (0, 0.2), (-6, 0.2))
"""The voice's level against the backing in decibels, and the share of the time in which it sings."""


def fingerprint(samples: np.ndarray) -> Arrays:
    """Return the fingerprint of mono samples, as analysis would make it."""
    fingerprinter = Fingerprinter()
    fingerprinter.feed(samples)
    return fingerprinter.result()


def converted(samples: np.ndarray, version: Version, folder: Path) -> np.ndarray:
    """Encode the samples as this version in `folder`, and return them decoded again."""
    samples = np.pad(samples * 10 ** (version.decibels / 20), (round(version.silence * SAMPLE_RATE), 0))
    samples = soxr.resample(samples, SAMPLE_RATE, version.rate).clip(-1, 1)
    path = folder / f"copy.{version.suffix}"
    if version.codec == "mp3":
        # PyAV's encoder fails at higher bit rates, and libsndfile's takes a place between the extremes.
        most, least = (320, 32) if version.rate >= 32_000 else (160, 8)
        level = (most - version.kilobits) / (most - least)
        sf.write(path, samples, version.rate, bitrate_mode="CONSTANT", compression_level=level)
        return samples_of(path)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(version.codec, rate=version.rate, layout="mono")
        stream.codec_context.bit_rate = 1000 * version.kilobits
        for first in range(0, len(samples), version.rate):
            frame = av.AudioFrame.from_ndarray(samples[None, first : first + version.rate], "flt", "mono")
            frame.rate, frame.pts = version.rate, first
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return samples_of(path)


def karaoke(corpus: Path) -> Iterator[tuple[tuple[float, float], Arrays, Arrays]]:
    """Yield each setting of `KARAOKE` with the fingerprints of two real voices over one real backing."""

    def rows(name: str) -> list[dict[str, str]]:
        with (corpus / "train" / name).open(encoding="utf-8", newline="") as stream:
            return list(csv.DictReader(stream))

    people = list({row["singer"]: row["path"] for row in rows("singing.csv") if row["singer"]}.values())
    for number, row in enumerate(rows("accompaniment.csv")[::3]):
        backing = samples_of(corpus / "train" / row["path"])
        voices = [samples_of(corpus / "train" / people[(number + other) % len(people)]) for other in (0, 1)]
        for decibels, share in KARAOKE:
            count = round(share * len(backing))
            level = backing.std() * 10 ** (decibels / 20)
            sung = [np.resize(level / voice.std() * voice, count) for voice in voices]
            yield (
                (decibels, share),
                *(fingerprint(backing + np.pad(v, (len(backing) - count, 0))) for v in sung),
            )


def likely_pairs(prints: list[Arrays], strangers: int = 0) -> set[tuple[int, int]]:
    """Return the pairs of fingerprints that their signatures pick out for comparison.

    `strangers` is a number of further signatures to search among, drawn with the spread of the real ones.
    """
    signatures = [signature(each) for each in prints]
    real = np.array([np.frombuffer(each, np.int8) for each in signatures])
    drawn = np.random.default_rng(0).normal(real.mean(axis=0), real.std(axis=0), (strangers, real.shape[1]))
    signatures += [row.tobytes() for row in np.rint(drawn).astype(np.int8)]
    return candidates(signatures, np.arange(len(signatures)))


def main() -> None:
    corpus = parser(__doc__).parse_args().corpus
    songs = sorted((corpus / "dev" / "songs").glob("*.opus"))
    others = sorted(set((corpus / "dev").glob("*/*.opus")) - set(songs))
    prints = [fingerprint(samples_of(path)) for path in songs + others]

    print("| Copy | Recognised among 50,000 | Largest difference, dB | Largest offset error, s |")
    print("|---|---|---|---|")
    for version in VERSIONS:
        with tempfile.TemporaryDirectory() as folder:
            copies = [fingerprint(converted(samples_of(song), version, Path(folder))) for song in songs]
        likely = likely_pairs(prints + copies, 50_000)
        found = sum(
            (n, len(prints) + n) in likely and compare(prints[n], copy).same_performance
            for n, copy in enumerate(copies)
        )
        comparisons = list(map(compare, prints, copies))
        largest = max(each.difference for each in comparisons)
        error = max(abs(each.delay - version.silence) for each in comparisons)
        print(f"| {version.label} | {found} of {len(songs)} | {largest:.2f} | {error:.2f} |", flush=True)

    print("\n| Two singers over one backing | Taken for copies | Smallest difference, dB |\n|---|---|---|")
    groups: dict[tuple[float, float], list[float]] = {}
    for setting, *pair in karaoke(corpus):
        groups.setdefault(setting, []).append(compare(*pair).difference)
    for (decibels, share), differences in groups.items():
        wrong = sum(each <= TOLERANCE_DB for each in differences)
        label = f"Voice at {decibels} dB, {share:.0%} of the time"
        print(f"| {label} | {wrong} of {len(differences)} | {min(differences):.2f} |", flush=True)

    pairs = list(itertools.combinations(zip(songs + others, prints), 2))
    print(f"\nTaken for copies, of all {len(pairs):,} pairs in dev/:")
    for (path, one), (other_path, other) in pairs:
        if compare(one, other).same_performance:
            print(f"- {path.relative_to(corpus)} and {other_path.relative_to(corpus)}")

    print("\n| Recordings | CPU seconds to find likely pairs |\n|---|---|")
    for count in 1000, 5000, 50_000:
        start = time.process_time()
        likely_pairs(prints, count - len(prints))
        print(f"| {count:,} | {time.process_time() - start:.2f} |")


if __name__ == "__main__":
    main()
