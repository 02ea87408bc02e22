"""A file made ready to draw and to play."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from vocalorg.audio.playback import Piece, matching_gain
from vocalorg.gui.selection import Selectable, path_of, recording_of
from vocalorg.gui.widgets.slow_imports import load_plotting
from vocalorg.gui.widgets.waveform_strip import DrawableWaveform
from vocalorg.library import Library, Part, Passage, Probe, Recording, Status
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
    other: DrawableWaveform | None = None
    """The channel of a half-track tape that is not being shown and played."""

    @property
    def programme(self) -> int:
        """The programme that is shown and played."""
        if self.waveform:
            return self.waveform.programme
        return self.recording.programmes[0] if self.recording else 0

    @property
    def channel(self) -> int:
        """The channel of the file that is played, counting from 1, or 0 for all."""
        if self.waveform:
            return self.waveform.channel
        return self.recording.channel_of(self.programme) if self.recording else 0

    @property
    def parts(self) -> tuple[Part, ...]:
        """The parts on the programme that is shown."""
        holder = self.recording or (self.item if isinstance(self.item, Probe) else None)
        parts = holder.parts if holder else ()
        return tuple(part for part in parts if part.programme == self.programme) if self.other else parts

    def turned_over(self) -> "LoadedAudio":
        """Return the same half-track tape with its other channel shown."""
        return replace(self, waveform=self.other, other=self.waveform)

    def passage(self, span: Span) -> Passage | None:
        """Return a span as a passage of the programme shown, or None if the file is not in the library."""
        if self.recording is None:
            return None
        return Passage(span.start, span.end, self.recording.id, programme=self.programme)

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
        speed = self.recording.transfer.speed if self.recording else 1.0
        return Piece(self.path, span.start, span.end, gain, channel=self.channel, speed=speed)


def _bridged(spans: Sequence[Span], pause: float) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and span.start - joined[-1].end < pause:
            joined[-1] = Span(joined[-1].start, span.end)
        else:
            joined.append(span)
    return joined


def load_audio(library: Library, item: Selectable, *, programme: int = 0) -> LoadedAudio:
    """Read what is needed to draw and play an item. Run it on a worker.

    Of a half-track tape it shows the `programme` given, or else the one on which the item's voice is.
    """
    load_plotting()
    snapshot = library.snapshot()
    recording, waveform = recording_of(snapshot, item), None
    if recording and recording.status is not Status.PENDING:
        waveform = library.search.waveform(recording)
    elif isinstance(item, Probe) and item.waveform:
        waveform = item.waveform
    drawable = [DrawableWaveform(each) for each in waveform.programmes] if waveform else [None]
    audio = LoadedAudio(item, path_of(snapshot, item), recording, *drawable)
    voice = item.voices[0] if isinstance(item, Probe) and item.parts else item
    if audio.other and audio.other.programme == (programme or (isinstance(voice, Part) and voice.programme)):
        audio = audio.turned_over()
    _ = audio.passages
    return audio
