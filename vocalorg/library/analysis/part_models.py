"""Modelling a recording's parts and their voices from its cached analysis and people's corrections."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vocalorg.audio.peaks import Peaks
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.part_boundaries import sample_start, sung_windows, turns_of
from vocalorg.library.model.records import Decision, Kind, Status
from vocalorg.methods.protocol import LEAST_SINGING, Encoder
from vocalorg.timeline import Segment, SegmentKind, Span, overwrite, spans_of, total_length

SHORTEST = 3.0
"""Seconds under which a file without a part is called too short, rather than unsung."""


class ModelledPart(NamedTuple):
    """Where one part lies in its recording. The fields are those of `Part`, and all times are in seconds."""

    start: float
    end: float
    sung: float
    sample: float
    voice_number: int


@dataclass(frozen=True)
class PartModels:
    """A recording's parts and their voices, given a person's corrections."""

    sung: float
    """Seconds of singing in the whole recording."""
    parts: tuple[ModelledPart, ...]
    voices: tuple[bytes, ...]
    """The method's model of each part's voice, as float32."""

    def status(self, duration: float) -> Status:
        """The status of a recording of this length that has these parts."""
        if self.parts:
            return Status.ANALYSED
        return Status.TOO_SHORT if duration < SHORTEST else Status.NO_VOCALS


def corrections(decisions: Sequence[Decision]) -> list[Decision]:
    """Pick out the decisions that change a recording's segments or parts, keeping their order."""
    return [decision for decision in decisions if decision.kind in (Kind.SEGMENT, Kind.PART)]


def corrected_segments(analysis: CachedAnalysis, decisions: Sequence[Decision]) -> tuple[Segment, ...]:
    """Lay people's corrections over the method's segments. A later correction covers an earlier one."""
    segments = analysis.segments
    for decision in decisions:
        if decision.kind is Kind.SEGMENT:
            segments = overwrite(segments, Segment(decision.start, decision.end, SegmentKind(decision.value)))
    return segments


def voice_in(
    analysis: CachedAnalysis, segments: Sequence[Segment], span: Span, encoder: Encoder
) -> bytes | None:
    """Model the voice that sings within a span, or return None if there is too little singing."""
    sung, unsung = (spans_of(segments, kind, span) for kind in (SegmentKind.VOCAL, SegmentKind.NON_VOCAL))
    if total_length(sung) < LEAST_SINGING:
        return None
    voice = encoder.voice(analysis.evidence, sung=sung, unsung=unsung)
    return None if voice is None else voice.astype("<f4").tobytes()


def model_parts(analysis: CachedAnalysis, encoder: Encoder, decisions: Sequence[Decision] = ()) -> PartModels:
    """Cut a recording into parts, as corrected by these decisions, and model the voice of each."""
    segments = corrected_segments(analysis, decisions)
    pinned = [Span(decision.start, decision.end) for decision in decisions if decision.kind is Kind.PART]
    parts, voices = [], []
    windows = sung_windows(encoder.windows(analysis.evidence), segments)
    for turn in turns_of(segments, Peaks(analysis.peaks).decibels, windows, pinned=pinned):
        if voice := voice_in(analysis, segments, turn, encoder):
            sung = spans_of(segments, SegmentKind.VOCAL, turn)
            parts.append(
                ModelledPart(
                    start=turn.start,
                    end=turn.end,
                    sung=total_length(sung),
                    sample=sample_start(sung, windows),
                    voice_number=turn.number,
                )
            )
            voices.append(voice)
    return PartModels(total_length(spans_of(segments, SegmentKind.VOCAL)), tuple(parts), tuple(voices))
