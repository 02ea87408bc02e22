"""Modelling a recording's parts and their voices from its cached analysis and people's corrections."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from vocalorg.audio.peaks import Peaks
from vocalorg.audio.transfer import AS_FOUND, Channels, Transfer
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.part_boundaries import sample_start, sung_windows, turns_of
from vocalorg.library.model.log import PINNED_KINDS, ItemKind
from vocalorg.library.model.records import Decision, Kind, Status
from vocalorg.matching.parts import Turn
from vocalorg.matching.parts import pin as with_pins
from vocalorg.methods.protocol import LEAST_SINGING, Encoder, Windows
from vocalorg.timeline import (
    Segment,
    SegmentKind,
    Span,
    overlay,
    overwrite,
    reached_by,
    spans_of,
    total_length,
)

SHORTEST = 3.0
"""Seconds under which a file without a part is called too short, rather than unsung."""
HEARD_IN = {ItemKind.SPEECH: SegmentKind.SPEECH, ItemKind.OTHER: SegmentKind.NON_VOCAL}
"""What is heard throughout an item that is no song."""
CORRECTION_KINDS = frozenset({Kind.SEGMENT, Kind.PART})
TRANSFER_KINDS = frozenset({Kind.CHANNELS, Kind.SPEED})


class ModelledPart(NamedTuple):
    """Where one part lies in its recording. The fields are those of `Part`, and all times are in seconds."""

    start: float
    end: float
    sung: float
    sample: float
    voice_number: int
    programme: int = 0


@dataclass(frozen=True)
class PartModels:
    """A recording's parts and their voices, given a person's corrections."""

    sung: float
    """Seconds of singing in the whole recording."""
    parts: tuple[ModelledPart, ...]
    voices: tuple[bytes, ...]
    """The method's model of each part's voice, as float32."""
    channels: Channels = Channels.MIX
    programmes: tuple[int, ...] = (0,)

    def status(self, duration: float) -> Status:
        """The status of a recording of this length that has these parts."""
        if self.parts:
            return Status.ANALYSED
        return Status.TOO_SHORT if duration < SHORTEST else Status.NO_VOCALS


def corrections(decisions: Sequence[Decision]) -> list[Decision]:
    """Pick out the decisions that change a recording's segments or parts, keeping their order."""
    return [decision for decision in decisions if decision.kind in CORRECTION_KINDS]


def transfer_of(decisions: Sequence[Decision]) -> Transfer:
    """Return what these decisions say of a recording's channels and speed. The latest of each kind holds."""
    transfer = AS_FOUND
    for decision in decisions:
        if decision.kind not in TRANSFER_KINDS:
            continue
        if decision.kind is Kind.CHANNELS:
            transfer = replace(transfer, channels=Channels(decision.value))
        else:
            transfer = replace(transfer, speed=float(decision.value))
    return transfer


def digest_of(transfer: Transfer, made: Sequence[Decision] = ()) -> str:
    """Sum up what parts depend on besides the sound: the transfer, and the corrections that were `made`."""
    said = [(d.start, d.end, d.value, d.programme) for d in made]
    return transfer.key + (hashlib.sha256(repr(said).encode()).hexdigest() if said else "")


def corrected_segments(analysis: CachedAnalysis, decisions: Sequence[Decision]) -> tuple[Segment, ...]:
    """Lay people's marks over the method's segments, a later one over an earlier, and the log over both.

    The segments are those of one programme: the one that `analysis` describes.
    """
    decisions = _on_programme(analysis, decisions)
    return _as_logged(_as_marked(analysis, decisions), _pins(decisions))


def _on_programme(analysis: CachedAnalysis, decisions: Sequence[Decision]) -> list[Decision]:
    return [decision for decision in decisions if decision.programme in (0, analysis.programme)]


def _as_marked(analysis: CachedAnalysis, decisions: Sequence[Decision]) -> tuple[Segment, ...]:
    marks = [Segment(d.start, d.end, SegmentKind(d.value)) for d in decisions if d.kind is Kind.SEGMENT]
    return overwrite(analysis.segments, *marks) if marks else analysis.segments


def _pins(decisions: Sequence[Decision]) -> list[Decision]:
    """Return the decisions that place items, in order of time and cut so that none overlap."""
    return overlay([], (decision for decision in decisions if decision.kind is Kind.PART))


def _as_logged(segments: tuple[Segment, ...], pins: Sequence[Decision]) -> tuple[Segment, ...]:
    """Correct the segments by the kinds of the items that people have placed."""
    changes = []
    for pin in pins:
        kind = PINNED_KINDS.get(pin.value)
        if kind in HEARD_IN:
            changes.append(Segment(pin.start, pin.end, HEARD_IN[kind]))
        elif kind is ItemKind.SONG:
            heard = segments[reached_by(pin, segments)]
            talk = spans_of(heard, SegmentKind.SPEECH, pin)
            # In a song with no singing, what the machine took for speech is the singing.
            if talk and total_length(spans_of(heard, SegmentKind.VOCAL, pin)) < LEAST_SINGING:
                changes += [Segment(span.start, span.end, SegmentKind.VOCAL) for span in talk]
    return overwrite(segments, *changes) if changes else segments


