"""A file made ready to draw and to play."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vocalorg.audio.playback import Piece, matching_gain
from vocalorg.gui.selection import Selectable, path_of, recording_of
from vocalorg.gui.widgets.slow_imports import load_plotting
from vocalorg.gui.widgets.waveform_strip import DrawableWaveform
from vocalorg.library import Library, Part, Probe, Recording, Status
from vocalorg.timeline import SegmentKind, Span, spans_of

LONGEST_BREATH = 1.5
"""Pauses shorter than this do not end a sung passage, or "singing only" would chop every line."""
ANNOUNCEMENT_PAUSE = 5.0
"""Speech with shorter pauses than this is one announcement."""


@dataclass(frozen=True, eq=False)
class LoadedAudio:
    """A file that is ready to be drawn and played. Its `waveform` is None until it has been analysed."""

    item: Selectable
    path: str
    recording: Recording | None
    waveform: DrawableWaveform | None

    @property
    def parts(self) -> tuple[Part, ...]:
        if self.recording:
            return self.recording.parts
        return self.item.parts if isinstance(self.item, Probe) else ()

    @property
    def opening(self) -> float:
        """The time at which playing starts: at clear singing for a voice, and at the beginning for a file."""
        if isinstance(self.item, Probe) and self.item.parts:
            return self.item.voices[0].sample
        return self.item.sample if isinstance(self.item, Part) else 0.0

    @cached_property
    def passages(self) -> list[Span]:
        """The sung passages, joined across short pauses."""
        return (
            _bridged(spans_of(self.waveform.segments, SegmentKind.VOCAL), LONGEST_BREATH)
            if self.waveform
            else []
        )

    def part_at(self, time: float) -> Part | None:
        """Return the part that holds this time, or else the next part."""
        return next((part for part in self.parts if time < part.end), None)

    def announcement(self, time: float) -> Span | None:
        """Return the last speech between the previous part's singing and that of the part at this time."""
        if not self.waveform or not (part := self.part_at(time)):
            return None
        start = next(iter(spans_of(self.waveform.segments, SegmentKind.VOCAL, part)), part).start
        before = [other for other in self.parts if other.end <= part.start][-1:]
        sung = [
            span for other in before for span in spans_of(self.waveform.segments, SegmentKind.VOCAL, other)
        ]
        gap = Span(sung[-1].end if sung else 0.0, start)
        spoken = _bridged(spans_of(self.waveform.segments, SegmentKind.SPEECH, gap), ANNOUNCEMENT_PAUSE)
        return spoken[-1] if spoken else None

    def piece(self, span: Span, like: Span | None = None) -> Piece:
        """Return a span to play, at the gain that brings `like` (or the span) to the common level."""
        like = like or span
        gain = matching_gain(self.waveform.peaks.level(like.start, like.end)) if self.waveform else 1.0
        return Piece(self.path, span.start, span.end, gain)


def _bridged(spans: Sequence[Span], pause: float) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and span.start - joined[-1].end < pause:
            joined[-1] = Span(joined[-1].start, span.end)
        else:
            joined.append(span)
    return joined


def load_audio(library: Library, item: Selectable) -> LoadedAudio:
    """Read what is needed to draw and play an item. Run it on a worker."""
    load_plotting()
    snapshot = library.snapshot()
    recording, waveform = recording_of(snapshot, item), None
    if recording and recording.status is not Status.PENDING:
        waveform = DrawableWaveform(library.search.waveform(recording))
    elif isinstance(item, Probe) and item.waveform:
        waveform = DrawableWaveform(item.waveform)
    audio = LoadedAudio(item, path_of(snapshot, item), recording, waveform)
    _ = audio.passages
    return audio
