"""Identification and verification: learn each singer from half of their recordings, test the rest, swap."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.errors import ReadError, UnreadableAudioError
from vocalorg.evaluation.metrics import Share, detection_errors, equal_error_rate, shares_by_strength
from vocalorg.evaluation.sampling import some
from vocalorg.evaluation.trial import Trial
from vocalorg.library import Strength
from vocalorg.library.analysis.attribution import one_voice
from vocalorg.library.analysis.part_models import corrected_segments, voice_in
from vocalorg.library.model.progress import watched
from vocalorg.library.model.records import programme_of
from vocalorg.library.recognition import answers
from vocalorg.matching.scorer import Scorer
from vocalorg.matching.space import Points
from vocalorg.methods import load_encoder
from vocalorg.timeline import SegmentKind, Span, spans_of, total_length

CLIP_LENGTHS = (5, 10, 30, 60)
"""The lengths in seconds of the clips that are tested: the paper's, and a shorter one."""
MOST_CLIPS = 400
"""At most this many clips of each length are tested."""
BLOCK = 128
STRANGERS = 3
"""One singer in this many is withheld, to see whether the answer is "nobody known"."""


@dataclass(frozen=True)
class SingerResult:
    """How often one singer was identified."""

    name: str
    identified: Share
    taken_for: str | None
    """Whom they were most often mistaken for."""


@dataclass(frozen=True)
class Identification:
    """How often the right singer was named."""

    identified: Share
    """Whole recordings whose best candidate is right."""
    by_clip: dict[int, Share]
    """By length in seconds, of the clips in which singing was heard."""
    known_named: Share
    """Recordings of known singers that were given the right name, and not "nobody known"."""
    stranger_named: Share
    """Recordings of withheld singers that were given somebody's name."""
    names_right: Share
    """The names given in that test that were right."""
    by_strength: dict[Strength, Share]
    """How often the first candidate in that test was right, by its word."""
    singers: tuple[SingerResult, ...]
    """Least often identified first."""


@dataclass(frozen=True)
class Verification:
    """How well files are checked for one singer."""

    eer: float
    threshold: float
    miss: Share
    """At the default threshold, as is `false_alarm`."""
    false_alarm: Share
    misses: FloatArray
    """The DET curve, against `false_alarms`."""
    false_alarms: FloatArray


class Halves:
    """A scorer for each half of the examples, which has learnt every singer from the other half."""

    def __init__(self, trial: Trial, *, withhold: bool = False) -> None:
        """With `withhold`, each scorer lacks some of the singers, who are strangers to it."""
        numbers = np.arange(len(trial.names))
        self.withheld = np.array([withhold & (numbers % STRANGERS == 1 - fold) for fold in (0, 1)])
        learnt: list[dict[int, list[int]]] = [defaultdict(list), defaultdict(list)]
        for n, example in enumerate(trial.examples):
            fold, singer = 1 - int(trial.folds[n]), int(trial.singers[n])
            # A name on several voices trains nothing.
            if trial.rows[n] and one_voice(example.parts) and not self.withheld[fold, singer]:
                learnt[fold][singer] += trial.rows[n]
        self._trial = trial
        self._scorers = [
            Scorer(trial.index.space, trial.voices.names_of(members, confirmed=[*chain(*members.values())]))
            for members in learnt
        ]

    def chances(self, examples: IntArray, points: Points) -> FloatArray:
        """Return each point's chance of being each singer, or -1 for a singer who is not known.

        `examples` says which example each point is from.
        """
        chances = np.full((len(examples), len(self._trial.names)), -1.0)
        for fold, scorer in enumerate(self._scorers):
            rows = np.flatnonzero(self._trial.folds[examples] == fold)
            for first in watched(
                range(0, len(rows) if len(scorer.singers) else 0, BLOCK), self._trial.control, "Identifying"
            ):
                block = rows[first : first + BLOCK]
                chances[np.ix_(block, scorer.singers)] = scorer.chances(
                    points.take(block), scorer.singers.tolist()
                )
        return chances

    def of_examples(self) -> tuple[FloatArray, FloatArray]:
        """Return each example's chances for its main voice, and the highest of any of its parts."""
        trial = self._trial
        rows = np.concatenate([np.array(rows, int) for rows in trial.rows])
        owners = np.repeat(np.arange(len(trial.rows)), [*map(len, trial.rows)])
        chances = self.chances(owners, trial.index.space.points.take(rows))
        main, anywhere = np.full((2, len(trial.examples), len(trial.names)), -1.0)
        leads = np.isin(rows, [row for row in trial.main if row is not None])
        main[owners[leads]] = chances[leads]
        np.maximum.at(anywhere, owners, chances)
        return main, anywhere


