"""A last linear map, which centres voiceprints on real singing and evens out their spread."""

from pathlib import Path

import numpy as np
import torch

from training.voiceprint import embedder, records, separator
from training.voiceprint.networks import Embedder, Separator
from training.voiceprint.studio import Draw, Studio, power_of
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.evidence import DIMENSIONS
from vocalorg.methods.voiceprint.inputs import GROUP, embedder_views

SESSION_FRAMES = 384
"""Long enough that the words mostly average out."""
SESSIONS = 3
"""For each real singer, at each of three speeds."""
LEAST_SUNG = 0.2
SHRINKAGE = 0.4
"""In mean variances. From 0.2 to 0.5 did equally well on dev/magnatune."""


def _heard(first: Separator, second: Embedder, power: FloatArray) -> FloatArray:
    """The views' vectors end to end, pooled as the product pools them."""
    activity, mask = separator.run(first, power[np.newaxis])
    with torch.autocast("cpu", torch.bfloat16):
        features, weights = second(torch.from_numpy(embedder_views(power, mask[0])))
    weights = weights[0, :, 0].float() * torch.from_numpy(activity[0, :, 0]) ** 2
    return second.centre(second.project(weights @ features.float() / weights.sum())).numpy().ravel()


def fit_whitening(
    corpus: Path, work: Path, first: Separator, second: Embedder
) -> tuple[FloatArray, FloatArray]:
    """The mean to subtract, and the matrix to multiply by."""
    rng = np.random.default_rng(0)
    studio, groups = Studio(records.backings(work), rng, frames=SESSION_FRAMES), embedder.People(work).groups
    takes = [*groups["dsd100"], *groups["singing"], *groups["separated"]]
    sessions = []
    for person in dict.fromkeys(take.person for take in takes):
        draw = Draw((1, [take for take in takes if take.person == person]))
        for speed in embedder.SPEEDS[:3].repeat(SESSIONS):
            take = draw(rng)
            sessions.append(
                _heard(first, second, embedder.mixture(studio, take, speed, embedder.other_key(take, rng)))
            )

    songs = []
    for take in records.labelled_mixes(corpus, work):
        if records.is_song(take) and take.voice.mean() > LEAST_SUNG:
            power = power_of(take.bank.read(take.track))
            songs.append(_heard(first, second, power[: len(power) // GROUP * GROUP]))

    spreads, axes = (part[..., -DIMENSIONS:] for part in np.linalg.eigh(np.cov(np.transpose(sessions))))
    # Finished records are nearest to what users bring, but too few to give the mean alone.
    mean = (np.mean(sessions, axis=0) + np.mean(songs, axis=0)) / 2
    return mean, axes / np.sqrt(spreads / spreads.mean() + SHRINKAGE)
