"""Fit the arrays that the solo-gmm method ships.

python -m training.solo_gmm.fit CORPUS/train GAME_MUSIC
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.linalg import eigh, null_space
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture

from training.solo_gmm import material
from training.solo_gmm.universal import lifter, universal_model
from vocalorg.arrays import Arrays, BoolArray, FloatArray, unit
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.features import mel_filters
from vocalorg.methods.solo_gmm import channel, evidence, parts, segmenter, shipped, solo_voice, spectra
from vocalorg.methods.solo_gmm.mixture import Mixture
from vocalorg.methods.solo_gmm.solo_voice import Singing
from vocalorg.timeline import SegmentKind, segments_from_frames, spans_of

VOCAL_COMPONENTS, NON_VOCAL_COMPONENTS = 64, 80
FEATURES = 6
"""Dimensions that the segmenter's mixtures model. With 16 they learnt the material, and did worse."""
THINNING = 10
"""Descriptors are smoothed over more frames than this."""
ROUNDS = 4
"""Mixtures made of each file of singing: about as much audio as the records hold."""


@dataclass(frozen=True)
class Heard:
    """An example as fine-band power, with its labels."""

    power: FloatArray
    vocal: BoolArray
    non_vocal: BoolArray


def harmonic_combs(filters: FloatArray) -> FloatArray:
    """The ripple of a harmonic tone across the fine bands, for pitches a third of a semitone apart."""
    times = np.arange(4 * spectra.WINDOW) / SAMPLE_RATE
    combs = []
    for pitch in np.geomspace(100, 800, 109):
        tone = np.cos(2 * np.pi * np.arange(pitch, 4000, pitch)[:, None] * times).sum(axis=0)
        power = np.concatenate(list(spectra.fine_power([tone], filters)))[4:8].mean(axis=0)
        energies = np.log(power / power.mean() + 0.1)
        ripple = energies - spectra.sliding_mean(energies, 9)
        ripple[spectra.REGIONS[-1] :] = 0
        combs.append(ripple / np.linalg.norm(ripple))
    return np.array(combs, np.float32).T


def projection(vocal: FloatArray, non_vocal: FloatArray) -> FloatArray:
    """The direction that best tells the kinds apart, then those along which their spreads differ most."""
    spread = np.cov(vocal.T)
    within = (spread + np.cov(non_vocal.T)) / 2
    whitening = eigh(spread, within + 1e-3 * np.diag(np.diag(within)))[1]
    both = np.r_[vocal, non_vocal] @ whitening
    # Logistic regression minds the wrong labels less than Fisher's discriminant does.
    best = LogisticRegression(C=0.05).fit(both - both.mean(axis=0), np.arange(len(both)) < len(vocal)).coef_
    rest = whitening @ null_space(best)
    shares, directions = eigh(rest.T @ spread @ rest)
    telling = directions[:, np.argsort(-abs(shares - 1))[: FEATURES - 1]]
    return np.c_[whitening @ unit(best).T, rest @ telling].astype(np.float32)


def mixture(features: FloatArray, components: int) -> FloatArray:
    model = GaussianMixture(
        components, covariance_type="diag", reg_covar=segmenter.LEAST_VARIANCE, random_state=0
    ).fit(features)
    return Mixture.of(model.weights_, model.means_, model.covariances_).table


def fit_segmenter(examples: Sequence[Heard], combs: FloatArray) -> Arrays:
    sung, unsung = [], []
    for example in examples:
        descriptors = spectra.descriptors(example.power, combs)[::THINNING]
        sung.append(descriptors[example.vocal[::THINNING]])
        unsung.append(descriptors[example.non_vocal[::THINNING]])
    vocal, non_vocal = np.concatenate(sung), np.concatenate(unsung)
    axes = projection(vocal, non_vocal)
    return {
        "combs": combs,
        "projection": axes,
        "vocal": mixture(vocal @ axes, VOCAL_COMPONENTS),
        "non_vocal": mixture(non_vocal @ axes, NON_VOCAL_COMPONENTS),
    }


def singing_of(example: Heard, finder: segmenter.Segmenter) -> Singing | None:
    """An example as the method would take it, but with its own labels. None if it lacks some bands."""
    segments = segments_from_frames(
        np.where(example.vocal, 1, np.where(example.non_vocal, 0, 2)),
        hop=spectra.FRAME_SECONDS,
        duration=len(example.power) * spectra.FRAME_SECONDS,
    )
    frames = parts.part_frames(
        evidence.kept_of(example.power, finder.sung(example.power)[1]),
        sung=spans_of(segments, SegmentKind.VOCAL),
        unsung=spans_of(segments, SegmentKind.NON_VOCAL),
    )
    if not frames or (lost := channel.lost_bands(frames[0])).any():
        return None
    return Singing(frames[0], solo_voice.background_model(frames[1], lost))


def fit(examples: Sequence[Heard], filters: FloatArray) -> Arrays:
    weights = {"filters": filters, **fit_segmenter(examples, harmonic_combs(filters))}
    finder = segmenter.Segmenter.of(weights)
    heard = [one for example in examples if (one := singing_of(example, finder))]
    universal = universal_model(heard)
    return {**weights, "universal": universal.table, "lifter": lifter(heard, universal)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("games", type=Path)
    arguments = parser.parse_args()
    filters = mel_filters(size=spectra.WINDOW, bands=spectra.FINE_BANDS, lowest=spectra.LOWEST)
    mixtures = material.mixtures(arguments.train, arguments.games, np.random.default_rng(0), rounds=ROUNDS)
    examples = [
        Heard(np.concatenate(list(spectra.fine_power([one.samples], filters))), one.vocal, one.non_vocal)
        for one in chain(material.records(arguments.train), mixtures)
    ]
    np.savez_compressed(shipped.WEIGHTS, allow_pickle=False, **fit(examples, filters))


if __name__ == "__main__":
    main()
