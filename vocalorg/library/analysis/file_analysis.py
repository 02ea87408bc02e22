"""From a file and a method to a result. Pure, so it runs on any thread or machine."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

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
    """All that decoding a file taught us. This is what the cache keeps."""

    segments: tuple[Segment, ...]
    evidence: Arrays
    peaks: Arrays
    fingerprint: Arrays

    @property
    def duration(self) -> float:
        return self.segments[-1].end

    def to_arrays(self) -> Arrays:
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


@dataclass(frozen=True)
class PartModels:
    """A recording's parts and their voices, given a person's corrections."""

    sung: float
    parts: tuple[tuple[float, float, float, float, int], ...]
    """Each one's start, end, seconds sung, start of its sample, and turn."""
    voices: tuple[bytes, ...]

    def status(self, duration: float) -> Status:
        if self.parts:
            return Status.ANALYSED
        return Status.TOO_SHORT if duration < SHORTEST else Status.NO_VOCALS


@dataclass(frozen=True)
class FileAnalysis:
    """What a file holds. `analysis` and `models` are None if its audio was known already."""

    content_hash: str
    stamp: Stamp
    tags: Tags
    analysis: CachedAnalysis | None = None
    models: PartModels | None = None
    version: str | None = None
    """Of the method that made them, which on another machine may not be ours."""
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
    """The decisions that an outline depends on, oldest first."""
    return [decision for decision in decisions if decision.kind in (Kind.SEGMENT, Kind.PART)]


def corrected_segments(analysis: CachedAnalysis, decisions: Sequence[Decision]) -> tuple[Segment, ...]:
    segments = analysis.segments
    for decision in decisions:
        if decision.kind is Kind.SEGMENT:
            segments = overwrite(segments, Segment(decision.start, decision.end, SegmentKind(decision.value)))
    return segments


def voice_in(
    analysis: CachedAnalysis, segments: Sequence[Segment], span: Span, encoder: Encoder
) -> bytes | None:
    sung, unsung = (spans_of(segments, kind, span) for kind in (SegmentKind.VOCAL, SegmentKind.NON_VOCAL))
    if total_length(sung) < LEAST_SINGING:
        return None
    voice = encoder.voice(analysis.evidence, sung=sung, unsung=unsung)
    return None if voice is None else voice.astype("<f4").tobytes()


def model_parts(analysis: CachedAnalysis, encoder: Encoder, decisions: Sequence[Decision] = ()) -> PartModels:
    segments = corrected_segments(analysis, decisions)
    pinned = [Span(decision.start, decision.end) for decision in decisions if decision.kind is Kind.PART]
    parts, voices = [], []
    windows = sung_windows(encoder.windows(analysis.evidence), segments)
    for turn in turns_of(segments, Peaks(analysis.peaks).decibels, windows, pinned=pinned):
        if voice := voice_in(analysis, segments, turn, encoder):
            sung = spans_of(segments, SegmentKind.VOCAL, turn)
            parts.append(
                (
                    turn.start,
                    turn.end,
                    total_length(sung),
                    sample_start(sung, windows),
                    turn.number,
                )
            )
            voices.append(voice)
    return PartModels(total_length(spans_of(segments, SegmentKind.VOCAL)), tuple(parts), tuple(voices))
