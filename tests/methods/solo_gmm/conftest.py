import numpy as np
import pytest

from vocalorg.demo.synthesis import song
from vocalorg.matching.space import TemporaryMemos, voice_keys
from vocalorg.methods import load_encoder
from vocalorg.methods.solo_gmm.parts import rows_of
from vocalorg.methods.solo_gmm.profiles import Profiles
from vocalorg.timeline import SegmentKind, spans_of


@pytest.fixture(scope="session")
def solo_gmm():
    return load_encoder("solo-gmm")


@pytest.fixture(scope="session")
def voice_of(solo_gmm):
    def voice(samples):
        analysis = solo_gmm.analyse([samples.astype(np.float32)])
        sung = spans_of(analysis.segments, SegmentKind.VOCAL)
        unsung = spans_of(analysis.segments, SegmentKind.NON_VOCAL)
        return rows_of([solo_gmm.voice(analysis.evidence, sung=sung, unsung=unsung)])[0]

    return voice


@pytest.fixture(scope="session")
def songs():
    """Three of each of the six synthetic singers, singer by singer."""
    return [song(singer, seed) for singer in range(6) for seed in range(3)]


@pytest.fixture(scope="session")
def voices(songs, voice_of):
    return np.array([voice_of(samples) for samples in songs])


@pytest.fixture(scope="session")
def scores_of():
    """Score voice rows against singers, each of whom is a list of places in `known`."""

    def scores(asked, known, singers, weights=None):
        voices = [row.tobytes() for row in known]
        profiles = Profiles(voices, voice_keys(voices), TemporaryMemos())
        asked = [row.tobytes() for row in asked]
        return np.transpose(
            [
                profiles.scores(asked, np.array(rows), np.array(weights or [1.0] * len(rows)))
                for rows in singers
            ]
        )

    return scores
