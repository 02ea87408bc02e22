"""The thresholds, on real singers. These songs helped to choose them: this guards, and measures nothing."""

import csv

import numpy as np
import pytest
from scipy.signal import resample_poly

from vocalorg.arrays import row_keys
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.excerpts import read_passage

SAME = np.eye(7, dtype=bool)


@pytest.fixture(scope="module", params=[1, 2], ids=["as recorded", "sampled at 8 kHz"])
def pairs(request, shared, voice_of):
    """The voices of the first song of each of seven singers, and of their last."""
    folder, narrowing = shared / "corpus" / "dev" / "karaoke", request.param
    with (folder / "singers.csv").open(encoding="utf-8", newline="") as stream:
        rows = sorted(csv.DictReader(stream), key=lambda row: row["singer"])

    def voice(row):
        samples = read_passage(folder / row["path"], 0, 120, rate=SAMPLE_RATE // narrowing, channels=1)
        return voice_of(resample_poly(samples[:, 0], narrowing, 1))

    return [np.array([voice(row) for row in rows[n::5]]) for n in (0, 4)]


def test_one_named_song_verifies_most_of_its_singers_and_names_few_strangers(solo_gmm, pairs):
    named, asked = pairs
    profiles = np.array([solo_gmm.profile(voice[None], weights=np.ones(1)) for voice in named])

    scores = solo_gmm.score(asked, profiles)

    assert (scores[SAME] > solo_gmm.thresholds.score.possible).mean() > 0.7
    assert (scores[~SAME] > solo_gmm.thresholds.naming).mean() < 0.1


def test_a_collection_of_one_does_not_match_everybody(solo_gmm, pairs):
    spaces = [solo_gmm.space(row_keys(voice[None]), voice[None], saved={}) for voice in pairs[0]]

    cosines = np.array([[space.vectors[0] @ space.place(voice) for space in spaces] for voice in pairs[1]])

    grades = solo_gmm.thresholds.similarity
    assert np.median(cosines[SAME]) > grades.strong > np.median(cosines[~SAME])
