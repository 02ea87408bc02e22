import numpy as np
import pytest

from tests.tiny_model import write_model
from vocalorg.methods.voiceprint import speaker_evidence
from vocalorg.methods.voiceprint.inputs import BANDS
from vocalorg.methods.voiceprint.networks import STEP
from vocalorg.methods.voiceprint.segmentation import STEP_SECONDS
from vocalorg.methods.voiceprint.speaker_evidence import SpeakerListener, speaker_vector, speaker_windows
from vocalorg.methods.voiceprint.speaker_model import SpeakerModel
from vocalorg.timeline import Span

STEPS = 576
"""One chunk of 46 seconds."""


@pytest.fixture
def listener(tmp_path):
    return SpeakerListener(SpeakerModel(write_model(tmp_path / "tiny.onnx")))


def hear(listener, voiced=slice(None), clear=slice(0)):
    """Offer a chunk of noise, and return the times of the windows that the model heard in it."""
    noise = np.random.default_rng(0).normal(size=STEPS * speaker_evidence.STEP_SAMPLES).astype(np.float32)
    has_voice, mask = np.zeros(STEPS, bool), np.full((STEPS, STEP, BANDS), 0.3, np.float32)
    has_voice[voiced], mask[clear] = True, 0.9
    before, mask = len(listener.evidence()["speaker_times"]), mask.reshape(-1, BANDS)
    listener.hear(noise, np.ones_like(mask), mask, has_voice)
    return listener.evidence()["speaker_times"][before:]


def test_the_allowance_of_windows_is_spent_on_singing_and_restored_in_pauses(listener):
    most, restored = speaker_evidence.MOST_WINDOWS, speaker_evidence.WINDOWS_A_CHUNK
    pause = [slice(0)] * most

    counts = [len(hear(listener, voiced)) for voiced in (slice(None), slice(None), *pause, slice(None))]

    assert counts == [most, restored, *[0] * most, most]


def test_windows_are_spread_over_the_singing_and_prefer_its_clear_moments(listener):
    hear(listener, slice(19))

    times = hear(listener, slice(100, 480), clear=slice(138, 176)) / STEP_SECONDS - STEPS

    assert 100 < times.min() < 176 and 440 < times.max() < 480
    clearest = times[listener.evidence()["speaker_weights"].argmax()]
    assert clearest.min() > 138 and clearest.max() < 176


def test_less_than_a_window_of_singing_is_not_heard(listener):
    assert len(hear(listener, slice(speaker_evidence.SHORTEST_STEPS - 1))) == 0
    assert not speaker_vector(listener.evidence(), [Span(0, 46)]).any()
    assert len(hear(listener, slice(speaker_evidence.SHORTEST_STEPS))) == 1


def test_a_window_counts_for_a_passage_that_holds_most_of_it():
    evidence = {
        "speaker_model": np.zeros(8, np.uint8),
        "speaker_vectors": np.eye(3, dtype=np.float16),
        "speaker_weights": np.array([3, 4, 5], np.float32),
        "speaker_times": np.arange(12, dtype=np.float32).reshape(3, 4) + 0.5,
    }

    assert speaker_windows(evidence, [Span(0, 6)])[1].tolist() == [3]
    assert speaker_windows(evidence, [Span(0, 2), Span(3, 7)])[1].tolist() == [3, 4]
    assert speaker_vector(evidence, [Span(0, 8)]) == pytest.approx([0.6, 0.8, 0])
    assert speaker_vector(evidence, [Span(20, 30)]).tolist() == [0, 0, 0]