def measure_naming(trial: Trial) -> tuple[Identification, Verification]:
    """Measure identification, with and without strangers, and verification."""
    halves, open_halves = Halves(trial), Halves(trial, withhold=True)
    main, anywhere = halves.of_examples()
    chances = open_halves.of_examples()[0]
    right, named = _likeliest(chances) == trial.singers, answers.is_named(chances.max(axis=1))
    stranger = open_halves.withheld[trial.folds, trial.singers]
    identification = Identification(
        identified=Share.of(_likeliest(main) == trial.singers),
        by_clip=_by_clip(trial, halves),
        known_named=Share.of((right & named)[~stranger]),
        stranger_named=Share.of(named[stranger]),
        names_right=Share.of(right[named]),
        by_strength=shares_by_strength([pair for pair in zip(chances.max(axis=1), right) if pair[0] >= 0]),
        singers=_by_singer(trial, _likeliest(main)),
    )
    return identification, _verification(trial, anywhere)


def _likeliest(chances: FloatArray) -> IntArray:
    """Return the likeliest singer of each row, or -1 if none is known."""
    return np.where(chances.max(axis=1) >= 0, chances.argmax(axis=1), -1)


def _by_singer(trial: Trial, likeliest: IntArray) -> tuple[SingerResult, ...]:
    results = []
    for singer, name in enumerate(trial.names):
        given = likeliest[trial.singers == singer]
        mistakes = Counter(trial.names[other] for other in given if other not in (singer, -1))
        results.append(
            SingerResult(
                name, Share.of(given == singer), max(mistakes, key=mistakes.__getitem__, default=None)
            )
        )
    return tuple(sorted(results, key=lambda result: (result.identified.value, result.name)))


def _clips(span: Span, length: int) -> list[Span]:
    """Overlapping by half, as in the paper."""
    starts = np.arange(span.start, span.end - length + 0.05, length / 2).tolist()
    return [Span(start, start + length) for start in starts]


def _by_clip(trial: Trial, halves: Halves) -> dict[int, Share]:
    chosen: dict[int, list[tuple[int, Span]]] = defaultdict(list)
    for length in CLIP_LENGTHS:
        clips = [
            (n, clip) for n, example in enumerate(trial.examples) for clip in _clips(example.span, length)
        ]
        for n, clip in some(clips, MOST_CLIPS):
            chosen[n].append((length, clip))
    heard = [
        (n, *clip)
        for n, wanted in watched(chosen.items(), trial.control, "Cutting short clips")
        for clip in _clip_voices(trial, n, wanted)
    ]
    if not heard:
        return {}
    owners, lengths, voices, seconds = zip(*heard)
    examples = np.array(owners)
    chances = halves.chances(examples, trial.index.space.place(voices, np.array(seconds)))
    right = _likeliest(chances) == trial.singers[examples]
    return {
        length: Share.of(right[np.equal(lengths, length)]) for length in CLIP_LENGTHS if length in lengths
    }


def _clip_voices(
    trial: Trial, example: int, clips: Sequence[tuple[int, Span]]
) -> list[tuple[int, bytes, float]]:
    """Return the length, the voice and the seconds sung of each clip that has enough singing."""
    recording, encoder = trial.examples[example].recording, load_encoder(trial.voices.snapshot.method)
    try:
        analysis = trial.library.cached_analysis(recording, control=trial.control)
    except (ReadError, UnreadableAudioError):  # gone from the cache, and offline
        return []
    analysis = analysis.on(programme_of(trial.examples[example].span))
    segments = corrected_segments(analysis, recording.decisions)
    return [
        (length, voice, total_length(spans_of(segments, SegmentKind.VOCAL, clip)))
        for length, clip in clips
        if (voice := voice_in(analysis, segments, clip, encoder))
    ]


def _verification(trial: Trial, chances: FloatArray) -> Verification:
    own = trial.singers[:, None] == np.arange(len(trial.names))
    misses, false_alarms = detection_errors(chances[own], chances[~own])
    passed = answers.is_possible(chances)
    return Verification(
        eer=equal_error_rate(misses, false_alarms),
        threshold=answers.POSSIBLE,
        miss=Share.of(~passed[own]),
        false_alarm=Share.of(passed[~own]),
        misses=misses,
        false_alarms=false_alarms,
    )
