"""Deciding whether a file is a speaker model that vocalorg can use, before it is trusted."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from vocalorg.arrays import FloatArray, unit
from vocalorg.audio import SAMPLE_RATE
from vocalorg.demo.synthesis import SINGERS, song
from vocalorg.errors import SpeakerModelError
from vocalorg.library import Control
from vocalorg.library.model.progress import watched
from vocalorg.methods.voiceprint.speaker_model import FILTERBANKS, SpeakerModel

FEWEST_NUMBERS, MOST_NUMBERS = 4, 2048
"""The bounds on the length of a model's vector. Those of 3D-Speaker and WeSpeaker have 192 to 512 numbers."""
SONGS_EACH = 3
LEAST_SEPARATION = 0.8
"""A model must find two songs by one demo singer more alike than two by different singers at least this
often. CAM++ reaches 0.998. Random vectors and networks with random weights stayed under 0.76."""
UNDERSTOOD_METADATA = {
    "sample_rate": {str(SAMPLE_RATE)},
    "framework": {"3d-speaker", "wespeaker"},
    "normalize_samples": {"0", "1"},
    "feature_normalize_type": {"", "global-mean"},
    "feature_type": {"fbank"},
    "feat_dim": {str(FILTERBANKS)},
}
"""For each key by which a file can state what its model listens to, the values that vocalorg provides."""


class UnsuitableModelError(Exception):
    """The file is no usable speaker model. The message is a clause that says why."""


def check_model(path: Path, control: Control) -> float:
    """Try a model on the demo's voices, and return how often it told them apart, from 0 to 1.

    Raises `UnsuitableModelError` unless it is a speaker model of the right kind that does so well enough.
    """
    model = SpeakerModel(path)
    try:
        session = model.session
    except SpeakerModelError as error:
        # Older versions of ONNX Runtime name only the path that they tried, which lies under the null device.
        cause = str(error.__cause__).casefold()
        if "external data" in cause or os.path.join(os.devnull, "") in cause:
            raise UnsuitableModelError("it keeps its weights in another file") from error
        raise UnsuitableModelError("it is not an ONNX model that can be loaded, or is damaged") from error
    _check_interface(session)
    vectors = np.array([*_vectors(model, control)])
    if (vectors @ vectors.T).min() > 1 - 1e-6 or not vectors.any():
        raise UnsuitableModelError("it gives the same answer for every voice")
    separation = _separation(vectors)
    if separation < LEAST_SEPARATION:
        raise UnsuitableModelError(
            f"it cannot tell the demo's voices apart (it was right {separation:.0%} of the time, where "
            f"guessing gives 50% and {LEAST_SEPARATION:.0%} is needed)"
        )
    return separation


def _check_interface(session: Any) -> None:
    for key, value in session.get_modelmeta().custom_metadata_map.items():
        if key in UNDERSTOOD_METADATA and value.casefold() not in UNDERSTOOD_METADATA[key]:
            understood = " or ".join(sorted(filter(None, UNDERSTOOD_METADATA[key])))
            raise UnsuitableModelError(f"its {key} is “{value[:40]}”, not {understood}")
    inputs = session.get_inputs()
    if len(inputs) != 1:
        raise UnsuitableModelError(f"it has {len(inputs)} inputs, not one")
    shape = inputs[0].shape
    sizes = [size if isinstance(size, int) else None for size in shape]
    fits = len(sizes) == 3 and sizes[0] in (None, 1) and sizes[1] is None and sizes[2] in (None, FILTERBANKS)
    if inputs[0].type != "tensor(float)" or (shape and not fits):
        raise UnsuitableModelError(
            f"its input is a {inputs[0].type} of shape {shape}, not any number of frames of "
            f"{FILTERBANKS} filterbank energies"
        )


def trial_songs() -> list[FloatArray]:
    """Return the singing on which a model is tried: `SONGS_EACH` clips by each demo singer in turn.

    Their lengths differ, as those of the windows that a model hears do.
    """
    return [
        song(singer, seed, seconds=5.0)[SAMPLE_RATE + seed * SAMPLE_RATE // 2 :]
        for singer in range(len(SINGERS))
        for seed in range(SONGS_EACH)
    ]


def _vectors(model: SpeakerModel, control: Control) -> Iterator[FloatArray]:
    lengths = set()
    for samples in watched(trial_songs(), control, "Trying the model on the demo's voices"):
        try:
            with np.errstate(all="ignore"):
                vector = model.embed(samples)
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise UnsuitableModelError("it fails when it is given filterbank energies") from error
        lengths.add(vector.size)
        if vector.ndim != 1 or len(lengths) > 1 or not FEWEST_NUMBERS <= vector.size <= MOST_NUMBERS:
            raise UnsuitableModelError(
                f"its answer is not one vector of {FEWEST_NUMBERS} to {MOST_NUMBERS:,} numbers for a voice"
            )
        if not np.isfinite(vector).all():
            raise UnsuitableModelError("its answers are not finite numbers")
        yield vector


def _separation(vectors: FloatArray) -> float:
    """Return how often a pair of songs by one singer has a higher cosine than a pair by two singers."""
    centred = unit(vectors - vectors.mean(axis=0))
    first, second = np.triu_indices(len(vectors), 1)
    cosines = (centred @ centred.T)[first, second]
    same = first // SONGS_EACH == second // SONGS_EACH
    return float((cosines[same, None] > cosines[~same]).mean())
