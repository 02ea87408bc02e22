from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vocalorg.methods.voiceprint.segmentation import STEP_SECONDS, segment
from vocalorg.timeline import SegmentKind

VOCAL, SPEECH, NON_VOCAL = SegmentKind.VOCAL, SegmentKind.SPEECH, SegmentKind.NON_VOCAL


def segments_of(*stretches):
    """Each stretch is its seconds, its chance of a voice, and its chance of talk."""
    rows = [chances for seconds, *chances in stretches for _ in range(round(seconds / STEP_SECONDS))]
    return segment(np.array(rows, np.float32).reshape(-1, 2), duration=len(rows) * STEP_SECONDS)


def kinds_of(*stretches):
    return [found.kind for found in segments_of(*stretches)]


def test_a_breath_does_not_end_a_phrase_but_an_interlude_does():
    assert kinds_of((4, 1, 0), (0.4, 0, 0), (4, 1, 0)) == [VOCAL]
    assert kinds_of((4, 1, 0), (4, 0, 0), (4, 1, 0)) == [VOCAL, NON_VOCAL, VOCAL]


def test_an_instrument_that_is_somewhat_like_a_voice_is_not_singing():
    assert kinds_of((4, 0, 0), (8, 0.6, 0), (4, 0, 0)) == [NON_VOCAL]


def test_an_announcement_is_speech_and_the_song_after_it_is_not():
    assert kinds_of((6, 1, 1), (2, 0, 0), (10, 1, 0)) == [SPEECH, NON_VOCAL, VOCAL]


def test_one_spoken_word_does_not_interrupt_a_song():
    assert kinds_of((6, 1, 0), (0.8, 1, 1), (6, 1, 0)) == [VOCAL]


@given(st.lists(st.tuples(st.floats(0.1, 5), st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=8))
def test_segments_follow_each_other_and_differ(stretches):
    segments = segments_of(*stretches)

    assert segments[0].start == 0
    for before, after in pairwise(segments):
        assert before.start < before.end == after.start
        assert before.kind != after.kind
