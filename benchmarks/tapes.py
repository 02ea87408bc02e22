"""How well long recordings are split: dev clips joined into pairs, duets and tapes of ten."""

import itertools
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile as sf

from benchmarks.corpus import Clip, clips, parser, samples_of
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.transfer import AS_FOUND
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.part_models import model_parts
from vocalorg.library.analysis.programmes import analyse_programmes
from vocalorg.matching.space import Collection, TemporaryMemos
from vocalorg.methods import DEFAULT_METHOD, METHODS, load_backend, load_encoder
from vocalorg.methods.protocol import Encoder
from vocalorg.timeline import SegmentKind, Span, inside, spans_of, total_length

SETS = ("magnatune", "karaoke")
PAIRED_SETS = (*SETS, "records")
PAIRS = 21
"""As many as the seven singers of `karaoke` make."""
TOLERANCE = 5.0
"""A cut within this many seconds of a change of singer counts as having found it."""


@dataclass(frozen=True)
class Placed(Span):
    """The span of a tape that one clip fills."""

    clip: Clip


@dataclass(frozen=True)
class Tape:
    """The analysis of a made-up tape, and where each clip really lies in it."""

    analysis: CachedAnalysis
    songs: Sequence[Placed]


def analyse(path: Path, encoder: Encoder) -> CachedAnalysis:
    """Analyse a file as a library would, but with this encoder whatever speaker model is installed."""
    return analyse_programmes(str(path), encoder, AS_FOUND, None)[1]


def spans_of_parts(analysis: CachedAnalysis, encoder: Encoder) -> list[Span]:
    return [Span(part.start, part.end) for part in model_parts(analysis, encoder).parts]


def running_orders(songs: Sequence[Clip], rng: np.random.Generator) -> Iterator[list[Clip]]:
    """Yield the clips in random groups of ten, so that a singer now and then follows themself."""
    shuffled = [songs[n] for n in rng.permutation(len(songs))]
    for first in range(0, len(shuffled), 10):
        yield shuffled[first : first + 10]


def record(
    order: Sequence[Clip], speech: Sequence[Path], rng: np.random.Generator, path: Path, *, pause: int = 0
) -> list[Placed]:
    """Write the clips as one tape, and return where each lies.

    With `speech`, the tape has a line-up tone, hiss throughout, gaps, and announcements in half of the gaps.
    Without it, only `pause` seconds of silence lie between the clips.
    """

    def gap() -> np.ndarray:
        return np.zeros(round(rng.uniform(0.5, 3) * SAMPLE_RATE))

    def level(samples: np.ndarray) -> np.ndarray:
        return samples * 0.05 * 10 ** (rng.uniform(-3, 3) / 20) / samples.std()

    tone = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(10 * SAMPLE_RATE) / SAMPLE_RATE)
    pieces, placed = [tone] if speech else [], []
    announcer = samples_of(speech[rng.integers(len(speech))]) if speech else None
    for clip in order:
        if announcer is not None:
            pieces.append(gap())
            if rng.random() < 0.5:
                length = round(rng.uniform(3, 10) * SAMPLE_RATE)
                first = rng.integers(max(1, len(announcer) - length))
                pieces += [level(announcer[first : first + length]), gap()]
        elif placed:
            pieces.append(np.zeros(pause * SAMPLE_RATE))
        start = sum(map(len, pieces)) / SAMPLE_RATE
        pieces.append(level(samples_of(clip.path)))
        placed.append(Placed(start, start + len(pieces[-1]) / SAMPLE_RATE, clip))
    samples = np.concatenate(pieces)
    if speech:
        samples += rng.normal(0, 0.05 * 10 ** (-rng.uniform(25, 40) / 20), len(samples))
    sf.write(path, samples, SAMPLE_RATE, "FLOAT")
    return placed


def make_tapes(corpus: Path, encoder: Encoder, *, gaps: bool, seed: int) -> list[Tape]:
    """Make and analyse tapes that hold every development clip once."""
    rng = np.random.default_rng([seed, gaps])
    speech = sorted((corpus / "train" / "speech").glob("libri*")) if gaps else []
    tapes = []
    with tempfile.TemporaryDirectory() as scratch:
        for order in [order for name in SETS for order in running_orders(clips(corpus, name), rng)]:
            placed = record(order, speech, rng, path := Path(scratch) / "tape.wav")
            tapes.append(Tape(analyse(path, encoder), placed))
    return tapes


