import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocalorg.arrays import unit
from vocalorg.matching.changes import changes
from vocalorg.matching.parts import Turn, pin, turns
from vocalorg.matching.pauses import rests
from vocalorg.timeline import Segment, SegmentKind, Span

LEVELS = {"music": -22, "talk": -25, "hiss": -55}
VOICES = unit(np.random.default_rng(0).normal(size=(6, 192)))
LOOK_ALIKE = 5
VOICES[LOOK_ALIKE] = unit(VOICES[0] + 2 * VOICES[LOOK_ALIKE])
"""Its cosine with singer 0 is about 0.45, as that of a chorus with a verse can be."""


def split(*script, follow_voices=True, seed=0):
    """The turns of a recording written as (what, seconds); a number is a singer."""
    rng = np.random.default_rng(seed)
    segments, decibels, times, vectors, now = [], [], [], [], 0
    for what, seconds in script:
        kind = {"talk": SegmentKind.SPEECH}.get(
            what, SegmentKind.NON_VOCAL if what in LEVELS else SegmentKind.VOCAL
        )
        start = segments.pop().start if segments and segments[-1].kind is kind else now
        segments.append(Segment(start, now + seconds, kind))
        decibels += [LEVELS.get(what, -20)] * (10 * seconds)
        if kind is SegmentKind.VOCAL:
            times += list(now + 0.5 + np.arange(seconds))
            vectors += list(unit(VOICES[what] + 0.08 * rng.normal(size=(seconds, 192))))
        now += seconds
    between = rests(segments, np.array(decibels, float), hop=0.1)
    found = (
        changes(np.array(times), np.array(vectors), np.ones(len(times)), between) if follow_voices else None
    )
    return [(round(turn.start), round(turn.end), turn.number) for turn in turns(between, found)]


@pytest.mark.parametrize("follow_voices", [True, False])
def test_a_song_with_a_long_solo_is_one_part_from_end_to_end(follow_voices):
    song = [("hiss", 2), ("music", 20), (0, 60), ("music", 50), (0, 60), ("music", 15), ("hiss", 3)]

    assert split(*song, follow_voices=follow_voices) == [(0, 210, 0)]


@pytest.mark.parametrize("follow_voices", [True, False])
def test_an_unaccompanied_ballad_is_not_cut_between_its_verses(follow_voices):
    verse = [(0, 8), ("hiss", 1), (0, 8), ("hiss", 2)]

    assert len(split(*verse * 12, follow_voices=follow_voices)) == 1


def test_a_concert_is_cut_between_songs_that_keep_one_voice():
    assert split((0, 100), ("hiss", 4), (0, 90), ("talk", 10), (0, 80)) == [
        (0, 100, 0),
        (104, 194, 0),
        (204, 284, 0),
    ]


def test_without_voices_pauses_alone_make_parts():
    assert split((0, 30), ("hiss", 4), (1, 30), follow_voices=False) == [(0, 30, 0), (34, 64, 1)]


def test_an_announcement_belongs_to_no_part():
    tape = [("music", 10), ("talk", 8), ("hiss", 2), (0, 50), ("hiss", 2), ("talk", 6), ("music", 5), (1, 50)]

    assert split(*tape) == [(20, 70, 0), (78, 133, 1)]


def test_singers_who_take_turns_get_parts_and_are_known_when_they_return():
    assert split((0, 20), (1, 20), (0, 20), (1, 20)) == [(0, 20, 0), (20, 40, 1), (40, 60, 0), (60, 80, 1)]


def test_two_short_songs_by_similar_singers_are_parted_without_a_pause():
    assert split((0, 50), (LOOK_ALIKE, 40)) == [(0, 50, 0), (50, 90, 1)]


@pytest.mark.parametrize(
    "song",
    [
        [(0, 30), (LOOK_ALIKE, 30)] * 4,
        [(0, 200), (LOOK_ALIKE, 40)],
        [(0, 15), (LOOK_ALIKE, 15)],
    ],
    ids=["verse and chorus", "an ending", "an excerpt"],
)
def test_one_singer_may_sound_somewhat_different_within_a_song(song):
    assert len(split(*song)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_singers_who_trade_lines_are_followed_line_by_line(seed):
    found = split(*[(0, 4), (1, 4)] * 8, seed=seed)

    assert found == [(4 * n, 4 * n + 4, n % 2) for n in range(16)]


def test_a_duet_on_a_tape_shares_a_number_with_its_singers_solo():
    found = split((1, 60), ("talk", 5), *[(0, 4), (1, 4)] * 6)

    assert [number for *_, number in found] == [0, *[1, 0] * 6]


def test_a_word_from_somebody_else_makes_no_part():
    assert split((0, 40), (1, 2), (0, 40)) == [(0, 82, 0)]


def test_every_change_is_found_on_a_tape_of_an_hour():
    found = split(*[(n % 5, 170 + n) for n in range(20)])

    assert [number for *_, number in found] == [n % 5 for n in range(20)]


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 2, "music", "talk", "hiss"]), st.integers(1, 70)),
        min_size=1,
        max_size=14,
    ),
    st.booleans(),
)
def test_parts_are_in_order_and_cover_all_the_singing(script, follow_voices):
    found = split(*script, follow_voices=follow_voices)

    edges = [edge for start, end, _ in found for edge in (start, end)]
    assert edges == sorted(edges)
    ends = np.cumsum([seconds for _, seconds in script])
    for (what, seconds), end in zip(script, ends):
        if what not in LEVELS:
            assert sum(Span(end - seconds, end).overlap(Span(*turn[:2])) for turn in found) == seconds


def test_a_persons_part_is_laid_over_the_machines():
    found = pin([Turn(0, 50, 0), Turn(55, 90, 1)], [Span(40, 60)])

    assert found == [Turn(0, 40, 0), Turn(40, 60, 2), Turn(60, 90, 1)]
