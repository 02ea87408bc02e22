"""Collections of many shapes, drawn from real recordings, such as archivists might bring."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from training.calibration.material import PROLIFIC, Clip, Recording, clip_of
from vocalorg.methods.protocol import Encoder
from vocalorg.timeline import Span

SAMPLES = ((1, 4), (2, 8), (4, 8), (10, 8), (30, 4))
"""Numbers of singers, and how many collections are drawn with each."""


def by_singer(clips: Sequence[Clip]) -> list[list[Clip]]:
    groups = defaultdict(list)
    for clip in clips:
        groups[clip.singer].append(clip)
    return list(groups.values())


def some_singers(
    clips: Sequence[Clip], count: int, rng: np.random.Generator, *, most: int = 99
) -> list[Clip]:
    """Return up to `most` clips by each of `count` singers who are chosen at random."""
    groups = by_singer(clips)
    chosen = [groups[n] for n in rng.permutation(len(groups))[:count]]
    return [group[n] for group in chosen for n in rng.permutation(len(group))[:most]]


def passages(
    recordings: Sequence[Recording], encoder: Encoder, lengths: Sequence[float] = (np.inf,)
) -> list[Clip]:
    """Return a passage from each recording, with one of these lengths and a random start."""
    rng, clips = np.random.default_rng(len(recordings)), []
    for recording in recordings:
        length = rng.choice(lengths)
        start = rng.uniform(0, max(0, recording.analysis.segments[-1].end - length))
        clips.append(clip_of(recording, encoder, Span(start, start + length)))
    return [clip for clip in clips if clip]


def prolific_singer(songs: Sequence[Recording], encoder: Encoder, count: int) -> list[Clip]:
    """Return passages of 30 s by one singer. They come from only eleven songs, and so overlap."""
    own = [song for song in songs if song.singer == PROLIFIC]
    return passages(own * (count // len(own) + 9), encoder, [30])[:count]


def samples(clips: Sequence[Clip], tail: Sequence[Clip]) -> Iterator[list[Clip]]:
    """Yield collections of a few of a set's singers, some with single recordings by others from `tail`."""
    rng = np.random.default_rng(len(clips))
    for count, draws in SAMPLES:
        for draw in range(draws if count < len(by_singer(clips)) else 0):
            sample = some_singers(clips, count, rng, most=int(rng.choice([2, 5, 99])))
            yield sample + some_singers(tail, (0, 1, 2, 5)[draw % 4] * count, rng, most=1)


def strangers_only(tail: Sequence[Clip]) -> Iterator[list[Clip]]:
    """Yield collections in which no two recordings have one singer."""
    rng = np.random.default_rng(0)
    for count in (2, 3, 5, 10, 10, 20) * 14:
        yield some_singers(tail, count, rng, most=1)
