"""Where one song ends and the next begins, going by silence and talk rather than by the voice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.timeline import Segment, SegmentKind, Span, spans_of, total_length

QUIET = 18.0
"""Decibels under the singing on both sides at which a moment is quiet. Tape hiss is further down."""
SHORTEST_PAUSE = 1.5
STANDS_OUT = 2.5
"""A pause ends a song if it is this many times as long as any other nearby: an unaccompanied singer pauses
after every line."""
NEARBY = 20.0
SHORTEST_TALK = 2.0
LONGEST_SOLO = 40.0
LONGEST_SONG = 600.0
"""In a recording longer than a song, so long without singing is taken for applause or another piece."""


@dataclass(frozen=True, slots=True)
class Rest(Span):
    """All that lies between two sung segments."""

    void: Span
    """What belongs to neither side if they are different parts. It may have no length."""
    quiet: float
    """Seconds of its longest silence."""
    talk: bool
    ends_song: bool


def rests(segments: Sequence[Segment], decibels: FloatArray, *, hop: float) -> list[Rest]:
    """One before each sung segment, and one after the last. `decibels` has a level every `hop` seconds."""
    places = [n for n, segment in enumerate(segments) if segment.kind is SegmentKind.VOCAL]
    if not places:
        return []
    duration = segments[-1].end
    levels = [float(np.quantile(_within(decibels, segments[n], hop), 0.7)) for n in places]
    starts, ends = [0.0, *(segments[n].end for n in places)], [*(segments[n].start for n in places), duration]
    spans = [*map(Span, starts, ends)]
    silences = [
        _silences(decibels, span, min(before, after) - QUIET, hop)
        for span, before, after in zip(spans, [levels[0], *levels], [*levels, levels[-1]])
    ]
    quiet = np.array([max((silence.length for silence in found), default=0.0) for found in silences])
    found = []
    for n, (span, after, before) in enumerate(zip(spans, [-1, *places], [*places, len(segments)])):
        talk = spans_of(segments[after + 1 : before], SegmentKind.SPEECH)
        first = max(1, int(np.searchsorted(ends, span.start - NEARBY)))
        last = min(len(places), int(np.searchsorted(starts, span.end + NEARBY)))
        others = max(quiet[first:n].max(initial=0), quiet[n + 1 : last].max(initial=0))
        spoken = total_length(talk) >= SHORTEST_TALK
        ends_song = (
            quiet[n] >= max(SHORTEST_PAUSE, STANDS_OUT * others)
            or spoken
            or (span.length > LONGEST_SOLO and duration > LONGEST_SONG)
        )
        marks = talk + [silence for silence in silences[n] if silence.length >= min(quiet[n], SHORTEST_PAUSE)]
        middle = (span.start + span.end) / 2
        void = Span(min(m.start for m in marks), max(m.end for m in marks)) if marks else Span(middle, middle)
        found.append(Rest(span.start, span.end, void, float(quiet[n]), spoken, bool(ends_song)))
    return found


def _within(decibels: FloatArray, span: Span, hop: float) -> FloatArray:
    first = min(int(span.start / hop), len(decibels) - 1)
    return decibels[first : max(first + 1, int(span.end / hop))]


def _silences(decibels: FloatArray, span: Span, below: float, hop: float) -> list[Span]:
    quiet = _within(decibels, span, hop) < below
    if not quiet.any():
        return []
    # One loud moment is a click, and does not end a silence.
    quiet[1:-1] |= quiet[:-2] & quiet[2:]
    runs = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2) + int(span.start / hop)
    return [Span(max(start, span.start), min(end, span.end)) for start, end in (runs * hop).tolist()]
