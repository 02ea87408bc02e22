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
from vocalorg.timeline import KINDS, SegmentKind, segments_from_frames, spans_of

VOCAL_COMPONENTS, NON_VOCAL_COMPONENTS = 64, 80
FEATURES = 6
"""The dimensions that the segmenter's mixtures model. With 16 they overfitted, and did worse."""
THINNING = 10
"""One frame in this many is used for fitting. Descriptors are smoothed over more frames than that."""
ROUNDS = 4
"""The mixtures made of each file of singing, which gives about as much audio as the records hold."""


@dataclass(frozen=True)
class ExampleSpectra:
    """An example's power, of shape (frames, FINE_BANDS), with the labels of its frames."""

    power: FloatArray
    vocal: BoolArray
    non_vocal: BoolArray


def harmonic_combs(filters: FloatArray) -> FloatArray:
    """Return the ripple of a harmonic tone across the fine bands, with shape (FINE_BANDS, pitches).

    The pitches are a third of a semitone apart.
    """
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
    """Return the matrix of shape (descriptors, FEATURES) that reduces descriptors to features.

    Its first column best tells vocal frames from others. Along the rest, their spreads differ most.
    """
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
    """Fit a Gaussian mixture to features, and return it as a `Mixture.table`."""
    model = GaussianMixture(
        components, covariance_type="diag", reg_covar=segmenter.LEAST_VARIANCE, random_state=0
    ).fit(features)
    return Mixture.of(model.weights_, model.means_, model.covariances_).table


def fit_segmenter(examples: Sequence[ExampleSpectra], combs: FloatArray) -> Arrays:
    """Fit the projection and the two mixtures, and return the arrays that `Segmenter.of` takes."""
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


def singing_of(example: ExampleSpectra, fitted_segmenter: segmenter.Segmenter) -> Singing | None:
    """Prepare an example as the method would, but with its own labels. Return None if it lacks some bands."""
    # Doubtful frames are marked as speech, so that they count as neither sung nor unsung.
    kinds = np.full(len(example.vocal), KINDS.index(SegmentKind.SPEECH))
    kinds[example.non_vocal] = KINDS.index(SegmentKind.NON_VOCAL)
    kinds[example.vocal] = KINDS.index(SegmentKind.VOCAL)
    segments = segments_from_frames(
        kinds,
        hop=spectra.FRAME_SECONDS,
        duration=len(example.power) * spectra.FRAME_SECONDS,
    )
    frames = parts.part_frames(
        evidence.kept_of(example.power, fitted_segmenter.sung(example.power)[1]),
        sung=spans_of(segments, SegmentKind.VOCAL),
        unsung=spans_of(segments, SegmentKind.NON_VOCAL),
    )
    if not frames or (lost := channel.lost_bands(frames[0])).any():
        return None
    return Singing(frames[0], solo_voice.background_model(frames[1], lost))


def fit(examples: Sequence[ExampleSpectra], filters: FloatArray) -> Arrays:
    """Fit the segmenter and the universal model, and return every array that ships."""
    weights = {"filters": filters, **fit_segmenter(examples, harmonic_combs(filters))}
    fitted_segmenter = segmenter.Segmenter.of(weights)
    recordings = [one for example in examples if (one := singing_of(example, fitted_segmenter))]
    universal = universal_model(recordings)
    return {**weights, "universal": universal.table, "lifter": lifter(recordings, universal)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("games", type=Path)
    arguments = parser.parse_args()
    filters = mel_filters(size=spectra.WINDOW, bands=spectra.FINE_BANDS, lowest=spectra.LOWEST)
    mixtures = material.mixtures(arguments.train, arguments.games, np.random.default_rng(0), rounds=ROUNDS)
    examples = [
        ExampleSpectra(
            np.concatenate(list(spectra.fine_power([one.samples], filters))), one.vocal, one.non_vocal
        )
        for one in chain(material.records(arguments.train), mixtures)
    ]
    np.savez_compressed(shipped.WEIGHTS, allow_pickle=False, **fit(examples, filters))


if __name__ == "__main__":
    main()
