import numpy as np

from vocalorg.methods.voiceprint.segmentation import STEP_SECONDS, segment
from vocalorg.methods.voiceprint.traces import find_traces, with_traces
from vocalorg.timeline import SegmentKind, Span, inside, spans_of

TIMES = np.arange(500) * STEP_SECONDS
CHANCE = np.select([TIMES < 10, (TIMES > 15) & (TIMES < 20)], [1.0, 0.4], 0.0)
SEGMENTS = segment(np.c_[CHANCE, np.zeros(500)], duration=40)
EVIDENCE = find_traces(CHANCE, SEGMENTS)


def heard(*, sung, unsung):
    return inside(np.array([5.0, 13.0, 17.0, 30.0]), with_traces(EVIDENCE, sung=sung, unsung=unsung)).tolist()


def test_a_faint_voice_is_listened_to_though_it_is_not_called_sung():
    sung, unsung = (spans_of(SEGMENTS, kind) for kind in (SegmentKind.VOCAL, SegmentKind.NON_VOCAL))

    assert sung[-1].end < 11
    assert heard(sung=sung, unsung=unsung) == [True, False, True, False]


def test_what_a_person_marks_as_unsung_and_what_lies_in_another_part_are_left_out():
    assert heard(sung=[], unsung=[Span(0, 16)]) == [False, False, False, False]
