"""What poor transfers cost the voiceprint method: `python -m benchmarks.degraded`.

The damage is done here to waveforms and by a real codec, not by the effects that the networks trained on.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import signal

from benchmarks import corpus
from benchmarks.copies import Version, converted
from vocalorg.arrays import FloatArray, IntArray
from vocalorg.audio import SAMPLE_RATE
from vocalorg.evaluation.metrics import average_precision
from vocalorg.methods import load_encoder
from vocalorg.methods.voiceprint.voices import built_in_vectors
from vocalorg.timeline import SegmentKind, spans_of, total_length

Random = np.random.Generator


def _below(samples: FloatArray, added: FloatArray, decibels: float) -> FloatArray:
    """Mix `added` into the samples, this many decibels below their level."""
    return samples + added * samples.std() / added.std() * 10 ** (-decibels / 20)


def hiss(samples: FloatArray, rng: Random) -> FloatArray:
    """Add white noise, 15 dB down."""
    return _below(samples, rng.normal(size=len(samples)), 15)


def crackle(samples: FloatArray, rng: Random) -> FloatArray:
    """Add about 30 clicks a second, 15 dB down."""
    clicks = rng.laplace(size=len(samples)) * (rng.random(len(samples)) < 30 / SAMPLE_RATE)
    return _below(samples, signal.lfilter([1], [1, -0.6], clicks), 15)


def narrow_band(samples: FloatArray, rng: Random) -> FloatArray:
    """Keep only the band from 250 to 4,000 Hz."""
    return signal.sosfilt(signal.butter(6, (250, 4000), "bandpass", fs=SAMPLE_RATE, output="sos"), samples)


def room(samples: FloatArray, rng: Random) -> FloatArray:
    """Add the reverberation of a room with a decay of 0.7 s, 3 dB down."""
    tail = rng.normal(size=SAMPLE_RATE) * 10 ** (-3 * np.arange(SAMPLE_RATE) / SAMPLE_RATE / 0.7)
    return _below(samples, signal.oaconvolve(samples, np.r_[np.zeros(160), tail])[: len(samples)], 3)


def low_bit_rate(samples: FloatArray, rng: Random) -> FloatArray:
    """Encode as MP3 at 16 kbit/s, and decode again."""
    with tempfile.TemporaryDirectory() as folder:
        return converted(samples, Version("", "mp3", "mp3", SAMPLE_RATE, 16, decibels=-6), Path(folder))


def old_disc(samples: FloatArray, rng: Random) -> FloatArray:
    """Add hiss and clicks, and narrow the band."""
    return narrow_band(crackle(hiss(samples, rng), rng), rng)


CLOSE = 0.35
"""About one pair of clean clips by different singers in 60 has a cosine above this."""
DAMAGE: dict[str, Callable[[FloatArray, Random], FloatArray]] = {
    "none": lambda samples, rng: samples,
    "white hiss, 15 dB down": hiss,
    "30 clicks a second, 15 dB down": crackle,
    "250 to 4,000 Hz": narrow_band,
    "a room of 0.7 s, 3 dB down": room,
    "MP3 at 16 kbit/s": low_bit_rate,
    "hiss, clicks and narrow band": old_disc,
}


def voiceprint_of(samples: FloatArray) -> tuple[FloatArray, float]:
    """Return a clip's voiceprint and its seconds of singing. If none is found, the whole clip gives the
    voiceprint.
    """
    method = load_encoder("voiceprint")
    analysis = method.analyse([samples.astype(np.float32)])
    sung = spans_of(analysis.segments, SegmentKind.VOCAL)
    voice = method.voice(analysis.evidence, sung=sung, unsung=[])
    if voice is None:
        voice = method.voice(analysis.evidence, sung=analysis.segments, unsung=[])
    return built_in_vectors([voice])[0], total_length(sung)


def mean_average_precision(cosines: FloatArray, singers: IntArray) -> float:
    """Return the mAP of a matrix of similarities between clips, leaving out each clip's own copy."""
    values = []
    for query, order in enumerate(np.argsort(-cosines)):
        ranks = 1 + np.flatnonzero(singers[order[order != query]] == singers[query])
        values.append(average_precision(ranks, len(ranks)))
    return float(np.mean(values))


def main() -> None:
    clips = corpus.clips(corpus.parser(__doc__).parse_args().corpus, "magnatune")
    singers = np.unique([clip.singer for clip in clips], return_inverse=True)[1]
    results = []
    for number, clip in enumerate(clips):
        samples, rng = corpus.samples_of(clip.path), np.random.default_rng(number)
        results.append([voiceprint_of(damage(samples, rng)) for damage in DAMAGE.values()])
    voices = np.array([[voice for voice, _ in row] for row in results]).swapaxes(0, 1)
    seconds = np.array([[length for _, length in row] for row in results]).sum(axis=0)

    strangers = singers[:, None] != singers
    print("| Damage | Singing found | mAP among clean clips | mAP among damaged clips | Strangers close |")
    print("|---|---|---|---|---|")
    for name, damaged, found in zip(DAMAGE, voices, seconds / seconds[0]):
        among_clean, among_damaged = damaged @ voices[0].T, damaged @ damaged.T
        precisions = (f"{mean_average_precision(c, singers):.2f}" for c in (among_clean, among_damaged))
        matched = (among_damaged[strangers] >= CLOSE).mean()
        print(f"| {name} | {found:.0%} | {' | '.join(precisions)} | {matched:.1%} |")


if __name__ == "__main__":
    main()
