"""One evaluation from start to end. It changes nothing in the library."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from vocalorg.errors import VocalorgError
from vocalorg.evaluation import sampling
from vocalorg.evaluation.clustering import Clustering, measure_clustering
from vocalorg.evaluation.metrics import Share
from vocalorg.evaluation.naming import Identification, Verification, measure_naming
from vocalorg.evaluation.retrieval import Retrieval, measure_retrieval
from vocalorg.evaluation.segmentation import Segmentation, measure_segmentation
from vocalorg.evaluation.trial import Trial
from vocalorg.evaluation.truth import PENDING, UNHEARD, Truth, from_sheets, own_names
from vocalorg.library import Control, Library, Strength
from vocalorg.library.model.records import AnyPath
from vocalorg.wording import counted

SINGLE = "the only recording of its singer"
UNSAMPLED = "not drawn for the sample"


@dataclass(frozen=True)
class SingerTests:
    """The measures that need to know who sings."""

    recordings: int
    singers: int
    unheard: int
    """Recordings in which the method found no singing. They count as failures."""
    identification: Identification
    clustering: Clustering
    retrieval: Retrieval
    verification: Verification

    @property
    def words(self) -> dict[str, Share]:
        """How often each of vocalorg's words was right."""
        names, matches = self.identification.by_strength, self.retrieval.by_strength
        return {
            "named": self.identification.names_right,
            "strong_name": names[Strength.STRONG],
            "possible_name": names[Strength.POSSIBLE],
            "strong_match": matches[Strength.STRONG],
            "possible_match": matches[Strength.POSSIBLE],
            "typical": self.clustering.typical,
            "merge_hint": self.clustering.merge_hints,
        }


@dataclass(frozen=True)
class Evaluation:
    """All that one evaluation measured."""

    method: str
    when: datetime
    sources: tuple[str, ...]
    """The truth sheets; none if the library's own names were used."""
    voices: SingerTests | None
    segmentation: Segmentation | None
    left_out: Mapping[str, int]
    """How many named passages were not tested, by reason."""
    unused_rows: tuple[str, ...]
    sheets: tuple[Path, ...] = ()
    """Where the truth sheets are, so that the report never replaces one."""

    def figures(self) -> dict[str, Any]:
        """As plain values for JSON. A measure for which there was no truth is None."""
        figures = {
            "method": self.method,
            "truth": list(self.sources),
            "frame_accuracy": self.segmentation and self.segmentation.frames.value,
            "left_out": dict(self.left_out),
            "unused_rows": list(self.unused_rows),
        }
        return figures | (_figures(self.voices) if self.voices else {})


def _figures(tests: SingerTests) -> dict[str, Any]:
    naming, clustering, retrieval = tests.identification, tests.clustering, tests.retrieval
    return {
        "recordings": tests.recordings,
        "singers": tests.singers,
        "no_singing_found": tests.unheard,
        "identified": naming.identified.value,
        "identified_by_clip": {length: share.value for length, share in naming.by_clip.items()},
        "known_named": naming.known_named.value,
        "stranger_named": naming.stranger_named.value,
        "purity": clustering.purity,
        "purity_by_count": clustering.curve,
        "auto_count": clustering.auto_count,
        "auto_purity": clustering.auto_purity,
        "auto_f": clustering.auto_f,
        "map": retrieval.with_feedback.map,
        "map_without_feedback": retrieval.without_feedback.map,
        "map_cross_album": retrieval.map_cross_album,
        "with_feedback": asdict(retrieval.with_feedback),
        "without_feedback": asdict(retrieval.without_feedback),
        "eer": tests.verification.eer,
        "miss": tests.verification.miss.value,
        "false_alarm": tests.verification.false_alarm.value,
        "words": {word: {"right": share.hits, "given": share.total} for word, share in tests.words.items()},
    }


def evaluate(library: Library, *truth: AnyPath, control: Control | None = None) -> Evaluation:
    """Measure the library's method against truth sheets or, with none, against the names people gave."""
    control, snapshot = control or Control(), library.snapshot()
    known = from_sheets(snapshot, [*map(Path, truth)], control) if truth else own_names(snapshot)
    groups = sampling.by_singer(known.examples)
    drawn = sampling.sample(groups) if len(groups) > 1 else []
    tests = None
    if any(example.parts for group in drawn for example in group):
        tests = _singer_tests(Trial(library, snapshot, drawn, control))
        known.left_out[UNSAMPLED] = sum(map(len, groups)) - tests.recordings
    elif not known.sung:
        raise VocalorgError(_too_little(known, drawn))
    known.left_out[SINGLE] = len(known.examples) - sum(map(len, groups))
    segmentation = measure_segmentation(library, snapshot, known.sung, control) if known.sung else None
    sheets = tuple(Path(path).absolute() for path in truth)
    rest = +known.left_out, tuple(known.unused_rows), sheets
    return Evaluation(snapshot.method, datetime.now(UTC), known.sources, tests, segmentation, *rest)


def _singer_tests(trial: Trial) -> SingerTests:
    identification, verification = measure_naming(trial)
    sizes = len(trial.examples), len(trial.names), trial.main.count(None)
    return SingerTests(
        *sizes, identification, measure_clustering(trial), measure_retrieval(trial), verification
    )


def _too_little(known: Truth, drawn: Sequence[object]) -> str:
    if drawn:
        return "No singing was found in any of the named recordings, so there is nothing to measure."
    if known.left_out[PENDING]:
        hint = "Let the analysis finish first."
    elif known.unused_rows:
        hint = f"{counted(len(known.unused_rows), 'row')} could not be used, as in {known.unused_rows[0]}"
    elif known.left_out[UNHEARD]:
        hint = "Names given to a whole cluster do not count: confirm some recordings one by one."
    else:
        hint = "Name more recordings, or give a sheet of files and their singers."
    return f"Measuring needs at least two singers with two recordings each. {hint}"
