"""A last linear map, which centres voiceprints on real singing."""

import numpy as np
import torch

from training.voiceprint import embedder
from training.voiceprint.networks import Embedder, Separator
from training.voiceprint.studio import Studio
from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import embedder_input


def fit_whitening(
    first: Separator, second: Embedder, people: embedder.People, studio: Studio
) -> tuple[FloatArray, FloatArray]:
    """The mean to subtract, and the matrix to multiply by."""
    takes = people.groups["dsd100"] * 6 + people.groups["singing"] * 2
    power = np.stack([embedder.mixture(studio, take, 1.0) for take in takes])
    vectors = second.embed(torch.from_numpy(embedder_input(power, embedder.masks(first, power)))).numpy()
    return vectors.mean(axis=0), np.eye(vectors.shape[1])
