"""The papers' central experiment, and what fixed reference voices cost: `python -m benchmarks.solo_voice`."""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks import corpus
from training.solo_gmm.universal import universal_model
from vocalorg.arrays import FloatArray, IntArray, row_keys, unit
from vocalorg.evaluation.metrics import average_precision, detection_errors, equal_error_rate, purity
from vocalorg.matching.constraints import Constraints
from vocalorg.matching.kmeans import kmeans
from vocalorg.matching.ranking import best, with_blind_feedback
from vocalorg.methods import load_encoder
from vocalorg.methods.solo_gmm import channel, parts, shipped, solo_voice, space, spectra
from vocalorg.methods.solo_gmm.backend import BETA
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.solo_voice import Singing
from vocalorg.timeline import SegmentKind, spans_of

SETS = ("magnatune", "karaoke")
FEATURES = {"cepstra": lambda frames: spectra.cepstra(frames, 20), "log mel": lambda frames: frames}

Frames = tuple[FloatArray, FloatArray]
"""A recording's sung and unsung frames."""


def frames_of(path: Path) -> Frames | None:
    """Analyse a file as one part, and return its sung and unsung frames, or None if too little is sung."""
    analysis = load_encoder("solo-gmm").analyse([corpus.samples_of(path)])
    sung, unsung = (spans_of(analysis.segments, kind) for kind in (SegmentKind.VOCAL, SegmentKind.NON_VOCAL))
    return parts.part_frames(analysis.evidence, sung=sung, unsung=unsung)


def has_all_bands(frames: Frames | None) -> bool:
    """Whether a recording has frames and lost no band. Only one of the variants could leave a band out."""
    return frames is not None and not channel.lost_bands(frames[0]).any()


def training_records(folder: Path) -> list[Frames]:
    """Return the frames of the training set's pop and rock records, for each variant's universal model."""
    with (folder / "train" / "mixes.csv").open(encoding="utf-8", newline="") as stream:
        paths = [row["path"] for row in csv.DictReader(stream) if row["genre"] in ("pop", "rock")]
    found = (frames_of(folder / "train" / path) for path in paths)
    return [frames for frames in found if frames and has_all_bands(frames)]


def mean_average_precision(rankings: Iterable[FloatArray], singers: IntArray) -> float:
    """Return the mAP of rankings, given each recording's scores for all the others."""
    values = []
    for query, scores in enumerate(rankings):
        order = best(scores, len(scores))
        ranks = 1 + np.flatnonzero(singers[order[order != query]] == singers[query])
        if len(ranks):
            values.append(average_precision(ranks, len(ranks)))
    return float(np.mean(values))


def variant(features: Callable[[FloatArray], FloatArray], background: bool) -> Callable[[Frames], Singing]:
    """Return a function that prepares a recording with these features, with or without a background model."""

    def singing(frames: Frames) -> Singing:
        vocal, unsung = (np.ascontiguousarray(features(kind), np.float32) for kind in frames)
        unsung = unsung if background else unsung[:0]
        return Singing(vocal, solo_voice.background_model(unsung, np.zeros(vocal.shape[1], bool)))

    return singing


def compare(recordings: Sequence[Singing], singers: IntArray, universal: Mixture) -> list[float]:
    """Return the mAP by likelihood alone, then the share identified and the equal error rate.

    For the last two, half of each singer's songs are named and the rest are tested, and then the reverse.
    """
    models = np.array([parts.adapted([one], [1], universal).table for one in recordings])
    kept = [Singing(solo_voice.evenly(one.frames, parts.KEPT_FRAMES), one.background) for one in recordings]
    retrieval = mean_average_precision((one.log_likelihoods(models) for one in kept), singers)

    songs = [np.flatnonzero(singers == singer) for singer in range(singers.max() + 1)]
    scores = np.zeros((len(kept), len(songs)))
    for fold in (0, 1):
        given = [[kept[n] for n in own[fold::2]] for own in songs]
        named = [parts.adapted(group, [1] * len(group), universal) for group in given]
        profiles = np.array([model.table for model in (universal, *named)])
        for n in np.concatenate([own[1 - fold :: 2] for own in songs]):
            fits = kept[n].log_likelihoods(profiles)
            scores[n] = fits[1:] - fits[0]
    same = singers[:, None] == np.arange(len(songs))
    errors = detection_errors(scores[same], scores[~same])
    return [retrieval, float((scores.argmax(axis=1) == singers).mean()), equal_error_rate(*errors)]


def references(voices: FloatArray, singers: IntArray, most: int) -> list[float]:
    """Return the mAP and purity of the characteristic vectors alone, then of those that the method uses."""
    found = space.ReferenceSpace(row_keys(voices), voices, {}, shipped.weights(), most=most)
    queries = np.array([found.place(voice, without=[n]) for n, voice in enumerate(voices)])
    figures = []
    for columns in (slice(len(found.references)), slice(None)):
        vectors = unit(found.vectors[:, columns])
        rankings = (
            vectors @ with_blind_feedback(unit(query[columns]), vectors, beta=BETA, barred=[n])
            for n, query in enumerate(queries)
        )
        clusters = kmeans(vectors, Constraints.none(len(vectors)), count=singers.max() + 1)
        figures += [mean_average_precision(rankings, singers), purity(clusters.tolist(), singers.tolist())]
    return figures


def show(*cells: object) -> None:
    """Print one row of a Markdown table, with numbers to two places."""
    print("|", " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def main() -> None:
    folder = corpus.parser(__doc__).parse_args().corpus
    sets = {}
    for name in SETS:
        found = [
            (frames, clip.singer) for clip in corpus.clips(folder, name) if (frames := frames_of(clip.path))
        ]
        sets[name] = [frames for frames, _ in found], np.unique([s for _, s in found], return_inverse=True)[1]

    show("Set", "Recordings", "Features", "Background model", "mAP", "Identified", "EER")
    others = training_records(folder)
    for label, features in FEATURES.items():
        for background in (False, True):
            singing = variant(features, background)
            universal = universal_model([singing(frames) for frames in others])
            for name, (recordings, singers) in sets.items():
                taken = [n for n, frames in enumerate(recordings) if has_all_bands(frames)]
                figures = compare([singing(recordings[n]) for n in taken], singers[taken], universal)
                show(name, len(taken), label, "yes" if background else "no", *figures)

    print()
    show("Set", "References", "mAP, alone", "Purity, alone", "mAP, with offsets", "Purity, with offsets")
    universal = Mixture(shipped.weights()["universal"])
    for name, (recordings, singers) in sets.items():
        voices = np.array([parts.PartVoice.fit(*frames, universal).to_row() for frames in recordings])
        for most in (len(voices), len(voices) // 4, len(voices) // 16):
            show(name, f"{most} of {len(voices)}", *references(voices, singers, most))


if __name__ == "__main__":
    main()
