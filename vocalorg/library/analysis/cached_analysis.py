"""What the cache keeps of one recording, and its form as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import Arrays
from vocalorg.audio.transfer import Channels
from vocalorg.timeline import KINDS, Segment, Span

_SECOND = "second/"
"""Begins the names of the arrays of a second programme."""


@dataclass(frozen=True)
class CachedAnalysis:
    """All that is kept from decoding a file, from which its parts can be modelled again without the file.

    It describes one programme. That of a half-track tape's left channel holds the right one's as `second`.
    """

    segments: tuple[Segment, ...]
    """What the method took for singing, speech and neither, before any correction."""
    evidence: Arrays
    """The method's timed evidence of the voice, in a form that only the method understands."""
    peaks: Arrays
    """The waveform's peaks and levels."""
    fingerprint: Arrays
    """The levels by which copies of the recording are recognised."""
    speed: float = 1.0
    """The speed at which the method heard the file. Times in `evidence` are the file's divided by it."""
    channels: Channels = Channels.MIX
    """How the file's channels were heard."""
    programme: int = 0
    second: "CachedAnalysis | None" = None

    @property
    def duration(self) -> float:
        return self.segments[-1].end

    @property
    def channel(self) -> int:
        """The channel of the file that was heard, counting from 1, or 0 for the mix of all."""
        return self.programme or self.channels.numbers[0]

    def in_evidence_time(self, spans: Iterable[Span]) -> list[Span]:
        """Convert spans of the file to the times that `evidence` keeps."""
        return [Span(span.start / self.speed, span.end / self.speed) for span in spans]

    @property
    def programmes(self) -> tuple["CachedAnalysis", ...]:
        """The analysis of each of the recording's programmes."""
        return (self, self.second) if self.second else (self,)

    def on(self, programme: int) -> "CachedAnalysis":
        """Return the analysis of one programme, or of the first if the recording has no such programme."""
        return self.second if self.second and self.second.programme == programme else self

    def to_arrays(self) -> Arrays:
        """Flatten the analysis into named arrays for one file. `from_arrays` reverses this."""
        groups = {"evidence": self.evidence, "peaks": self.peaks, "fingerprint": self.fingerprint}
        second = self.second.to_arrays() if self.second else {}
        return {
            "segments": np.array([(s.start, s.end, KINDS.index(s.kind)) for s in self.segments]),
            "hearing": np.array([self.speed, list(Channels).index(self.channels), self.programme]),
            **{
                f"{group}.{name}": array for group, arrays in groups.items() for name, array in arrays.items()
            },
            **{_SECOND + key: array for key, array in second.items()},
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "CachedAnalysis":
        groups: dict[str, Arrays] = {"evidence": {}, "peaks": {}, "fingerprint": {}}
        second = {}
        for key, array in arrays.items():
            group, _, name = key.partition(".")
            if key.startswith(_SECOND):
                second[key.removeprefix(_SECOND)] = array
            elif name:
                groups[group][name] = array
        rows = arrays["segments"].tolist()
        speed, channels, programme = arrays["hearing"].tolist()
        return cls(
            tuple(Segment(start, end, KINDS[int(kind)]) for start, end, kind in rows),
            evidence=groups["evidence"],
            peaks=groups["peaks"],
            fingerprint=groups["fingerprint"],
            speed=speed,
            channels=list(Channels)[int(channels)],
            programme=int(programme),
            second=cls.from_arrays(second) if second else None,
        )
