"""How well singing is told from everything else, frame by frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vocalorg.evaluation.metrics import FRAME, Share, frame_counts
from vocalorg.evaluation.sampling import MOST_RECORDINGS, some
from vocalorg.library import Control, Library, Snapshot
from vocalorg.library.model.progress import watched
from vocalorg.timeline import SegmentKind, Span, spans_of


@dataclass(frozen=True)
class Segmentation:
    """How often frames were rightly marked as sung or not."""

    recordings: int
    sung: Share
    """Sung frames that were found."""
    unsung: Share
    """Other frames that were left alone."""

    @property
    def frames(self) -> Share:
        return Share(self.sung.hits + self.unsung.hits, self.sung.total + self.unsung.total)

    @property
    def seconds(self) -> float:
        return self.frames.total * FRAME


def measure_segmentation(
    library: Library, snapshot: Snapshot, truth: Mapping[int, Sequence[Span]], control: Control
) -> Segmentation:
    """Of the method's own segments: people's corrections do not count for it."""
    counts, chosen = np.zeros((2, 2), int), some(list(truth), MOST_RECORDINGS)
    for key in watched(chosen, control, "Comparing segments"):
        analysis = library.cached_analysis(snapshot.recordings[key], control=control)
        counts += frame_counts(truth[key], spans_of(analysis.segments, SegmentKind.VOCAL), analysis.duration)
    unsung, sung = (Share(int(counts[n, n]), int(counts[n].sum())) for n in (0, 1))
    return Segmentation(len(chosen), sung, unsung)
