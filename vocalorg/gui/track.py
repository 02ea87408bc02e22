"""A file made ready to draw and to play."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vocalorg.audio.playback import Piece, matching_gain
from vocalorg.gui.picks import Pick, path_of, recording_of
from vocalorg.gui.widgets.plotting import load_plotting
from vocalorg.gui.widgets.strip import Outline
from vocalorg.library import Library, Part, Probe, Recording, Status
from vocalorg.timeline import SegmentKind, Span, spans_of

BREATH = 1.5
"""Pauses shorter than this do not end a sung passage, or "singing only" would chop every line."""
ANNOUNCEMENT_PAUSE = 5.0
"""Speech with shorter pauses than this is one announcement."""


@dataclass(frozen=True, eq=False)
class Track:
    """A file that can be heard. It has no outline until it is analysed."""

    pick: Pick
    path: str
    recording: Recording | None
    outline: Outline | None

    @property
    def parts(self) -> tuple[Part, ...]:
        if self.recording:
            return self.recording.parts
        return self.pick.parts if isinstance(self.pick, Probe) else ()

    @property
    def opening(self) -> float:
        """Where listening starts: at clear singing for a voice, and at the top for a file."""
        if isinstance(self.pick, Probe) and self.pick.parts:
            return self.pick.voices[0].sample
        return self.pick.sample if isinstance(self.pick, Part) else 0.0

    @cached_property
    def passages(self) -> list[Span]:
        return _bridged(spans_of(self.outline.segments, SegmentKind.VOCAL), BREATH) if self.outline else []

    def part_at(self, time: float) -> Part | None:
        """The part that holds this moment, or else the next."""
        return next((part for part in self.parts if time < part.end), None)

    def announcement(self, time: float) -> Span | None:
        """The last speech between the previous part's singing and that of the part at this moment."""
        if not self.outline or not (part := self.part_at(time)):
            return None
        start = next(iter(spans_of(self.outline.segments, SegmentKind.VOCAL, part)), part).start
        before = [other for other in self.parts if other.end <= part.start][-1:]
        sung = [
            span for other in before for span in spans_of(self.outline.segments, SegmentKind.VOCAL, other)
        ]
        gap = Span(sung[-1].end if sung else 0.0, start)
        spoken = _bridged(spans_of(self.outline.segments, SegmentKind.SPEECH, gap), ANNOUNCEMENT_PAUSE)
        return spoken[-1] if spoken else None

    def piece(self, span: Span, like: Span | None = None) -> Piece:
        """At the level that makes `like`, by default itself, as loud as any other."""
        like = like or span
        gain = matching_gain(self.outline.peaks.level(like.start, like.end)) if self.outline else 1.0
        return Piece(self.path, span.start, span.end, gain)


def _bridged(spans: Sequence[Span], pause: float) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and span.start - joined[-1].end < pause:
            joined[-1] = Span(joined[-1].start, span.end)
        else:
            joined.append(span)
    return joined


def load_track(library: Library, pick: Pick) -> Track:
    """On a worker."""
    load_plotting()
    snapshot = library.snapshot()
    recording, outline = recording_of(snapshot, pick), None
    if recording and recording.status is not Status.PENDING:
        outline = Outline(library.search.waveform(recording))
    elif isinstance(pick, Probe) and pick.waveform:
        outline = Outline(pick.waveform)
    track = Track(pick, path_of(snapshot, pick), recording, outline)
    _ = track.passages
    return track