def make_pairs(songs: Sequence[Clip], encoder: Encoder, *, pause: int, seed: int) -> list[Tape]:
    """Make and analyse recordings of two clips, each for another pair of singers."""
    rng, tapes = np.random.default_rng([seed, pause]), []
    pairs = list(itertools.combinations(sorted({song.singer for song in songs}), 2))
    with tempfile.TemporaryDirectory() as scratch:
        for n in rng.permutation(len(pairs))[:PAIRS]:
            choices = [[song for song in songs if song.singer == name] for name in rng.permutation(pairs[n])]
            order = [own[rng.integers(len(own))] for own in choices]
            placed = record(order, [], rng, path := Path(scratch) / "pair.wav", pause=pause)
            tapes.append(Tape(analyse(path, encoder), placed))
    return tapes


def splitting(tapes: Sequence[Tape], alone: dict[Clip, CachedAnalysis], encoder: Encoder) -> dict[str, float]:
    """Return how well the tapes' parts follow the changes of singer, as figures by name.

    Where each clip is sung is taken from `alone`, its analysis as a file of its own.
    """
    found = changes = cuts = 0
    right = sung_time = 0.0
    for tape in tapes:
        parts = spans_of_parts(tape.analysis, encoder)
        sung = [
            (song.clip.singer, Span(song.start + span.start, song.start + span.end))
            for song in tape.songs
            for span in spans_of(alone[song.clip].segments, SegmentKind.VOCAL)
        ]
        borders = [Span(one.end - 1e-6, other.start + 1e-6) for one, other in itertools.pairwise(parts)]
        cuts += len(borders)
        for (singer, last), (successor, first) in itertools.pairwise(sung):
            if singer != successor:
                changes += 1
                found += any(Span(last.end - TOLERANCE, first.start + TOLERANCE).overlap(b) for b in borders)
        for part in parts:
            shares: Counter[str] = Counter()
            for singer, span in sung:
                shares[singer] += part.overlap(span)
            right += max(shares.values())
        sung_time += total_length(span for _, span in sung)
    return {
        "changes found": found / changes,
        "sung time right": right / sung_time,
        "cuts per change": cuts / changes,
    }


def _is_parted(pair: Tape, alone: dict[Clip, CachedAnalysis], encoder: Encoder) -> bool:
    """Whether singing is heard in both clips, and a cut falls where the one's gives way to the other's."""
    heard = all(spans_of(alone[song.clip].segments, SegmentKind.VOCAL) for song in pair.songs)
    return heard and splitting([pair], alone, encoder)["changes found"] == 1


def retrieval(tapes: Sequence[Tape], songs: Sequence[Clip], encoder: Encoder) -> float:
    """Return the mAP of finding a singer's clips by the parts of the tapes.

    A clip asks with the part that holds most of its singing, and is found by that part or by any other that
    lies mostly in it. A clip with no part scores 0.
    """
    voices, heard, main, own = [], [], {}, {}
    for tape in tapes:
        drawn = model_parts(tape.analysis, encoder)
        if tape.songs[0].clip not in songs or not drawn.parts:
            continue
        sung = [spans_of(tape.analysis.segments, SegmentKind.VOCAL, Span(*part[:2])) for part in drawn.parts]
        overlaps = np.array([[sum(map(song.overlap, spans)) for song in tape.songs] for spans in sung])
        for n, song in enumerate(tape.songs):
            main[song.clip] = len(voices) + overlaps[:, n].argmax()
            own[song.clip] = len(voices) + np.flatnonzero(overlaps.argmax(axis=1) == n)
        voices += drawn.voices
        heard += [(tape.analysis.evidence, spans) for spans in sung]
    seconds = np.array([total_length(spans) for _, spans in heard])
    space = load_backend(encoder).fit(Collection(voices, seconds, heard.__getitem__, TemporaryMemos()))
    total = 0.0
    for song, row in main.items():
        without = [row, *own[song]]
        scores = space.rank(space.points.take([row]), barred=without, feedback=True)
        scores[without] = -np.inf
        scores[row] = np.inf  # another clip in the very same part has been taken for the same singer
        found = sorted(main.keys() - {song}, key=lambda c: (-scores[[main[c], *own[c]]].max(), c.path))
        hits = np.flatnonzero([other.singer == song.singer for other in found])
        relevant = sum(other.singer == song.singer for other in songs) - 1
        total += (np.arange(1, len(hits) + 1) / (hits + 1)).sum() / relevant
    return total / len(songs)


