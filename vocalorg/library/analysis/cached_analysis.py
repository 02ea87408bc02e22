"""What the cache keeps of one recording, and its form as arrays."""

from dataclasses import dataclass

import numpy as np

from vocalorg.arrays import Arrays
from vocalorg.timeline import KINDS, Segment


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
