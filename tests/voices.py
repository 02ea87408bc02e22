"""Made-up voices of the voiceprint method, for testing its back end with no audio."""

import numpy as np

from vocalorg.arrays import unit
from vocalorg.matching.space import Collection, TemporaryMemos
from vocalorg.methods.voiceprint.backend import VoiceprintBackend
from vocalorg.methods.voiceprint.evidence import DIMENSIONS
from vocalorg.methods.voiceprint.voices import pack

MODEL_ID = b"12345678"


def vectors_of(counts, *, likeness=0.6, shared=0.0, dimensions=DIMENSIONS, seed=0):
    """So many unit vectors by each singer. One singer's have a cosine of `likeness`, apart from a `shared`
    part."""
    rng = np.random.default_rng(seed)
    everyone, singers = unit(rng.normal(size=dimensions)), unit(rng.normal(size=(len(counts), dimensions)))
    own = np.repeat(singers, counts, axis=0)
    varied = likeness**0.5 * own + (1 - likeness) ** 0.5 * unit(rng.normal(size=own.shape))
    return unit(shared**0.5 * everyone + (1 - shared) ** 0.5 * varied).astype(np.float32)


def made_up(counts, *, speaker_likeness=None, **options):
    """Voices. With `speaker_likeness` they have a speaker model's vector too, with its large shared part."""
    built_in = vectors_of(counts, **options)
    if speaker_likeness is None:
        return [pack(vector) for vector in built_in]
    speaker = vectors_of(counts, likeness=speaker_likeness, shared=0.7, dimensions=192, seed=1)
    return [pack(vector, MODEL_ID, other) for vector, other in zip(built_in, speaker)]


def space_of(voices, *, memos=None, model_id=b"", evidence=lambda row: None):
    memos = TemporaryMemos() if memos is None else memos
    return VoiceprintBackend(model_id).fit(Collection(voices, np.full(len(voices), 20.0), evidence, memos))
