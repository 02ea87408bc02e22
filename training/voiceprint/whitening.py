"""A last linear map, which centres voiceprints on real singing and evens out their spread."""

from pathlib import Path

import numpy as np
import torch

from training.voiceprint import embedder, records, separator
from training.voiceprint.mixer import Mixer, TrackSampler, power_of
from training.voiceprint.networks import Embedder, Separator
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.evidence import DIMENSIONS
from vocalorg.methods.voiceprint.inputs import GROUP, embedder_views

SESSION_FRAMES = 384
"""The frames in one sample of a voice: enough that the words mostly average out."""
SESSIONS = 3
"""The samples made of each real singer, at each of three speeds."""
LEAST_SUNG = 0.2
SHRINKAGE = 0.4
"""Added to each variance, in units of their mean. From 0.2 to 0.5 did equally well on dev/magnatune."""


def _pooled_vector(first: Separator, second: Embedder, power: FloatArray) -> FloatArray:
    """Return the views' vectors end to end, pooled as the product pools them."""
    activity, mask = separator.run(first, power[np.newaxis])
    with torch.autocast("cpu", torch.bfloat16):
        features, weights = second(torch.from_numpy(embedder_views(power, mask[0])))
    weights = weights[0, :, 0].float() * torch.from_numpy(activity[0, :, 0]) ** 2
    return second.centre(second.project(weights @ features.float() / weights.sum())).numpy().ravel()


def fit_whitening(
    corpus: Path, work: Path, first: Separator, second: Embedder
) -> tuple[FloatArray, FloatArray]:
    """Return the mean to subtract from a voiceprint, and the matrix to multiply it by afterwards."""
    rng = np.random.default_rng(0)
    mixer, groups = Mixer(records.backings(work), rng, frames=SESSION_FRAMES), embedder.People(work).groups
    takes = [*groups["dsd100"], *groups["singing"], *groups["separated"]]
    sessions = []
    for person in dict.fromkeys(take.person for take in takes):
        draw = TrackSampler((1, [take for take in takes if take.person == person]))
        for speed in embedder.SPEEDS[:3].repeat(SESSIONS):
            take = draw(rng)
            sessions.append(
                _pooled_vector(
                    first,
                    second,
                    embedder.mixture(mixer, take, speed, embedder.random_transposition(take, rng)),
                )
            )

    songs = []
    for take in records.labelled_mixes(corpus, work):
        if records.is_song(take) and take.voice.mean() > LEAST_SUNG:
            power = power_of(take.bank.read(take.track))
            songs.append(_pooled_vector(first, second, power[: len(power) // GROUP * GROUP]))

    spreads, axes = (part[..., -DIMENSIONS:] for part in np.linalg.eigh(np.cov(np.transpose(sessions))))
    # Finished records are nearest to what users bring, but too few to give the mean alone.
    mean = (np.mean(sessions, axis=0) + np.mean(songs, axis=0)) / 2
    return mean, axes / np.sqrt(spreads / spreads.mean() + SHRINKAGE)
