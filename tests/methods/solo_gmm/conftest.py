import numpy as np
import pytest

from vocalorg.demo.synthesis import song
from vocalorg.methods import load_method
from vocalorg.timeline import SegmentKind, spans_of


@pytest.fixture(scope="session")
def solo_gmm():
    return load_method("solo-gmm")


@pytest.fixture(scope="session")
def voice_of(solo_gmm):
    def voice(samples):
        analysis = solo_gmm.analyse([samples.astype(np.float32)])
        sung = spans_of(analysis.segments, SegmentKind.VOCAL)
        unsung = spans_of(analysis.segments, SegmentKind.NON_VOCAL)
        return solo_gmm.voice(analysis.evidence, sung=sung, unsung=unsung)

    return voice


@pytest.fixture(scope="session")
def songs():
    """Three of each of the six synthetic singers, singer by singer."""
    return [song(singer, seed) for singer in range(6) for seed in range(3)]


@pytest.fixture(scope="session")
def voices(songs, voice_of):
    return np.array([voice_of(samples) for samples in songs])
