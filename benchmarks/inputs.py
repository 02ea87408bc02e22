"""The development songs as archives hold them: stereo MP3 and FLAC, 24-bit 96 kHz WAV, and long tapes."""

from pathlib import Path

import av
import numpy as np
import soundfile as sf
import soxr

from benchmarks.corpus import samples_of
from vocalorg.audio import SAMPLE_RATE

MP3_ROUNDS = 3
"""The songs last about an hour, and each round starts them a little later, so that no two files are equal."""


def stereo(path: Path, rate: int) -> np.ndarray:
    """Return a file as stereo of shape (samples, 2) at `rate` hertz.

    The channels differ, and faint noise fills the top of the band, as in a real transfer.
    """
    mono = 0.7 * soxr.resample(samples_of(path), SAMPLE_RATE, rate)
    noise = 1e-3 * np.random.default_rng(0).standard_normal((len(mono), 2), np.float32)
    return np.c_[mono, 0.7 * mono + 0.3 * np.roll(mono, rate // 100)] + noise


def join_mp3(path: Path, sources: list[Path], *, skip: int = 0) -> None:
    """Write MP3 files end to end without decoding them, leaving out the first `skip` frames of each."""
    with path.open("wb") as joined:
        for source in sources:
            with av.open(str(source)) as file:
                joined.writelines([bytes(packet) for packet in file.demux()][skip:])


def encode(corpus: Path, work: Path) -> dict[str, Path]:
    """Write the inputs into `work` unless they are there, and return their folders by kind."""
    folders = {name: work / name for name in ("mp3", "flac", "wav", "tape")}
    if (work / "encoded").exists():
        return folders
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    songs = sorted((corpus / "dev" / "songs").glob("*.opus"))
    for song in songs:
        first, samples = folders["mp3"] / f"{song.stem}-0.mp3", stereo(song, 44100)
        sf.write(first, samples, 44100, bitrate_mode="CONSTANT", compression_level=0.45)  # 192 kbit/s
        for round_ in range(1, MP3_ROUNDS):
            join_mp3(folders["mp3"] / f"{song.stem}-{round_}.mp3", [first], skip=round_ * 400)
        sf.write(folders["flac"] / f"{song.stem}.flac", samples, 44100, "PCM_16")
        sf.write(folders["wav"] / f"{song.stem}.wav", stereo(song, 96000), 96000, "PCM_24")
    hour = sorted(folders["mp3"].glob("*-0.mp3"))
    seconds = sum(len(samples_of(song)) for song in songs) / SAMPLE_RATE
    join_mp3(folders["tape"] / "once.mp3", hour)
    join_mp3(folders["tape"] / "six hours.mp3", hour * int(np.ceil(6 * 3600 / seconds)))
    (work / "encoded").touch()
    return folders