def voice_in(
    analysis: CachedAnalysis, segments: Sequence[Segment], span: Span, encoder: Encoder
) -> bytes | None:
    """Model the voice that sings within a span, or return None if there is too little singing."""
    sung, unsung = (spans_of(segments, kind, span) for kind in (SegmentKind.VOCAL, SegmentKind.NON_VOCAL))
    sung, unsung = analysis.in_evidence_time(sung), analysis.in_evidence_time(unsung)
    if total_length(sung) < LEAST_SINGING:
        return None
    return encoder.voice(analysis.evidence, sung=sung, unsung=unsung)


def model_parts(analysis: CachedAnalysis, encoder: Encoder, decisions: Sequence[Decision] = ()) -> PartModels:
    """Cut a recording into parts, as corrected by these decisions, and model the voice of each."""
    return PartModeller(analysis, encoder).model(decisions)


class PartModeller:
    """Models the parts of all a recording's programmes. Keep one to model them quickly after an edit."""

    def __init__(self, analysis: CachedAnalysis, encoder: Encoder) -> None:
        self._channels = analysis.channels
        self._modellers = {each.programme: _ProgrammeModeller(each, encoder) for each in analysis.programmes}

    def model(self, decisions: Sequence[Decision]) -> PartModels:
        """Return the parts and their voices, as corrected by these decisions."""
        parts: list[ModelledPart] = []
        models = [modeller.model(decisions) for modeller in self._modellers.values()]
        for programme, each in zip(self._modellers, models):
            # Nothing says that two programmes share a voice, so they share no voice number.
            first = max((part.voice_number + 1 for part in parts), default=0)
            parts += [
                p._replace(voice_number=first + p.voice_number, programme=programme) for p in each.parts
            ]
        return PartModels(
            sum(each.sung for each in models),
            tuple(parts),
            tuple(voice for each in models for voice in each.voices),
            self._channels,
            tuple(self._modellers),
        )


class _ProgrammeModeller:
    """Models one programme's parts again and again as its log is edited, working out only what has changed.

    The machine's own cuts follow the marks of what is sung, but not the log. Editing one item therefore
    moves no other, and costs little more on a long tape than on a short one.
    """

    def __init__(self, analysis: CachedAnalysis, encoder: Encoder) -> None:
        self._analysis, self._encoder = analysis, encoder
        self._marked: tuple[Segment, ...] = ()
        self._windows: Windows | None = None
        self._turns: list[Turn] = []
        self._known: dict[tuple[float, float], _Heard] = {}

    def model(self, decisions: Sequence[Decision]) -> PartModels:
        """Return the parts and their voices, as corrected by these decisions."""
        decisions = _on_programme(self._analysis, decisions)
        if (marked := _as_marked(self._analysis, decisions)) != self._marked:
            windows = self._encoder.windows(self._analysis.evidence)
            in_file_time = windows and replace(windows, times=windows.times * self._analysis.speed)
            self._windows = sung_windows(in_file_time, marked)
            self._turns = turns_of(marked, Peaks(self._analysis.peaks).decibels, self._windows)
            self._marked, self._known = marked, {}
        pins = _pins(decisions)
        segments = _as_logged(marked, pins)
        not_songs = {pin.start for pin in pins if PINNED_KINDS.get(pin.value) is not ItemKind.SONG}
        turns = [turn for turn in with_pins(self._turns, pins) if turn.start not in not_songs]
        self._known = {(turn.start, turn.end): self._heard_in(turn, segments) for turn in turns}
        parts, voices = [], []
        for turn, heard in zip(turns, self._known.values()):
            if heard.voice:
                parts.append(ModelledPart(turn.start, turn.end, heard.sung, heard.sample, turn.number))
                voices.append(heard.voice)
        sung = sum(segment.length for segment in segments if segment.kind is SegmentKind.VOCAL)
        return PartModels(sung, tuple(parts), tuple(voices))

    def _heard_in(self, turn: Turn, all_segments: tuple[Segment, ...]) -> "_Heard":
        segments = all_segments[reached_by(turn, all_segments)]
        known = self._known.get((turn.start, turn.end))
        if known and known.segments == segments:
            return known
        if not (voice := voice_in(self._analysis, segments, turn, self._encoder)):
            return _Heard(segments)
        sung = spans_of(segments, SegmentKind.VOCAL, turn)
        return _Heard(segments, voice, total_length(sung), sample_start(sung, self._windows))


class _Heard(NamedTuple):
    """What was worked out for one turn, with the segments from which it was."""

    segments: tuple[Segment, ...]
    voice: bytes | None = None
    sung: float = 0.0
    sample: float = 0.0