def duets(songs: Sequence[Clip], encoder: Encoder, *, turn: int, seed: int) -> float:
    """Return the share of sung time in the right singer's parts, when two clips alternate every `turn` s."""
    rng, right, sung = np.random.default_rng(seed), 0.0, 0.0
    pairs = [(songs[a], songs[b]) for a, b in rng.integers(len(songs), size=(60, 2))]
    with tempfile.TemporaryDirectory() as scratch:
        for pair in [pair for pair in pairs if pair[0].singer != pair[1].singer][:20]:
            both = [samples_of(clip.path)[: 40 * SAMPLE_RATE] for clip in pair]
            if min(map(len, both)) < 40 * SAMPLE_RATE:
                continue
            woven = np.stack([(one / one.std()).reshape(-1, turn * SAMPLE_RATE) for one in both], axis=1)
            sf.write(path := Path(scratch) / "duet.wav", 0.05 * woven.ravel(), SAMPLE_RATE, "FLOAT")
            analysis = analyse(path, encoder)
            times = np.arange(0, 80, 0.1)
            times = times[inside(times, spans_of(analysis.segments, SegmentKind.VOCAL))]
            sung += len(times)
            for part in spans_of_parts(analysis, encoder):
                singers = (times[inside(times, [part])] // turn % 2).astype(int)
                right += np.bincount(singers).max(initial=0)
    return right / sung


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in figures.items())


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--method", choices=list(METHODS), default=DEFAULT_METHOD)
    options.add_argument("--speaker-model", type=Path, help="an ONNX file for voiceprint to listen with too")
    options.add_argument("--seed", type=int, default=1, help="the constants were chosen on seed 0")
    given = options.parse_args()
    encoder = load_encoder(given.method, given.speaker_model)
    sets = {name: clips(given.corpus, name) for name in PAIRED_SETS}
    alone = {song: analyse(song.path, encoder) for songs in sets.values() for song in songs}
    for name, songs in sets.items():
        counts = Counter(len(spans_of_parts(alone[song], encoder)) for song in songs)
        files = [Tape(alone[song], [Placed(0, alone[song].duration, song)]) for song in songs]
        print(
            f"{name} as files: one part {counts[1]} of {len(songs)}, no part {counts[0]},",
            f"mAP {retrieval(files, songs, encoder):.3f}",
        )
    whole = sorted((given.corpus / "dev" / "songs").glob("*.opus"))
    single = sum(len(spans_of_parts(analyse(path, encoder), encoder)) == 1 for path in whole)
    print(f"whole songs: one part {single} of {len(whole)}")
    for name, pause in itertools.product(PAIRED_SETS, (0, 1)):
        pairs = make_pairs(sets[name], encoder, pause=pause, seed=given.seed)
        figures = splitting(pairs, alone, encoder)
        parted = sum(_is_parted(pair, alone, encoder) for pair in pairs)
        print(f"{name} pairs {pause} s apart: parted {parted} of {len(pairs)},", _listed(figures))
    for name, turn in itertools.product(SETS, (5, 10, 20)):
        right = duets(sets[name], encoder, turn=turn, seed=given.seed)
        print(f"{name} singers taking turns of {turn} s: sung time right {right:.3f}")
    for gaps in (True, False):
        tapes = make_tapes(given.corpus, encoder, gaps=gaps, seed=given.seed)
        figures = splitting(tapes, alone, encoder)
        figures |= {f"mAP {name}": retrieval(tapes, sets[name], encoder) for name in SETS}
        print("tapes with gaps:" if gaps else "tapes without:", _listed(figures))


if __name__ == "__main__":
    main()
