"""Identification and verification: learn each singer from half of their recordings, test the rest, swap."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray, IntArray
from vocalorg.errors import ReadError, UnreadableAudioError
from vocalorg.evaluation.metrics import Share, detection_errors, equal_error_rate
from vocalorg.evaluation.sampling import some
from vocalorg.evaluation.trial import Trial
from vocalorg.library.analysis.attribution import one_voice
from vocalorg.library.analysis.part_models import corrected_segments, voice_in
from vocalorg.library.model.progress import watched
from vocalorg.library.recognition.voice_index import naming_threshold
from vocalorg.timeline import Span

CLIP_LENGTHS = (5, 10, 30, 60)
"""Seconds: the paper's, and a shorter one."""
MOST_CLIPS = 400
"""Of each length."""
STRANGERS = 3
"""One singer in this many is withheld, to see whether the answer is "nobody known"."""


@dataclass(frozen=True)
class SingerResult:
    name: str
    identified: Share
    taken_for: str | None
    """Whom they were most often mistaken for."""


@dataclass(frozen=True)
class Identification:
    identified: Share
    """Whole recordings whose best candidate is right."""
    by_clip: dict[int, Share]
    """By length in seconds, of the clips in which singing was heard."""
    known_named: Share
    """Recordings of known singers that were given the right name, and not "nobody known"."""
    stranger_named: Share
    """Recordings of withheld singers that were given somebody's name."""
    singers: tuple[SingerResult, ...]
    """Least often identified first."""


@dataclass(frozen=True)
class Verification:
    eer: float
    threshold: float
    miss: Share
    """At the default threshold, as is `false_alarm`."""
    false_alarm: Share
    misses: FloatArray
    """The DET curve, against `false_alarms`."""
    false_alarms: FloatArray


class Profiles:
    """Each singer's profile from each half, to score the other half against."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        learnt: dict[tuple[int, int], list[int]] = defaultdict(list)
        for n, example in enumerate(trial.examples):
            if trial.rows[n] and one_voice(example.parts):  # a name on several voices trains nothing
                learnt[int(trial.folds[n]), int(trial.singers[n])] += trial.rows[n]
        self.known: list[list[int]] = [[], []]
        profiles: list[list[FloatArray]] = [[], []]
        for (fold, singer), rows in watched(learnt.items(), trial.control, "Learning the voices"):
            self.known[fold].append(singer)
            profiles[fold].append(
                trial.method.profile(trial.index.voices[rows], weights=trial.voices.weights(rows))
            )
        self._profiles = [np.array(rows) for rows in profiles]
        margins = np.zeros((2, len(trial.names)))
        for fold in (0, 1):
            if self.known[fold]:
                margins[fold, self.known[fold]] = trial.method.margins(self._profiles[fold])
        self.margins = margins[1 - trial.folds]
        """Shape (examples, singers), to go with `score`."""

    def score(self, example: int, voices: FloatArray) -> FloatArray:
        """Shape (voices, singers), against the half that the example is not in; minus infinity if unknown."""
        fold = 1 - self._trial.folds[example]
        scores = np.full((len(voices), len(self._trial.names)), -np.inf)
        if len(voices) and self.known[fold]:
            scores[:, self.known[fold]] = self._trial.method.score(voices, self._profiles[fold])
        return scores


def measure_naming(trial: Trial) -> tuple[Identification, Verification]:
    profiles = Profiles(trial)
    main, anywhere = np.full((2, len(trial.examples), len(trial.names)), -np.inf)
    for n, rows in enumerate(watched(trial.rows, trial.control, "Identifying")):
        if (row := trial.main[n]) is not None:
            scores = profiles.score(n, trial.index.voices[rows])
            main[n], anywhere[n] = scores[rows.index(row)], scores.max(axis=0)
    answers = _answers(main)
    identification = Identification(
        Share.of(answers == trial.singers),
        _by_clip(trial, profiles),
        *_with_strangers(trial, profiles, main),
        _by_singer(trial, answers),
    )
    return identification, _verification(trial, anywhere, profiles.margins)


def _answers(scores: FloatArray, bars: FloatArray | float = -1e300) -> IntArray:
    """The best singer for each row, or -1 if they do not reach their bar."""
    closest = scores.argmax(axis=1)
    return np.where((scores >= bars)[np.arange(len(scores)), closest], closest, -1)


def _with_strangers(trial: Trial, profiles: Profiles, scores: FloatArray) -> tuple[Share, Share]:
    known: list[bool] = []
    strangers: list[bool] = []
    for fold in (0, 1):
        tests, withheld = trial.folds != fold, np.arange(len(trial.names)) % STRANGERS == fold
        bar = naming_threshold(trial.method, int((~withheld[profiles.known[fold]]).sum()))
        answers = _answers(np.where(withheld, -np.inf, scores[tests]), bar + profiles.margins[tests])
        singers = trial.singers[tests]
        known += (answers == singers)[~withheld[singers]].tolist()
        strangers += (answers >= 0)[withheld[singers]].tolist()
    return Share.of(known), Share.of(strangers)


def _by_singer(trial: Trial, answers: IntArray) -> tuple[SingerResult, ...]:
    results = []
    for singer, name in enumerate(trial.names):
        given = answers[trial.singers == singer]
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


def _by_clip(trial: Trial, profiles: Profiles) -> dict[int, Share]:
    chosen: dict[int, list[tuple[int, Span]]] = defaultdict(list)
    for length in CLIP_LENGTHS:
        clips = [
            (n, clip) for n, example in enumerate(trial.examples) for clip in _clips(example.span, length)
        ]
        for n, clip in some(clips, MOST_CLIPS):
            chosen[n].append((length, clip))
    outcomes: dict[int, list[bool]] = {length: [] for length in CLIP_LENGTHS}
    for n, wanted in watched(chosen.items(), trial.control, "Identifying short clips"):
        for length, voice in _clip_voices(trial, n, wanted):
            outcomes[length].append(_answers(profiles.score(n, voice[None]))[0] == trial.singers[n])
    return {length: Share.of(right) for length, right in outcomes.items() if right}


def _clip_voices(
    trial: Trial, example: int, clips: Sequence[tuple[int, Span]]
) -> list[tuple[int, FloatArray]]:
    recording = trial.examples[example].recording
    try:
        analysis = trial.library.cached_analysis(recording, control=trial.control)
    except (ReadError, UnreadableAudioError):  # gone from the cache, and offline
        return []
    segments = corrected_segments(analysis, recording.decisions)
    voices = [(length, voice_in(analysis, segments, clip, trial.method)) for length, clip in clips]
    return [(length, np.frombuffer(bytearray(voice), "<f4")) for length, voice in voices if voice]


def _verification(trial: Trial, scores: FloatArray, margins: FloatArray) -> Verification:
    own = trial.singers[:, None] == np.arange(len(trial.names))
    misses, false_alarms = detection_errors(scores[own], scores[~own])
    bar = trial.method.thresholds.score.possible
    passed = scores >= bar + margins
    rates = Share.of(~passed[own]), Share.of(passed[~own])
    return Verification(equal_error_rate(misses, false_alarms), bar, *rates, misses, false_alarms)
