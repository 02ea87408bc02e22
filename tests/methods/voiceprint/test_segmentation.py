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


FAINT_LINE = ((4, 0.88, 0), (8, 0, 0))


def test_a_faint_voice_that_keeps_returning_is_singing_even_far_into_a_tape():
    assert kinds_of(*FAINT_LINE * 3).count(VOCAL) == 3
    assert kinds_of((60, 1, 0), (600, 0, 0), *FAINT_LINE * 8, (600, 0, 0)).count(VOCAL) == 1 + 8


def test_rare_faint_moments_do_not_add_up_in_a_long_instrumental():
    assert kinds_of(*((60, 0, 0), *FAINT_LINE) * 20) == [NON_VOCAL]


def test_a_faint_solo_between_clear_verses_is_not_singing():
    verse = (30, 1, 0)
    assert kinds_of(verse, (4, 0, 0), *FAINT_LINE * 2, verse) == [VOCAL, NON_VOCAL, VOCAL]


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
