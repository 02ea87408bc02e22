"""Scores on real singers. These songs helped to choose the constants: this guards, and measures nothing."""

import csv

import numpy as np
import pytest
from scipy.signal import resample_poly

from vocalorg.arrays import row_keys
from vocalorg.audio import SAMPLE_RATE
from vocalorg.audio.excerpts import read_passage
from vocalorg.methods.solo_gmm import shipped
from vocalorg.methods.solo_gmm.space import ReferenceSpace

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


def test_one_named_song_verifies_most_of_its_singers_and_names_few_strangers(scores_of, pairs):
    named, asked = pairs

    scores = scores_of(asked, named, np.c_[0:7])

    assert (scores[SAME] > 0.3).mean() > 0.7
    assert (scores[~SAME] > 0.7).mean() < 0.1


def test_a_collection_of_one_does_not_match_everybody(pairs):
    spaces = [ReferenceSpace(row_keys(voice[None]), voice[None], {}, shipped.weights()) for voice in pairs[0]]

    cosines = np.array([[space.vectors[0] @ space.place(voice) for space in spaces] for voice in pairs[1]])

    assert np.median(cosines[SAME]) > 0.35 > np.median(cosines[~SAME])
