"""Analysing one file with one method. It touches no library, so it runs on any thread or machine."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vocalorg.arrays import Arrays, FloatArray
from vocalorg.audio.files import Stamp
from vocalorg.audio.peaks import PeakMeter, Peaks
from vocalorg.audio.readers.former import FormerReading
from vocalorg.audio.tags import Tags
from vocalorg.library.analysis.part_boundaries import sample_start, sung_windows, turns_of
from vocalorg.library.model.records import Decision, Kind, Status
from vocalorg.methods import load_encoder
from vocalorg.methods.protocol import LEAST_SINGING, Encoder
from vocalorg.timeline import KINDS, Segment, SegmentKind, Span, overwrite, spans_of, total_length

if TYPE_CHECKING:
    from vocalorg.audio.identity import Identity

SHORTEST = 3.0
"""Seconds under which a file without a part is called too short, rather than unsung."""


@dataclass(frozen=True)
class CachedAnalysis:
    """All that is kept from decoding a file, from which its parts can be modelled again without the file."""

    segments: tuple[Segment, ...]
    """What the method took for singing, speech and neither, before any correction."""
    evidence: Arrays
    """The method's timed evidence of the voice, in a form that only the method understands."""
    peaks: Arrays
    """The waveform's peaks and levels."""
    fingerprint: Arrays
    """The levels by which copies of the recording are recognised."""

    @property
    def duration(self) -> float:
        return self.segments[-1].end

    def to_arrays(self) -> Arrays:
        """Flatten the analysis into named arrays for one file. `from_arrays` reverses this."""
        groups = {"evidence": self.evidence, "peaks": self.peaks, "fingerprint": self.fingerprint}
        return {
            "segments": np.array([(s.start, s.end, KINDS.index(s.kind)) for s in self.segments]),
            **{
                f"{group}.{name}": array for group, arrays in groups.items() for name, array in arrays.items()
            },
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "CachedAnalysis":
        groups: dict[str, Arrays] = {"evidence": {}, "peaks": {}, "fingerprint": {}}
        for key, array in arrays.items():
            group, _, name = key.partition(".")
            if name:
                groups[group][name] = array
        rows = arrays["segments"].tolist()
        return cls(tuple(Segment(start, end, KINDS[int(kind)]) for start, end, kind in rows), **groups)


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


@dataclass(frozen=True)
class FileAnalysis:
    """The result of reading one file. `analysis` and `models` are None if its audio was known already."""

    content_hash: str
    stamp: Stamp
    tags: Tags
    analysis: CachedAnalysis | None = None
    models: PartModels | None = None
    version: str | None = None
    """The version of the encoder that made the analysis, which on another machine may differ from ours."""
    warning: str | None = None
    """What is amiss with the file although it could be read, such as that it is cut short."""
    former: FormerReading | None = None
    """How a catalogue of format 1 knows the file, if it misread it."""

    @classmethod
    def of(cls, identity: "Identity") -> "FileAnalysis":
        """Make the result for a file that has been identified, without any analysis."""
        return cls(
            identity.content_hash,
            identity.stamp,
            identity.tags,
            warning=identity.warning,
            former=identity.former,
        )


def analyse_file(
    path: str,
    method_name: str,
    known: Collection[str] = (),
    checkpoint: Callable[[float], None] | None = None,
) -> FileAnalysis:
    """Analyse a file, unless its content hash is one of `known`.

    `checkpoint` is told the share read so far, and may wait or raise.
    """
    from vocalorg.audio.decoding import AudioFile, identify_content
    from vocalorg.audio.fingerprint import Fingerprinter

    if known:
        reading = FileAnalysis.of(identify_content(path))
        if reading.content_hash in known:
            return reading
    encoder = load_encoder(method_name)
    meter, fingerprinter = PeakMeter(), Fingerprinter()
    with AudioFile(path) as audio:

        def blocks() -> Iterator[FloatArray]:
            for block in audio.blocks():
                if checkpoint:
                    checkpoint(audio.progress)
                meter.feed(block)
                fingerprinter.feed(block)
                yield block

        encoded = encoder.analyse(blocks())
        analysis = CachedAnalysis(encoded.segments, encoded.evidence, meter.result(), fingerprinter.result())
    models = model_parts(analysis, encoder)
    return replace(FileAnalysis.of(audio.identity), analysis=analysis, models=models, version=encoder.version)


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
